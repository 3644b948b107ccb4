"""Who is grading which corner, and how."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from PySide6.QtCore import QObject, Signal

from spinegui.collection import ShapeTable
from spinegui.gui.state.scales import DIGITS, Scale
from spinegui.gui.state.search import Search
from spinegui.records import Array, Span
from spinegui.store.attribute_names import own_name
from spinegui.store.grades import DECIDING, GRADED_CORNERS, SCALES


@dataclass(frozen=True)
class Reading:
    """One rater's sitting: who grades what, and what they may see meanwhile."""

    rater: str
    corner: str
    blind: bool = False
    deciding: bool = False
    """This read settles what the raters dispute."""
    attribute: str | None = None
    """The attribute that is being graded, if it is not the corner's spur."""
    scale: Scale = DIGITS
    """That attribute's values, with their keys."""
    outlines: bool = True
    """Whether the film pane shows them."""

    @property
    def hides_outlines(self) -> bool:
        """Whether thumbnails go without outlines, which would sway the reader of a whole body."""
        return bool(self.attribute) and not self.outlines

    @property
    def signature(self) -> str:
        """The name that its grades are kept under."""
        return self.rater + DECIDING * self.deciding

    @property
    def spans(self) -> tuple[Span, ...]:
        """The part to look at."""
        return () if self.attribute else (Span.parse(f"anterior-{self.corner}"),)

    def graded(self, table: ShapeTable) -> Array:
        """Which of the table's rows this reading has given a grade."""
        names = [own_name(self.attribute)] if self.attribute else [f"{self.corner}_{name}" for name in SCALES]
        return ~np.all([table.categories(f"{name}@{self.signature}").missing for name in names], axis=0)


class Grading(QObject):
    """Holds the reading that is under way, and signals when it starts, changes or stops."""

    changed = Signal()

    def __init__(self, search: Search) -> None:
        super().__init__(search)
        self._search = search
        self.reading: Reading | None = None
        self.rater = ""
        """Who grades. Each window asks anew, since someone else may have sat down."""
        self._query_corner = GRADED_CORNERS[0]
        search.asked.connect(self._follow_query)

    @property
    def active(self) -> bool:
        return self.reading is not None

    @property
    def blind(self) -> bool:
        return self.reading is not None and self.reading.blind

    def start(self, **how: Any) -> None:
        """Start a reading. `how` are fields of `Reading`."""
        self._set(replace(Reading(self.rater, self._query_corner), **how))

    def change(self, **how: Any) -> None:
        if self.reading:
            self._set(replace(self.reading, **how))

    def rename(self, rater: str) -> None:
        self.rater = rater
        self.change(rater=rater)

    def stop(self) -> None:
        self._set(None)

    def _set(self, reading: Reading | None) -> None:
        if reading != self.reading:
            self.reading = reading
            self.changed.emit()
        if self._search.extras.grades != self.active:
            self._search.want(grades=self.active)

    def _follow_query(self) -> None:
        """Grade the anterior corner that the query has moved to, if it holds only one."""
        spans = self._search.query.spans
        held = [
            corner
            for position, corner in enumerate(GRADED_CORNERS, 1)
            if any(s.holds(position) for s in spans)
        ]
        if len(held) == 1 and held[0] != self._query_corner:
            self._query_corner = held[0]
            if not (self.reading and self.reading.deciding):
                self.change(corner=held[0])
