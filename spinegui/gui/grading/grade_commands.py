"""The Grade menu: a rater's own word on the selected shapes, from the keyboard."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtWidgets import QLineEdit

from spinegui.collection import Collection
from spinegui.formats.cells import parse_value
from spinegui.gui.browse.gallery import BY_FILM
from spinegui.gui.browse.selection_edits import changeable, edit_shapes
from spinegui.gui.browse.tabs import Tabs
from spinegui.gui.grading.grading_bar import GradingBar
from spinegui.gui.grading.rater import ask_rater
from spinegui.gui.shell.actions import Actions
from spinegui.gui.shell.dialogs import Dialogs
from spinegui.gui.shell.preferences import Preferences
from spinegui.gui.shell.prompts import ask_form, present, required_text
from spinegui.gui.shell.report import ReportDialog
from spinegui.gui.state.grading import Grading
from spinegui.gui.state.scales import DIGITS, GENANT, parse_scale
from spinegui.gui.state.workspace import Workspace
from spinegui.records import Array, Note, Value, counted
from spinegui.store.grades import GRADED_CORNERS, SCALES, WITHOUT_SEVERITY

_ALL_GRADED = "Everything in this list is graded. Select a shape to change its grade."


class GradeCommands:
    """Binds the commands that start a reading and give grades, and moves on to the next shape after each."""

    def __init__(
        self,
        actions: Actions,
        dialogs: Dialogs,
        preferences: Preferences,
        workspace: Workspace,
        grading: Grading,
        tabs: Tabs,
        bar: GradingBar,
    ) -> None:
        self._bar = bar
        self._dialogs, self._preferences, self._workspace = dialogs, preferences, workspace
        self._grading, self._tabs = grading, tabs
        self._reader: tuple[str, bool] | None = None
        self._starting = False
        bind, opened = actions.bind, workspace.has_collection
        bind(
            "grading",
            lambda: grading.stop() if grading.active else self._start(),
            opened,
            lambda: grading.active,
        )
        bind("grade_films", self._film_by_film, opened)
        bind("grade_scale", self._ask_scale, opened)
        bind("blind", self._toggle_blind, opened, lambda: grading.blind)
        bind("rater", partial(ask_rater, dialogs.window, preferences, grading, lambda: None))
        bind("other_corner", self._other_corner, lambda: grading.active)
        for kind in SCALES["type"]:
            grade = partial(self._grade_corner, {"type": kind})
            bind(f"type_{kind}", grade, lambda: self._can_grade() and not self._attribute)
        for digit, severity in enumerate(SCALES["severity"], 1):
            bind(
                f"severity_{severity}",
                partial(self._grade_corner_or_attribute, digit, {"severity": severity}),
                self._can_grade,
            )
        bind(
            "withdraw", partial(self._grade_corner_or_attribute, None, dict.fromkeys(SCALES)), self._can_grade
        )
        bind("set_aside", self._list_set_aside, lambda: opened() and not grading.blind)
        bar.digit_pressed.connect(self._grade_by_key)
        bind("grade_attribute", self._ask_attribute, self._can_grade)
        grading.changed.connect(self._note_reader)
        tabs.changed.connect(self._count_what_is_left)
        workspace.opened.connect(grading.stop)

    @property
    def _attribute(self) -> str | None:
        """The attribute that is being graded in place of a corner."""
        return self._grading.reading.attribute if self._grading.reading else None

    def _can_grade(self) -> bool:
        return bool(self._grading.active and self._tabs.shapes and self._tabs.shapes.selection)

    def _start(self, **how: Any) -> None:
        """Start grading the matches, or without any the gallery's list. `how` are fields of `Reading`."""

        def start() -> None:
            if not (self._tabs.shapes and len(self._tabs.shapes.rows)):
                self._tabs.turn_to(self._tabs.gallery)
            self._grading.start(**how)

        if self._grading.rater:
            start()
        else:
            ask_rater(self._dialogs.window, self._preferences, self._grading, start)

    def _film_by_film(self) -> None:
        reading = self._grading.reading
        self._grading.stop()
        self._tabs.gallery.state.narrow(None)
        self._tabs.gallery.state.sort(BY_FILM)
        self._tabs.turn_to(self._tabs.gallery)
        self._start(**{name: getattr(reading, name) for name in ("blind", "attribute", "scale") if reading})

    def _toggle_blind(self) -> None:
        if self._grading.active:
            self._grading.change(blind=not self._grading.blind)
        else:
            self._start(blind=True)

    def _other_corner(self) -> None:
        """Switch to the other corner, or from another attribute back to the corner that was being graded."""
        if self._attribute:
            self._grading.change(attribute=None)
        elif reading := self._grading.reading:
            self._grading.change(corner=GRADED_CORNERS[1 - GRADED_CORNERS.index(reading.corner)])

    def _note_reader(self) -> None:
        """Start again at the first shape that is left, if the reader or the order has changed."""
        reading = self._grading.reading
        before, self._reader = self._reader, (reading.signature, reading.blind) if reading else None
        self._starting |= self._reader != before
        self._count_what_is_left()

    def _places(self) -> tuple[Array, Array]:
        """Find the places of the list that are to be graded, and those of them that are left."""
        reading, shapes = self._grading.reading, self._tabs.shapes
        if not (reading and shapes and shapes.table is not None and len(shapes.table)):
            return np.empty(0, np.intp), np.empty(0, np.intp)
        rows = shapes.rows
        wanted = changeable(self._workspace, shapes.table, rows)
        if not reading.deciding:  # A review leaves an excluded shape at the edge of most films.
            wanted &= shapes.table.categories("excluded").missing[rows]
        wanted[:1] &= shapes is self._tabs.gallery  # A grid starts with the query.
        return np.flatnonzero(wanted), np.flatnonzero(wanted & ~reading.graded(shapes.table)[rows])

    def _count_what_is_left(self) -> None:
        (wanted, left), shapes = self._places(), self._tabs.shapes
        self._bar.say(self._grading.reading, len(left), len(wanted), shapes.current if shapes else None)
        if self._starting and shapes and not self._tabs.gallery.state.pending:
            self._starting = False
            if self._grading.active:
                shapes.setFocus()
                # Several shapes were selected in order to be graded together.
                if len(shapes.selection.places) <= 1:
                    self._select_first(
                        left, _ALL_GRADED if len(wanted) else "This list has nothing to grade."
                    )

    def _select_first(self, left: Array, otherwise: str) -> None:
        """Select the first shape that is left. With none, select nothing, so that a stray key changes no grade."""
        assert self._tabs.shapes is not None
        if len(left):
            self._tabs.shapes.selection.go_to(int(left[0]))
        else:
            self._tabs.shapes.selection.clear()
            self._workspace.say(otherwise)

    def _advance(self) -> None:
        assert self._tabs.shapes is not None
        if len(places := self._tabs.shapes.selection.places) == 1:
            left = self._places()[1]
            self._select_first(left[left > places[0]], "That was the end of the list.")

    def _grade_corner_or_attribute(self, digit: int | None, of_corner: Mapping[str, Value | None]) -> None:
        """Grade whatever the bar says is being graded."""
        if not self._attribute:
            self._grade_corner(of_corner)
        elif digit is None:
            self._grade_attribute(None)
        else:
            self._grade_by_key(digit)

    def _grade_by_key(self, digit: int) -> None:
        """Give the attribute the value of a digit. One that is not on its scale does nothing."""
        for key in self._grading.reading.scale if self._grading.reading else ():
            if key.digit == digit:
                self._grade_attribute(key.value)

    def _grade_attribute(self, value: Value | None) -> None:
        if self._attribute and self._can_grade():
            self._grade("", {self._attribute: value})
            self._advance()

    def _grade_corner(self, values: Mapping[str, Value | None]) -> None:
        assert self._grading.reading is not None
        self._grade(self._grading.reading.corner, values)
        if "type" not in values or values["type"] in WITHOUT_SEVERITY:
            self._advance()

    def _grade(self, corner: str, values: Mapping[str, Value | None]) -> None:
        reading, shapes = self._grading.reading, self._tabs.shapes

        def store(collection: Collection, ids: list[str]) -> None:
            assert reading is not None
            collection.grades.set_values(ids, corner, reading.rater, values, reading.deciding)

        if reading and shapes and shapes.table is not None:
            edit_shapes(self._workspace, shapes.table, shapes.rows[shapes.selection.places], store)

    def _list_set_aside(self) -> None:
        collection = self._workspace.required

        def show(notes: list[Note]) -> None:
            summary = f"Set aside: {counted(len(notes), 'grade')}."
            advice = " Each counts again once its shape has the corner that was read." if notes else ""
            present(ReportDialog(self._dialogs.window, summary + advice, notes))

        self._dialogs.run("Reading grades", lambda progress: collection.grades.set_aside(), show)

    def _ask_scale(self) -> None:
        name = QLineEdit(self._preferences.get("scale_name", "genant"))
        values = QLineEdit(self._preferences.get("scale_values", GENANT))

        def accept() -> None:
            attribute = required_text(name, "Give the scale a name.")
            scale, blind = parse_scale(values.text()), self._grading.blind
            self._preferences.set("scale_name", attribute)
            self._preferences.set("scale_values", values.text())
            self._starting = self._grading.active
            self._start(blind=blind, attribute=attribute, scale=scale)

        text = f"One key grades one body. For fractures, the name is genant and the values are {GENANT}."
        ask_form(self._dialogs.window, "Grade on a scale", text, {"Name": name, "Values": values}, accept)

    def _ask_attribute(self) -> None:
        assert self._grading.reading is not None and self._tabs.shapes is not None
        name = QLineEdit(self._grading.reading.attribute or self._preferences.get("graded", ""))
        value = QLineEdit(placeholderText="Empty withdraws yours")

        def accept() -> None:
            attribute = required_text(name, "Give the attribute a name.")
            self._preferences.set("graded", attribute)
            if attribute != self._attribute:
                self._grading.change(attribute=attribute, scale=DIGITS)
            self._grade_attribute(parse_value(value.text()))

        text = f"For the selected shapes: {len(self._tabs.shapes.selection.places):,}."
        ask_form(self._dialogs.window, "Set an attribute", text, {"Attribute": name, "Value": value}, accept)
        (value if name.text() else name).setFocus()
