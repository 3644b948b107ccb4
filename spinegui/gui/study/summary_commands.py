"""What is done from the Summary tab: putting its question, listing a cell in the gallery, and exporting."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QLineEdit

from spinegui.collection import ShapeTable
from spinegui.gui.browse.gallery import BY_FILM, Subset
from spinegui.gui.browse.tabs import Tabs
from spinegui.gui.files.export_steps import FIGURE_KINDS, TABLE_KINDS, ExportSteps
from spinegui.gui.files.figure_form import Drawing, FigureForm, FigureSettings
from spinegui.gui.matches.filter_dialog import FilterDialog
from spinegui.gui.shell.actions import Actions
from spinegui.gui.shell.dialogs import Dialogs
from spinegui.gui.shell.preferences import Preferences
from spinegui.gui.shell.prompts import ask_form, present, required_text
from spinegui.gui.shell.task_queues import TaskQueues
from spinegui.gui.shell.widgets import action_button, column_box
from spinegui.gui.state.grading import Grading
from spinegui.gui.state.search import Search
from spinegui.gui.state.workspace import Workspace
from spinegui.gui.study.summary_panel import SummaryPanel
from spinegui.gui.study.summary_state import SummaryState
from spinegui.records import Progress
from spinegui.store.attribute_names import MEASURED, title_of
from spinegui.study.groups import grouping_of, label_text, split_name
from spinegui.study.outcomes import measured_outcome

_CELL_WORDS = {"count": "counted", "n": "with a value", "missing": "missing"}


class SummaryCommands:
    """Adds the Summary tab, and opens the forms that it asks for."""

    def __init__(
        self,
        actions: Actions,
        dialogs: Dialogs,
        preferences: Preferences,
        queues: TaskQueues,
        workspace: Workspace,
        search: Search,
        grading: Grading,
        tabs: Tabs,
        export_steps: ExportSteps,
    ) -> None:
        self._dialogs, self._preferences, self._queues = dialogs, preferences, queues
        self._workspace, self._search, self._tabs = workspace, search, tabs
        self._steps = export_steps
        self._state = state = SummaryState(workspace, search, queues)
        self.panel = panel = SummaryPanel(state, search, action_button(actions["filter"]))
        tabs.add_tab(actions["show_summary"], panel)
        actions.bind(
            "show_summary",
            partial(tabs.turn_to, panel),
            lambda: not grading.blind,
            lambda: tabs.shown is panel,
        )
        tabs.changed.connect(lambda: state.watch(tabs.shown is panel))
        panel.edit_wanted.connect(self._edit)
        panel.export_wanted.connect(lambda figure: self._ask_figure() if figure else self._ask_table())
        panel.table_rows.picked.connect(self._list_cell)

    def _edit(self, field: str, number: int) -> None:
        askers: dict[str, Callable[[int, ShapeTable], None]] = {
            "count": self._ask_count,
            "measure": self._ask_measure,
            "by": self._ask_group,
        }
        if field not in askers:
            self._tabs.matches.header.chips.edit_wanted.emit(field, number)
        elif (members := self._workspace.members) and not self._queues.occupied:
            self._dialogs.with_table(members.table, partial(askers[field], number))

    def _ask_count(self, number: int, table: ShapeTable) -> None:
        count = self._state.question.count

        def use(rules: list[str]) -> None:
            rules = [*count[:number], *rules, *count[number + 1 :]]
            self._state.change(count=tuple(dict.fromkeys(rules)), measure=None)

        edited, within = count[number] if number < len(count) else None, self._search.query.within
        wording = "Count", "The shapes that pass are counted. If you add another rule, they must pass both."
        present(FilterDialog(self._dialogs.window, self._queues, table, within, edited, use, wording))

    def _ask_measure(self, _: int, table: ShapeTable) -> None:
        names = [*table.measurement_names, *table.attribute_names]
        box = column_box("Number", names, self._state.question.measure or "wedge_ratio")

        def accept() -> None:
            measured_outcome(table, box.currentData())  # It refuses an attribute that holds no numbers.
            self._state.change(count=(), measure=box.currentData())

        text = "Each group gets its mean, standard deviation and median."
        ask_form(self._dialogs.window, "Average", text, {"Number": box}, accept)

    def _ask_group(self, number: int, table: ShapeTable) -> None:
        by = self._state.question.by
        name, listed = split_name(table, by[number]) if number < len(by) else ("sex", None)
        box = column_box("Attribute", table.names, name)
        bands = QLineEdit(", ".join(listed or ()), placeholderText="For a number, where each starts: 40, 60")

        def accept() -> None:
            name = box.currentData()
            if name in MEASURED:
                required_text(bands, f"{title_of(name)} is a measurement, so give the start of each band.")
            text = f"{name}:{bands.text().strip()}" if bands.text().strip() else name
            grouping_of(table, text)  # It refuses bad bands.
            before, after = (
                [each for each in part if split_name(table, each)[0] != name]
                for part in (by[:number], by[number + 1 :])
            )
            self._state.change(by=(*before, text, *after))

        ask_form(self._dialogs.window, "Group by", "", {"Attribute": box, "Bands": bands}, accept)

    def _list_cell(self, row: int, column: str) -> None:
        if (summary := self._state.summary) is None:
            return
        if not len(rows := summary.shapes(row, column)):
            self._workspace.say("There is no shape in that cell.")
            return
        groups = [label_text(cells[row]) for cells in list(summary.columns.values())[: len(summary.by)]]
        words = _CELL_WORDS["n" if summary.measure and column == "count" else column]
        gallery = self._tabs.gallery.state
        gallery.narrow(
            Subset(", ".join([*groups, f"{len(rows):,} {words}"]), summary.table, rows, whole=True)
        )
        gallery.sort(summary.measure or BY_FILM)
        self._tabs.turn_to(self._tabs.gallery)

    def _ask_table(self) -> None:
        if summary := self._state.summary:
            self._steps.write("Export the summary", "summary", TABLE_KINDS, summary.save)

    def _ask_figure(self) -> None:
        if not (summary := self._state.summary):
            return
        settings = FigureSettings(self._preferences)

        def drawing() -> Drawing:
            look = settings.look
            return lambda progress: summary.figure(**look)

        def choose_file() -> None:
            look, dpi = settings.look, settings.dpi

            def write(path: Path, progress: Progress) -> None:
                summary.save(path, progress, dpi=dpi, **look)

            self._steps.write("Export the summary", "summary", FIGURE_KINDS, write)

        form = FigureForm(
            self._dialogs.window, "Export the summary", settings.fields, self._queues["preview"], drawing
        )
        form.on_accept = choose_file
        present(form)
