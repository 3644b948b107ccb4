"""The Export menu. `reports` is imported when it is needed, off the GUI thread: matplotlib takes a while."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtWidgets import QApplication, QComboBox, QSpinBox, QWidget

from spinegui.collection import Collection, Result
from spinegui.collection.disclosure import Disclosure
from spinegui.errors import ExportError
from spinegui.gui.commands.actions import Actions
from spinegui.gui.dialogs.coded_choice import CodedChoice
from spinegui.gui.dialogs.dialogs import Dialogs
from spinegui.gui.dialogs.import_dialog import TABLES
from spinegui.gui.dialogs.prompts import ask_form, present
from spinegui.gui.dialogs.report import ReportDialog
from spinegui.gui.results.panel import ResultsPanel
from spinegui.gui.state.home import Home
from spinegui.gui.state.search import Search
from spinegui.gui.state.workspace import Workspace
from spinegui.records import MAX_TOP, Note, Progress, Query

if TYPE_CHECKING:
    from spinegui.reports.results import ExportOptions

TABLE_KINDS = {"csv": "CSV", "xlsx": "Excel workbook", "json": "JSON", "tsv": "Tab-separated"}
FIGURE_KINDS = {"pdf": "PDF", "png": "PNG", "tif": "TIFF", "svg": "SVG"}
_BATCH_SETTINGS = ("mode", "method", "anywhere", "where", "other_subjects", "one_per_subject", "corners_only")
_SHAPE_KINDS = {
    "One row a shape: landmarks, measurements, attributes": "shapes",
    "Outline table: one row a vertex": "outlines",
    "LabelMe: a folder with one file a film": "labelme",
    "Grades: one row a shape, corner and rater": "grades",
}


@dataclass(frozen=True)
class _Wish:
    """The search on show, to be run once more: what is exported is then never a preview, nor out of date."""

    collection: Collection
    query: Query
    marks: Mapping[str, bool]
    only_marked: bool = False
    coded: bool = False
    keep: tuple[str, ...] = ()

    def fulfil(self, progress: Progress) -> "tuple[Result, ExportOptions]":
        from spinegui.reports.results import ExportOptions

        return self.collection.run(self.query, progress), ExportOptions(
            self.marks, self.only_marked, self.coded, self.keep
        )


class Exporting:
    def __init__(
        self,
        actions: Actions,
        dialogs: Dialogs,
        home: Home,
        workspace: Workspace,
        search: Search,
        results: ResultsPanel,
    ) -> None:
        self._dialogs, self._home, self._workspace = dialogs, home, workspace
        self._search, self._results = search, results
        bind = actions.bind
        bind("batch", partial(self._with_choice, self._ask_batch), workspace.has_collection)
        bind("export_results", partial(self._with_choice, self._ask_results), lambda: search.page)
        bind("export_figure", partial(self._with_choice, self._ask_figure), lambda: search.page)
        bind("copy", self._copy_table, lambda: search.page)
        bind("copy_methods", self._copy_methods, lambda: search.page)
        bind("export_shapes", partial(self._with_choice, self._ask_shapes), workspace.has_collection)

    def _refuse_if_blind(self) -> None:
        if self._results.blind:
            raise ExportError(
                "An export shows ranks and others' grades. Leave blind grading first (Shift+B)."
            )

    def _with_choice(self, ask: Callable[[CodedChoice], object]) -> None:
        self._refuse_if_blind()
        collection = self._workspace.required
        self._dialogs.run(
            "Reading attributes",
            lambda progress: Disclosure(collection, True, (), progress).left_out,
            lambda left_out: ask(CodedChoice(self._home, left_out)),
        )

    def _wish(self) -> _Wish:
        self._refuse_if_blind()
        return _Wish(
            self._workspace.required,
            self._search.complete_query(),
            dict(self._search.marks),
            coded=self._home.get("coded", False),
        )

    def _ask(
        self,
        title: str,
        coded: CodedChoice,
        kinds: Mapping[str, str],
        more: Mapping[str, QWidget],
        most: int,
        write: Callable[[_Wish, Path], object],
    ) -> None:
        wish, rows = self._wish(), QComboBox()
        rows.addItems(["The best matches", f"The {len(wish.marks)} marked"][: 1 + bool(wish.marks)])
        count = QSpinBox(minimum=1, maximum=most, value=wish.query.top)
        rows.currentIndexChanged.connect(lambda index: count.setEnabled(index == 0))

        def choose_file() -> None:
            marked = rows.currentIndex() == 1
            query = wish.query if marked else replace(wish.query, top=count.value())
            final = replace(wish, query=query, only_marked=marked, coded=coded.coded, keep=coded.keep)
            name = "matches" if final.coded else re.sub(r"[^\w-]+", "_", query.shape_id)[:80] + "_matches"
            self._dialogs.chooser.new_file(title, name, kinds, lambda path: write(final, path))

        ask_form(
            self._dialogs.window, title, "", {"Rows": rows, "How many": count, **more, "": coded}, choose_file
        )

    def _ask_results(self, coded: CodedChoice) -> None:
        marked = self._search.mark_set

        def write(wish: _Wish, path: Path) -> None:
            def work(progress: Progress) -> list[Path]:
                from spinegui.reports.results import export_result

                result, options = wish.fulfil(progress)
                return export_result(wish.collection, result, path, options, progress)

            def done(paths: list[Path]) -> None:
                self._search.marks_kept(marked, wish.marks)
                self._workspace.say(f"Wrote {' and '.join(path.name for path in paths)}.")

            self._dialogs.run("Exporting", work, done)

        self._ask("Export the result list", coded, TABLE_KINDS, {}, MAX_TOP, write)

    def _ask_figure(self, coded: CodedChoice) -> None:
        home, attribute = self._home, self._search.extras.attribute
        width = QSpinBox(minimum=40, maximum=400, suffix=" mm", value=home.get("width", 180))
        resolution = QSpinBox(
            minimum=72, maximum=1200, singleStep=150, suffix=" dpi", value=home.get("dpi", 300)
        )
        width.valueChanged.connect(lambda value: home.set("width", value))
        resolution.valueChanged.connect(lambda value: home.set("dpi", value))

        def write(wish: _Wish, path: Path) -> None:
            size = home.get("width", 180), home.get("dpi", 300)

            def work(progress: Progress) -> None:
                from spinegui.reports.figure import export_figure

                result, options = wish.fulfil(progress)
                export_figure(wish.collection, result, path, *size, options, attribute, progress=progress)

            self._dialogs.run(
                "Drawing the figure", work, lambda _: self._workspace.say(f"Wrote {path.name}.")
            )

        self._ask(
            "Export a figure", coded, FIGURE_KINDS, {"Width": width, "Resolution": resolution}, 200, write
        )

    def _ask_batch(self, coded: CodedChoice) -> None:
        collection, dialogs = self._workspace.required, self._dialogs
        defaults = {name: getattr(self._search.query, name) for name in _BATCH_SETTINGS}

        def run(coding: tuple[bool, tuple[str, ...]], table: Path, output: Path) -> None:
            def work(progress: Progress) -> tuple[str, list[Note]]:
                from spinegui.reports.batch import export_batch, read_queries, run_batch
                from spinegui.reports.targets import check_batch_target

                check_batch_target(collection, output, table)
                batch = run_batch(collection, read_queries(table, defaults), progress, *coding)
                export_batch(collection, batch, output, progress)
                return f"Wrote {len(batch.rows):,} rows to {output.name}. {batch.notice}", batch.refused

            dialogs.run(
                "Running the queries", work, lambda outcome: present(ReportDialog(dialogs.window, *outcome))
            )

        def choose_files() -> None:
            coding = coded.coded, coded.keep

            def choose_output(table: Path) -> None:
                dialogs.chooser.new_file(
                    "The result table", "results", TABLE_KINDS, partial(run, coding, table)
                )

            dialogs.chooser.file("The queries", TABLES, choose_output)

        text = (
            "The table has one row a query, with the columns shape_id and part or span. "
            "The filters and the method that are set now apply to every row."
        )
        ask_form(dialogs.window, "Run a table of queries", text, {"": coded}, choose_files)

    def _copy(self, what: str, text_of: Callable[[Collection, Result, "ExportOptions"], str]) -> None:
        wish = self._wish()

        def copied(text: str) -> None:
            QApplication.clipboard().setText(text)
            self._workspace.say(
                f"Copied {what}{', coded and with only what names nobody' if wish.coded else ''}."
            )

        self._dialogs.run(
            "Copying", lambda progress: text_of(wish.collection, *wish.fulfil(progress)), copied
        )

    def _copy_table(self) -> None:
        def text_of(collection: Collection, result: Result, options: "ExportOptions") -> str:
            from spinegui.formats.table_writer import table_text
            from spinegui.reports.results import result_table

            return table_text(*result_table(collection, result, options), "\t")

        self._copy("the result list", text_of)

    def _copy_methods(self) -> None:
        def text_of(collection: Collection, result: Result, options: "ExportOptions") -> str:
            from spinegui.reports.provenance import methods_sentence

            return methods_sentence(result, options.disclosure(collection))

        self._copy("a sentence for Methods", text_of)

    def _ask_shapes(self, coded: CodedChoice) -> None:
        collection = self._workspace.required
        kinds = QComboBox()
        kinds.addItems(list(_SHAPE_KINDS))

        def choose_file() -> None:
            kind: Any = _SHAPE_KINDS[kinds.currentText()]
            with_codes, keep = coded.coded, coded.keep

            def write(path: Path) -> None:
                def work(progress: Progress) -> None:
                    from spinegui.reports.shapes import export_shapes

                    export_shapes(collection, path, kind, with_codes, progress, keep=keep)

                self._dialogs.run("Exporting", work, lambda _: self._workspace.say(f"Wrote {path.name}."))

            if kind == "labelme":
                self._dialogs.chooser.directory("A folder for the LabelMe files", write)
            else:
                self._dialogs.chooser.new_file("Export", kind, TABLE_KINDS, write)

        ask_form(self._dialogs.window, "Export the collection", "", {"What": kinds, "": coded}, choose_file)
