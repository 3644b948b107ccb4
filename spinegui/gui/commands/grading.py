"""The Grade menu: a rater's own word on the selected matches, from the keyboard."""

from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtWidgets import QLineEdit

from spinegui.collection import Collection
from spinegui.collection.grading import CORNERS, SCALES, WITHOUT_SEVERITY
from spinegui.errors import InputError
from spinegui.formats.cells import parse_value
from spinegui.gui.commands.actions import Actions
from spinegui.gui.commands.going import Going
from spinegui.gui.dialogs.dialogs import Dialogs
from spinegui.gui.dialogs.prompts import ask_form
from spinegui.gui.results.panel import ResultsPanel
from spinegui.gui.state.grading import Grading
from spinegui.gui.state.home import Home
from spinegui.gui.state.search import Search
from spinegui.gui.state.workspace import Workspace
from spinegui.records import Value


class GradingCommands:
    def __init__(
        self,
        actions: Actions,
        dialogs: Dialogs,
        home: Home,
        workspace: Workspace,
        search: Search,
        grading: Grading,
        results: ResultsPanel,
        going: Going,
    ) -> None:
        self._actions, self._dialogs, self._home = actions, dialogs, home
        self._workspace, self._search, self._results = workspace, search, results
        self._grading, self._going = grading, going
        self._enlarged: str | None = None
        bind = actions.bind
        bind(
            "grading",
            lambda: grading.stop() if grading.active else self._start(),
            workspace.has_collection,
            lambda: grading.active,
        )
        bind(
            "blind",
            self._toggle_blind,
            workspace.has_collection,
            lambda: grading.blind,
        )
        bind("rater", lambda: self._ask_rater(grading.rename))
        bind("other_corner", self._other_corner, lambda: grading.active)
        for name, scale in SCALES.items():
            for value in scale:
                bind(f"{name}_{value}", partial(self._grade_corner, {name: value}), self._can_grade)
        bind("withdraw", partial(self._grade_corner, dict.fromkeys(SCALES)), self._can_grade)
        bind("grade_attribute", self._ask_attribute, self._can_grade)
        results.chosen.connect(self._enlarge)

    def _enlarge(self) -> None:
        """A thumbnail is too small to grade from, so the film follows the match that is being graded."""
        tile = self._results.active_grid.current
        if not self._grading.active:
            self._enlarged = None
        elif tile and tile.match and tile.key != self._enlarged:
            if self._enlarged is None:
                self._going.remember()
            self._enlarged = tile.key
            self._going.to_film(self._workspace.required, tile.body.shape.film.id, tile.body.id)

    def _can_grade(self) -> bool:
        return bool(self._grading.active and self._results.active_grid.selected)

    def _start(self, blind: bool = False) -> None:
        def start(rater: str) -> None:
            self._grading.rename(rater)
            self._grading.start(blind=blind)
            self._actions["to_matches"].trigger()

        if rater := self._home.get("rater", ""):
            start(rater)
        else:
            self._ask_rater(start)

    def _ask_rater(self, then: Callable[[str], object]) -> None:
        field = QLineEdit(self._home.get("rater", ""))
        field.selectAll()

        def accept() -> None:
            if not (rater := field.text().strip()):
                raise InputError("Give a name or initials.")
            self._home.set("rater", rater)
            then(rater)

        text = "Each grade is kept with its rater and time, so that a second reader overwrites nobody."
        ask_form(self._dialogs.window, "Rater", text, {"Your name": field}, accept)

    def _toggle_blind(self) -> None:
        if self._grading.active:
            self._grading.change(blind=not self._grading.blind)
        else:
            self._start(blind=True)

    def _other_corner(self) -> None:
        if reading := self._grading.reading:
            self._grading.change(corner=CORNERS[1 - CORNERS.index(reading.corner)])

    def _grade_corner(self, values: Mapping[str, Value | None]) -> None:
        assert self._grading.reading is not None
        self._grade(self._grading.reading.corner, values)
        if "type" not in values or values["type"] in WITHOUT_SEVERITY:
            self._results.active_grid.advance()

    def _grade(self, corner: str, values: Mapping[str, Value | None]) -> None:
        grading, page = self._grading.reading, self._search.page
        if not (grading and page):
            return
        tiles = self._results.active_grid.selected

        def store(ids: list[str], owner: Collection) -> None:
            owner.grades.set_values(ids, corner, grading.rater, values)

        for owner in dict.fromkeys([self._workspace.required, page.origin.body.collection]):
            ids = [
                tile.body.id
                for tile in tiles
                if (self._workspace.required if tile.match else page.origin.body.collection) is owner
            ]
            if ids and owner is not None:
                self._workspace.edit(partial(store, ids), collection=owner)

    def _ask_attribute(self) -> None:
        name, value = (
            QLineEdit(self._home.get("graded", "")),
            QLineEdit(placeholderText="Empty withdraws yours"),
        )

        def accept() -> None:
            if not name.text().strip():
                raise InputError("Give the attribute a name.")
            self._home.set("graded", name.text())
            self._grade("", {name.text(): parse_value(value.text())})
            self._results.active_grid.advance()

        text = f"For the selected shapes: {len(self._results.active_grid.selected)}."
        ask_form(self._dialogs.window, "Set an attribute", text, {"Attribute": name, "Value": value}, accept)
        (value if name.text() else name).setFocus()
