"""Landmarks that a file gives, which take the place of those derived from the outline.

They come in two ways: as the six points of morphometry beside an outline, or as an outline of so few vertices that
each was placed as a landmark. Neither is tied to a landmark's number, which would change with the film's facing: the
derived landmarks say which is which. Everything here is in image pixels.
"""

from collections.abc import Sequence

import numpy as np

from spinegui.geometry.outlines import as_complex, as_points
from spinegui.records import Array

_FEW_VERTICES = 10
"""Nine landmarks, and the first again."""
_NUMBERINGS = np.array([[0, 1, 2, 3, 4, 5], [2, 1, 0, 5, 4, 3], [3, 4, 5, 0, 1, 2], [5, 4, 3, 2, 1, 0]])
"""The six points with front and back exchanged, with top and bottom, and with both."""

# These distances are in depths of the body.
_FURTHEST = 0.5
"""Six points of which one lies further from its derived landmark are not those of this body's endplates."""
_ROOT_REACH = 0.12
"""A vertex further from the derived root of a spur is not that root, but the spur's tip."""
_MOVED = 0.005


def with_given(derived: Array, outlines: Sequence[Array], given: Sequence[Array | None]) -> Array:
    """Replace (n, 9, 2) derived landmarks by those that the files give.

    `given` is for the first so many outlines. Each is None, or (6, 2): along one endplate, and the same way along the
    other. A row of NaN no longer counts.
    """
    landmarks = as_complex(derived).copy()
    if sparse := [n for n, outline in enumerate(outlines) if 4 <= len(outline) <= _FEW_VERTICES]:
        vertices = np.empty((len(sparse), _FEW_VERTICES), complex)
        for row, n in zip(vertices, sparse, strict=True):
            row[:] = (own := as_complex(outlines[n]))[0]
            row[: len(own)] = own
        landmarks[sparse] = _on_vertices(landmarks[sparse], vertices)
    if stated := {n: points for n, points in enumerate(given) if points is not None}:
        rows = list(stated)
        landmarks[rows, :6] = _in_landmark_order(
            landmarks[rows, :6], as_complex(np.array(list(stated.values())))
        )
    return as_points(landmarks)


def still_given(given: Array, outline: Array, edited: Array) -> Array:
    """Make NaN of those (6, 2) given points at which an outline has been edited, so that they follow it again."""
    import shapely

    points, before = shapely.points(np.nan_to_num(given)), shapely.LinearRing(outline)
    feet = shapely.line_interpolate_point(before, shapely.line_locate_point(before, points))
    moved = shapely.distance(shapely.LinearRing(edited), feet) > _MOVED * before.length / 4
    return np.where(moved[:, None], np.nan, given)


def _depths(landmarks: Array) -> Array:
    return (abs(landmarks[:, 2] - landmarks[:, 0]) + abs(landmarks[:, 5] - landmarks[:, 3]))[:, None] / 2


def _in_landmark_order(derived: Array, given: Array) -> Array:
    """Put (n, 6) given points in the order of the (n, 6) derived landmarks, which stand in for missing ones."""
    choices = given[:, _NUMBERINGS]
    best = np.nansum(abs(choices - derived[:, None]), axis=2).argmin(axis=1)
    chosen = choices[np.arange(len(given)), best]
    is_astray = (abs(chosen - derived) > _FURTHEST * _depths(derived)).any(axis=1, keepdims=True)
    return np.where(np.isnan(chosen + derived) | is_astray, derived, chosen)


def _on_vertices(derived: Array, vertices: Array) -> Array:
    """Move (n, 9) derived landmarks onto the nearest of their outlines' (n, m) vertices, where one stands for them."""
    nearest = np.take_along_axis(
        vertices, abs(derived[:, :, None] - vertices[:, None]).argmin(axis=2), axis=1
    )
    placed = nearest.copy()
    # Six vertices leave none to tell a spur's tip from its root.
    has_spurs = (vertices != np.roll(vertices, 1, axis=1)).sum(axis=1, keepdims=True) > 6
    is_far = abs(nearest - derived)[:, [2, 5]] > _ROOT_REACH * _depths(derived)
    placed[:, [2, 5]] = np.where(
        has_spurs, np.where(is_far, derived[:, [2, 5]], nearest[:, [2, 5]]), nearest[:, 7:]
    )
    for middle, start, end in ((1, 0, 2), (4, 3, 5), (6, 7, 8)):
        share = ((nearest[:, middle] - placed[:, start]) / (placed[:, end] - placed[:, start])).real
        placed[:, middle] = np.where(abs(share - 0.5) < 0.25, nearest[:, middle], derived[:, middle])
    # On a triangle, or a rounded blob, two corners may find the same vertex.
    corners = np.sort(placed[:, [0, 7, 8, 3]], axis=1)
    are_apart = (np.diff(corners) != 0).all(axis=1) & np.isfinite(derived).all(axis=1)
    return np.where(are_apart[:, None], placed, derived)
