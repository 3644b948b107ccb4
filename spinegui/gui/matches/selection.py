"""Which places of a list of shapes are selected. Selecting 100,000 costs no more than selecting one."""

from typing import Protocol

import numpy as np
from PySide6.QtCore import QItemSelection, QItemSelectionModel, QObject, QSignalBlocker, Signal
from PySide6.QtWidgets import QAbstractItemView

from spinegui.collection import ShapeTable
from spinegui.gui.state.tiles import Tile
from spinegui.records import Array

Flag = QItemSelectionModel.SelectionFlag
_MOST_RUNS = 1000


class Selection(QObject):
    """The selected places of a list view."""

    changed = Signal()

    def __init__(self, view: QAbstractItemView) -> None:
        super().__init__(view)
        self._view, self._model = view, view.selectionModel()
        self._model.selectionChanged.connect(self.changed)
        self._model.currentChanged.connect(self.changed)

    def __bool__(self) -> bool:
        return self._model.hasSelection()

    @property
    def place(self) -> int:
        """The current one, or -1."""
        return self._view.currentIndex().row()

    @property
    def places(self) -> Array:
        chosen = np.zeros(self._view.model().rowCount(), bool)
        for run in self._model.selection().toList():
            chosen[run.top() : run.bottom() + 1] = True
        return np.flatnonzero(chosen)

    def held(self) -> QSignalBlocker:
        """Hold back the signals while the list is being replaced, when its places mean nothing."""
        return QSignalBlocker(self)

    def go_to(self, place: int) -> None:
        """Select that place alone and scroll to it, if there is one."""
        if (index := self._view.model().index(place, 0)).isValid():
            self._model.setCurrentIndex(index, Flag.ClearAndSelect | Flag.Rows)

    def advance(self) -> None:
        """Go on to the next shape, after a key has judged one."""
        if len(self.places) == 1:
            self.go_to(self.place + 1)

    def clear(self) -> None:
        self._model.clearSelection()

    def restore(self, places: Array, place: int) -> None:
        """Select these places without scrolling. Those below 0 have gone."""
        model, selection, places = self._view.model(), QItemSelection(), np.sort(places[places >= 0])
        ends = np.flatnonzero(np.diff(places, append=-1) != 1)
        if len(ends) <= _MOST_RUNS:  # Qt's time grows with the square of their number.
            for first, last in zip([0, *(ends + 1)], ends, strict=False):
                selection.select(model.index(int(places[first]), 0), model.index(int(places[last]), 0))
        self._view.setAutoScroll(False)
        self._model.setCurrentIndex(model.index(place, 0), Flag.NoUpdate)
        self._model.select(selection, Flag.ClearAndSelect | Flag.Rows)
        self._view.setAutoScroll(True)


class ShapeList(Protocol):
    """The matches or the gallery, as the commands see either."""

    @property
    def table(self) -> ShapeTable | None: ...

    @property
    def rows(self) -> Array:
        """The table's row at each place; -1 for a sketch."""

    @property
    def selection(self) -> Selection: ...

    @property
    def current(self) -> Tile | None: ...

    def setFocus(self) -> None: ...
