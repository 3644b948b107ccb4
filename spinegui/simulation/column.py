"""A simulated spine from C2 to the sacrum, of any build, posture and state of wear.

It is far more varied than the demo's, since the networks must meet here all that they will meet on real films.
Lengths are millimetres; anterior is towards +x.
"""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from spinegui.geometry.outlines import as_complex, as_points
from spinegui.geometry.rings import smoothed
from spinegui.records import Array
from spinegui.simulation import cervical, lumbar
from spinegui.simulation.bodies import Body, Build, Spur, body_outline
from spinegui.simulation.curves import between, wander
from spinegui.simulation.spurs import drawn_out, with_outgrowths

BUILDS = (
    *cervical.BUILDS[:-1],
    Build("T2", 20, 17, -0.8, 26, 4),
    Build("T3", 22, 17.5, -1, 24, 4),
    Build("T4", 24, 18, -1, 20, 4),
    Build("T5", 25.5, 18.5, -1.4, 15, 4.2),
    Build("T6", 27, 19, -1.6, 10, 4.4),
    Build("T7", 28, 19.5, -1.8, 5, 4.6),
    Build("T8", 29, 20, -1.6, 1, 4.8),
    Build("T9", 30, 20.7, -1.3, -2, 5),
    *lumbar.BUILDS,
)
PLACES = {build.level: place for place, build in enumerate(BUILDS)}

_ACROSS = np.linspace(-0.44, 0.44, 7)


@dataclass(frozen=True, slots=True, eq=False)
class Vertebra:
    body: Body
    """Without its outgrowth."""
    outline: Array
    """(n, 2) on the plate, with every spur."""
    box: Array
    """(4, 2) on the plate: the corners that it would have without spurs, from posterior-superior clockwise."""
    gaping: float
    """How far the beam looks into its endplates: the width of their ellipses, as a share of its depth."""
    wear: tuple[float, float]
    """Of the discs above and below."""
    grown: bool
    """Its outline holds an outgrowth."""
    rims: tuple[Array | None, Array | None]
    """(n, 2) in its own frame: the rim that still stands round a sunken upper or lower endplate."""


def stack_column(
    focus: int, reach: int, middle: Array, rng: np.random.Generator
) -> tuple[list[Body], list[Vertebra]]:
    """Every level as a bare frame, and in full those within `reach` of `BUILDS[focus]`, which lies at `middle`."""
    count = len(BUILDS)
    wears = rng.uniform(-0.25, 0.75) + rng.normal(0, 0.22, count + 1)
    narrowing = np.where(rng.random(count) < 0.3 * wears[1:].clip(0.08, 1), rng.uniform(0.12, 0.6, count), 1)
    wears[1:] += 0.5 * (1 - narrowing)
    builds = _builds(narrowing, rng)
    gaping = np.abs(rng.normal(0, 0.07) + between(0.02, 0.11, rng) * wander(count, 5, rng)).clip(0, 0.3)
    frames = [_frame(build) for build in builds]
    near = range(max(0, focus - reach), min(count, focus + reach + 1))
    manner = rng.normal(size=7)
    bodies, boxes, rims, faint = list(frames), {}, {}, []
    for place in near:
        moulded, pulled, added = _spurs(builds[place], wears[place : place + 2], rng)
        body, boxes[place] = _shaped(builds[place], moulded, gaping[place], manner, rng)
        if body.level != "C2":
            body = drawn_out(body, pulled, rng)
        bodies[place], rims[place] = _sunken(body, rng)
        faint.append(added)
    centres = np.cumsum(
        [(0, 0), *(_step(bodies[n], bodies[n + 1], builds[n].disc, rng) for n in range(count - 1))], axis=0
    )
    centres += middle - centres[focus]
    bodies = [replace(body, centre=centre) for body, centre in zip(bodies, centres, strict=True)]
    outlines = with_outgrowths([bodies[place] for place in near], faint, wears[near.start + 1 :], rng)
    return bodies, [
        Vertebra(
            bodies[n],
            bodies[n].on_plate(bodies[n].ring) if outline is None else outline,
            bodies[n].on_plate(boxes[n]),
            gaping[n],
            (wears[n], wears[n + 1]),
            outline is not None,
            rims[n],
        )
        for n, outline in zip(near, outlines, strict=True)
    ]


def _spurs(build: Build, wears: Array, rng: np.random.Generator) -> list[tuple[Spur, Spur]]:
    """Chooses the spurs of both corners: those moulded as the demo's are, those drawn out, and faint ones."""
    spurs = [Spur.at_random(wear + rng.normal(-0.05, 0.15), rng) for wear in wears]
    if build.level == "C2":
        spurs = [Spur(), Spur()]
    ways = rng.choice(3, 2, p=(0.17, 0.6, 0.23))
    return [
        (spurs[0] if ways[0] == way else Spur(), spurs[1] if ways[1] == way else Spur()) for way in range(3)
    ]


def _sunken(body: Body, rng: np.random.Generator) -> tuple[Body, tuple[Array | None, Array | None]]:
    """Now and then lets an endplate sink within its rim. Returns the rims that are left standing too."""
    ring, rims = body.ring.copy(), []
    broken = body.level[0] in "TL" and rng.random() < 0.07
    for plate, side in ((slice(body.corners[1]), 1), (slice(*body.corners[2:]), -1)):
        rim = body.ring[plate]
        sinks = broken and rng.random() < 0.6 + 0.25 * side
        if sinks:
            along = (2 * rim[:, 0] / body.depth - rng.normal(0, 0.08)) / rng.uniform(0.65, 0.92)
            cup = np.clip(1 - along**2, 0, 1) ** rng.uniform(0.7, 1.5)
            ring[plate, 1] -= rng.uniform(0.35, 0.8) * cup * rim[:, 1]
        rims.append(rim if sinks else None)
    return replace(body, ring=ring), (rims[0], rims[1])


def _builds(narrowing: Array, rng: np.random.Generator) -> list[Build]:
    count = len(BUILDS)
    places = np.arange(count)
    tilts = np.array([build.tilt for build in BUILDS], float)
    tilts += 6 * wander(count, 6, rng) + rng.normal(0, 1.3, count)
    tilts += np.interp(places, (0, 6), (rng.normal(2, 15), 0))  # From bowing the head to looking up.
    tilts += np.interp(places, (5, 8, 13, 18, 22), np.array([0.5, 1, 0, -1, 0]) * rng.normal(0, 7))
    tilts += np.interp(places, (18, 23), np.array([-0.4, 1]) * rng.normal(0, 11))
    # A worn disc has lost its wedge too.
    turns = np.diff(tilts) * narrowing[:-1] ** 0.7
    tilts = np.concatenate([[0], np.cumsum(turns)]) - turns[:12].sum() + tilts[12]
    tilts[-1] += rng.normal(0, 4)
    tallness, neck, discs = rng.uniform((0.88, 0.95, 0.5), (1.3, 1.2, 1.3))
    if rng.random() < 0.1:  # A child's bodies are low, and their discs wide.
        tallness, discs = tallness * rng.uniform(0.6, 0.85), rng.uniform(1.2, 2.4)
    return [
        Build(
            build.level,
            build.depth * rng.normal(1, 0.025) * (1 + 0.12 * (1 - narrow)),
            build.height * tallness * rng.normal(1, 0.03) * (neck if build.level[0] == "C" else 1),
            build.wedge + rng.normal(0, (0.08 if build.level == "L5" else 0.03) * build.height),
            tilt,
            build.disc * discs * narrow * rng.normal(1, 0.08),
        )
        for build, tilt, narrow in zip(BUILDS, tilts, narrowing, strict=True)
    ]


def _frame(build: Build) -> Body:
    tilt = np.radians(build.tilt)
    axes = np.array([[np.cos(tilt), np.sin(tilt)], [-np.sin(tilt), np.cos(tilt)]])
    ring = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) * (build.depth / 2, build.height / 2)
    plain = (Spur(), Spur())
    return Body(build.level, build.depth, build.height, plain, ring, np.arange(4), np.zeros(2), axes, 1.0)


def _shaped(
    build: Build, spurs: tuple[Spur, Spur], gaping: float, manner: Array, rng: np.random.Generator
) -> tuple[Body, Array]:
    """A body in its own frame, and its box. `manner` is what one person's bodies have in common."""
    neck = build.level.startswith("C")
    if build.level == "C2":
        frame = _frame(build)
        return frame, frame.ring * (1, 1.05)
    # Some cervical bodies are as square as those below.
    model = replace(build, level="T1") if neck and manner[0] + rng.normal(0, 0.5) > 0.6 else build
    ring, corners = body_outline(model, build.depth, build.height, spurs, rng)
    front, back = (build.height + build.wedge) / 2, (build.height - build.wedge) / 2
    droop = 0.1 * build.height * model.level.startswith("C")
    half = build.depth / 2
    box = np.array([(-half, -back), (half, droop - front), (half, front + droop), (-half, back)])

    points = np.concatenate([ring, box]) / (half, build.height / 2)
    x, y = points.T.copy()
    own = 0.8 * manner + 0.6 * rng.normal(size=len(manner))
    across, down = np.clip(1 - x**2, 0, 1), np.clip(1 - y**2, 0, 1)
    hollows = np.where(y < 0, 0.045 * own[1], 0.045 * own[2]) - rng.uniform(0, 1.1) * gaping
    squeeze = np.ones(len(x))
    if not neck and build.level != "S1" and rng.random() < 0.07:  # Wedged, biconcave or crushed.
        loss, kind = rng.uniform(0.15, 0.65), rng.dirichlet((0.7, 0.5, 0.3))
        squeeze = 1 - loss * (
            kind[0] * np.clip(0.55 + 0.45 * x, 0, 1) + kind[1] * across * 0.9 + kind[2] * 0.8
        )
    if not neck and rng.random() < 0.06:  # A Schmorl's node.
        node = np.exp(-(((x - rng.uniform(-0.5, 0.3)) / rng.uniform(0.12, 0.3)) ** 2))
        hollows = hollows + rng.uniform(0.08, 0.22) * node * (y * rng.normal() > 0)
    points[:, 1] = y * squeeze * (1 - hollows * across)
    points[:, 0] -= np.clip(x, -1, 1) * down * np.where(x > 0, 0.055 * own[3], 0.035 * own[4] + 0.02)
    shear = rng.normal(0, 0.03) + neck * (0.03 + 0.055 * own[5])
    points[:, 0] += y * (shear + np.clip(x, -1, 1) * rng.normal(0, 0.025))
    if model.level.startswith("C"):  # Its lower corner hangs over the disc, and may flare.
        lip = np.exp(-(((x - 1) / rng.uniform(0.35, 0.8)) ** 2) - ((y - 1) / rng.uniform(0.5, 1)) ** 2)
        points += np.outer(lip, rng.uniform((-0.08, -0.08), (0.24, 0.25)))
    if build.level == "S1":
        points[:, 0] -= (x + 1) * (y + 1) * rng.uniform(0.03, 0.16)
    for corner in np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]):  # Rounded off, or drawn out into a lip.
        nearness = np.exp(-((x - corner[0]) ** 2 + (y - corner[1]) ** 2) / rng.uniform(0.03, 0.12))
        points[:-4] += np.outer(nearness[:-4], corner * rng.normal((0.005, 0), (0.04, 0.03)))
        if corner[0] < 0 and rng.random() < 0.25 * (spurs[int(corner[1] > 0)].kind != "none"):
            points[:-4, 0] -= rng.uniform(0.05, 0.2) * nearness[:-4] ** 2  # Spurs grow at the back too.
    points += np.sin(points @ rng.normal(0, 2.2, (2, 3)) + rng.uniform(0, 7, 3)) @ rng.normal(
        0, 0.011, (3, 2)
    )
    points *= (half, build.height / 2)
    ring = as_points(smoothed(as_complex(points[:-4]), np.interp(own[6], (-0.5, 2), (0.3, 3.5))))
    return replace(_frame(build), spurs=spurs, ring=ring, corners=corners), points[-4:]


def _step(upper: Body, lower: Body, disc: float, rng: np.random.Generator) -> Array:
    """From one centre to the next, so that the disc has its height and the endplates do not touch."""
    axes = upper.axes + lower.axes
    axes /= np.linalg.norm(axes[0])
    slipping = {"L4": 0.15, "L5": 0.12}.get(upper.level, 0.03)
    slip = rng.normal(0, 0.02) + (rng.uniform(-0.35, 0.14) if rng.random() < slipping else 0)
    step = (upper.axes[1] * upper.height + lower.axes[1] * lower.height) @ axes.T / 2
    step[0] += slip * upper.depth
    below = (upper.ring[upper.corners[2] : upper.corners[3] + 1] @ upper.axes @ axes.T)[::-1]
    above = lower.ring[: lower.corners[1] + 1] @ lower.axes @ axes.T + step
    places = _ACROSS * upper.depth
    gaps = np.interp(places, *above.T) - np.interp(places, *below.T)
    step[1] += max(disc - gaps.mean(), 0.025 * upper.depth - gaps.min())
    return step @ axes
