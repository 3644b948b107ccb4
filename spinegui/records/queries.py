"""A query, and the spans and parts of an outline that it matches."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, fields
from numbers import Real
from typing import Any, Literal, get_args

from spinegui.errors import LimitError, QueryError
from spinegui.records.shapes import CORNER_POSITIONS, Corner
from spinegui.records.values import as_list

Mode = Literal["exact", "indexed"]
Method = Literal["combined", "dp", "procrustes"]
Disc = Literal["below", "above"]

FIRST = "."
"""In `Query.within`, the collection that the query is put to, wherever it has been moved or copied."""
MAX_TOP = 10_000
MIN_SPAN = 0.2

PAPER: Mapping[str, Any] = {"mode": "indexed", "method": "dp"}
"""The settings of a query that searches as the paper does."""


@dataclass(frozen=True, slots=True)
class Span:
    """An interval of positions (0 to 4 round the outline). It wraps when `end` is below `start`."""

    start: float
    end: float
    weight: float = 1.0
    disc: Disc | None = None
    """Set for the two `DISCS`, which take in the next body too. `start` and `end` are on the query's own."""

    def __post_init__(self) -> None:
        for name in ("start", "end", "weight"):
            object.__setattr__(self, name, float(getattr(self, name)))
        if self.disc and DISCS.get(f"disc-{self.disc}") != (self.start, self.end):
            raise QueryError(f"A disc is matched as a whole: ask for {' or '.join(DISCS)}.")
        if not (0 <= self.start <= 4 and 0 <= self.end <= 4):
            raise QueryError(f"The span {self} leaves the outline: positions run from 0 to 4.")
        if self.length < MIN_SPAN - 1e-9:
            raise QueryError(f"The span {self} is too short: a span is at least {MIN_SPAN} long.")
        if not 0 < self.weight < math.inf:
            raise QueryError(f"The weight of the span {self} must be a number above 0.")

    @property
    def length(self) -> float:
        return self.end - self.start if self.end >= self.start else self.end - self.start + 4

    @property
    def part(self) -> str | None:
        """The name of this span, if it is one of `PARTS` or `DISCS`."""
        if self.disc:
            return f"disc-{self.disc}"
        return next((name for name, ends in PARTS.items() if ends == (self.start, self.end)), None)

    @property
    def opposite(self) -> Span:
        """The same disc as this span, as a span of the body on its other side."""
        return Span.parse("disc-above" if self.disc == "below" else "disc-below")

    def holds(self, position: float) -> bool:
        return (position - self.start) % 4 <= self.length

    @property
    def corners(self) -> frozenset[Corner]:
        """The anterior corners that it holds."""
        return frozenset(corner for corner, position in CORNER_POSITIONS.items() if self.holds(position))

    @classmethod
    def parse(cls, text: str) -> Span:
        """Read a span from `0.6:1.5` or a part's name, either with an optional `@WEIGHT`."""
        place, at, weight = text.strip().lower().replace(",", ".").partition("@")
        try:
            start, end = (PARTS | DISCS).get(place.strip()) or map(float, place.split(":"))
            disc: Any = place.strip().removeprefix("disc-") if place.strip() in DISCS else None
            return cls(start, end, float(weight) if at else 1.0, disc)
        except ValueError:
            raise QueryError(
                f"{text!r} is neither a span, such as 0.6:1.5 or 0.6:1.5@2, nor a part: {', '.join(PARTS | DISCS)}."
            ) from None

    @classmethod
    def of(cls, given: SpanLike) -> Span:
        if isinstance(given, str):
            return cls.parse(given)
        try:
            return given if isinstance(given, Span) else cls(*map(float, given))  # type: ignore[arg-type]
        except (TypeError, ValueError):
            raise QueryError(f"A span is (start, end) or (start, end, weight), not {given!r}.") from None

    def __str__(self) -> str:
        weight = "" if self.weight == 1 else f"@{self.weight:.12g}"
        return f"{self.part}{weight}" if self.disc else f"{self.start:.12g}:{self.end:.12g}{weight}"


SpanLike = Span | str | Sequence[float]

PARTS = {
    "anterior-superior": (0.5, 1.5),
    "anterior-inferior": (1.5, 2.5),
    "anterior": (0.5, 2.5),
    "superior-endplate": (0.0, 1.0),
    "anterior-wall": (1.0, 2.0),
    "inferior-endplate": (2.0, 3.0),
    "posterior-wall": (3.0, 4.0),
    "whole": (0.0, 4.0),
}
DISCS = {"disc-below": (1.75, 3.0), "disc-above": (0.0, 1.25)}
"""The parts that are made of two bodies: the endplates that face each other, with their anterior corners."""

Points = tuple[tuple[float, float], ...]


@dataclass(frozen=True, slots=True)
class Sketch:
    """A query outline that is not in the searched collection: bent by hand, or from a film outside it.

    Both fields are upright: square pixels, superior up, anterior towards +x.
    """

    ring: Points = field(repr=False)
    landmarks: Points = field(repr=False)
    neighbour: Sketch | None = None
    """For a disc, the body on its other side. Without it, that is the stored shape's neighbour."""


@dataclass(frozen=True, slots=True)
class Query:
    """Everything that decides a search's result."""

    shape_id: str
    spans: tuple[Span, ...]
    top: int = 20
    mode: Mode = "exact"
    method: Method = "combined"
    anywhere: bool = False
    where: tuple[str, ...] = ()
    other_subjects: bool = False
    one_per_subject: bool = False
    max_distance: float | None = None
    corners_only: bool = False
    """Let shapes that are no more than four corners be matches."""
    relevant: tuple[str, ...] = ()
    irrelevant: tuple[str, ...] = ()
    skip: tuple[str, ...] = ()
    """Shapes to leave out, such as those seen on earlier pages."""
    sketch: Sketch | None = None
    within: tuple[str, ...] = ()
    """The paths of the collections to search instead, with `.` for the one that the query is put to.

    In the query's other fields, a shape of another collection is written `other.spine:ID`.
    """

    def __post_init__(self) -> None:
        if not self.spans:
            raise QueryError("Say which part of the outline to match: give a part or a span.")
        if self.spans[1:] and any(span.disc for span in self.spans):
            raise QueryError("A disc is matched on its own, not together with another part or span.")
        if not (isinstance(self.top, Real) and self.top % 1 == 0):
            raise QueryError(f"The number of matches is a whole number, not {self.top!r}.")
        if self.top > MAX_TOP:
            raise LimitError(f"At most {MAX_TOP:,} matches can be asked for, not {self.top:,}.")
        if self.top < 1:
            raise QueryError(f"At least one match must be asked for, not {self.top}.")
        for name, choices in (("mode", get_args(Mode)), ("method", get_args(Method))):
            if getattr(self, name) not in choices:
                raise QueryError(f"The {name} is one of {', '.join(choices)}, not {getattr(self, name)!r}.")
        if self.max_distance is not None and not self.max_distance >= 0:
            raise QueryError("The distance cut-off must be 0 or more.")
        if both := set(self.relevant) & set(self.irrelevant):
            raise QueryError(f"{min(both)} is marked both relevant and irrelevant.")
        # NumPy's and pandas' values become Python's own, which JSON and SQLite can hold.
        for name, kind in _QUERY_TYPES.items():
            if (value := getattr(self, name)) is not None:
                object.__setattr__(self, name, kind(value))
        if self.disc:  # A disc has one distance and one place.
            object.__setattr__(self, "method", "combined")
            object.__setattr__(self, "anywhere", False)

    def __repr__(self) -> str:
        """Show the query without the settings that have their defaults."""
        given = (each.name for each in fields(self) if getattr(self, each.name) != each.default)
        return f"Query({', '.join(f'{name}={getattr(self, name)!r}' for name in given)})"

    @property
    def disc(self) -> Disc | None:
        return self.spans[0].disc

    @classmethod
    def of(
        cls,
        shape_id: str,
        *,
        part: str | None = None,
        span: SpanLike | None = None,
        spans: Iterable[SpanLike] = (),
        **settings: Any,
    ) -> Query:
        """Make a query as people write it: spans as names, texts or tuples, and any list for a tuple."""
        given = [*(each for each in (part, span) if each is not None), *spans]
        for name in ("where", "relevant", "irrelevant", "skip", "within"):
            settings[name] = tuple(map(str, as_list(settings.get(name))))
        return cls(shape_id, tuple(map(Span.of, given)), **settings)


_QUERY_TYPES: dict[str, Callable[[Any], object]] = {
    **dict.fromkeys(("shape_id", "mode", "method"), str),
    **dict.fromkeys(("anywhere", "other_subjects", "one_per_subject", "corners_only"), bool),
    "top": int,
    "max_distance": float,
}


def query_settings(query: Query) -> dict[str, Any]:
    """Give all of a query, as JSON can hold it."""
    return {**asdict(query), "spans": [asdict(span) for span in query.spans]}


def query_from_settings(settings: Mapping[str, Any]) -> Query:
    """Make the query that `query_settings` described."""
    values: dict[str, Any] = {n: tuple(v) if isinstance(v, list) else v for n, v in settings.items()}
    values["spans"] = tuple(Span(**span) for span in settings["spans"])
    if sketch := settings.get("sketch"):
        values["sketch"] = _sketch_from(sketch)
    return Query(**values)


def _sketch_from(settings: Mapping[str, Any]) -> Sketch:
    ring, landmarks = (tuple(map(tuple, settings[name])) for name in ("ring", "landmarks"))
    return Sketch(ring, landmarks, _sketch_from(settings["neighbour"]) if settings.get("neighbour") else None)
