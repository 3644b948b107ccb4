"""Messages, questions and small forms. All text in them is plain."""

from collections.abc import Callable, Mapping, Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFormLayout, QLineEdit, QMessageBox, QWidget

from spinegui.errors import InputError, SpineError
from spinegui.gui.shell.widgets import Choice, caption, column, label

Standard = QDialogButtonBox.StandardButton


class Dialog(QDialog):
    """The base of the window's dialogs."""

    def __init__(self, parent: QWidget, title: str) -> None:
        super().__init__(parent.window())
        self.setWindowTitle(title)
        self.setMinimumWidth(420)


def present(dialog: QDialog) -> None:
    """Open a dialog without waiting for it, and delete it once it is closed."""
    dialog.finished.connect(dialog.deleteLater)
    dialog.open()


def tell(parent: QWidget, text: str, icon: QMessageBox.Icon = QMessageBox.Icon.Warning) -> None:
    present(QMessageBox(icon, "spinegui", text, parent=parent.window(), textFormat=Qt.TextFormat.PlainText))


def inform(parent: QWidget, text: str) -> None:
    """Show a message that is no warning."""
    tell(parent, text, QMessageBox.Icon.Information)


def ask(parent: QWidget, text: str, choices: Sequence[Choice], default: bool = True) -> None:
    """Put a question with these choices and Cancel. Enter takes the first, or without `default` cancels."""
    box = QMessageBox(
        QMessageBox.Icon.Question,
        "spinegui",
        text,
        parent=parent.window(),
        textFormat=Qt.TextFormat.PlainText,
    )
    buttons = {box.addButton(caption(name), QMessageBox.ButtonRole.AcceptRole): do for name, do in choices}
    cancel = box.addButton(QMessageBox.StandardButton.Cancel)
    box.setDefaultButton(next(iter(buttons)) if default else cancel)
    box.finished.connect(lambda: buttons.get(box.clickedButton(), lambda: None)())  # type: ignore[call-overload]
    present(box)


class Form(Dialog):
    """A dialog of labelled fields. It stays open, and says why, if `on_accept` raises one of our errors."""

    def __init__(
        self, parent: QWidget, title: str, text: str, fields: Mapping[str, QWidget], verb: str = "OK"
    ) -> None:
        super().__init__(parent, title)
        self.fields = fields
        self.on_accept: Callable[[], object] = lambda: None
        self.trouble = label(role="remark", wrap=True)
        self.rows = QFormLayout()
        self.rows.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        for name, field in fields.items():
            self.rows.addRow(label(name.strip()), field)
        self.buttons = QDialogButtonBox(Standard.Ok | Standard.Cancel)
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)
        self.buttons.button(Standard.Ok).setText(verb)
        self.setLayout(
            column(
                intro := label(text, "dim", wrap=True),
                self.rows,
                self.trouble,
                self.buttons,
                margin=16,
                spacing=10,
            )
        )
        intro.setVisible(bool(text))
        self.trouble.hide()
        if fields:
            next(iter(fields.values())).setFocus()

    def accept(self) -> None:
        try:
            self.on_accept()
        except SpineError as error:
            self.trouble.setText(str(error))
            self.trouble.show()
        else:
            super().accept()


def required_text(field: QLineEdit, complaint: str) -> str:
    """Read a form's field. If it is blank, raise the complaint, which the form shows."""
    if not (text := field.text().strip()):
        raise InputError(complaint)
    return text


def ask_form(
    parent: QWidget, title: str, text: str, fields: Mapping[str, QWidget], accepted: Callable[[], object]
) -> Form:
    """Open a form. A field whose name is blank has no label."""
    form = Form(parent, title, text, fields)
    form.on_accept = accepted
    present(form)
    return form
