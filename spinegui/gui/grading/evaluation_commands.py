"""Search > Evaluate: how often matches share the query's label."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from spinegui.collection import Collection, ShapeTable
from spinegui.gui.files.export_steps import FIGURE_KINDS, TABLE_KINDS, ExportSteps
from spinegui.gui.grading.evaluation_dialog import EvaluationDialog, EvaluationForm
from spinegui.gui.shell.actions import Actions
from spinegui.gui.shell.dialogs import Dialogs
from spinegui.gui.shell.preferences import Preferences
from spinegui.gui.shell.prompts import present
from spinegui.gui.state.grading import Grading
from spinegui.gui.state.search import Search
from spinegui.gui.state.workspace import Workspace
from spinegui.records import Progress

if TYPE_CHECKING:
    from spinegui.reports.evaluation import Evaluation


class EvaluationCommand:
    def __init__(
        self,
        actions: Actions,
        dialogs: Dialogs,
        preferences: Preferences,
        workspace: Workspace,
        search: Search,
        grading: Grading,
    ) -> None:
        self._dialogs, self._workspace, self._search = dialogs, workspace, search
        self._steps = ExportSteps(dialogs, preferences, workspace, grading)
        actions.bind(
            "evaluate",
            lambda: dialogs.with_table(partial(workspace.required.table, ()), self._ask),
            lambda: workspace.has_collection() and not grading.blind,
        )

    def _ask(self, table: ShapeTable) -> None:
        collection, query = self._workspace.required, self._search.query
        form = EvaluationForm(self._dialogs.window, query, table.names, self._search.extras.attribute)

        def work(options: dict[str, Any], progress: Progress) -> "Evaluation":
            from spinegui.reports.evaluation import evaluate

            return evaluate(collection, query.spans[0], **options, progress=progress)

        form.on_accept = lambda: self._dialogs.run(
            "Evaluating", partial(work, form.options()), partial(self._show, collection)
        )
        present(form)

    def _show(self, collection: Collection, evaluation: "Evaluation") -> None:
        def choose_file(width_mm: int, dpi: int, coding: dict[str, Any]) -> None:
            def write(path: Path, progress: Progress) -> None:
                from spinegui.reports import export_evaluation

                export_evaluation(collection, evaluation, path, width_mm, dpi, **coding)

            self._steps.write("Export", "evaluation", TABLE_KINDS | FIGURE_KINDS, write)

        def export(width_mm: int, dpi: int) -> None:
            self._steps.ask_coding("Export the evaluation", partial(choose_file, width_mm, dpi))

        present(EvaluationDialog(self._dialogs.window, evaluation.text(), export))
