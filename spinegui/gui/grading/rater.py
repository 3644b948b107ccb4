"""Asking who is reading."""

from collections.abc import Callable

from PySide6.QtWidgets import QLineEdit, QWidget

from spinegui.gui.shell.preferences import Preferences
from spinegui.gui.shell.prompts import ask_form, required_text
from spinegui.gui.state.grading import Grading


def ask_rater(
    parent: QWidget, preferences: Preferences, grading: Grading, then: Callable[[], object]
) -> None:
    """Ask who is grading. The last name is offered, and typing replaces it."""
    field = QLineEdit(preferences.get("rater", ""))
    field.selectAll()

    def accept() -> None:
        rater = required_text(field, "Give a name or initials.")
        preferences.set("rater", rater)
        grading.rename(rater)
        then()

    text = "Each grade is kept with its rater and time, so that a second reader overwrites nobody."
    ask_form(parent, "Who is reading?", text, {"Your name": field}, accept)
