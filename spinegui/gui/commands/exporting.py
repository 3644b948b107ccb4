"""The Export menu. `reports` is imported when it is needed, off the GUI thread: matplotlib takes a while."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtWidgets import QApplication, QCheckBox, QComboBox, QSpinBox, QWidget

from spinegui.collection import Collection, Result
from spinegui.errors import ExportError
from spinegui.gui.commands.actions import Actions
from spinegui.gui.dialogs.dialogs import Dialogs
from spinegui.gui.dialogs.prompts import ask_form
from spinegui.gui.results.panel import ResultsPanel
from spinegui.gui.state.home import Home
from spinegui.gui.state.search import Search
from spinegui.gui.state.workspace import Workspace
from spinegui.gui.widgets import tick_box
from spinegui.records import MAX_TOP, Progress, Query

if TYPE_CHECKING:
    from spinegui.reports.results import ExportOptions

TABLE_KINDS = {"csv": "CSV", "xlsx": "Excel workbook", "json": "JSON", "tsv": "Tab-separated"}
FIGURE_KINDS = {"pdf": "PDF", "png": "PNG", "tif": "TIFF", "svg": "SVG"}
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

    def fulfil(self, progress: Progress) -> "tuple[Result, ExportOptions]":
        from spinegui.reports.results import ExportOptions

        return self.collection.run(self.query, progress), ExportOptions(
            self.marks, self.only_marked, self.coded
        )


def coded_box(home: Home) -> QCheckBox:
    box = tick_box("Coded ids (file names can hold patients' names)", checked=home.get("coded", False))
    box.toggled.connect(lambda checked: home.set("coded", checked))
    return box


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
        bind("export_results", self._ask_results, lambda: search.page)
        bind("export_figure", self._ask_figure, lambda: search.page)
        bind("copy", self._copy_table, lambda: search.page)
        bind("copy_methods", self._copy_methods, lambda: search.page)
        bind("export_shapes", self._ask_shapes, workspace.has_collection)

    def _refuse_if_blind(self) -> None:
        if self._results.blind:
            raise ExportError(
                "An export shows ranks and others' grades. Leave blind grading first (Shift+B)."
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
        kinds: Mapping[str, str],
        more: Mapping[str, QWidget],
        most: int,
        write: Callable[[_Wish, Path], object],
    ) -> None:
        wish, rows, coded = self._wish(), QComboBox(), coded_box(self._home)
        rows.addItems(["The best matches", f"The {len(wish.marks)} marked"][: 1 + bool(wish.marks)])
        count = QSpinBox(minimum=1, maximum=most, value=wish.query.top)
        rows.currentIndexChanged.connect(lambda index: count.setEnabled(index == 0))

        def choose_file() -> None:
            marked = rows.currentIndex() == 1
            query = wish.query if marked else replace(wish.query, top=count.value())
            final = replace(wish, query=query, only_marked=marked, coded=coded.isChecked())
            name = "matches" if final.coded else re.sub(r"[^\w-]+", "_", query.shape_id)[:80] + "_matches"
            self._dialogs.chooser.new_file(title, name, kinds, lambda path: write(final, path))

        ask_form(
            self._dialogs.window, title, "", {"Rows": rows, "How many": count, **more, "": coded}, choose_file
        )

    def _ask_results(self) -> None:
        name = self._search.name

        def write(wish: _Wish, path: Path) -> None:
            def work(progress: Progress) -> list[Path]:
                from spinegui.reports.results import export_result

                result, options = wish.fulfil(progress)
                return export_result(wish.collection, result, path, options, progress)

            def done(paths: list[Path]) -> None:
                self._search.marks_kept(name, wish.marks)
                self._workspace.say(f"Wrote {' and '.join(path.name for path in paths)}.")

            self._dialogs.run("Exporting", work, done)

        self._ask("Export the result list", TABLE_KINDS, {}, MAX_TOP, write)

    def _ask_figure(self) -> None:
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

        self._ask("Export a figure", FIGURE_KINDS, {"Width": width, "Resolution": resolution}, 200, write)

    def _copy(self, what: str, text_of: Callable[[Collection, Result, "ExportOptions"], str]) -> None:
        wish = self._wish()

        def copied(text: str) -> None:
            QApplication.clipboard().setText(text)
            self._workspace.say(f"Copied {what}{', with coded ids' if wish.coded else ''}.")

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
            from spinegui.reports.privacy import Disclosure
            from spinegui.reports.provenance import methods_sentence

            return methods_sentence(result, Disclosure(collection, options.coded))

        self._copy("a sentence for Methods", text_of)

    def _ask_shapes(self) -> None:
        self._refuse_if_blind()
        collection = self._workspace.required
        kinds, coded = QComboBox(), coded_box(self._home)
        kinds.addItems(list(_SHAPE_KINDS))

        def choose_file() -> None:
            kind: Any = _SHAPE_KINDS[kinds.currentText()]
            with_codes = coded.isChecked()

            def write(path: Path) -> None:
                def work(progress: Progress) -> None:
                    from spinegui.reports.shapes import export_shapes

                    export_shapes(collection, path, kind, with_codes, progress)

                self._dialogs.run("Exporting", work, lambda _: self._workspace.say(f"Wrote {path.name}."))

            if kind == "labelme":
                self._dialogs.chooser.directory("A folder for the LabelMe files", write)
            else:
                self._dialogs.chooser.new_file("Export", kind, TABLE_KINDS, write)

        ask_form(self._dialogs.window, "Export the collection", "", {"What": kinds, "": coded}, choose_file)
