"""Leading an outline through the tip that a person points at, along the bone's edges where there are any."""

import numpy as np
import shapely

from spinegui.errors import InputError
from spinegui.geometry.contour import Contour
from spinegui.geometry.corrections import TIP_ROWS, sides_to_tip, smoothed_path, with_sides
from spinegui.geometry.outline_edits import densify, soft_drag
from spinegui.geometry.outlines import as_complex, as_points, unit
from spinegui.imaging.edges import Edges, Lattice, cheapest_path
from spinegui.records import Array, Corner

# Lengths are in depths.
_NUDGE, _NUDGE_REACH = 0.035, 0.2
"""A tip that moves by less than the first keeps its sides, which follow it over the second."""
_OFFSETS = np.linspace(-1, 1, 41)
_REACH, _SLACK = 0.14, 0.08
"""How far a side may leave its smooth course for an edge, and how far it does so at little cost."""
_BULGE = 0.01
"""Outwards it may go only by this more than the spur's length, or an edge that the person has denied would return."""
_STIFFNESS = 0.03


def through_tip(contour: Contour, corner: Corner, tip: Array, pixels: Array | None, upright: Array) -> Array:
    """Return the upright ring with one corner's tip at an upright point.

    `pixels` is the film's image with bone bright, if it has one, and `upright` its matrix from `geometry.frames`.
    """
    present = contour.landmarks[TIP_ROWS[corner]]
    if np.linalg.norm(tip - present) < _NUDGE * contour.depth:
        ring = densify(contour.ring, 60)
        grabbed = ring[np.linalg.norm(ring - present, axis=1).argmin()]
        drafts = [soft_drag(ring, grabbed, tip - grabbed, _NUDGE_REACH * contour.depth)]
    else:
        drafts = []
    sides, length = sides_to_tip(contour, corner, tip)
    if pixels is not None and not drafts:
        drafts.append(with_sides(contour, *_on_edges(sides, length, pixels, upright, contour.depth)))
    for draft in (*drafts, with_sides(contour, *sides)):
        if shapely.LinearRing(draft).is_simple:
            return draft
    raise InputError("The outline would cross itself to reach that point. Draw this stretch instead.")


def _on_edges(
    sides: tuple[Array, Array], length: float, pixels: Array, upright: Array, depth: float
) -> list[Array]:
    """Move the upright sides of a spur of this length onto the edges near them. Their ends stay."""
    scale = np.linalg.norm(upright, axis=0) / depth
    to_edges = np.linalg.inv(upright).T * scale
    # A side is followed clockwise on the image, which is backwards on a film that faces left.
    way = 1 if np.linalg.det(upright) > 0 else -1
    guides = [as_complex(side @ to_edges)[::way] for side in sides]
    edges = Edges(pixels, np.concatenate(guides), scale)
    return [_followed(edges, guide, _BULGE + length)[::way] @ np.linalg.inv(to_edges) for guide in guides]


def _followed(edges: Edges, guide: Array, bulge: float) -> Array:
    steps = np.gradient(guide)
    arcs = np.append(0, abs(np.diff(guide)).cumsum())
    room = np.minimum(0.6 * np.minimum(arcs, arcs[-1] - arcs), _REACH)
    offsets = np.where(_OFFSETS < 0, np.minimum(room, bulge)[:, None], room[:, None]) * _OFFSETS
    points = guide[:, None] + 1j * unit(steps)[:, None] * offsets
    costs = abs(steps)[:, None] * (offsets / _SLACK) ** 2
    path = cheapest_path(edges, Lattice(points, costs, np.full(len(guide), _STIFFNESS), np.arange(-5, 6)))
    return smoothed_path(as_points(points[np.arange(len(guide)), path]), 0.9)
