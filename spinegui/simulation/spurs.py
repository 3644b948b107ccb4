"""The spurs of a varied column: lips, beaks and knobs on a corner, and claws that reach across a disc.

Lengths are millimetres; anterior is towards +x.
"""

from __future__ import annotations

from dataclasses import replace
from itertools import pairwise

import numpy as np
import shapely

from spinegui.geometry.outlines import as_complex, as_points
from spinegui.geometry.rings import evenly
from spinegui.records import Array
from spinegui.simulation.bodies import Body, Spur
from spinegui.simulation.curves import band, oval, spline

_LENGTHS = {"slight": (0.03, 0.12), "moderate": (0.11, 0.2), "severe": (0.19, 0.36)}
"""As shares of the depth. They leave no gaps, since real spurs come in every size."""
_VERTICES = 240
_STEPS = 10


def drawn_out(body: Body, spurs: tuple[Spur, Spur], rng: np.random.Generator) -> Body:
    """Returns the body with its anterior corners pulled out into these spurs, cortex and all."""
    places = np.arange(4 * len(body.ring)) / 4
    ring = np.interp(places, np.arange(len(body.ring)), as_complex(body.ring), period=len(body.ring))
    corners = 4 * body.corners
    for corner, spur in zip((1, 2), spurs, strict=True):
        if spur.kind != "none":
            ring, corners[corner] = _pulled(ring, corners[corner], corner == 1, spur, body.depth, rng)
    arcs = np.append(0, abs(np.diff(ring)).cumsum())
    corners = np.rint(arcs[corners] / arcs[-1] * _VERTICES).astype(int)
    return replace(body, ring=as_points(evenly(ring, _VERTICES)), corners=corners)


def _pulled(
    ring: Array, corner: int, upper: bool, spur: Spur, depth: float, rng: np.random.Generator
) -> tuple[Array, int]:
    """Moves one point of a complex ring along the spur's course, and its neighbours less. Returns that point too."""
    side = -1 if upper else 1
    length = rng.uniform(*_LENGTHS[spur.severity])
    width = depth * (rng.uniform(0.028, 0.07) + rng.uniform(0.03, 0.35) * length)
    if spur.kind == "claw":
        headings = np.linspace(rng.uniform(-10, rng.choice((25, 65))), rng.uniform(30, 90), _STEPS)
    else:
        headings = np.linspace(rng.uniform(-25, 15), rng.uniform(-25, 15), _STEPS)
    if rng.random() < 0.3:  # It starts on the wall, a little way from the rim.
        corner -= side * round(rng.uniform(0, 0.035) * len(ring))
    bluntness, base = rng.uniform(1.5, 3.2), 1.0
    if rng.random() < 0.25:  # A prow: its base takes in much of the wall, and it may lean away from the disc.
        headings, base = headings - rng.uniform(0, 25), rng.uniform(1.2, 2)
    steps = length * depth / _STEPS * np.exp(1j * side * np.radians(headings))
    return dragged(ring, np.array([corner]), steps, width, bluntness, base), corner


def dragged(
    rings: Array, places: Array, steps: Array, width: float | Array, bluntness: float = 2, base: float = 1
) -> Array:
    """Moves one point of each complex ring by these steps, as in dough: whatever is near it at the time follows.

    `places` is (..., 1) for (..., points) rings. Near means within about `width`, and `base` times that along y.
    """
    for step in steps:
        away = rings - np.take_along_axis(rings, places, -1)
        rings = rings + step * np.exp(-0.5 * (np.hypot(away.real, away.imag / base) / width) ** bluntness)
    return rings


def with_outgrowths(
    bodies: list[Body], faint: list[tuple[Spur, Spur]], wears: Array, rng: np.random.Generator
) -> list[Array | None]:
    """Returns each body's outline on the plate, or None where that is its own ring. No two overlap.

    Outgrowths are new bone beside a corner that still shows: the `faint` spurs, and claws across worn discs.
    """
    shapes = [_polygon(body) for body in bodies]
    changed = set()
    for n, spurs in enumerate(faint):
        if spurs != (Spur(), Spur()):
            grow = _with_knobs if rng.random() < 0.35 else _with_beaks
            shapes[n] = grow(shapes[n], bodies[n], spurs, rng)
            changed.add(n)
    for n, (upper, lower) in enumerate(pairwise(bodies)):
        if upper.level != "C2" and rng.random() < 0.25 * wears[n] - 0.05:
            rims = [
                b.on_plate(np.array([b.depth, s * b.height]) / 2) for b, s in ((upper, 0.9), (lower, -0.9))
            ]
            forward = (upper.axes[0] + lower.axes[0]) / 2 * upper.depth
            share = rng.uniform(0.15, 0.85)
            meeting = (1 - share) * rims[0] + share * rims[1] + forward * rng.uniform(0.1, 0.42)
            for place, rim, side in ((n, rims[0], 1), (n + 1, rims[1], -1)):
                if rng.random() < 0.75:
                    shapes[place] = _with_claw(shapes[place], bodies[place], rim, meeting, side, rng)
                    changed.add(place)
        if shapes[n].intersects(shapes[n + 1]):
            cut, kept = (n, n + 1) if rng.random() < 0.5 else (n + 1, n)
            rounding = 0.015 * upper.depth
            rest = shapes[cut].difference(shapes[kept].buffer(rounding, 3))
            shapes[cut] = _largest(rest.buffer(-rounding, 3).buffer(rounding, 3))
            changed.add(cut)
    return [
        as_points(evenly(as_complex(shapely.orient_polygons(shape).exterior.coords[:-1]), _VERTICES))
        if n in changed
        else None
        for n, shape in enumerate(shapes)
    ]


def _with_beaks(
    shape: shapely.Polygon, body: Body, spurs: tuple[Spur, Spur], rng: np.random.Generator
) -> shapely.Polygon:
    return _largest(shape.union(_polygon(drawn_out(body, spurs, rng))))


def _with_knobs(
    shape: shapely.Polygon, body: Body, spurs: tuple[Spur, Spur], rng: np.random.Generator
) -> shapely.Polygon:
    """Sets a lump of new bone on each corner that has a spur."""
    for corner, side, spur in zip(body.corners[1:3], (-1, 1), spurs, strict=True):
        if spur.kind != "none":
            radii = (
                body.depth * (0.02 + 0.4 * rng.uniform(*_LENGTHS[spur.severity])) * rng.uniform(0.7, 1.3, 2)
            )
            heading = side * rng.uniform(-0.3, 1.2)
            centre = body.ring[corner] + 0.6 * radii * (np.cos(heading), np.sin(heading))
            shape = shape.union(shapely.Polygon(body.on_plate(oval(centre, radii, rng, 0.2))).buffer(0))
    return _largest(shape.buffer(0.03 * body.depth, 3).buffer(-0.03 * body.depth, 3))


def _with_claw(
    shape: shapely.Polygon, body: Body, rim: Array, meeting: Array, side: int, rng: np.random.Generator
) -> shapely.Polygon:
    forward, towards_disc = body.axes[0] * body.depth, side * body.axes[1] * body.depth
    base = rng.uniform(0.14, 0.32)
    root = rim - 0.1 * forward - 0.4 * base * towards_disc
    tip = root + (meeting - root) * rng.uniform(0.7, 1.1)
    bow = (root + tip) / 2 + rng.uniform(0, 0.09) * (forward - 0.6 * towards_disc)
    course = spline([root, bow, tip], closed=False)
    widths = np.interp(
        np.linspace(0, 1, len(course)),
        (0, 0.6, 1),
        (base, base * rng.uniform(0.5, 0.9), base * rng.uniform(0.15, 0.6)),
    )
    claw = shapely.Polygon(band(course, widths * body.depth)).buffer(0)
    fillet, rounding = rng.uniform(0.05, 0.25) * body.depth, 0.02 * body.depth
    return _largest(shape.union(claw).buffer(fillet, 4).buffer(-fillet - rounding, 4).buffer(rounding, 4))


def _polygon(body: Body) -> shapely.Polygon:
    return shapely.Polygon(body.on_plate(body.ring)).buffer(0)


def _largest(shape: shapely.Geometry) -> shapely.Polygon:
    parts = shapely.get_parts(shape)
    return parts[shapely.area(parts).argmax()]
