"""The steps that every export from the window goes through."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from spinegui.collection import ShapeTable
from spinegui.errors import ExportError
from spinegui.gui.files.coded_choice import CodedChoice
from spinegui.gui.shell.dialogs import Dialogs
from spinegui.gui.shell.preferences import Preferences
from spinegui.gui.shell.prompts import ask_form, tell
from spinegui.gui.shell.task_queues import Then
from spinegui.gui.state.grading import Grading
from spinegui.gui.state.workspace import Workspace
from spinegui.records import Progress
from spinegui.reports.privacy.disclosure import Disclosure

TABLE_KINDS = {"csv": "CSV", "xlsx": "Excel workbook", "json": "JSON", "tsv": "Tab-separated"}
FIGURE_KINDS = {"pdf": "PDF", "png": "PNG", "tif": "TIFF", "svg": "SVG"}

Writer = Callable[[Path, Progress], list[Path] | str | None]
"""Runs off the window's thread. It may return the files that it wrote, or a sentence on what they lack."""


def read_disclosure(table: ShapeTable) -> Disclosure:
    """Work out what a coded export of a table holds. That reads every attribute, so it is for a worker thread."""
    disclosure = Disclosure(table, coded=True)
    _ = disclosure.sent_whole, disclosure.sent_in_part
    return disclosure


class ExportSteps:
    """Asks for the coding and the file of an export, and writes it behind a progress bar."""

    def __init__(
        self, dialogs: Dialogs, preferences: Preferences, workspace: Workspace, grading: Grading
    ) -> None:
        self._dialogs, self._preferences = dialogs, preferences
        self._workspace, self._grading = workspace, grading

    def refuse_if_blind(self) -> None:
        if self._grading.blind:
            raise ExportError(
                "An export shows ranks and others' grades. Leave blind grading first (Shift+B)."
            )

    def begin(
        self, table_of: Callable[[Progress], ShapeTable], ask: Callable[[ShapeTable, CodedChoice], object]
    ) -> None:
        """Find out what a coded export of this table would leave out, and then `ask` for the settings."""
        self.refuse_if_blind()

        def read(progress: Progress) -> tuple[ShapeTable, Disclosure]:
            return (table := table_of(progress)), read_disclosure(table)

        self._dialogs.run(
            "Reading attributes", read, lambda found: ask(found[0], CodedChoice(self._preferences, found[1]))
        )

    def ask_coding(
        self,
        title: str,
        then: Callable[[dict[str, Any]], object],
        table: ShapeTable | None = None,
        text: str = "",
    ) -> None:
        """Ask only whether an export is coded, and give `then` the keywords `coded` and `keep`.

        The export is of `table`, or else of the open collection.
        """
        collection = self._workspace.required

        def ask(_: ShapeTable, choice: CodedChoice) -> None:
            ask_form(self._dialogs.window, title, text, {"": choice}, lambda: then(choice.coding))

        self.begin(lambda progress: collection.table(progress=progress) if table is None else table, ask)

    def write(
        self, title: str, name: str, kinds: Mapping[str, str], writer: Writer, then: Then = None
    ) -> None:
        """Ask for the file, and `run`."""
        self._dialogs.chooser.new_file(title, name, kinds, partial(self.run, writer, then=then))

    def run(self, writer: Writer, path: Path, then: Then = None) -> None:
        def done(outcome: list[Path] | str | None) -> None:
            if then:
                then()
            paths = outcome if isinstance(outcome, list) else [path]
            self._workspace.say(f"Wrote {' and '.join(each.name for each in paths)}.")
            if outcome and isinstance(outcome, str):
                tell(self._dialogs.window, outcome)

        self._dialogs.run("Exporting", partial(writer, path), done)
