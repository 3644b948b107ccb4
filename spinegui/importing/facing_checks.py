"""Asking the pictures of an import which way their patients face, since a stated facing may be wrong."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING

from spinegui.editing.images import Images
from spinegui.errors import InputError, SpineError
from spinegui.importing.plan import Plan, PlannedFilm
from spinegui.importing.shape_changes import Prepared
from spinegui.progress import watched
from spinegui.records import Array, Facing, Film, Note, Progress
from spinegui.store.rows import film_of, film_row, read_shapes
from spinegui.store.store import Store
from spinegui.workers import in_parallel

if TYPE_CHECKING:
    from spinegui.outlining.model import Model
    from spinegui.outlining.picture import Picture


@dataclass(slots=True)
class FacingCheck:
    """A film whose picture is asked, with the shapes that become doubtful if it contradicts the facing."""

    film: Film
    planned: PlannedFilm | None
    outlines: dict[str, Array]
    """By shape id."""
    answer: Facing | None = None


def check_facings(
    store: Store,
    images: Images,
    plan: Plan,
    prepared: Sequence[Prepared],
    replace: bool,
    networks: Callable[[], Model],
    progress: Progress,
) -> list[FacingCheck]:
    """Ask the networks which way the import's pictures face, and return the checks that they could answer.

    Without networks, the plan gets a remark instead.
    """
    if not (checks := list(_checks(store, plan, prepared, replace))):
        return []
    progress(stage := "Asking the pictures for their facing", 0, len(checks))
    try:
        model = networks()
    except SpineError as error:
        plan.notes.append(Note("remark", "The facings were not compared with the pictures", str(error)))
        return []
    from spinegui.outlining.checks import seen_facing

    def ask(check: FacingCheck) -> FacingCheck:
        with suppress(InputError):  # Outlines are of use even if their image is lost or damaged.
            if picture := _picture_of(check.film, check.planned, images):
                check.answer = seen_facing(model, picture, list(check.outlines.values()))
        return check

    asked = watched(in_parallel(ask, checks), stage, progress, 1, len(checks))
    return [check for check in asked if check.answer]


def _picture_of(film: Film, planned: PlannedFilm | None, images: Images) -> Picture | None:
    """Read the image that the import brings for a film, or else the one that the collection has."""
    from spinegui.outlining.picture import Picture

    radiograph = (planned and planned.read_picture()) or images.read(film.id)
    return Picture(radiograph.pixels, film.spacing, film.turns) if radiograph else None


def _checks(store: Store, plan: Plan, prepared: Sequence[Prepared], replace: bool) -> Iterator[FacingCheck]:
    """Make a check for new shapes, and for all those of a film that gets its first picture or another facing."""
    for piece in prepared:
        pictured = [
            film for film in piece.films if film.picture or (film.stored and film.stored["fingerprint"])
        ]
        new: dict[PlannedFilm, dict[str, Array]] = defaultdict(dict)
        for shape in piece.new if pictured else ():
            if not (shape.doubt or shape.is_reviewed):
                new[shape.film][str(shape.found.id)] = shape.outline
        for film in pictured:
            outlines = new[film]
            if film.stored and (
                not film.stored["fingerprint"]
                or (replace and film.stated_facing not in (None, film.stored["facing"]))
            ):
                outlines = _checked_outlines(store, film.id) | outlines
            if outlines:
                yield FacingCheck(film.film, film, outlines)
    for film_id, values in plan.stored_films.items():
        if replace and "facing" in values:
            held = film_of(film_row(store, film_id))
            if (
                held.has_image
                and held.facing != values["facing"]
                and (outlines := _checked_outlines(store, film_id))
            ):
                yield FacingCheck(held, None, outlines)


def _checked_outlines(store: Store, film_id: str) -> dict[str, Array]:
    return {
        shape.id: shape.outline
        for shape in read_shapes(store, "film", [film_id])
        if shape.review == "checked"
    }
