"""Exports of the collection, of a selection and of the map, and a pack for a colleague."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QComboBox

from spinegui.collection import Collection, ShapeTable
from spinegui.gui.files.coded_choice import CodedChoice, KeepList, burnt_in_box
from spinegui.gui.files.export_steps import FIGURE_KINDS, TABLE_KINDS, ExportSteps, read_disclosure
from spinegui.gui.files.figure_form import Drawing, FigureForm, FigureSettings
from spinegui.gui.files.picture_form import PictureForm, Preview, as_previews
from spinegui.gui.files.sheet_export import begin_sheet
from spinegui.gui.shell.actions import Actions
from spinegui.gui.shell.dialogs import Dialogs
from spinegui.gui.shell.preferences import Preferences
from spinegui.gui.shell.prompts import ask_form, present
from spinegui.gui.shell.report import ReportDialog
from spinegui.gui.shell.task_queues import TaskQueues
from spinegui.gui.state.workspace import Workspace
from spinegui.records import Array, Progress, Span, counted
from spinegui.reports.privacy.disclosure import Disclosure
from spinegui.search.results import SearchResult

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_SHAPE_KINDS = {
    "One row a shape: landmarks, measurements, attributes": "shapes",
    "Outline table: one row a vertex": "outlines",
    "LabelMe: a folder with a file and a picture for each film": "labelme",
    "Grades: one row a shape, corner and rater": "grades",
}


class CollectionExports:
    """Asks how to export shapes, the map, a reading sheet or a pack, and writes them."""

    def __init__(
        self,
        actions: Actions,
        dialogs: Dialogs,
        preferences: Preferences,
        queues: TaskQueues,
        workspace: Workspace,
        export_steps: ExportSteps,
    ) -> None:
        self._dialogs, self._preferences = dialogs, preferences
        self._queues, self._workspace = queues, workspace
        self._steps = export_steps
        actions.bind("export_shapes", self._ask_collection, workspace.has_collection)
        actions.bind("pack", self._begin_pack, workspace.has_collection)

    def ask_selection(self, table: ShapeTable, rows: Array) -> None:
        title = f"Export {counted(len(rows), 'shape')}"
        self._steps.begin(lambda _: table, partial(self._ask_shapes, title, rows))

    def ask_sheet(self, table: ShapeTable, rows: Array) -> None:
        self._steps.refuse_if_blind()
        begin_sheet(self._dialogs, table, rows)

    def ask_map(
        self,
        table: ShapeTable,
        spans: Sequence[Span],
        rows: Array,
        colour: str | None,
        axes: tuple[int, int],
        result: SearchResult | None,
    ) -> None:
        """Ask how to export the map as a figure. `axes` count from 0."""
        look = {"rows": rows, "colour": colour, "modes": (axes[0] + 1, axes[1] + 1), "result": result}
        self._steps.begin(lambda _: table, partial(self._ask_map, tuple(spans), look))

    def ask_scores(self, table: ShapeTable, spans: Sequence[Span], rows: Array) -> None:
        """Ask how to export one row for each shape on the map, with its scores."""

        title = "Export the map's scores"

        def choose_file(coding: dict[str, Any]) -> None:
            write = partial(_write_map, table, tuple(spans), {"rows": rows}, coding)
            self._steps.write(title, "scores", TABLE_KINDS, write)

        text = "One row a shape, with its scores in the columns mode_1 to mode_5."
        self._steps.ask_coding(title, choose_file, table, text)

    def _begin_pack(self) -> None:
        collection = self._workspace.required

        def cut(progress: Progress) -> tuple[Disclosure, list[Preview]]:
            from spinegui.reports.privacy.packs import pack_pictures

            disclosure = read_disclosure(collection.table(progress=progress))
            return disclosure, as_previews(pack_pictures(collection, progress))

        self._steps.refuse_if_blind()
        self._dialogs.run("Cutting the pictures", cut, lambda found: self._ask_pack(collection, *found))

    def _ask_pack(self, collection: Collection, disclosure: Disclosure, previews: Sequence[Preview]) -> None:
        dialogs, attributes = self._dialogs, KeepList(disclosure)
        text = (
            "A pack is a collection for a colleague, with codes in place of ids. "
            "A film whose picture is unticked goes as outlines alone."
        )
        form = PictureForm(
            dialogs.window, "Pack for a colleague", text, {"": attributes}, "Pack…", previews, QSize(130, 210)
        )

        def write(keep: Sequence[str], hidden: Sequence[str], path: Path) -> None:
            dialogs.run(
                "Packing",
                partial(collection.pack, path, keep, without_pictures=hidden, with_burnt_in=True),
                lambda report: present(ReportDialog(dialogs.window, str(report), report.notes)),
            )

        def choose_file() -> None:
            """Ask for a new file, since an earlier pack may hold a reader's grades by now."""
            then = partial(write, attributes.ticked, form.pictures.unticked)
            dialogs.chooser.new_file("Pack", "for-review", {"spine": "Collection"}, then, overwrite=False)

        form.on_accept = choose_file
        present(form)

    def _ask_collection(self) -> None:
        collection = self._workspace.required
        ask = partial(self._ask_shapes, "Export the collection", None)
        self._steps.begin(lambda progress: collection.table(progress=progress), ask)

    def _ask_shapes(self, title: str, rows: Array | None, table: ShapeTable, coded: CodedChoice) -> None:
        kinds, burnt_in = QComboBox(), burnt_in_box()
        kinds.currentTextChanged.connect(lambda text: burnt_in.setEnabled(_SHAPE_KINDS[text] == "labelme"))
        kinds.addItems(list(_SHAPE_KINDS))

        def choose_file() -> None:
            kind: Any = _SHAPE_KINDS[kinds.currentText()]
            coding = {**coded.coding, "with_burnt_in": burnt_in.isChecked()}

            def write(path: Path, progress: Progress) -> str:
                from spinegui.reports.shapes import export_shapes

                notice = export_shapes(table, path, kind, progress=progress, rows=rows, **coding)
                return "" if coding["coded"] else notice  # The form has said what codes leave out.

            if kind == "labelme":
                self._dialogs.chooser.directory(
                    "A folder for the LabelMe files", partial(self._steps.run, write)
                )
            else:
                endings = {e: name for e, name in TABLE_KINDS.items() if (kind, e) != ("outlines", "json")}
                self._steps.write(title, kind, endings, write)

        ask_form(self._dialogs.window, title, "", {"What": kinds, " ": burnt_in, "": coded}, choose_file)

    def _ask_map(
        self, spans: tuple[Span, ...], look: dict[str, Any], table: ShapeTable, coded: CodedChoice
    ) -> None:
        settings = FigureSettings(self._preferences)

        def drawing() -> Drawing:
            chosen, coding = look | settings.look, coded.coding

            def draw(progress: Progress) -> "Figure":
                from spinegui.reports import ExportOptions, map_figure

                return map_figure(table, spans, options=ExportOptions(**coding), **chosen)

            return draw

        def choose_file() -> None:
            write = partial(
                _write_map, table, spans, look | settings.look | {"dpi": settings.dpi}, coded.coding
            )
            self._steps.write("Export the map", "map", FIGURE_KINDS, write)

        fields = {**settings.fields, "": coded}
        form = FigureForm(self._dialogs.window, "Export the map", fields, self._queues["preview"], drawing)
        form.on_accept = choose_file
        present(form)


def _write_map(
    table: ShapeTable,
    spans: tuple[Span, ...],
    settings: dict[str, Any],
    coding: dict[str, Any],
    path: Path,
    progress: Progress,
) -> None:
    from spinegui.reports import ExportOptions, export_map

    export_map(table, spans, path, options=ExportOptions(**coding), progress=progress, **settings)
