"""The gallery as a table: a row a shape, a column for each attribute and measurement."""

from typing import Any

from PySide6.QtCore import QAbstractTableModel, QItemSelectionModel, Qt
from PySide6.QtWidgets import QTableView

from spinegui.gui.browse.gallery import BY_FILM, Gallery, Listing
from spinegui.gui.matches.selection import Selection
from spinegui.gui.shell.widgets import PlainTable, tooltip
from spinegui.store.attribute_names import title_of

Role, Align = Qt.ItemDataRole, Qt.AlignmentFlag
_FIRST = ("film", "level")
_LEAST_WIDTHS = {"film": 130, "shape_id": 130, "subject": 110, "collection": 110, "source": 96, "review": 80}


class _Model(QAbstractTableModel):
    def __init__(self, view: QTableView) -> None:
        super().__init__(view)
        self.listing: Listing | None = None
        self.names: list[str] = []

    def rowCount(self, parent: Any = None) -> int:
        return len(self.listing.rows) if self.listing else 0

    def columnCount(self, parent: Any = None) -> int:
        return len(self.names)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if orientation != Qt.Orientation.Horizontal or self.listing is None:
            return None
        name, question = self.names[section], self.listing.question
        if role != Role.DisplayRole:
            return tooltip(name) if role == Role.ToolTipRole else None
        if name != question.by:
            return title_of(name)
        return f"{title_of(name)} {'↓' if question.descending else '↑'}"

    def data(self, index: Any, role: int = Role.DisplayRole) -> Any:
        if self.listing is None or role not in (Role.DisplayRole, Role.ToolTipRole):
            return None
        table, name, rows = self.listing.table, self.names[index.column()], self.listing.rows[[index.row()]]
        value = table.ids(rows)[0] if name == "shape_id" else table.column(name).at(rows)[0]
        text = "" if value is None else str(value)
        return text if role == Role.DisplayRole else tooltip(text) if text else None


class GalleryTable(PlainTable):
    """The gallery's listing as a table, which a click on a heading sorts."""

    def __init__(self, gallery: Gallery) -> None:
        super().__init__("Gallery, as a table")
        self._gallery, self._model = gallery, _Model(self)
        self._clicked = ""
        self.setModel(self._model)
        self.selection = Selection(self)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        header = self.horizontalHeader()
        header.setDefaultAlignment(Align.AlignLeft | Align.AlignVCenter)
        header.setHighlightSections(False)
        header.sectionPressed.disconnect()  # It would select the whole column.
        header.sectionClicked.connect(self._sort)
        # The header asks of every row whether it is selected, unless it has a selection of its own.
        header.setSelectionModel(QItemSelectionModel(self._model, header))

    @property
    def names(self) -> list[str]:
        return self._model.names

    def show_listing(self, listing: Listing | None, keep_place: bool) -> None:
        """Show a listing. The column that it is sorted by comes next to the name, unless its heading was clicked."""
        model, bars = self._model, (self.verticalScrollBar(), self.horizontalScrollBar())
        scrolled = (bars[0].value() if keep_place else 0, bars[1].value())
        by = listing.question.by if listing else BY_FILM
        names = list(dict.fromkeys([*_FIRST, by, *(listing.names if listing else ()), "shape_id"]))
        if set(names) == set(model.names) and (keep_place or by == self._clicked):
            names = model.names
        model.beginResetModel()
        model.listing, model.names, renamed = listing, names, names != model.names
        model.endResetModel()
        for number, name in enumerate(names if renamed else ()):
            least = _LEAST_WIDTHS.get(name, 56)
            self.setColumnWidth(number, max(self.fontMetrics().horizontalAdvance(title_of(name)) + 34, least))
        self.updateGeometries()
        bars[0].setValue(scrolled[0])
        bars[1].setValue(0 if renamed else scrolled[1])

    def _sort(self, number: int) -> None:
        question, self._clicked = self._gallery.question, (name := self.names[number])
        self._gallery.sort(name, not question.descending if name == question.by else None)
