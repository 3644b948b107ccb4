"""A summary as a table, with each row's interval drawn beside its numbers."""

import math
from typing import TYPE_CHECKING, Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QRectF, Qt, Signal
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QStyledItemDelegate, QTableView

from spinegui.gui.shell import drawing
from spinegui.gui.shell.widgets import PlainTable, tooltip
from spinegui.store.attribute_names import title_of
from spinegui.study.groups import label_text

if TYPE_CHECKING:
    from spinegui.study.summary import Summary

Role, Align = Qt.ItemDataRole, Qt.AlignmentFlag
_INTERVAL, _PLOT = "95% interval", ""
_ROWS_MEASURED = 100


class _Model(QAbstractTableModel):
    def __init__(self, view: QTableView) -> None:
        super().__init__(view)
        self.summary: Summary | None = None
        self.names: list[str] = []
        self.estimates = np.empty((0, 3))
        """For each row, the share or mean and both ends of its interval."""
        self.extent = (0.0, 1.0)

    def show_summary(self, summary: "Summary | None") -> None:
        self.beginResetModel()
        self.summary, self.names = summary, []
        if summary is not None:
            self.names = [*(name for name in summary.columns if name not in ("low", "high")), _PLOT]
            self.names.insert(-2, _INTERVAL)
            middle = "mean" if summary.measure else "share"
            self.estimates = np.stack([summary.figures[name] for name in (middle, "low", "high")], axis=1)
            known = self.estimates[~np.isnan(self.estimates)]
            self.extent = (known.min(initial=np.inf if summary.measure else 0), known.max(initial=-np.inf))
        self.endResetModel()

    def rowCount(self, parent: Any = None) -> int:
        return len(self.summary or ())

    def columnCount(self, parent: Any = None) -> int:
        return len(self.names)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        wanted = orientation == Qt.Orientation.Horizontal and role == Role.DisplayRole
        return title_of(self.names[section]) if wanted else None

    def data(self, index: Any, role: int = Role.DisplayRole) -> Any:
        if self.summary is None:
            return None
        is_group = index.column() < len(self.summary.by)
        if role == Role.TextAlignmentRole:
            return Align.AlignVCenter | (Align.AlignLeft if is_group else Align.AlignRight)
        if role not in (Role.DisplayRole, Role.ToolTipRole):
            return None
        name, row = self.names[index.column()], index.row()
        text = (
            label_text(self.summary.columns[name][row]) if is_group else self._figure(self.summary, name, row)
        )
        return (
            text
            if role == Role.DisplayRole
            else tooltip(f"{text}\nClick to list these in the gallery".strip())
        )

    def _figure(self, summary: "Summary", name: str, row: int) -> str:
        if name == _PLOT:
            return ""
        if name in ("n", "count", "missing"):
            return f"{summary.figures[name][row]:,}"
        numbers = self.estimates[row, 1:] if name == _INTERVAL else summary.figures[name][[row]]
        if np.isnan(numbers).any():
            return "–"
        form = "{:.1%}" if summary.measure is None else "{:.3f}" if self.extent[1] < 10 else "{:.1f}"
        return " to ".join(map(form.format, numbers))


class _Plot(QStyledItemDelegate):
    """Draws the last column's dots and bars, on one scale."""

    def __init__(self, view: QTableView, model: _Model) -> None:
        super().__init__(view)
        self._model = model

    def paint(self, painter: QPainter, option: Any, index: Any) -> None:
        super().paint(painter, option, index)
        (least, most), estimate = self._model.extent, self._model.estimates[index.row()]
        if index.column() < len(self._model.names) - 1 or math.isnan(estimate[0]) or most <= least:
            return
        area, colour = QRectF(option.rect).adjusted(10, 0, -10, 0), option.palette.accent().color()
        across = area.left() + area.width() * (estimate - least) / (most - least)
        points = np.stack([across, np.full(3, area.center().y())], axis=1)
        painter.save()
        drawing.smooth(painter)
        if not np.isnan(across).any():
            drawing.line(painter, points[1:], colour, 1.5)
        drawing.dots(painter, points[:1], colour, 3.5)
        painter.restore()


class SummaryRows(PlainTable):
    """A summary's rows, which report a click on a cell."""

    picked = Signal(int, str)
    """A cell was clicked. With its row, and the column to ask `Summary.shapes` for."""

    def __init__(self) -> None:
        super().__init__("Summary")
        self._model = _Model(self)
        self.setModel(self._model)
        self.setItemDelegate(_Plot(self, self._model))
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        header = self.horizontalHeader()
        header.setSectionsClickable(False)
        header.setStretchLastSection(True)
        header.setMaximumSectionSize(400)
        header.setResizeContentsPrecision(_ROWS_MEASURED)
        self.clicked.connect(self._pick)
        self.activated.connect(self._pick)

    @property
    def names(self) -> list[str]:
        return self._model.names

    def show_summary(self, summary: "Summary | None") -> None:
        old = self.names
        self._model.show_summary(summary)
        if self.names != old:  # Measuring takes longer than summarising.
            for number in range(len(self.names) - 1):
                self.resizeColumnToContents(number)
                self.setColumnWidth(number, self.columnWidth(number) + 10)

    def _pick(self, index: Any) -> None:
        name, summary = self.names[index.column()], self._model.summary
        if summary is not None:
            is_group = index.column() < len(summary.by)
            self.picked.emit(
                index.row(), name if name == "missing" else "n" if is_group or name == "n" else "count"
            )
