"""The left-hand panel: every film, with a box to find one."""

from functools import lru_cache
from typing import Any

from PySide6.QtCore import QAbstractListModel, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QHeaderView, QLineEdit, QStyle, QStyledItemDelegate, QTableView, QWidget

from spinegui.collection import Collection, FilmEntry
from spinegui.gui.shell import drawing, theme
from spinegui.gui.shell.actions import Actions
from spinegui.gui.shell.short_ids import shortened
from spinegui.gui.shell.task_queues import TaskQueues
from spinegui.gui.shell.widgets import OneLine, button, column, tooltip
from spinegui.gui.state.review import Review
from spinegui.gui.state.workspace import Workspace
from spinegui.records import counted, level_order

_Rows = dict[tuple[Collection | None, str], int]
_Films = tuple[list[FilmEntry], list[Collection], _Rows]


@lru_cache(maxsize=1024)
def describe_levels(levels: tuple[str, ...]) -> tuple[str, bool]:
    """Say a film's levels briefly, and tell whether one occurs twice."""
    named = sorted(filter(None, levels), key=level_order)
    repeated = sorted({level for level in named if named.count(level) > 1}) if len(named) < 100 else []
    if repeated:
        return f"{', '.join(repeated)} twice", True
    if len(named) < len(levels):
        return counted(len(levels), "shape"), False
    if len(named) > 5:
        return f"{named[0]}–{named[-1]} · {len(named)}", False
    return " ".join(named) or "No outlines", False


class _Model(QAbstractListModel):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.entries: list[FilmEntry] = []
        self.collections: list[Collection] = []
        """The collection of each entry."""
        self.own: Collection | None = None

    def rowCount(self, parent: Any = None) -> int:
        return len(self.entries)

    def data(self, index: Any, role: int = Qt.ItemDataRole.DisplayRole) -> str | None:
        if role == Qt.ItemDataRole.ToolTipRole:
            return tooltip(self.entries[index.row()].id)
        return self.entries[index.row()].id if role == Qt.ItemDataRole.AccessibleTextRole else None


class _Delegate(QStyledItemDelegate):
    def paint(self, painter: QPainter, option: Any, index: Any) -> None:
        model, palette, area = index.model(), option.palette, QRectF(option.rect)
        entry = model.entries[index.row()]
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(area, palette.highlight())
        text, repeated = describe_levels(entry.levels)
        colour = theme.WRONG if repeated else palette.placeholderText().color()
        if entry.doubtful or entry.unchecked:
            text = f"{entry.doubtful} doubtful" if entry.doubtful else f"{entry.unchecked} unchecked"
            colour = theme.WRONG if entry.doubtful else colour
        if model.collections[index.row()] is not model.own:
            text, colour = "Not in the collection", palette.accent().color()
        line = QRectF(area.left() + 10, area.top() + 3, area.width() - 14, area.height() / 2 - 3)
        painter.setFont(option.font)
        beside = (each.id for each in model.entries[max(index.row() - 1, 0) : index.row() + 2])
        drawing.write(
            painter,
            line,
            shortened(painter.fontMetrics(), entry.id, beside, line.width()),
            palette.text().color(),
        )
        painter.setFont(drawing.scaled(option.font, 0.85))
        drawing.write(painter, line.translated(0, line.height()), text, colour)


class FilmListPanel(QWidget):
    """The list of films, with the box that narrows it."""

    picked = Signal(object, str, str)
    """A film has been picked. With its collection, its id, and the text that it was found by."""
    listed = Signal()

    def __init__(self, workspace: Workspace, review: Review, queues: TaskQueues, actions: Actions) -> None:
        super().__init__()
        self._workspace, self._review, self._queue = workspace, review, queues["list"]
        self._model = _Model(self)
        self._rows: _Rows = {}
        self._following = False
        self.find_box = QLineEdit(placeholderText="Find a film or shape", clearButtonEnabled=True)
        self.count = OneLine("dim")
        self._review_button, self._outline_button = (
            button("", actions[name].trigger) for name in ("review", "outline_films")
        )
        # A table, because a list view asks the model about every row whenever it is laid out.
        self.table = table = QTableView(showGrid=False)
        table.setTabKeyNavigation(False)
        table.setAccessibleName("Films")
        table.setProperty("role", "plain")
        table.setModel(self._model)
        table.setItemDelegate(_Delegate(table))
        table.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        table.setVerticalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        table.horizontalHeader().hide()
        table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        table.verticalHeader().hide()
        table.verticalHeader().setDefaultSectionSize(2 * self.fontMetrics().height() + 8)
        self.setLayout(
            column(
                column(self.find_box, margin=6),
                table,
                column(self._outline_button, self._review_button, self.count, margin=6),
                spacing=0,
            )
        )
        table.selectionModel().currentRowChanged.connect(
            lambda index: None if self._following else self.pick(index.row())
        )
        self.find_box.textChanged.connect(self.reload)
        self.find_box.returnPressed.connect(self._pick_found)
        workspace.opened.connect(self._start_afresh)
        workspace.changed.connect(self.reload)
        workspace.film_changed.connect(self._follow)
        review.changed.connect(self._offer_work)
        for widget in (self._outline_button, self._review_button):
            widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            widget.hide()

    @property
    def entries(self) -> list[FilmEntry]:
        return self._model.entries

    def pick(self, row: int) -> None:
        if 0 <= row < len(self.entries):
            self.picked.emit(self._model.collections[row], self.entries[row].id, self.find_box.text().strip())

    def _pick_found(self) -> None:
        """Pick the first film, once the list has caught up with the typing. Letters are then shortcuts again."""
        self.table.setFocus()
        self._queue.after(lambda: self.pick(0))

    def step(self, by: int) -> None:
        if 0 <= (row := self.table.currentIndex().row() + by) < len(self.entries):
            self.table.setCurrentIndex(self._model.index(row))

    def next_without_outlines(self) -> bool:
        """Pick the next film that has an image and no outlines. False if there is none."""
        count, after = len(self.entries), self.table.currentIndex().row()
        rows = (row % count for row in range(after + 1, after + 1 + count))
        row = next(
            (r for r in rows if r != after and self.entries[r].has_image and not self.entries[r].levels), -1
        )
        self.pick(row)
        return row >= 0

    def reload(self) -> None:
        own, members = self._workspace.collection, self._workspace.writable[::-1]
        text = self.find_box.text().strip()

        def read() -> _Films:
            films = [(collection, entry) for collection in members for entry in _films(collection, text)]
            rows: _Rows = {(collection, entry.id): row for row, (collection, entry) in enumerate(films)}
            return [entry for _, entry in films], [collection for collection, _ in films], rows

        def show(found: _Films) -> None:
            scrolled = self.table.verticalScrollBar().value()
            self._model.beginResetModel()
            self._model.entries, self._model.collections, self._rows = found
            self._model.own = own
            self._model.endResetModel()
            self.table.doItemsLayout()
            self.table.verticalScrollBar().setValue(scrolled)
            self.count.setText(
                counted(sum(each is own for each in self._model.collections), "film")
                + (" found" if text else "")
            )
            self._follow()
            self.listed.emit()

        self._queue.replace(read, show, lambda error: self._workspace.say(str(error)))

    def _offer_work(self) -> None:
        for widget, verb, films in (
            (self._outline_button, "Outline", self._review.to_outline),
            (self._review_button, "Review", self._review.to_check),
        ):
            widget.setText(f"{verb} {counted(len(films), 'film')}")
            if widget.isHidden() == (wanted := bool(films) and not self._review.active):
                widget.setVisible(wanted)  # It takes room from the list, perhaps that of the film on show.
                QTimer.singleShot(0, self, lambda: self.table.scrollTo(self.table.currentIndex()))

    def _start_afresh(self) -> None:
        self._model.beginResetModel()
        self._model.entries, self._model.collections, self._rows = [], [], {}
        self._model.endResetModel()
        self.find_box.clear()
        self.reload()

    def _follow(self) -> None:
        """Put the selection on the film on show."""
        open_film = self._workspace.open_film
        row = self._rows.get((open_film.collection, open_film.film.id), -1) if open_film else -1
        self._following = True
        if row != self.table.currentIndex().row():
            self.table.setCurrentIndex(self._model.index(row))
            self.table.scrollTo(self._model.index(row))
        self._following = False


def _films(collection: Collection, text: str) -> list[FilmEntry]:
    """List the films, those with an image first: a lab's own few would be lost among thousands of bare outlines."""
    return sorted(collection.films(text), key=lambda film: not film.has_image)
