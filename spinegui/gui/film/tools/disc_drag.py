"""Choosing a disc: a drag from one body across to the next, or along the gap between them."""

import numpy as np
import shapely

from spinegui.gui.film.tools.tool import Pointer, QueryDrag
from spinegui.gui.film.view import FilmView
from spinegui.gui.state.open_film import OpenFilm, OpenShape
from spinegui.gui.state.page import Origin
from spinegui.records import Array, Disc, Span

SIDES: tuple[Disc, ...] = ("below", "above")


def disc_spans(disc: Disc) -> tuple[Span, ...]:
    return (Span.parse(f"disc-{disc}"),)


def _gap(film: OpenFilm, body: OpenShape, disc: Disc) -> shapely.Geometry:
    """The upright area between the facing endplates. It is empty if the body has no such disc."""
    if (other := film.across(body, disc)) is None:
        return shapely.Polygon()
    upper, lower = (body, other) if disc == "below" else (other, body)
    return shapely.convex_hull(
        shapely.multipoints([*upper.contour.landmarks[3:6], *lower.contour.landmarks[:3]])
    )


def above_gap(film: OpenFilm, point: Array) -> OpenShape | None:
    """The upper body of the disc that an upright point is in."""
    return next(
        (body for body in film.bodies if shapely.contains_xy(_gap(film, body, "below"), *point)), None
    )


def disc_crossed(film: OpenFilm, body: OpenShape, start: Array, end: Array) -> Disc | None:
    """The body's disc that a straight drag has gone right across. Straying from an endplate does not count."""
    for disc in SIDES:
        if (other := film.across(body, disc)) is not None:
            way = other.contour.landmarks.mean(0) - body.contour.landmarks.mean(0)
            steep = (end - start) @ way > 0.7 * np.linalg.norm(end - start) * np.linalg.norm(way)
            if steep and shapely.LineString([start, end]).intersects(other.polygon):
                return disc
    return None


class DiscDrag(QueryDrag):
    """A drag that chooses a disc. It starts inside a body, or with `disc` inside that disc of it."""

    def __init__(
        self, view: FilmView, film: OpenFilm, origin: Origin, start: Pointer, disc: Disc | None
    ) -> None:
        super().__init__(view)
        self._film, self._origin, self._given = film, origin, disc
        self._start = view.camera.to_upright(start.at)
        self._disc: Disc | None = None

    def move(self, pointer: Pointer) -> None:
        body, end = self._origin.body, self._view.camera.to_upright(pointer.at)
        entered = (disc for disc in SIDES if shapely.contains_xy(_gap(self._film, body, disc), *end))
        disc = self._given or disc_crossed(self._film, body, self._start, end) or next(entered, None)
        if disc and disc != self._disc:
            self._disc = disc
            self._view.workspace.choose(body.id)
            self._view.search.ask(self._origin, dragging=True, spans=disc_spans(disc))

    def finish(self) -> None:
        if self._disc:
            super().finish()
        else:
            self._view.workspace.say(
                "Drag along the outline, or across a disc. Window and level: drag outside the spine."
            )
