"""View > Compare visits: the gallery lists each vertebra that an earlier film shows too."""

from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QLineEdit

from spinegui.collection import ShapeTable
from spinegui.gui.browse.gallery import paired
from spinegui.gui.browse.tabs import Tabs
from spinegui.gui.files.export_steps import TABLE_KINDS, ExportSteps
from spinegui.gui.shell.actions import Actions
from spinegui.gui.shell.dialogs import Dialogs
from spinegui.gui.shell.prompts import ask_form, present
from spinegui.gui.shell.report import ReportDialog
from spinegui.gui.shell.task_queues import TaskQueues
from spinegui.gui.shell.widgets import column_box, tool_button
from spinegui.gui.state.grading import Grading
from spinegui.gui.state.search import Search
from spinegui.gui.state.workspace import Workspace
from spinegui.gui.study.visits_panel import VisitsPanel
from spinegui.records import Note, Progress
from spinegui.study.changes import changes_of, pairing_remarks
from spinegui.study.pairing import Pairing
from spinegui.study.visits import visit_times

_ORDER_WORDS = ("visit", "date", "time", "year")


class VisitCommands:
    """Binds the command that compares visits, and adds its panel to the gallery."""

    def __init__(
        self,
        actions: Actions,
        dialogs: Dialogs,
        queues: TaskQueues,
        workspace: Workspace,
        search: Search,
        grading: Grading,
        tabs: Tabs,
        export_steps: ExportSteps,
    ) -> None:
        self._dialogs, self._workspace, self._search = dialogs, workspace, search
        self._grading, self._tabs = grading, tabs
        self._steps = export_steps
        buttons = tool_button("Report", self._report), tool_button("Export changes", self._ask_export)
        self.panel = VisitsPanel(workspace, queues, tabs.gallery, tabs.crops, *buttons)
        tabs.gallery.below.addWidget(self.panel)
        actions.bind("compare_visits", self._begin, lambda: workspace.members and not grading.blind)
        for changed in (tabs.changed, grading.changed):
            changed.connect(lambda: self.panel.follow(self._pairing))

    @property
    def _pairing(self) -> Pairing | None:
        """The pairing that the gallery shows. A blind reader must not see which film is the later."""
        listing, on_show = self._tabs.gallery.state.listing, self._tabs.shown is self._tabs.gallery
        return listing.pairing if listing and on_show and not self._grading.blind else None

    def _begin(self) -> None:
        assert self._workspace.members is not None
        self._dialogs.with_table(self._workspace.members.table, self._ask_order)

    def _ask_order(self, table: ShapeTable) -> None:
        names = table.attribute_names
        likely = (name for word in _ORDER_WORDS for name in names if word in name.casefold())
        box = column_box("Order", [*names, "film"], next(likely, None))
        values = QLineEdit(placeholderText="Only for words, such as: before, after")

        def accept() -> None:
            order = f"{box.currentData()}:{values.text()}" if values.text().strip() else box.currentData()
            visit_times(table, order)  # It refuses a bad order while the form is still open.
            within = self._search.query.within
            self._dialogs.run(
                "Pairing vertebrae", lambda _: paired(table, order, within), partial(self._list, order)
            )

        text = (
            "Each vertebra is paired with itself on the same subject's earlier film, by its shape and place."
        )
        ask_form(
            self._dialogs.window,
            "Compare visits",
            text,
            {"Order films by": box, "First to last": values},
            accept,
        )

    def _list(self, order: str, pairing: Pairing) -> None:
        self._tabs.gallery.state.compare(order)
        self._tabs.turn_to(self._tabs.gallery)
        if pairing.relabelled.any():
            self._show_report(pairing)

    def _report(self) -> None:
        if pairing := self._pairing:
            self._show_report(pairing)

    def _show_report(self, pairing: Pairing) -> None:
        def show(remarks: list[str]) -> None:
            notes = [Note("remark", *remark.split(": ", 1)) for remark in remarks[1:]]
            present(ReportDialog(self._dialogs.window, remarks[0], notes))

        self._dialogs.run("Pairing vertebrae", lambda _: pairing_remarks(pairing), show)

    def _ask_export(self) -> None:
        """Ask how to export the pairs that are listed, in their order."""
        if (pairing := self._pairing) is None:
            return
        rows = self._tabs.gallery.rows

        def write(coding: dict[str, Any], path: Path, progress: Progress) -> None:
            changes_of(pairing.narrowed(rows)).save(path, progress, **coding)

        def choose_file(coding: dict[str, Any]) -> None:
            self._steps.write("Export the changes", "changes", TABLE_KINDS, partial(write, coding))

        self._steps.ask_coding("Export the changes", choose_file, pairing.table)
