"""Choosing files and folders."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QToolButton, QWidget

from spinegui.gui.shell import theme
from spinegui.gui.shell.prompts import present

COLLECTIONS = "Collections (*.spine)"
# Qt's own arrows are black, and cannot be seen in the dark theme.
_ICONS = {"backButton": "arrow-left", "forwardButton": "arrow-right", "toParentButton": "arrow-up"}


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
        """Ask for the name of a file to write.

        `kinds` maps an ending, without its dot, to what such a file is called.
        """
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
        for button in dialog.findChildren(QToolButton):  # None where the system's own dialog is used.
            if icon := _ICONS.get(button.objectName()):
                button.setIcon(theme.icon(icon))
        return dialog

    def _open(self, dialog: QFileDialog, then: Callable[[list[Path]], object]) -> None:
        def chosen() -> None:
            if paths := [Path(name) for name in dialog.selectedFiles()]:
                self.folder = paths[0].parent
                then(paths)

        dialog.accepted.connect(chosen)
        present(dialog)
