"""Asking who is reading."""

from collections.abc import Callable

from PySide6.QtWidgets import QLineEdit, QWidget

from spinegui.errors import InputError
from spinegui.gui.dialogs.prompts import ask_form
from spinegui.gui.state.grading import Grading
from spinegui.gui.state.home import Home


def ask_rater(parent: QWidget, home: Home, grading: Grading, then: Callable[[], object]) -> None:
    """The last name is offered, and typing replaces it."""
    field = QLineEdit(home.get("rater", ""))
    field.selectAll()

    def accept() -> None:
        if not (rater := field.text().strip()):
            raise InputError("Give a name or initials.")
        home.set("rater", rater)
        grading.rename(rater)
        then()

    text = "Each grade is kept with its rater and time, so that a second reader overwrites nobody."
    ask_form(parent, "Who is reading?", text, {"Your name": field}, accept)
