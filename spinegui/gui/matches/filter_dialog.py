"""Making a filter: tick values, give a range, or ask for missing ones."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QLineEdit, QListWidget, QListWidgetItem, QWidget

from spinegui.collection import ShapeTable
from spinegui.errors import QueryError
from spinegui.gui.shell.prompts import Form
from spinegui.gui.shell.task_queues import TaskQueues
from spinegui.gui.shell.widgets import label
from spinegui.gui.state.members import names_of, searched
from spinegui.records import Value, level_order
from spinegui.store.attribute_names import title_of
from spinegui.table.columns import CategoryColumn
from spinegui.table.filters import Filter

_MOST_TICKS = 30
_RULES = {
    "is one of": "=",
    "is not": "!=",
    "is over": ">",
    "is at least": ">=",
    "is under": "<",
    "is at most": "<=",
    "is between": "..",
    "is missing": "= ",
    "is known": "!= ",
}


@dataclass(frozen=True)
class _Survey:
    counts: dict[Value, int]
    """Empty where the values are too many to tick."""
    extent: tuple[float, float] | None
    missing: int


def _survey(table: ShapeTable, within: tuple[str, ...], name: str) -> _Survey:
    column, shapes = table.column(name), searched(table, within)
    counts = column.counts(shapes) if isinstance(column, CategoryColumn) else {}
    numbers = column.numbers[shapes & np.isfinite(column.numbers)]
    extent = (
        (float(numbers.min()), float(numbers.max()))
        if len(numbers) and name not in ("film", "subject")
        else None
    )
    return _Survey(counts if len(counts) <= _MOST_TICKS else {}, extent, int((shapes & column.missing).sum()))


def _order(value: Value) -> tuple[int, float, str]:
    return (1, level_order(value), value) if isinstance(value, str) else (0, value, "")


class FilterDialog(Form):
    """Asks for a filter, offering the values that the shapes have."""

    def __init__(
        self,
        parent: QWidget,
        queues: TaskQueues,
        table: ShapeTable,
        within: tuple[str, ...],
        edited: str | None,
        use: Callable[[list[str]], object],
        wording: tuple[str, str] = ("Filter", "Only the shapes that pass are ranked, listed or mapped."),
    ) -> None:
        self.name, self.rule = QComboBox(maxVisibleItems=25), QComboBox()
        self.ticks, self.value, self.upper = QListWidget(), QLineEdit(), QLineEdit()
        self._facts = label(role="dim", wrap=True)
        fields = {
            "Attribute": self.name,
            "": self.rule,
            "Values": self.ticks,
            "Value": self.value,
            "and": self.upper,
            " ": self._facts,
        }
        super().__init__(parent, *wording, fields)
        self.on_accept = lambda: use(self._filters())
        self._queue, self._survey = queues["survey"], partial(_survey, table, within)
        names = [*names_of(table), "unusual"]
        self._edited = Filter.parse(edited, names) if edited else None
        for name in names:
            self.name.addItem(title_of(name), name)
        self.name.setCurrentIndex(max(self.name.findData(self._edited.name if self._edited else "level"), 0))
        self.rule.addItems(list(_RULES))
        self.ticks.setSelectionMode(QListWidget.SelectionMode.MultiSelection)
        self.ticks.itemSelectionChanged.connect(self._show_ticks)
        self.name.currentIndexChanged.connect(self._look_up)
        self.rule.currentTextChanged.connect(self._show_fields)
        self.finished.connect(self._queue.drop)
        self._look_up()

    def _look_up(self) -> None:
        self.ticks.clear()
        self._queue.replace(partial(self._survey, self.name.currentData()), self._offer)

    def _offer(self, survey: _Survey) -> None:
        edited = self._edited if self._edited and self._edited.name == self.name.currentData() else None
        for value in sorted(survey.counts, key=_order):
            item = QListWidgetItem(f"{value}   ({survey.counts[value]:,})", self.ticks)
            item.setData(Qt.ItemDataRole.UserRole, str(value))
            item.setFlags(Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable)
            item.setSelected(bool(edited and str(value) in edited.values))
        self._show_ticks()
        sign = ">=" if survey.extent and not survey.counts else "="
        if edited:
            sign = edited.sign + (" " if edited.values == ("",) else "")
        self.rule.setCurrentIndex(list(_RULES.values()).index(sign))
        self.value.setText(str(edited).removeprefix(edited.name + edited.sign) if edited else "")
        extent = f"From {survey.extent[0]:g} to {survey.extent[1]:g}. " if survey.extent else ""
        self._facts.setText(f"{extent}Missing for {survey.missing:,}.")
        self._show_fields()

    def _show_ticks(self) -> None:
        """The boxes only show the selection, so that a click anywhere on a row ticks it."""
        for item in map(self.ticks.item, range(self.ticks.count())):
            item.setCheckState(Qt.CheckState.Checked if item.isSelected() else Qt.CheckState.Unchecked)

    @property
    def _sign(self) -> str:
        return _RULES[self.rule.currentText()]

    @property
    def _ticking(self) -> bool:
        return self._sign in ("=", "!=") and self.ticks.count() > 0

    def _show_fields(self) -> None:
        self.rows.setRowVisible(self.ticks, self._ticking)
        self.rows.setRowVisible(self.value, not self._ticking and not self._sign.endswith(" "))
        self.rows.setRowVisible(self.upper, self._sign == "..")
        self.value.setPlaceholderText(
            "Separate several with commas" if self._sign in ("=", "!=") else "A number"
        )
        self.resize(self.width(), self.sizeHint().height())

    def _filters(self) -> list[str]:
        """Read the form as filters: two for a range, and otherwise one."""
        name, sign, typed = self.name.currentData(), self._sign, self.value.text().strip()
        if self._ticking:
            items = map(self.ticks.item, range(self.ticks.count()))
            values = tuple(i.data(Qt.ItemDataRole.UserRole) for i in items if i.isSelected())
            conditions = [str(Filter("", sign, values))] if values else []
        elif sign == "..":
            conditions = [f">={typed}", f"<={self.upper.text()}"]
        else:
            conditions = [sign] if sign.endswith(" ") else [sign + typed] if typed else []
        if not conditions:
            raise QueryError("Choose at least one value.")
        title = title_of(name)  # They are read under it, since a refusal quotes the filter.
        return [str(replace(Filter.parse(title + each, [title]), name=name)) for each in conditions]
