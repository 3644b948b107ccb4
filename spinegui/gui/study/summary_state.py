"""What the Summary tab asks, and its latest answer."""

from dataclasses import asdict, dataclass, replace
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject, Signal

from spinegui.gui.shell.task_queues import TaskQueues
from spinegui.gui.state.members import searched
from spinegui.gui.state.search import Search
from spinegui.gui.state.workspace import Workspace
from spinegui.study.findings import Per

if TYPE_CHECKING:
    from spinegui.study.summary import Summary


@dataclass(frozen=True)
class SummaryQuestion:
    """The keywords of `summarise`, but for the filters, which are the search's."""

    count: tuple[str, ...] = ()
    measure: str | None = None
    by: tuple[str, ...] = ("level",)
    per: Per = "shape"


class SummaryState(QObject):
    """Keeps the summary up to date, for as long as it is on show."""

    asked = Signal()
    answered = Signal()

    def __init__(self, workspace: Workspace, search: Search, queues: TaskQueues) -> None:
        super().__init__(queues)
        self._workspace, self._search, self._queues = workspace, search, queues
        self.question = SummaryQuestion()
        self.summary: Summary | None = None
        self.trouble = ""
        self._watched = False
        self._asked: object = None
        search.asked.connect(self._summarise)
        workspace.changed.connect(self._summarise_again)
        workspace.opened.connect(self._start_afresh)

    def watch(self, watched: bool) -> None:
        self._watched = watched
        self._summarise()

    def change(self, **changes: Any) -> None:
        """Change some fields of the question."""
        self.question = replace(self.question, **changes)
        self.asked.emit()
        self._summarise()

    def _summarise_again(self) -> None:
        self._asked = None
        self._summarise()

    def _summarise(self) -> None:
        members, question, query = self._workspace.members, self.question, self._search.query
        if not self._watched or (asked := (question, query.where, query.within)) == self._asked:
            return
        self._asked = asked
        if members is None or not (question.count or question.measure):
            self._queues["summary"].drop()
            self._show(None)
            return

        def work() -> "Summary":
            from spinegui.study.summary import summarise

            table = members.table(self._queues.until_closed)
            return summarise(
                table, **asdict(question), where=query.where, among=searched(table, query.within)
            )

        self._queues["summary"].replace(work, self._show, lambda error: self._show(None, str(error)))

    def _show(self, summary: "Summary | None", trouble: str = "") -> None:
        self.summary, self.trouble = summary, trouble
        self.answered.emit()

    def _start_afresh(self) -> None:
        self._asked = None
        self.change(**asdict(SummaryQuestion()))
