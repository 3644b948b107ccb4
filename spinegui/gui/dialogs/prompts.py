"""Messages, questions, small forms and file choosers. All text in them is plain."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFileDialog, QFormLayout, QMessageBox, QWidget

from spinegui.errors import SpineError
from spinegui.gui.widgets import Choice, caption, column, label

Standard = QDialogButtonBox.StandardButton


class Dialog(QDialog):
    def __init__(self, parent: QWidget, title: str) -> None:
        super().__init__(parent.window())
        self.setWindowTitle(title)
        self.setMinimumWidth(420)


def present(dialog: QDialog) -> None:
    dialog.finished.connect(dialog.deleteLater)
    dialog.open()


def tell(parent: QWidget, text: str, icon: QMessageBox.Icon = QMessageBox.Icon.Warning) -> None:
    present(QMessageBox(icon, "spinegui", text, parent=parent.window(), textFormat=Qt.TextFormat.PlainText))


def ask(parent: QWidget, text: str, choices: Sequence[Choice], default: bool = True) -> None:
    """Cancel is added to the choices. Enter takes the first, or without `default` cancels."""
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
    """Stays open, and says why, if `accepted` raises one of our errors."""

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


def ask_form(
    parent: QWidget, title: str, text: str, fields: Mapping[str, QWidget], accepted: Callable[[], object]
) -> Form:
    form = Form(parent, title, text, fields)
    form.on_accept = accepted
    present(form)
    return form


class Chooser:
    """File dialogs that start in the folder that was last used."""

    def __init__(self, parent: QWidget, folder: Path) -> None:
        self._parent, self.folder = parent, folder

    def files(
        self,
        title: str,
        kinds: Sequence[str],
        then: Callable[[list[Path]], object],
        parent: QWidget | None = None,
    ) -> None:
        self._open(self._dialog(title, QFileDialog.FileMode.ExistingFiles, kinds, parent), then)

    def file(self, title: str, kinds: Sequence[str], then: Callable[[Path], object]) -> None:
        self._open(
            self._dialog(title, QFileDialog.FileMode.ExistingFile, kinds), lambda paths: then(paths[0])
        )

    def directory(self, title: str, then: Callable[[Path], object]) -> None:
        dialog = self._dialog(title, QFileDialog.FileMode.Directory, ())
        dialog.setOption(QFileDialog.Option.ShowDirsOnly)
        self._open(dialog, lambda paths: then(paths[0]))

    def new_file(
        self,
        title: str,
        name: str,
        kinds: Mapping[str, str],
        then: Callable[[Path], object],
        overwrite: bool = True,
    ) -> None:
        """`kinds` maps an ending, without its dot, to what such a file is called."""
        endings = {f"{text} (*.{ending})": ending for ending, text in kinds.items()}
        dialog = self._dialog(title, QFileDialog.FileMode.AnyFile, list(endings))
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setOption(QFileDialog.Option.DontConfirmOverwrite, not overwrite)
        dialog.setDefaultSuffix(next(iter(kinds)))
        dialog.filterSelected.connect(lambda chosen: dialog.setDefaultSuffix(endings.get(chosen, "")))
        dialog.selectFile(name)
        self._open(dialog, lambda paths: then(paths[0]))

    def _dialog(
        self, title: str, mode: QFileDialog.FileMode, kinds: Sequence[str], parent: QWidget | None = None
    ) -> QFileDialog:
        dialog = QFileDialog(parent or self._parent, title, str(self.folder), ";;".join(kinds))
        dialog.setFileMode(mode)
        return dialog

    def _open(self, dialog: QFileDialog, then: Callable[[list[Path]], object]) -> None:
        def chosen() -> None:
            if paths := [Path(name) for name in dialog.selectedFiles()]:
                self.folder = paths[0].parent
                then(paths)

        dialog.accepted.connect(chosen)
        present(dialog)
