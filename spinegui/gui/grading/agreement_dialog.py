"""How far two raters agree, and what they dispute."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QHeaderView, QPlainTextEdit, QTableWidget, QTableWidgetItem, QWidget

from spinegui.gui.shell import drawing
from spinegui.gui.shell.prompts import Dialog
from spinegui.gui.shell.widgets import button, column, label, row

if TYPE_CHECKING:
    from spinegui.reports.raters import Dispute, PairAgreement


class AgreementDialog(Dialog):
    def __init__(
        self,
        parent: QWidget,
        pairs: "Sequence[PairAgreement]",
        disputes: "Sequence[tuple[str, Dispute]]",
        export: Callable[[], object],
        decide: "Callable[[list[Dispute]], object]",
    ) -> None:
        """Each dispute comes with its shape's label."""
        super().__init__(parent, "Agreement between raters")
        self._pairs, self._disputes, self._decide = pairs, disputes, decide
        self.pair = QComboBox(maxVisibleItems=25)
        self.pair.addItems([f"{pair.attribute}: {' and '.join(pair.raters)}" for pair in pairs])
        self.summary, self._sides = label(wrap=True), label(role="dim")
        self.summary.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.counts = QTableWidget()
        self.counts.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        for header in (self.counts.horizontalHeader(), self.counts.verticalHeader()):
            header.setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.disputed = QPlainTextEdit(readOnly=True, placeholderText="None of these grades is disputed.")
        self._deciding = button("", self._start_deciding)
        buttons = row(self._deciding, button("Export…", export), None, button("Close", self.reject))
        parts = (self.pair, self.summary, self._sides, self.counts, self.disputed, buttons)
        self.setLayout(layout := column(*parts, margin=14, spacing=8))
        layout.setStretch(3, 3)
        layout.setStretch(4, 2)
        self.resize(620, 560)
        self.pair.currentIndexChanged.connect(self._show)
        self._show()

    def _chosen(self) -> "list[tuple[str, Dispute]]":
        attribute = self._pairs[self.pair.currentIndex()].attribute
        return [(name, each) for name, each in self._disputes if each.attribute == attribute]

    def _show(self) -> None:
        pair, disputes = self._pairs[self.pair.currentIndex()], self._chosen()
        self.summary.setText(pair.summary())
        self._sides.setText("Rows: {}. Columns: {}.".format(*pair.raters))
        names = list(map(str, pair.categories))
        self.counts.setRowCount(len(names))
        self.counts.setColumnCount(len(names))
        self.counts.setHorizontalHeaderLabels(names)
        self.counts.setVerticalHeaderLabels(names)
        for (down, across), count in np.ndenumerate(pair.counts):
            self.counts.setItem(down, across, cell := QTableWidgetItem(f"{count:,}"))
            cell.setTextAlignment(Qt.AlignmentFlag.AlignCenter)
            if down == across:
                cell.setFont(drawing.scaled(self.font(), 1, bold=True))
                cell.setBackground(self.palette().alternateBase())
        lines = (
            f"{name}: " + ", ".join(f"{r} {word}" for r, word in each.said.items()) for name, each in disputes
        )
        self.disputed.setPlainText("\n".join(lines))
        self._deciding.setText(f"Decide the {len(disputes):,} disputed…")
        self._deciding.setVisible(bool(disputes))

    def _start_deciding(self) -> None:
        self.accept()
        self._decide([each for _, each in self._chosen()])
