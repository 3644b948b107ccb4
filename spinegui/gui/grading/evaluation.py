"""Search > Evaluate: how often matches share the query's label."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QCheckBox, QLineEdit, QPlainTextEdit, QSpinBox, QWidget

from spinegui.collection import Collection, ShapeTable
from spinegui.geometry.span_names import spans_words
from spinegui.gui.files.export_steps import FIGURE_KINDS, TABLE_KINDS, ExportSteps
from spinegui.gui.files.figure_form import dpi_box, width_box
from spinegui.gui.shell.actions import Actions
from spinegui.gui.shell.dialogs import Dialogs
from spinegui.gui.shell.prompts import Dialog, Form, present
from spinegui.gui.shell.widgets import button, column, column_box, label, row
from spinegui.gui.state.grading import Grading
from spinegui.gui.state.search import Search
from spinegui.gui.state.workspace import Workspace
from spinegui.records import MAX_TOP, Progress, Query
from spinegui.reports.classes import parse_pools
from spinegui.store.attribute_names import MEASURED

if TYPE_CHECKING:
    from spinegui.reports.evaluation import Evaluation


class EvaluationCommand:
    """Binds the command that evaluates the search on labels."""

    def __init__(
        self,
        actions: Actions,
        dialogs: Dialogs,
        workspace: Workspace,
        search: Search,
        grading: Grading,
        export_steps: ExportSteps,
    ) -> None:
        self._dialogs, self._workspace, self._search = dialogs, workspace, search
        self._steps = export_steps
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


class EvaluationForm(Form):
    """Asks for the label and the settings of an evaluation."""

    def __init__(self, parent: QWidget, query: Query, names: list[str], attribute: str | None) -> None:
        self._query = query
        labels = [name for name in names if name not in MEASURED and name not in ("film", "subject", "doubt")]
        self._label = column_box("Label", labels, attribute if attribute in labels else "level")
        self._pools = QLineEdit(placeholderText="None; or as fractured=1,2,3; normal=0")
        self._classes = QLineEdit(placeholderText="All; or some, with commas")
        self._top = QSpinBox(minimum=1, maximum=MAX_TOP, value=20)
        self._most = QSpinBox(minimum=1, maximum=10_000_000, value=2000, singleStep=500)
        self._labelled_only = QCheckBox("Search only among labelled shapes")
        text = (
            f"Searches by the {spans_words(query.spans)} from the labelled shapes, among other subjects, and "
            "counts the matches of the same class. The filters and the method that are set now apply."
        )
        fields = {
            "Label": self._label,
            "Pools": self._pools,
            "Query classes": self._classes,
            "Matches counted": self._top,
            "Most queries": self._most,
            "": self._labelled_only,
        }
        super().__init__(parent, "Evaluate", text, fields, "Evaluate")

    def options(self) -> dict[str, Any]:
        """The keywords of `evaluate`."""
        return {
            "label": self._label.currentData(),
            "more_spans": self._query.spans[1:],
            "classes": [name.strip() for name in self._classes.text().split(",") if name.strip()],
            "pools": parse_pools(text for text in self._pools.text().split(";") if text.strip()),
            "max_queries": self._most.value(),
            "labelled_only": self._labelled_only.isChecked(),
            "top": self._top.value(),
            "method": self._query.method,
            "anywhere": self._query.anywhere,
            "where": self._query.where,
        }


class EvaluationDialog(Dialog):
    """Shows an evaluation's table, and offers to export it."""

    def __init__(self, parent: QWidget, text: str, save: Callable[[int, int], object]) -> None:
        """Lay out the dialog. `save` takes a plot's width in millimetres and its dots per inch."""
        super().__init__(parent, "Evaluation")
        self.table = QPlainTextEdit(text, readOnly=True)
        self.table.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        width, resolution = width_box(), dpi_box()
        export = button("Export a table or a plot…", lambda: save(width.value(), resolution.value()))
        buttons = row(
            export, label("Size of a plot", "dim"), width, resolution, None, button("Close", self.reject)
        )
        self.setLayout(column(self.table, buttons, margin=14))
        self.resize(min(parent.width() - 60, 1020), 560)
