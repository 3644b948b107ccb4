"""Bringing things into the open collection: films and outlines, metadata, grades, and moved images."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from spinegui.collection import Collection
from spinegui.gui.files.import_dialog import TABLES, ImportChoices, ImportDialog, ReadOptions
from spinegui.gui.review.automatic_outlines import OUTLINING_STOPPED, AutomaticOutlines
from spinegui.gui.shell.actions import Actions
from spinegui.gui.shell.dialogs import Dialogs
from spinegui.gui.shell.prompts import inform, present
from spinegui.gui.shell.report import ReportDialog
from spinegui.gui.shell.task_queues import TaskQueues
from spinegui.gui.state.workspace import Workspace
from spinegui.importing.plan import ImportReport, Plan
from spinegui.records import Note, Progress, counted

OwnCollection = Callable[[Callable[[], object]], None]


class Imports:
    """Binds the commands that import, and those that find images."""

    def __init__(
        self,
        actions: Actions,
        dialogs: Dialogs,
        queues: TaskQueues,
        workspace: Workspace,
        outlining: AutomaticOutlines,
        with_own_collection: OwnCollection,
    ) -> None:
        self._dialogs, self._queues, self._workspace = dialogs, queues, workspace
        self._outlining, self._with_own = outlining, with_own_collection
        bind, chooser = actions.bind, dialogs.chooser
        bind("import_files", lambda: chooser.files("Import", ["X-rays and outlines (*)"], self.start))
        bind(
            "import_folder", lambda: chooser.directory("Import a folder", lambda folder: self.start([folder]))
        )
        bind(
            "import_metadata",
            lambda: chooser.files("Metadata", TABLES, partial(self.start, [])),
            workspace.has_collection,
        )
        grades = ["Grade tables and collections (*)"]
        bind(
            "import_grades",
            lambda: chooser.file("Import grades", grades, self._import_grades),
            workspace.has_own_collection,
        )
        bind(
            "locate",
            lambda: chooser.directory("The folder with the images", self._locate),
            lambda: workspace.editable or workspace.has_collection(),
        )
        bind(
            "choose_image",
            self._choose_image,
            lambda: workspace.editable and not workspace.on_demo_film,
        )

    def start(self, sources: Sequence[Path], tables: Sequence[Path] = ()) -> None:
        def begin() -> None:
            collection = self._workspace.required

            def replan(options: ReadOptions, progress: Progress) -> Plan:
                return collection.plan_import(
                    sources, None, [*tables, *options.tables], progress, options.encoding, options.all_images
                )

            def show(plan: Plan) -> None:
                left_out = any(note.kind == "left out" for note in plan.notes)
                if plan.films or plan.joins or plan.spare_tables or left_out:
                    title = f"Import into {collection.path.name}"
                    present(ImportDialog(self._dialogs, self._queues, title, plan, replan, self._run_import))
                else:
                    present(
                        ReportDialog(self._dialogs.window, "There is nothing to import here.", plan.notes)
                    )

            self._dialogs.run("Reading", partial(replan, ReadOptions()), show)

        self._with_own(begin)

    def _run_import(self, plan: Plan, choices: ImportChoices) -> None:
        collection = self._workspace.required
        saved: list[ImportReport] = []

        def work(progress: Progress) -> ImportReport:
            return collection.run_import(
                plan, choices.trace, choices.replace, progress, outline=choices.outline, saved=saved.append
            )

        def stopped() -> None:
            if saved:
                self._imported(saved[0], OUTLINING_STOPPED)

        self._dialogs.run("Importing", work, self._imported, stopped)

    def _imported(self, report: ImportReport, remark: str = "") -> None:
        self._outlining.leave_alone(report.film_ids)
        if report.film_ids:
            self._workspace.show(self._workspace.required, report.film_ids[0])
        self._outlining.report(f"{report.summary} {remark}".strip(), report.notes, report.joins)

    def _import_grades(self, path: Path) -> None:
        def work(collection: Collection) -> tuple[int, list[Note]]:
            from spinegui.reports.grades import import_grades

            return import_grades(collection, path)

        def done(outcome: tuple[int, list[Note]]) -> None:
            present(
                ReportDialog(self._dialogs.window, f"Took in {counted(outcome[0], 'grade')}.", outcome[1])
            )

        self._workspace.edit(work, done, self._workspace.required)

    def _locate(self, folder: Path) -> None:
        collection = (
            open_film.collection if (open_film := self._workspace.editable) else self._workspace.required
        )
        assert collection is not None

        def work(progress: Progress) -> tuple[int, int]:
            return collection.images.locate(folder, progress)

        def done(counts: tuple[int, int]) -> None:
            self._workspace.refresh()
            text = f"Found {counted(counts[0], 'image')}. Still missing: {counts[1]:,}."
            inform(self._dialogs.window, text if any(counts) else "No image is missing.")

        self._dialogs.run("Locating images", work, done)

    def _choose_image(self) -> None:
        workspace = self._workspace
        if open_film := workspace.open_film:

            def link(image: Path) -> None:
                workspace.edit(
                    lambda collection: collection.images.choose(open_film.film.id, image),
                    collection=open_film.collection,
                )

            self._dialogs.chooser.file(f"The image of {open_film.film.id}", ["X-rays (*)"], link)
