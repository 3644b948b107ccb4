"""Setting up an evaluation, and showing its table."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QCheckBox, QComboBox, QLineEdit, QPlainTextEdit, QWidget

from spinegui.collection import Collection
from spinegui.collection.names import MEASURED
from spinegui.gui.dialogs.dialogs import Dialogs
from spinegui.gui.dialogs.prompts import Dialog, Form
from spinegui.gui.state.search import Search
from spinegui.gui.widgets import button, column, row
from spinegui.records import Progress, Query

if TYPE_CHECKING:
    from spinegui.reports.evaluation import Evaluation


class EvaluationForm(Form):
    def __init__(
        self,
        dialogs: Dialogs,
        collection: Collection,
        search: Search,
        names: list[str],
        then: "Callable[[Evaluation], object]",
    ) -> None:
        self._label, self._classes = (
            QComboBox(maxVisibleItems=25),
            QLineEdit(placeholderText="All; or some, with commas"),
        )
        self._labelled_only = QCheckBox("Search only among labelled shapes")
        self._label.addItems(
            [name for name in names if name not in MEASURED and name not in ("film", "subject")]
        )
        self._label.setCurrentText(search.extras.attribute or "level")
        spans = ", ".join(span.part or str(span) for span in search.query.spans)
        text = (
            f"Searches by {spans} from the labelled shapes, among other subjects, and counts the matches of the "
            "same class. The filters and the method that are set now apply."
        )
        fields = {"Label": self._label, "Query classes": self._classes, "": self._labelled_only}
        super().__init__(dialogs.window, "Evaluate", text, fields, "Evaluate")
        self.on_accept = lambda: dialogs.run("Evaluating", self._work(collection, search.query), then)

    def _work(self, collection: Collection, query: Query) -> "Callable[[Progress], Evaluation]":
        label = self._label.currentText()
        classes = [name.strip() for name in self._classes.text().split(",") if name.strip()]
        labelled_only = self._labelled_only.isChecked()

        def work(progress: Progress) -> "Evaluation":
            from spinegui.reports.evaluation import evaluate

            return evaluate(
                collection,
                query.spans[0],
                label,
                more_spans=query.spans[1:],
                classes=classes,
                labelled_only=labelled_only,
                method=query.method,
                anywhere=query.anywhere,
                where=query.where,
                progress=progress,
            )

        return work


class EvaluationDialog(Dialog):
    def __init__(self, parent: QWidget, text: str, save: Callable[[], object]) -> None:
        super().__init__(parent, "Evaluation")
        self.table = QPlainTextEdit(text, readOnly=True)
        self.table.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        export = button("Export a table or a plot…", save)
        self.setLayout(column(self.table, row(export, None, button("Close", self.reject)), margin=14))
        self.resize(min(parent.width() - 60, 1020), 560)
