"""The Corners tab: close-ups of the film under review, or of a list of corners or shapes."""

from itertools import pairwise

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QWidget

from spinegui.gui.film.corrections import Corrections, Target
from spinegui.gui.review.card_grid import CardGrid
from spinegui.gui.review.cards import Cards, Entry, open_corners
from spinegui.gui.shell.task_queues import TaskQueues
from spinegui.gui.shell.widgets import OneLine, button, column, row
from spinegui.gui.state.open_film import OpenFilm, OpenShape
from spinegui.gui.state.review import Review
from spinegui.gui.state.workspace import Workspace
from spinegui.records import LEVELS, counted

_KEYS = "N  no spur      C  correct as drawn      U  cannot be read      Click the true tip      Draw a stretch anew"


class CornersPanel(QWidget):
    """The close-ups with their headings. It follows the film under review, unless it has been given a list."""

    changed = Signal()
    """It has come into use, or gone out of it."""

    def __init__(
        self, workspace: Workspace, review: Review, corrections: Corrections, queues: TaskQueues
    ) -> None:
        super().__init__()
        self._workspace, self._review = workspace, review
        self.cards = Cards(workspace, queues)
        self.grid = CardGrid(self.cards, corrections)
        self.title, self.remarks, keys = OneLine(), OneLine("remark"), OneLine("dim")
        keys.setText(_KEYS)
        self._done = button("Done", self.close_list)
        self._done.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._list_name = ""
        self._film: OpenFilm | None = None
        self._was_active = False
        head, foot = row(self.title, self.remarks, self._done), row(keys)
        for line in (head, foot):
            line.setContentsMargins(8, 2, 8, 2)
        head.setStretch(0, 2)
        head.setStretch(1, 3)
        self.setLayout(column(head, self.grid, foot, spacing=0))
        self.setFocusProxy(self.grid)
        workspace.film_changed.connect(self._follow_film)
        workspace.opened.connect(self.close_list)
        review.changed.connect(self._follow_review)
        self.grid.scrolled.connect(self._describe)

    @property
    def has_list(self) -> bool:
        return bool(self._list_name)

    @property
    def in_use(self) -> bool:
        return self.has_list or self._review.active

    def show_list(self, name: str, entries: list[Entry]) -> None:
        self._list_name, self._film = name, None
        self._begin(entries, entries[0].targets[0] if entries[0].corner else None)
        self.changed.emit()

    def close_list(self) -> None:
        if self.has_list:
            self._list_name = ""
            self._begin([], None)
            self._follow_film()
            self.changed.emit()

    def show_unseen(self) -> bool:
        """Turn to the film's unchecked bodies that have not been on screen. False if there are none."""
        if unseen := self._unseen() if self.isVisible() else []:
            self.grid.reveal(unseen[0])
        return bool(unseen)

    def _unseen(self) -> list[int]:
        film = self._film
        return [
            place
            for place, entry in enumerate(self.cards.entries)
            if film and entry not in self.grid.seen and place not in self.grid.places
            if (body := film.body(entry.shape_id)) and body.state == "unchecked"
        ]

    def _follow_review(self) -> None:
        if self._review.active != self._was_active:
            self._was_active, self._list_name, self._film = self._review.active, "", None
            self._begin([], None)
            self.changed.emit()
            self._follow_film()

    def _follow_film(self) -> None:
        if self.has_list or not self._review.active:
            return
        before, self._film = self._film, (film := self._workspace.open_film)
        if film is None or film.collection is None:
            self._begin([], None)
            return
        bodies = sorted(film.bodies, key=_review_order)
        entries = [Entry(film.collection, film.film.id, body.id) for body in bodies]
        if not (before and before.is_film(film.collection, film.film.id)):
            corners = open_corners(bodies[0]) if bodies else {}
            self._begin(
                entries, next((Target(film.collection, bodies[0].id, each) for each in corners), None)
            )
        elif set(entries) != set(listed := self.cards.entries):
            # A card keeps its place, or it would move from under the pointer as it is corrected.
            self.cards.show([each for each in dict.fromkeys([*listed, *entries]) if each in entries])
        self.grid.chosen_id = self._workspace.chosen_id
        self.grid.viewport().update()
        self._describe()

    def _begin(self, entries: list[Entry], first: Target | None) -> None:
        self.grid.names_films, self.grid.chosen_id = self.has_list, None
        self._done.setVisible(self.has_list)
        self.grid.verticalScrollBar().setValue(0)
        self.grid.seen = set()
        self.cards.show(entries)
        self.grid.aim(first)

    def _describe(self) -> None:
        places, film = self.grid.places, self._film
        if self.has_list:
            self.title.setText(
                f"{self._list_name}: {places.start + 1:,} to {places.stop:,} of {len(self.cards.entries):,}"
            )
            self.remarks.setText("")
        elif film:
            below = len(self.cards.entries) - places.stop
            levels = " ".join(filter(None, (body.shape.level for body in film.bodies)))
            bodies = levels or counted(len(film.bodies), "shape")
            self.title.setText(f"{bodies}   ▾ {below} more below" if below else bodies)
            self.remarks.setText(" ".join(level_remarks(film)))


def _review_order(body: OpenShape) -> tuple[bool, bool, float]:
    """Sort unclear corners first and then spurs, and last what is out of searches anyway."""
    shape = body.shape
    return bool(shape.excluded), shape.review == "doubtful", -max(open_corners(body).values(), default=0)


def level_remarks(film: OpenFilm) -> list[str]:
    """Say which levels are missing, repeated or out of order among the bodies that accepting the film keeps."""
    kept = [body for body in film.bodies if body.state not in ("excluded", "doubtful")]
    remarks = [f"Two bodies are {level}." for level in film.repeated_levels]
    if without := sum(not body.shape.level for body in kept):
        remarks.append(f"No level on {without} of {len(kept)}: F2 gives one.")
    for number, (upper, lower) in enumerate(pairwise(kept), 1):
        above, below = upper.shape.level, lower.shape.level
        if above in LEVELS and below in LEVELS:
            first, last = LEVELS.index(str(above)), LEVELS.index(str(below))
            if last < first:
                remarks.append(f"{above} lies above {below}.")
            elif between := LEVELS[first + 1 : last]:
                remarks.append(f"Missing: {', '.join(between)}.")
            if last != first + 1:
                continue
        if film.across(upper, "below") is not lower:
            pair = (
                f"{above} and {below}"
                if above and below
                else f"bodies {number} and {number + 1} from the top"
            )
            remarks.append(f"A body may be missing between {pair}.")
    return remarks
