"""Films, the shapes on them, and their levels."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from spinegui.records.values import Array, Value

Facing = Literal["left", "right"]
Source = Literal["NHANES DXA", "imported", "traced", "drawn", "corners only", "simulated", "detected"]
Review = Literal["checked", "unchecked", "doubtful"]
Corner = Literal["superior", "inferior"]
"""One of a body's two anterior corners."""
Unit = Literal["mm", "mm at detector", "px"]

LEVELS = tuple(
    f"{letter}{number}"
    for letter, count in (("C", 7), ("T", 12), ("L", 5), ("S", 1))
    for number in range(1, count + 1)
)
"""From the top down."""

CORNER_POSITIONS: dict[Corner, float] = {"superior": 1.0, "inferior": 2.0}
"""Where each corner lies on an outline."""
CORNER_COLUMNS: dict[str, Corner] = {f"{corner}_corner": corner for corner in CORNER_POSITIONS}
CLARITIES = ("clear", "unclear")
"""The values of those columns."""

REGIONS = {"C": "cervical", "T": "thoracic", "L": "lumbar", "S": "sacral"}


def opposite(facing: Facing) -> Facing:
    return "left" if facing == "right" else "right"


def level_order(level: str) -> int:
    """Give a sort key: from the top down, and last any label that is no level."""
    return LEVELS.index(level) if level in LEVELS else len(LEVELS)


def region_of(level: str | None) -> str | None:
    """Give a level's region: `lumbar` for `L3` (and for the odd `L6`); None for a label that is no level."""
    return REGIONS.get(level[0]) if level and level[1:].isdigit() else None


@dataclass(frozen=True, slots=True)
class Film:
    """One radiograph, or one set of outlines that has no image."""

    id: str
    subject: str
    facing: Facing | None = None
    """The side on which the patient's front lies, once the image has been turned upright."""
    image: Path | None = None
    embedded: bool = False
    """The picture came inside an annotation file and is kept in the collection."""
    spacing: tuple[float, float] = (1.0, 1.0)
    """Width and height of a pixel, in `unit`. For `px` the width is 1."""
    unit: Unit = "px"
    turns: int = 0
    """Quarter turns clockwise that bring superior to the top."""
    flipped: bool = False
    """Shown mirrored. The matcher is not concerned: the facing is mirrored with the picture."""
    attributes: Mapping[str, Value] = field(default_factory=dict)
    fingerprint: str | None = None
    """Of its image file's content."""
    outlined: bool = False
    """The networks have been run on it."""
    reason: str | None = None
    """Why automatic outlining gave nothing searchable, until a person has seen to the film."""
    negative: bool = False
    """Its image was saved with bone dark. It is inverted whenever it is read."""

    @property
    def has_image(self) -> bool:
        return self.embedded or self.image is not None

    @property
    def shown_facing(self) -> Facing | None:
        """The side of the screen on which the patient's front lies."""
        return opposite(self.facing) if self.facing and self.flipped else self.facing


@dataclass(frozen=True, slots=True, eq=False)
class Shape:
    """One vertebral body."""

    id: str
    film: Film
    level: str | None
    source: Source
    outline: Array
    """(n, 2) x, y in image pixels, as it was given."""
    landmarks: Array
    """(9, 2) landmarks 1 to 9, in image pixels."""
    attributes: Mapping[str, Value] = field(default_factory=dict)
    """Its own, and those of its film."""
    corrected: frozenset[int] = frozenset()
    """The numbers (1 to 9) of the landmarks that a user has placed."""
    excluded: str | None = None
    """Why it is left out of every search, if it is."""
    review: Review = "checked"
    """`unchecked` is detected and searched; `doubtful` is kept out of searches until someone accepts it."""
    reason: str | None = None
    """Why it is doubtful."""
    doubt: float | None = None
    """From 0 to 1, for a shape that no person has checked."""
    unclear: frozenset[Corner] = frozenset()
    """The corners that the film does not show well enough. They have no spur measurements, and are no matches."""
    unreadable: frozenset[Corner] = frozenset()
    """Those of the unclear corners that a person has looked at, and could not read either."""
    answered: frozenset[Corner] = frozenset()
    """The corners that a person has corrected, or has said to be right or unreadable."""
    given: Array | None = None
    """(6, 2) the points of morphometry that its file gave beside the outline; NaN where that has been edited since."""

    def __repr__(self) -> str:
        facts = (self.level, f"on {self.film.id}", self.source, self.review, self.excluded and "excluded")
        return f"<Shape {self.id}: {', '.join(filter(None, facts))}, {len(self.outline):,} vertices>"

    @property
    def superior_corner(self) -> str:
        """`clear` or `unclear`."""
        return CLARITIES["superior" in self.unclear]

    @property
    def inferior_corner(self) -> str:
        """`clear` or `unclear`."""
        return CLARITIES["inferior" in self.unclear]

    @property
    def simulated(self) -> bool:
        return self.source == "simulated" or self.attributes.get("simulated") == "yes"

    @property
    def label(self) -> str:
        """What people call it: its film and present level, or without a level its id."""
        return f"{self.film.id} {self.level}" if self.level else self.id


@dataclass(frozen=True, slots=True, eq=False)
class DetectedBody:
    """A vertebral body that the networks have found."""

    outline: Array
    """(n, 2) x, y in image pixels."""
    level: str | None = None
    doubt: float = 0.0
    """From 0 to 1."""
    reason: str | None = None
    """A `Doubt`, which makes it doubtful."""
    unclear: frozenset[Corner] = frozenset()
    """The corners that the film does not show well enough."""


@dataclass(frozen=True, slots=True, eq=False)
class Detection:
    """All that the networks have found on one film."""

    bodies: tuple[DetectedBody, ...] = ()
    facing: Facing | None = None
    turns: int = 0
    """Both as in `Film`."""
    reason: str | None = None
    """A `Doubt`: why the film gave nothing searchable."""
    notes: tuple[str, ...] = ()
    """What else a person should know of the film, such as `Doubt.SECOND_SPINE`."""
    negative: bool = False
    """The picture that the networks were given has bone dark."""
