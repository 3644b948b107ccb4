"""What each panel of a result's figure shows."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from spinegui.errors import ExportError
from spinegui.geometry.contour import Contour
from spinegui.records import Array, Corner, Disc, Facing, Progress, Shape, Span, Unit, Value
from spinegui.reports.columns import MARKS
from spinegui.reports.privacy.disclosure import Disclosure
from spinegui.reports.privacy.pixels import sendable_ids
from spinegui.search.matches import Match
from spinegui.search.results import SearchResult
from spinegui.store.upright import contour_of, sketched_contour
from spinegui.table.crop_square import body_square, disc_square


@dataclass(frozen=True)
class PanelBody:
    """One outline in a panel, with the spans to mark on it."""

    contour: Contour
    """In the panel's unit square, upright."""
    spans: tuple[Span, ...]
    review: str = "checked"
    unclear: frozenset[Corner] = frozenset()


@dataclass(frozen=True)
class Panel:
    """One square of a figure: the query or a match."""

    bodies: tuple[PanelBody, ...]
    """One, or the two of a disc."""
    side: float
    """Of the square, in `unit`."""
    unit: Unit = "px"
    facing: Facing | None = None
    """As its film is shown. None for a sketch."""
    picture: Array | None = None
    heading: str = "Query"
    distance: float | None = None
    captions: tuple[str, ...] = ("sketch",)
    unread_film: tuple[str, str] | None = None
    """Its collection and film, if that has an image which could not be read."""
    withheld: bool = False
    """Its picture is left out of a coded figure, since it could show lettering."""

    def is_mirrored(self, side: Facing) -> bool:
        return self.facing not in (None, side)


def make_panels(
    result: SearchResult,
    matches: Sequence[Match],
    disclosure: Disclosure,
    marks: Mapping[str, bool],
    attribute: str | None,
    with_burnt_in: bool,
    progress: Progress,
) -> list[Panel]:
    """Makes the query's panel, and then one for each match."""
    table, query = result.table, result.query
    own = [] if query.sketch or result.query_row is None else [result.query_row]
    rows = [*own, *(match.row for match in matches)]
    shapes = _stored(result, rows)
    across = table.neighbours(query.disc)[rows].tolist() if query.disc else []
    groups = list(zip(shapes, _stored(result, across), strict=True)) if across else [(s,) for s in shapes]
    pictures = table.crops(rows, query.disc, progress=progress)
    labels, values = (
        _distinct_labels(result, disclosure, rows),
        disclosure.cells(attribute, rows) if attribute else [],
    )
    places = disclosure.cells("collection", rows) if query.within else []
    if places and own and result.query_is_outside:
        places[0] = ""
    listed: list[Match | None] = [*[None] * len(own), *matches]
    closeness = [*[""] * len(own), *result.closeness(matches)]
    panels = [] if own else [_sketch_panel(result)]
    sendable: dict[tuple[Path, str], set[str]] = {}
    for n, (group, match) in enumerate(zip(groups, listed, strict=True)):
        film, unsure = group[0].film, [shape.review for shape in group if shape.review != "checked"]
        mark = match and MARKS[marks.get(match.key)]
        captions = [
            _disc_label(labels[n], disclosure, group, query.disc) if query.disc else labels[n],
            *map(str, places[n : n + 1]),
            *map(_value_text, values[n : n + 1]),
            " · ".join(filter(None, [closeness[n], *sorted(unsure)[:1]])),
            f"marked {mark}" if mark else "",
        ]
        spans = match.spans if match else query.spans
        lost, withheld = film.has_image and pictures[n] is None, False
        collection = table.collection_at(rows[n])
        if disclosure.coded and pictures[n] is not None:
            if (key := (collection.path, film.id)) not in sendable:
                progress("Reading the images' headers", n, len(groups))
                sendable[key] = sendable_ids(collection, film, with_burnt_in)
            withheld = not sendable[key].issuperset(shape.id for shape in group)
        panel = replace(
            _framed([contour_of(shape) for shape in group], spans, group),
            unit=film.unit,
            facing=film.shown_facing,
            picture=None if withheld else pictures[n],
            withheld=withheld,
            captions=tuple(filter(None, captions)),
            unread_film=(str(collection.path), film.id) if lost else None,
        )
        panels.append(
            replace(panel, heading=str(match.rank or "–"), distance=match.distance) if match else panel
        )
    return panels


def _stored(result: SearchResult, rows: Sequence[int]) -> list[Shape]:
    shapes = result.table.shapes(rows)
    if gone := [row for row, shape in zip(rows, shapes, strict=True) if shape is None]:
        raise ExportError(f"{result.table.keys(gone)[0]} has been deleted since this search. Search again.")
    return [shape for shape in shapes if shape]


def _distinct_labels(result: SearchResult, disclosure: Disclosure, rows: Sequence[int]) -> list[str]:
    """Labels the rows, by their ids where two shapes of one collection would be labelled alike."""
    labels = list(zip(result.table.member_numbers[rows].tolist(), disclosure.labels(rows), strict=True))
    counts, ids = Counter(labels), disclosure.cells("shape_id", rows)
    return [each[1] if counts[each] == 1 else str(ids[n]) for n, each in enumerate(labels)]


def _disc_label(label: str, disclosure: Disclosure, pair: Sequence[Shape], disc: Disc) -> str:
    """Labels a disc by its film and both levels from the top down, where both are known."""
    own, other = (disclosure.value("level", shape.level) for shape in pair)
    if not (own and other and label.endswith(f" {own}")):
        return label
    return label.removesuffix(str(own)) + (f"{own}–{other}" if disc == "below" else f"{other}–{own}")


def _sketch_panel(result: SearchResult) -> Panel:
    query, row = result.query, result.query_row
    assert query.sketch
    contours = [sketched_contour(query.sketch)]
    if query.disc and query.sketch.neighbour:
        contours.append(sketched_contour(query.sketch.neighbour))
    elif query.disc and row is not None:
        contours += map(contour_of, _stored(result, [result.table.neighbours(query.disc)[row]]))
    return _framed(contours, query.spans)


def _framed(contours: Sequence[Contour], spans: tuple[Span, ...], shapes: Sequence[Shape] = ()) -> Panel:
    """Makes a panel that frames `contours`, which are the named body's and, for a disc, its neighbour's."""
    if disc := spans[0].disc:
        square = disc_square(*(contours if disc == "below" else contours[::-1]))
        stretches = [spans, (spans[0].opposite,)]
    else:
        square, stretches = body_square(contours[0]), [spans]
    bodies = list(map(PanelBody, map(square.holding, contours), stretches))
    for n, shape in enumerate(shapes):
        bodies[n] = replace(bodies[n], review=shape.review, unclear=shape.unclear)
    return Panel(tuple(bodies), square.side)


def _value_text(value: Value | None) -> str:
    return "(missing)" if value is None else f"{value:g}" if isinstance(value, float) else str(value)
