"""Bringing things into the open collection: films and outlines, metadata, grades, and moved images."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QMessageBox

from spinegui.collection import Collection
from spinegui.collection.importing.plan import ImportReport, Plan, counted
from spinegui.gui.desk import Desk
from spinegui.gui.dialogs.import_dialog import TABLES, ImportDialog
from spinegui.gui.dialogs.prompts import present, tell
from spinegui.gui.dialogs.report import ReportDialog
from spinegui.records import Note, Progress

OwnCollection = Callable[[Callable[[], object]], None]


class Importing:
    def __init__(self, desk: Desk, with_own_collection: OwnCollection) -> None:
        self._desk, self._with_own = desk, with_own_collection
        bind, chooser, workspace = desk.actions.bind, desk.chooser, desk.workspace
        bind("import_files", lambda: chooser.files("Import", ["X-rays and outlines (*)"], self.start))
        bind(
            "import_folder", lambda: chooser.directory("Import a folder", lambda folder: self.start([folder]))
        )
        bind(
            "import_metadata",
            lambda: chooser.files("Metadata", TABLES, partial(self.start, [])),
            desk.has_collection,
        )
        grades = ["Grade tables and collections (*)"]
        bind(
            "import_grades",
            lambda: chooser.file("Import grades", grades, self._import_grades),
            desk.has_own_collection,
        )
        bind(
            "locate",
            lambda: chooser.directory("The folder with the images", self._locate),
            lambda: workspace.on_loose_film or desk.has_collection(),
        )
        bind(
            "choose_image",
            self._choose_image,
            lambda: (
                workspace.on_loose_film
                or (workspace.shown and workspace.shown.owner is not None and not workspace.is_demo)
            ),
        )

    def start(self, sources: Sequence[Path], tables: Sequence[Path] = ()) -> None:
        def begin() -> None:
            collection = self._desk.collection

            def replan(more: Sequence[Path], progress: Progress) -> Plan:
                return collection.plan_import(sources, None, [*tables, *more], progress)

            def show(plan: Plan) -> None:
                if plan.films or plan.joins:
                    present(ImportDialog(self._desk, plan, replan, self._carry_out))
                else:
                    present(ReportDialog(self._desk.window, "There is nothing to import here.", plan.notes))

            self._desk.run("Reading", partial(replan, ()), show)

        self._with_own(begin)

    def _carry_out(self, plan: Plan, trace: bool, replace: bool) -> None:
        collection = self._desk.collection

        def work(progress: Progress) -> ImportReport:
            report = collection.carry_out(plan, trace, replace, progress)
            collection.prepare_index(progress)
            return report

        self._desk.run("Importing", work, self._imported)

    def _imported(self, report: ImportReport) -> None:
        desk = self._desk
        desk.workspace.refresh()
        if report.film_ids:
            desk.workspace.show(desk.collection, report.film_ids[0])
        present(ReportDialog(desk.window, report.summary, report.notes, report.joins))

    def _import_grades(self, path: Path) -> None:
        def work(collection: Collection) -> tuple[int, list[Note]]:
            from spinegui.reports.grades import import_grades

            return import_grades(collection, path)

        def done(outcome: tuple[int, list[Note]]) -> None:
            present(ReportDialog(self._desk.window, f"Took in {counted(outcome[0], 'grade')}.", outcome[1]))

        self._desk.workspace.edit(work, done, self._desk.collection)

    def _locate(self, folder: Path) -> None:
        desk = self._desk
        owner = desk.workspace.loose if desk.workspace.on_loose_film else desk.collection
        assert owner is not None

        def work(progress: Progress) -> tuple[int, int]:
            with desk.workspace.steps.recording([owner]):
                return owner.images.locate(folder, progress)

        def done(counts: tuple[int, int]) -> None:
            desk.workspace.refresh()
            text = f"Found {counted(counts[0], 'image')}. Still missing: {counts[1]:,}."
            tell(desk.window, text if any(counts) else "No image is missing.", QMessageBox.Icon.Information)

        desk.run("Locating images", work, done)

    def _choose_image(self) -> None:
        workspace = self._desk.workspace
        if shown := workspace.shown:

            def link(image: Path) -> None:
                workspace.edit(lambda owner: owner.images.choose(shown.film.id, image), owner=shown.owner)

            self._desk.chooser.file(f"The image of {shown.film.id}", ["X-rays (*)"], link)
