"""Work off the GUI thread. A queue is one thread; its results come back on the GUI thread, in order."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, Signal

from spinegui.errors import Cancelled, SpineError

T = TypeVar("T")
Failure = Callable[[SpineError], object]
Then = Callable[[], object] | None


@dataclass(frozen=True)
class _Delivery:
    """The outcome of some work, on its way to the GUI thread. Qt would copy a tuple into a list."""

    generation: int | None
    outcome: Any
    then: Callable[[Any], object]
    fail: Failure | None


class TaskQueue(QObject):
    """One worker thread, which does its work in order."""

    _finished = Signal(object)

    def __init__(self, queues: "TaskQueues", name: str) -> None:
        super().__init__(queues)
        self._queues = queues
        self._executor = ThreadPoolExecutor(1, f"spinegui-queue-{name}")
        self._newest = self._oldest_wanted = 0
        self.pending = 0
        self._finished.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    def add(self, work: Callable[[], T], then: Callable[[T], object], fail: Failure | None = None) -> None:
        """Queue work that must be done whatever follows, such as an edit. It is done even if the window closes."""
        self._submit(None, work, then, fail)

    def replace(
        self,
        work: Callable[[], T],
        then: Callable[[T], object],
        fail: Failure | None = None,
        interim: bool = False,
    ) -> None:
        """Queue work in place of all earlier requests: they are not started, or their results are dropped.

        An `interim` request lets the result under way through, or a steady drag would never see one.
        """
        self._newest += 1
        if not interim:
            self._oldest_wanted = self._newest
        self._submit(self._newest, work, then, fail)

    def after(self, then: Callable[[], object]) -> None:
        """Call `then` once all that is queued now has been done and delivered."""
        self.add(lambda: None, lambda _: then())

    def drop(self) -> None:
        """Give up every request that was made with `replace`."""
        self._oldest_wanted = self._newest = self._newest + 1

    def join(self) -> None:
        self._executor.shutdown()

    def _submit(
        self, generation: int | None, work: Callable[[], T], then: Callable[[T], object], fail: Failure | None
    ) -> None:
        def run() -> None:
            outcome: Any = Cancelled()
            if generation is None or (generation == self._newest and not self._queues.closed):
                try:
                    outcome = work()
                except Exception as error:
                    outcome = error
            self._finished.emit(_Delivery(generation, outcome, then, fail))

        if not self._queues.closed:
            self.pending += 1
            self._executor.submit(run)

    def _deliver(self, delivery: _Delivery) -> None:
        self.pending -= 1
        outcome = delivery.outcome
        if isinstance(outcome, Exception) and not isinstance(outcome, SpineError):
            raise outcome
        if self._queues.closed or (delivery.generation or self._oldest_wanted) < self._oldest_wanted:
            return
        if not isinstance(outcome, SpineError):
            delivery.then(outcome)
        elif delivery.fail and not (delivery.generation and isinstance(outcome, Cancelled)):
            delivery.fail(outcome)
        elif not isinstance(outcome, Cancelled):
            self._queues.fail(outcome)


class TaskQueues(QObject):
    """All the queues of one window."""

    failed = Signal(str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._queues: dict[str, TaskQueue] = {}
        self.closed = False

    def __getitem__(self, name: str) -> TaskQueue:
        if name not in self._queues:
            self._queues[name] = TaskQueue(self, name)
        return self._queues[name]

    @property
    def idle(self) -> bool:
        return not any(queue.pending for queue in self._queues.values())

    @property
    def occupied(self) -> bool:
        """Whether long work is under way. Nothing else may then start, even before its progress bar has appeared."""
        return self["long"].pending > 0

    def fail(self, error: SpineError) -> None:
        self.failed.emit(str(error))

    def until_closed(self, stage: str, done: int, total: int) -> None:
        """Stop some work once the window closes. Pass it as the `progress` of work that has no bar."""
        if self.closed:
            raise Cancelled

    def close(self) -> None:
        self.closed = True
        for queue in self._queues.values():
            queue.join()
