"""Checking a collection, backing it up and restoring it."""

from collections.abc import Callable
from datetime import date
from functools import partial
from pathlib import Path

from spinegui.collection import Collection
from spinegui.gui.shell.actions import Actions
from spinegui.gui.shell.chooser import COLLECTIONS
from spinegui.gui.shell.dialogs import Dialogs
from spinegui.gui.shell.prompts import ask, inform, present
from spinegui.gui.shell.report import ReportDialog
from spinegui.gui.shell.task_queues import Then
from spinegui.gui.state.workspace import Workspace
from spinegui.records import Note, Progress, counted

Switch = Callable[[str, Callable[[Progress], Collection], Then], None]
"""Goes over to the collection that some long work gives."""


class Backups:
    """Binds the commands that check, back up and restore."""

    def __init__(self, actions: Actions, dialogs: Dialogs, workspace: Workspace, switch: Switch) -> None:
        self._dialogs, self._workspace, self._switch = dialogs, workspace, switch
        own = workspace.has_own_collection
        actions.bind("check", lambda: dialogs.run("Checking", workspace.required.check, self._checked), own)
        actions.bind("back_up", self._ask_back_up, own)
        actions.bind("restore", lambda: self._choose_backup(workspace.required.path), own)

    def offer_restore(self, path: Path, trouble: str) -> None:
        ask(self._dialogs.window, trouble, [("Restore a backup…", partial(self._choose_backup, path))])

    def _checked(self, faults: list[Note]) -> None:
        summary = f"Found {counted(len(faults), 'fault')}." if faults else "The collection is sound."
        present(ReportDialog(self._dialogs.window, summary, faults))

    def _ask_back_up(self) -> None:
        collection = self._workspace.required

        def back_up(path: Path) -> None:
            self._dialogs.run(
                "Backing up",
                lambda progress: collection.back_up(path, progress, replace=True),
                lambda _: self._workspace.say(f"Wrote {path.name}. The image files are not in it."),
            )

        name = f"{collection.path.stem}-backup-{date.today()}.spine"
        self._dialogs.chooser.new_file("Back up", name, {"spine": "Collection"}, back_up)

    def _choose_backup(self, path: Path) -> None:
        def confirm(backup: Path) -> None:
            text = (
                f"Make {path.name} as it was in {backup.name}? What it holds now is kept in a file beside it."
            )
            ask(
                self._dialogs.window, text, [("Restore", partial(self._restore, path, backup))], default=False
            )

        self._dialogs.chooser.file(f"A backup of {path.name}", [COLLECTIONS], confirm)

    def _restore(self, path: Path, backup: Path) -> None:
        present_one, kept = self._workspace.collection, list[Path | None]()
        is_open = present_one is not None and present_one.path == path
        restore = (
            present_one.restore
            if present_one is not None and is_open
            else partial(Collection.restore_file, path)
        )

        def work(progress: Progress) -> Collection:
            kept.append(restore(backup, progress))
            return Collection.open(path)

        def restored() -> None:
            former = f" Its former state is in {kept[0].name}." if kept[0] else ""
            inform(self._dialogs.window, f"{path.name} is restored.{former}")

        self._switch("Restoring", work, restored)
