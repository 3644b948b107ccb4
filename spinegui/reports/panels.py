"""What each panel of a result's figure shows."""

from collections.abc import Sequence
from dataclasses import dataclass

from spinegui.collection import Collection, Match, Result
from spinegui.collection.upright import contour_of, sketched_contour
from spinegui.errors import ExportError, InputError
from spinegui.geometry.contour import Contour
from spinegui.records import Array, Facing, Progress, Shape, Span, Value
from spinegui.reports.results import MARKS, ExportOptions
from spinegui.reports.thumbnails import framed, is_mirrored, picture
from spinegui.workers import in_parallel


@dataclass(frozen=True)
class Panel:
    heading: str
    """The rank, or `Query`."""
    contour: Contour
    """In the unit square, upright."""
    spans: tuple[Span, ...]
    shape: Shape | None
    """None for a sketch."""
    mirrored: bool
    distance: float | None
    level: str
    captions: tuple[str, ...]


def query_side(collection: Collection, result: Result) -> Facing:
    """The side on which the query's front lies on the screen; the right for a shape that is not stored."""
    stored = next(collection.shapes([result.query.shape_id]), None)
    return (stored and stored.film.shown_facing) or "right"


def make_panels(
    collection: Collection,
    result: Result,
    matches: Sequence[Match],
    side: Facing,
    options: ExportOptions,
    attribute: str | None,
) -> list[Panel]:
    """The query's, and then one for each match."""
    query, shown, marks = result.query, options.disclosure(collection), options.marks_of(result)
    ids = [*[query.shape_id] * (not query.sketch), *(match.shape_id for match in matches)]
    shapes = {shape.id: shape for shape in collection.shapes(ids)}
    if gone := [shape_id for shape_id in ids if shape_id not in shapes]:
        raise ExportError(f"{gone[0]} has been deleted since this search. Search again.")
    values = dict(zip(ids, collection.values(attribute, ids), strict=True)) if attribute else {}

    def panel(heading: str, shape: Shape, spans: tuple[Span, ...], distance: float | None) -> Panel:
        level = str(shown.value("level", shape.level) or "")
        captions = [shown.id(shape.id)]
        if attribute:
            captions.append(_value_text(shown.value(attribute, values[shape.id])))
        if mark := MARKS[marks.get(shape.id)]:
            captions.append(f"marked {mark}")
        mirrored = is_mirrored(shape, side)
        contour = framed(contour_of(shape))
        return Panel(heading, contour, spans, shape, mirrored, distance, level, tuple(captions))

    if query.sketch:
        first = Panel(
            "Query", framed(sketched_contour(query.sketch)), query.spans, None, False, None, "", ("sketch",)
        )
    else:
        first = panel("Query", shapes[query.shape_id], query.spans, None)
    return [first, *(panel(str(m.rank or "–"), shapes[m.shape_id], m.spans, m.distance) for m in matches)]


def _value_text(value: Value | None) -> str:
    return "(missing)" if value is None else f"{value:g}" if isinstance(value, float) else str(value)


def read_pictures(
    collection: Collection, panels: Sequence[Panel], size: int, progress: Progress
) -> tuple[list[Array | None], int]:
    """Each panel's (size, size) crop or None, and how many films have an image that could not be read."""
    by_film: dict[str, list[Shape]] = {}
    for shape in (panel.shape for panel in panels):
        if shape and shape.film.has_image:
            by_film.setdefault(shape.film.id, []).append(shape)

    def crops(film_id: str) -> dict[str, Array]:
        try:
            radiograph = collection.images.read(film_id)
        except InputError:
            return {}
        return (
            {shape.id: picture(radiograph, shape, size) for shape in by_film[film_id]} if radiograph else {}
        )

    pictures: dict[str, Array] = {}
    unread = 0
    for done, found in enumerate(in_parallel(crops, by_film)):
        progress("Reading films", done, len(by_film))
        pictures |= found
        unread += not found
    return [pictures.get(panel.shape.id) if panel.shape else None for panel in panels], unread
