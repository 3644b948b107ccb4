"""The comparison over the whole window, with the keys that walk and mark the matches."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeyEvent
from PySide6.QtWidgets import QWidget

from spinegui.gui.matches.captions import flags_of, label_of
from spinegui.gui.matches.comparison import Comparison
from spinegui.gui.matches.selection import Selection
from spinegui.gui.shell.prompts import Dialog
from spinegui.gui.shell.widgets import OneLine, action_button, button, column, row
from spinegui.gui.state.page import Page
from spinegui.gui.state.tiles import Tile

_HINT = "Drag for window and level; wheel to zoom; Shift and drag to pan; double-click to fit."


class Enlarged(Dialog):
    """A dialog that fills the window with the comparison."""

    def __init__(
        self, parent: QWidget, comparison: Comparison, selection: Selection, marks: list[QAction]
    ) -> None:
        super().__init__(parent, "Side by side")
        self.comparison, self._selection = comparison, selection
        self.verdict, hint = OneLine("title"), OneLine("dim")
        hint.setText(_HINT)
        self.addActions(marks)
        steps = [button("◂ Previous", lambda: self._step(-1)), button("Next ▸", lambda: self._step(1))]
        close = button("Close", self.reject)
        for each in (*steps, close):
            each.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        foot = row(*steps, *map(action_button, marks), hint, close, margin=6)
        foot.setStretchFactor(hint, 1)
        self.setLayout(column(column(self.verdict, margin=6), comparison, foot, spacing=0))
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.resize(parent.window().size() * 0.96)

    def compare(self, page: Page | None, tile: Tile | None, closeness: str, mark: bool | None) -> None:
        self.comparison.compare(page, tile, closeness, chosen=True)
        if page and tile and tile.match:
            marked = "" if mark is None else f"marked {'right' if mark else 'wrong'}"
            words = (f"Match {tile.match.rank} of {len(page.result):,}", label_of(tile), closeness, marked)
            notes = (*flags_of(tile), "simulated" if tile.body.shape.simulated else "")
            self.verdict.setText(" · ".join(filter(None, (*words, *notes))))

    def _step(self, by: int) -> None:
        self._selection.go_to(max(self._selection.place + by, 1))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Left, Qt.Key.Key_Right):
            self._step(1 if event.key() == Qt.Key.Key_Right else -1)
        elif event.key() == Qt.Key.Key_H:
            self.comparison.outlines.toggle()
        else:
            super().keyPressEvent(event)
