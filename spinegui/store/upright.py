"""Between a film's pixels, in which outlines are stored, and the upright frame, in which they are compared."""

from collections.abc import Sequence

import numpy as np

from spinegui.geometry.clean_up import Cleaned, clean_outline, clean_outlines
from spinegui.geometry.contour import Contour
from spinegui.geometry.frames import upright_matrix
from spinegui.geometry.given_landmarks import with_given
from spinegui.geometry.landmarks import find_landmarks
from spinegui.geometry.outlines import Outlines
from spinegui.records import Array, Facing, Film, Shape, Sketch, opposite
from spinegui.store.rows import pack, read_shapes
from spinegui.store.store import Store, update


def contour_of(shape: Shape) -> Contour:
    """Give the cleaned outline with its landmarks, upright."""
    matrix = upright_matrix(shape.film)
    return Contour(clean_outline(shape.outline @ matrix.T), shape.landmarks @ matrix.T)


def sketch_of(contour: Contour) -> Sketch:
    ring, landmarks = (tuple((x, y) for x, y in each.tolist()) for each in (contour.ring, contour.landmarks))
    return Sketch(ring, landmarks)


def sketched_contour(sketch: Sketch) -> Contour:
    return Contour(clean_outline(np.array(sketch.ring)), np.array(sketch.landmarks))


def turned_facing(facing: Facing, turns: int, new_turns: int) -> Facing:
    return facing if turns // 2 == new_turns // 2 else opposite(facing)


def to_pixels(points: Array, film: Film) -> Array:
    return points @ np.linalg.inv(upright_matrix(film)).T


def upright_rings(outlines: Sequence[Array], films: Sequence[Film]) -> tuple[Cleaned, Array, Array]:
    """Clean outlines, each on its film, and set them upright. Also gives (n, 2, 2) matrices and (n,) film numbers."""
    distinct = {film.id: film for film in films}
    number = {film_id: n for n, film_id in enumerate(distinct)}
    numbers = np.array([number[film.id] for film in films], np.int64)
    matrices = np.array([upright_matrix(film) for film in distinct.values()]).reshape(-1, 2, 2)[numbers]
    return clean_outlines(Outlines.of(list(outlines)).transformed(matrices)), matrices, numbers


def landmarks_in_pixels(
    cleaned: Cleaned,
    matrices: Array,
    numbers: Array,
    levels: Sequence[str | None],
    outlines: Sequence[Array],
    given: Sequence[Array | None],
) -> Array:
    """Find (n, 9, 2) landmarks, from what `upright_rings` made of `outlines` and from those that their files gave.

    An outline that has none is refused.
    """
    with np.errstate(all="ignore"):
        landmarks = find_landmarks(cleaned.rings, numbers, levels) @ np.linalg.inv(matrices).transpose(
            0, 2, 1
        )
        landmarks = with_given(landmarks, outlines, given)
    for n in np.flatnonzero(~np.isfinite(landmarks).all(axis=(1, 2))).tolist():
        cleaned.refused.setdefault(n, "No corners can be found on the outline.")
    return landmarks


def renew_landmarks(store: Store, film_ids: Sequence[str]) -> None:
    """Find the landmarks of whole films again, since each body helps to name its neighbours' corners.

    A landmark that a user has placed stays, at the nearest place on its outline.
    """
    shapes = read_shapes(store, "film", film_ids)
    if not shapes:
        return
    outlines, levels = [shape.outline for shape in shapes], [shape.level for shape in shapes]
    cleaned, matrices, numbers = upright_rings(outlines, [shape.film for shape in shapes])
    found = landmarks_in_pixels(
        cleaned, matrices, numbers, levels, outlines, [shape.given for shape in shapes]
    )
    with store.writing() as db:
        for n, (shape, landmarks) in enumerate(zip(shapes, found, strict=True)):
            if n in cleaned.refused:  # An earlier version took this outline.
                continue
            for number in shape.corrected:
                landmarks[number - 1] = on_outline(shape, shape.landmarks[number - 1])
            if not np.array_equal(landmarks, shape.landmarks):
                update(db, "shapes", shape.id, landmarks=pack(landmarks))


def on_outline(shape: Shape, point: Array) -> Array:
    """Find the place on a shape's outline that is nearest to a point, both in image pixels."""
    contour = contour_of(shape)
    position, _ = contour.nearest(upright_matrix(shape.film) @ point)
    return to_pixels(contour.points_at(np.array([position])), shape.film)[0]
