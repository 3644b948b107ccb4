"""The query that the user is putting, and its latest answer."""

from collections.abc import Callable, Iterable, Mapping, Set
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QObject, Signal

from spinegui.geometry.span_names import same_part
from spinegui.gui.shell.task_queues import TaskQueues
from spinegui.gui.state.marks import Marks, MarkSet
from spinegui.gui.state.open_film import OpenShape
from spinegui.gui.state.page import Origin, Page, make_page
from spinegui.gui.state.tiles import Extras
from spinegui.gui.state.workspace import Workspace
from spinegui.records import MAX_TOP, Query, Span, region_of
from spinegui.table.filters import Filter

PAGE = 20
_KEEPS_UP_SECONDS = 0.04
_UNREFINED: dict[str, Any] = {"relevant": (), "irrelevant": (), "skip": ()}
LIKENESSES = ("region", "level")


class Search(QObject):
    """Holds the query and its marks, runs it whenever it changes, and signals the answer."""

    asked = Signal()
    """The query has changed; its answer is to come."""
    answered = Signal()
    marked = Signal()
    followed = Signal()
    """The query has been refined because of a mark; its answer is to come."""
    moved_on = Signal(object, object)
    """The query is now of another shape or part. With the `Origin` and the `Query` that it was before."""

    def __init__(self, workspace: Workspace, queues: TaskQueues) -> None:
        super().__init__(queues)
        self._workspace, self._queues = workspace, queues
        self.origin: Origin | None = None
        self.query = Query.of("", part="anterior-superior")
        """The spans and settings. Its shape is `origin`'s."""
        self.extras = Extras()
        self.page: Page | None = None
        self.dragging = False
        """The query is on its way somewhere, and the answers are passing ones."""
        self.trouble = ""
        self.remarks: tuple[str, ...] = ()
        """What there is to say about a saved query that has been run again."""
        self.alike: set[str] = set()
        """`level` and `region`, if a filter on them was taken from the query's shape and is to follow it."""
        self.follows_marks = False
        self.prepare: Callable[[Page], object] = lambda page: None
        """Called on the worker with each page, for whatever must be ready when it is shown."""
        self._marks = Marks()
        self._settled: tuple[Origin | None, Query] = (None, self.query)
        """The origin and the query as they last were outside a drag."""
        self._exact_seconds = 0.0
        workspace.opened.connect(self._start_afresh)
        workspace.changed.connect(self.run)

    @property
    def mark_set(self) -> MarkSet | None:
        """The marks of the query's shape and part. Each keeps its own, so a stray click loses none."""
        return self._marks.on(self.origin.body, self.query.spans) if self.origin else None

    @property
    def marks(self) -> dict[str, bool]:
        """This query's marks: a match's key to right or wrong."""
        return held.marks if (held := self.mark_set) else {}

    @property
    def unsaved_marks(self) -> list[MarkSet]:
        return [each for each in self._marks if not each.kept]

    def is_of(self, origin: Origin | None, query: Query) -> bool:
        """Whether the present query is of that shape and part."""
        same_shape = origin is not None and self.origin is not None and origin.body.same_as(self.origin.body)
        return same_shape and same_part(query.spans, self.query.spans)

    def ask(self, origin: Origin | None = None, dragging: bool = False, **changes: Any) -> None:
        """Search from `origin` (by default the same one) with these changes to the query."""
        where = self.query.where
        if origin:
            self.alike = {name for name in self.alike if rule_like(self.origin, name) in where}
            where = rules_in_step(where, self.alike, self.origin, origin)
        query = replace(self.query, **{"top": PAGE, "where": where, **changes})
        self.query = query if self.is_of(origin or self.origin, query) else replace(query, **_UNREFINED)
        self.origin, self.remarks = origin or self.origin, ()
        self.run(dragging)

    def restore(self, origin: Origin | None, query: Query, remarks: tuple[str, ...] = ()) -> None:
        """Put a query just as it was."""
        if origin is None or self._workspace.is_open(origin.body.collection):
            self.origin, self.query, self.remarks = origin, query, remarks
            self._settled = (origin, query)
            self.run()

    def want(self, **extras: Any) -> None:
        """Change what is read beside the matches, and search again. `extras` are fields of `Extras`."""
        self.extras = replace(self.extras, **extras)
        self.run()

    @property
    def has_more(self) -> bool:
        return self.page is not None and len(self.page.result) == self.query.top < min(
            MAX_TOP, self.page.result.searched
        )

    def more(self) -> None:
        if self.has_more:
            top = min(self.query.top + max(PAGE, self.query.top // 5), MAX_TOP)
            self.restore(self.origin, replace(self.query, top=top), self.remarks)

    def mark(self, shape_ids: Iterable[str], right: bool) -> None:
        """Mark shapes as right or wrong. Giving them the mark that they all have takes it away."""
        ids, marks = list(shape_ids), self.marks
        clearing = all(marks.get(shape_id) is right for shape_id in ids)
        changed = marks | dict.fromkeys(ids, right)
        self.set_marks({i: mark for i, mark in changed.items() if not (clearing and i in ids)})
        self.follow_marks()

    def follow_marks(self) -> None:
        """Refine, if that is wanted after each mark.

        The ranking grows by those marked right, to leave a page to judge.
        """
        if self.follows_marks and self.page:
            self.followed.emit()
            top = min(max(self.query.top, PAGE + sum(self.marks.values())), MAX_TOP)
            self.ask(**self._marked(), top=top)

    def set_marks(self, marks: Mapping[str, bool]) -> None:
        if self.origin:
            self._marks.put(self.origin, self.query, marks)
            self.marked.emit()

    def marks_on(self, body: OpenShape) -> list[MarkSet]:
        """A body's sets of marks, one for each part that has any."""
        return [held for held in self._marks if body.same_as(held.origin.body)]

    def take_saved_marks(self, spans: tuple[Span, ...], saved: Mapping[str, bool]) -> None:
        """Take in the saved marks of a part of the query's shape, without losing any that were made since."""
        if origin := self.origin:
            held = self._marks.on(origin.body, spans)
            query = (
                self.query if spans == self.query.spans else replace(self.query, spans=spans, **_UNREFINED)
            )
            self._marks.put(origin, query, {**saved, **(held.marks if held and not held.kept else {})})
            self.marks_kept(self._marks.on(origin.body, spans), saved)
            self.marked.emit()

    def move_to(self, old: OpenShape, new: OpenShape) -> None:
        """Move the marks and the query of a shape along with it to another collection."""
        for held in self._marks:
            if old.same_as(held.origin.body):
                held.origin = Origin(new, held.origin.sketched)
        if self.origin and old.same_as(self.origin.body):
            self.restore(Origin(new, self.origin.sketched), self.query)

    def marks_kept(self, held: MarkSet | None, marks: Mapping[str, bool]) -> None:
        """Note that these marks of a set are now in a saved query or an export."""
        if held and held.marks == marks:
            held.kept = True

    def forget_marks(self, **changes: Any) -> None:
        """Drop all marks, and search again with these changes."""
        self._marks = Marks()
        self.ask(**_UNREFINED, **changes)

    def refine(self, unseen: bool = False) -> None:
        """Search again in the light of the marks; with `unseen`, among the shapes that have not been shown."""
        shown = [match.key for match in self.page.result] if self.page else []
        self.ask(**self._marked(), skip=tuple(dict.fromkeys([*self.query.skip, *shown])) if unseen else ())

    def _marked(self) -> dict[str, Any]:
        return {
            "relevant": tuple(key for key, right in self.marks.items() if right),
            "irrelevant": tuple(key for key, right in self.marks.items() if not right),
        }

    def unrefine(self) -> None:
        self.ask(**_UNREFINED)

    def discard_sketch(self) -> None:
        if self.origin:
            self.ask(Origin(self.origin.body))

    def run(self, dragging: bool = False) -> None:
        """Run the query on the worker. While `dragging`, a slow exact search is previewed from the tree."""
        self._workspace.search_within(self.query.within)
        members, origin, query, extras = self._workspace.members, self.origin, self.query, self.extras
        queue, self.dragging = self._queues["search"], dragging
        if not dragging:
            before, self._settled = self._settled, (origin, query)
            if before[0] and origin and not self.is_of(*before):
                self.moved_on.emit(*before)
        self.asked.emit()
        if members is None or origin is None:
            queue.drop()
            self._show(None)
            return
        preview = dragging and query.mode == "exact" and self._exact_seconds > _KEEPS_UP_SECONDS

        fresh: Origin | None = origin

        def work() -> Page | None:
            nonlocal fresh
            if (fresh := origin if dragging else origin.renewed()) is None:
                return None
            page = make_page(members, fresh, query, extras, dragging, preview, self._queues.until_closed)
            self.prepare(page)
            return page

        def answered(page: Page | None, trouble: str = "") -> None:
            if page and page.result.mode == "exact" and query.top == PAGE:
                self._exact_seconds = page.result.seconds
            if self.origin is origin:
                self.origin = fresh
            self._show(page, trouble)

        queue.replace(work, answered, lambda error: answered(None, str(error)), interim=dragging)

    def _show(self, page: Page | None, trouble: str = "") -> None:
        self.page, self.trouble = page, trouble
        self.answered.emit()

    def _start_afresh(self) -> None:
        """Drop the filters and marks, which name things of the collection that was open before."""
        self._settled, self._exact_seconds = (None, self.query), 0.0
        self.extras = replace(self.extras, attribute=None)
        if self.origin and not self._workspace.is_open(self.origin.body.collection):
            self.origin = None
        self._show(None)
        self.forget_marks(where=(), within=(), max_distance=None)


def rule_like(origin: Origin | None, name: str) -> str | None:
    """The filter for the query's own level or region, such as `level=L3`. None if that is not known."""
    level = origin.body.shape.level if origin else None
    value = level if name == "level" else region_of(level)
    return str(Filter(name, "=", (value,))) if value else None


def rules_in_step(
    where: tuple[str, ...], alike: Set[str], old: Origin | None, new: Origin
) -> tuple[str, ...]:
    """Rewrite the filters that were taken from the shape `old`, so that they are taken from `new`."""
    swaps = {rule_like(old, name): rule_like(new, name) for name in alike}
    return tuple(dict.fromkeys(filter(None, (swaps.get(rule, rule) for rule in where))))
