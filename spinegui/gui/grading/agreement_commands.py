"""Grade > Agreement: the raters' table and kappa, and the deciding read."""

from functools import partial
from pathlib import Path
from typing import Any

from spinegui.collection import Collection, ShapeTable
from spinegui.errors import QueryError
from spinegui.gui.browse.gallery import Subset
from spinegui.gui.browse.tabs import Tabs
from spinegui.gui.files.export_steps import TABLE_KINDS, ExportSteps
from spinegui.gui.grading.agreement_dialog import AgreementDialog
from spinegui.gui.grading.rater import ask_rater
from spinegui.gui.shell.actions import Actions
from spinegui.gui.shell.dialogs import Dialogs
from spinegui.gui.shell.preferences import Preferences
from spinegui.gui.shell.prompts import present
from spinegui.gui.state.grading import Grading
from spinegui.gui.state.workspace import Workspace
from spinegui.records import Progress
from spinegui.reports.raters import Dispute, PairAgreement, agreement, disputes, export_agreement

_Findings = tuple[Collection, ShapeTable, list[PairAgreement], list[tuple[str, Dispute]]]


class Agreement:
    def __init__(
        self,
        actions: Actions,
        dialogs: Dialogs,
        preferences: Preferences,
        workspace: Workspace,
        grading: Grading,
        tabs: Tabs,
    ) -> None:
        self._dialogs, self._preferences, self._workspace = dialogs, preferences, workspace
        self._grading, self._tabs = grading, tabs
        self._steps = ExportSteps(dialogs, preferences, workspace, grading)
        actions.bind(
            "agreement",
            lambda: dialogs.run("Comparing the raters", partial(_compare, workspace.required), self._show),
            lambda: workspace.has_collection() and not grading.blind,
        )

    def _show(self, findings: _Findings) -> None:
        (collection, table, pairs, disputed), dialogs = findings, self._dialogs

        def choose_file(coding: dict[str, Any]) -> None:
            def write(path: Path, progress: Progress) -> None:
                export_agreement(collection, pairs, path, **coding)

            self._steps.write("Export", "agreement", TABLE_KINDS, write)

        export = partial(self._steps.ask_coding, "Export the agreement", choose_file)
        present(AgreementDialog(dialogs.window, pairs, disputed, export, partial(self._decide, table)))

    def _decide(self, table: ShapeTable, disputed: list[Dispute]) -> None:
        first, rows = disputed[0], table.rows(each.shape_id for each in disputed)
        what = {"corner": first.corner} if first.corner else {"other": first.name}

        def start() -> None:
            self._grading.stop()
            self._tabs.gallery.state.narrow(Subset(f"Disputed {first.attribute}", table, rows, whole=True))
            self._tabs.turn_to(self._tabs.gallery)
            self._grading.start(deciding=True, **what)

        ask_rater(self._dialogs.window, self._preferences, self._grading, start)


def _compare(collection: Collection, progress: Progress) -> _Findings:
    table = collection.table(progress=progress)
    if not (pairs := agreement(collection)):
        raise QueryError("No shape has been graded by two raters yet, so there is nothing to compare.")
    disputed = disputes(collection)
    labels = {shape.id: shape.label for shape in collection.shapes({each.shape_id for each in disputed})}
    return collection, table, pairs, [(labels[d.shape_id], d) for d in disputed if d.shape_id in labels]
