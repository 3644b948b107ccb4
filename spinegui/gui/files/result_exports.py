"""Exports of a search. `reports` is imported when it is needed, off the GUI thread: matplotlib takes a while."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtWidgets import QApplication, QComboBox, QSpinBox, QWidget

from spinegui.collection import Collection, Result, ShapeTable
from spinegui.gui.files.coded_choice import CodedChoice, burnt_in_box
from spinegui.gui.files.export_steps import FIGURE_KINDS, TABLE_KINDS, ExportSteps
from spinegui.gui.files.figure_form import Drawing, FigureForm, FigureSettings
from spinegui.gui.files.import_dialog import TABLES
from spinegui.gui.shell.actions import Actions
from spinegui.gui.shell.dialogs import Dialogs
from spinegui.gui.shell.preferences import Preferences
from spinegui.gui.shell.prompts import ask_form, present
from spinegui.gui.shell.report import ReportDialog
from spinegui.gui.shell.task_queues import TaskQueues
from spinegui.gui.shell.widgets import tick_box
from spinegui.gui.state.members import Members
from spinegui.gui.state.page import Origin
from spinegui.gui.state.search import Search
from spinegui.gui.state.workspace import Workspace
from spinegui.records import MAX_TOP, Note, Progress, Query
from spinegui.search.engine import run_query
from spinegui.search.results import SearchResult

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from spinegui.reports.results import ExportOptions

_BATCH_SETTINGS = (
    "mode",
    "method",
    "anywhere",
    "where",
    "other_subjects",
    "one_per_subject",
    "corners_only",
    "within",
)
_MOST_PANELS = 200


@dataclass(frozen=True)
class _SearchToExport:
    """The search on show, to be run once more: what is exported is then never a preview, nor out of date."""

    collection: Collection
    origin: Origin
    query: Query
    options: Mapping[str, Any] = field(default_factory=dict)
    """The keywords of `ExportOptions`."""

    @property
    def file_name(self) -> str:
        return (
            "matches"
            if self.options["coded"]
            else re.sub(r"[^\w-]+", "_", self.origin.body.id)[:80] + "_matches"
        )

    def table(self, progress: Progress) -> ShapeTable:
        """Give the table with the query's own collection, so that a film that was only opened has its picture."""
        return Members(self.collection, self.query.within, None).table(progress, self.origin.body.collection)

    def run(self, progress: Progress) -> "tuple[SearchResult, ExportOptions]":
        from spinegui.reports.results import ExportOptions

        table = self.table(progress)
        return run_query(table, self.origin.complete(self.query, table)), ExportOptions(**self.options)


class _RowChoice:
    """Which of a search's matches go out."""

    def __init__(self, search: _SearchToExport, most: int, coded: CodedChoice) -> None:
        self._whole, self._coded, self._rows = search, coded, QComboBox()
        marks = search.options["marks"]
        self._rows.addItem("The best matches")
        if marks:
            self._rows.addItem(f"The {len(marks)} marked")
        self._count = QSpinBox(minimum=1, maximum=most, value=search.query.top)
        self._rows.currentIndexChanged.connect(lambda index: self._count.setEnabled(index == 0))
        self.fields: dict[str, QWidget] = {"Rows": self._rows, "How many": self._count}

    @property
    def chosen(self) -> _SearchToExport:
        search, marked = self._whole, self._rows.currentIndex() == 1
        query = search.query if marked else replace(search.query, top=self._count.value())
        return replace(
            search, query=query, options={**search.options, **self._coded.coding, "only_marked": marked}
        )


class ResultExports:
    """Binds the commands that export or copy the matches, and the one that runs a table of queries."""

    def __init__(
        self,
        actions: Actions,
        dialogs: Dialogs,
        preferences: Preferences,
        queues: TaskQueues,
        workspace: Workspace,
        search: Search,
        export_steps: ExportSteps,
    ) -> None:
        self._dialogs, self._preferences, self._queues = dialogs, preferences, queues
        self._workspace, self._search = workspace, search
        self._steps = export_steps
        bind = actions.bind
        bind("batch", self._begin_batch, workspace.has_collection)
        bind("export_results", partial(self._begin, self._ask_results), lambda: search.page)
        bind("export_figure", partial(self._begin, self._ask_figure), lambda: search.page)
        bind("copy", partial(self._copy, "the result list", _table_text), lambda: search.page)
        bind("copy_methods", partial(self._copy, "a sentence for Methods", _methods), lambda: search.page)

    def _search_to_export(self) -> _SearchToExport:
        self._steps.refuse_if_blind()
        options = {"marks": dict(self._search.marks), "coded": self._preferences.get("coded", False)}
        page = self._search.page
        assert page is not None
        return _SearchToExport(self._workspace.required, page.origin, page.portable, options)

    def _begin(self, ask: Callable[[_SearchToExport, CodedChoice], object]) -> None:
        search = self._search_to_export()
        self._steps.begin(search.table, lambda _, coded: ask(search, coded))

    def _ask_results(self, search: _SearchToExport, coded: CodedChoice) -> None:
        held, rows = self._search.mark_set, _RowChoice(search, MAX_TOP, coded)
        title = "Export the result list"

        def write(final: _SearchToExport, path: Path, progress: Progress) -> list[Path]:
            from spinegui.reports.results import export_result

            result, options = final.run(progress)
            return export_result(final.collection, result, path, options, progress)

        def choose_file() -> None:
            kept = partial(self._search.marks_kept, held, search.options["marks"])
            self._steps.write(title, rows.chosen.file_name, TABLE_KINDS, partial(write, rows.chosen), kept)

        ask_form(self._dialogs.window, title, "", {**rows.fields, "": coded}, choose_file)

    def _ask_figure(self, search: _SearchToExport, coded: CodedChoice) -> None:
        preferences, attribute = self._preferences, self._search.extras.attribute
        rows, settings = _RowChoice(search, _MOST_PANELS, coded), FigureSettings(preferences)
        bar = tick_box("Scale bars, where the pixel size is known", preferences.get("scale bar", True))
        bar.toggled.connect(lambda checked: preferences.set("scale bar", checked))

        burnt_in = burnt_in_box()
        burnt_in.setEnabled(coded.box.isChecked())
        coded.box.toggled.connect(burnt_in.setEnabled)

        def chosen_search() -> _SearchToExport:
            final = rows.chosen
            return replace(final, options={**final.options, "with_burnt_in": burnt_in.isChecked()})

        def look() -> dict[str, Any]:
            return {**settings.look, "attribute": attribute, "scale_bar": bar.isChecked()}

        def draw(final: _SearchToExport, chosen: dict[str, Any], progress: Progress) -> "Figure":
            result, options = final.run(progress)
            return Result.of(result).figure(options=options, progress=progress, **chosen)

        def drawing() -> Drawing:
            return partial(draw, chosen_search(), look())

        def write(final: _SearchToExport, chosen: dict[str, Any], path: Path, progress: Progress) -> None:
            from spinegui.reports.figure import export_figure

            result, options = final.run(progress)
            export_figure(final.collection, result, path, options=options, progress=progress, **chosen)

        def choose_file() -> None:
            work = partial(write, chosen_search(), {**look(), "dpi": settings.dpi})
            self._steps.write("Export a figure", rows.chosen.file_name, FIGURE_KINDS, work)

        fields = {**rows.fields, **settings.fields, " ": bar, "": coded, "   ": burnt_in}
        form = FigureForm(self._dialogs.window, "Export a figure", fields, self._queues["preview"], drawing)
        form.on_accept = choose_file
        present(form)

    def _begin_batch(self) -> None:
        collection = self._workspace.required
        defaults = {name: getattr(self._search.query, name) for name in _BATCH_SETTINGS}
        ask = partial(self._ask_batch, collection, defaults)
        self._steps.begin(partial(collection.table_for, defaults["within"]), lambda _, coded: ask(coded))

    def _ask_batch(self, collection: Collection, defaults: dict[str, Any], coded: CodedChoice) -> None:
        dialogs = self._dialogs

        def run(coding: dict[str, Any], table: Path, output: Path) -> None:
            def work(progress: Progress) -> tuple[str, list[Note]]:
                from spinegui.reports.batch import export_batch, read_queries, run_batch
                from spinegui.reports.targets import check_batch_target

                check_batch_target(collection, output, table)
                batch = run_batch(collection, read_queries(table, defaults), progress, **coding)
                export_batch(collection, batch, output, progress)
                return f"Wrote {len(batch.rows):,} rows to {output.name}. {batch.notice}", batch.refused

            dialogs.run(
                "Running the queries", work, lambda done: present(ReportDialog(dialogs.window, *done))
            )

        def choose_output(coding: dict[str, Any], table: Path) -> None:
            dialogs.chooser.new_file("The result table", "results", TABLE_KINDS, partial(run, coding, table))

        def choose_table() -> None:
            dialogs.chooser.file("The queries", TABLES, partial(choose_output, coded.coding))

        text = (
            "The table has one row a query, with the columns shape_id and part or span. "
            "The filters, the method and the collections that are set now apply to every row."
        )
        ask_form(dialogs.window, "Run a table of queries", text, {"": coded}, choose_table)

    def _copy(self, what: str, text_of: Callable[[Collection, SearchResult, "ExportOptions"], str]) -> None:
        search = self._search_to_export()

        def work(progress: Progress) -> tuple[str, str]:
            result, options = search.run(progress)
            return text_of(search.collection, result, options), options.disclosure(result.table).notice

        def copied(texts: tuple[str, str]) -> None:
            QApplication.clipboard().setText(texts[0])
            how = ", with coded ids" if search.options["coded"] else ""
            self._workspace.say(f"Copied {what}{how}. {texts[1]}".strip())

        self._dialogs.run("Copying", work, copied)


def _table_text(collection: Collection, result: SearchResult, options: "ExportOptions") -> str:
    from spinegui.formats.tables.writer import table_text
    from spinegui.reports.results import result_table

    return table_text(*result_table(collection, result, options), "\t")


def _methods(collection: Collection, result: SearchResult, options: "ExportOptions") -> str:
    from spinegui.reports.provenance import methods_sentence

    return methods_sentence(result, options.disclosure(result.table))
