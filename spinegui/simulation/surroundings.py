"""What lies over and around a varied column on a lateral film: head, shoulders, chest, bowel and pelvis."""

from dataclasses import replace

import numpy as np

from spinegui.records import Array
from spinegui.simulation import cervical, lumbar
from spinegui.simulation.bodies import Body
from spinegui.simulation.column import PLACES
from spinegui.simulation.curves import band, between, oval, sketch, spline, wander
from spinegui.simulation.plate import Plate

_RIB = "-2,-7 -14,-6 -24,0 -24,12 -8,27 24,46 70,68 140,92"


def expose_surroundings(plate: Plate, bodies: list[Body]) -> None:
    """`bodies` are all those from C2 to S1, on the plate or not."""
    rng = plate.rng
    at = {body.level: body for body in bodies}

    def in_view(first: str, last: str, margin: float) -> bool:
        return at[first].centre[1] - margin < plate.field[1] and at[last].centre[1] + margin > 0

    def vary(low: float, high: float, bend: float) -> None:
        strength = between(low, high, rng)
        plate.vary(strength, strength * between(0.5, 2, rng), bend, 25 * bend)

    _flesh(plate, bodies)
    if in_view("C2", "C2", 50):
        vary(0.6, 2.5, 3)
        cervical.expose_head(plate, at["C2"])
        # The base of the skull, and the face.
        for centre in rng.normal(at["C2"].centre + np.array([25, -60]), (45, 22), (25, 2)):
            plate.bone(
                oval(centre, rng.uniform(3, 20, 2), rng, 0.3)[: rng.integers(12, 42)],
                rng.normal(0, 0.012),
                0.025,
            )
    if in_view("C2", "T4", 20):
        vary(0.4, 2, 1)
        _throat(plate, at)
    if in_view("C6", "T8", 20):
        vary(0.4, 2, 3)
        _shoulders(plate, at)
    if in_view("T1", "L1", 40):
        vary(0.5, 2.2, 2)
        _lungs(plate, at)
        vary(0.5, 2.5, 1.5)
        _ribs(plate, bodies[PLACES["T1"] : PLACES["L1"]])
    if in_view("T12", "S1", 40):
        for _ in range(rng.integers(0, 3)):
            vary(0.5, 3, 2)
            offset = np.array([rng.uniform(-55, 5), 0])
            lumbar.expose_bowel(
                plate, [replace(body, centre=body.centre + offset) for body in bodies[PLACES["T10"] :]]
            )
        if rng.random() < 0.3:  # One large loop, right over the spine.
            vary(0.5, 2, 4)
            loop = oval(
                bodies[rng.integers(-7, -1)].centre + rng.normal((15, 0), 12),
                rng.uniform(10, 32, 2),
                rng,
                0.2,
            )
            plate.sharp.fill(loop, -rng.uniform(0, 0.07))
            plate.soft.fill(loop, -0.05)
    if in_view("L4", "S1", 300):
        vary(0.5, 2.5, 4)
        _pelvis(plate, at["L5"], at["S1"])
    plate.vary()
    for _ in range(rng.poisson(0.7)):
        _fold(plate)


def long_bone(plate: Plate, start: Array, end: Array, width: float, density: float) -> None:
    shaft = spline([start, (start + end) / 2 + plate.rng.normal(0, 0.2 * width, 2), end], False)
    widths = width * np.interp(np.arange(13), (0, 1, 3, 9, 11, 12), (1.2, 1.8, 1.1, 1, 1.5, 1.2))
    plate.bone(spline(band(shaft, widths)), density, 0.8 * density)
    plate.soft.fill(band(shaft[2:-2], 0.5 * width), -0.5 * density)


def _alongside(bodies: list[Body], offsets: Array) -> Array:
    """A smooth line down the film, so far before every third body."""
    points = np.array([body.centre for body in bodies[::3]] + [bodies[-1].centre + np.array([-35, 110])])
    points = np.concatenate([[points[0] - (0, 130)], points])
    return spline(points + np.outer(offsets, (1, 0)), False)


def _flesh(plate: Plate, bodies: list[Body]) -> None:
    rng = plate.rng
    stout = rng.uniform(0.8, 1.35)
    back = stout * np.array([-90, -62, -52, -68, -66, -64, -66, -76, -88, -70]) * rng.normal(1, 0.05, 10)
    front = stout * np.array([130, 70, 42, 75, 130, 160, 160, 140, 130, 150]) * rng.normal(1, 0.07, 10)
    layers = [
        (plate.soft, 0, 0.05),
        (plate.soft, 0.04, 0.02),
        *((plate.broad, inset, 0.06) for inset in (0.04, 0.11, 0.2)),
    ]
    for layer, inset, density in layers:
        across = inset * (front - back)
        ring = np.concatenate([_alongside(bodies, front - across), _alongside(bodies, back + across)[::-1]])
        layer.fill(ring, density * between(0.5, 2, rng))
    for share in rng.uniform(-0.9, 0.5, rng.integers(2, 8)):  # Planes of fat between the muscles.
        plane = _alongside(bodies, -share * back + 5 * wander(10, 5, rng))
        plate.soft.fill(band(plane, rng.uniform(1, 7)), rng.normal(-0.008, 0.012))


def _throat(plate: Plate, at: dict[str, Body]) -> None:
    rng = plate.rng
    levels = ("C2", "C3", "C4", "C5", "C7", "T2", "T5")
    gaps = np.array([4, 3.5, 6, 13, 13, 10, 12]) * rng.uniform(0.6, 1.4) * rng.normal(1, 0.12, 7)
    widths = np.array([12, 15, 17, 12, 15, 16, 14]) * rng.normal(1, 0.2, 7)
    walls = [
        spline(
            [
                at[level].on_plate(np.array([at[level].depth / 2 + gap, 0]))
                for level, gap in zip(levels, line, strict=True)
            ],
            False,
        )
        for line in (gaps, gaps + widths)
    ]
    airway = np.concatenate([walls[0], walls[1][::-1]])
    plate.soft.fill(airway, -0.06)
    plate.sharp.fill(airway, -rng.uniform(0, 0.05))
    plate.bone(
        at["C3"].part("31,1 38,3 46,3 50,5 49,10 45,9 39,5.5 31,3", rng, 1) + rng.normal(0, 3, 2), 0.06, 0.025
    )
    for centre in rng.normal(at["C5"].behind(np.array([32, 4])), (5, 9), (rng.integers(0, 9), 2)):
        plate.soft.fill(oval(centre, rng.uniform(1, 7, 2), rng, 0.3), rng.uniform(0, 0.06))


def _shoulders(plate: Plate, at: dict[str, Body]) -> None:
    rng = plate.rng
    top = at["T1"].centre + rng.normal((-12, -6), (12, 15))
    for _ in range(2):
        place = top + rng.normal(0, (10, 7))
        dome = (
            spline(sketch("-110,50 -55,8 0,0 40,14 75,50 90,130 -110,130") * rng.uniform(0.7, 1.2, 2)) + place
        )
        plate.sharp.fill(dome, rng.uniform(0, 0.05))
        plate.soft.fill(dome, rng.uniform(0.02, 0.1))
        plate.broad.fill(dome + np.array([0, 14]), 0.1)
        head = place + rng.normal((12, 48), 12)
        plate.bone(oval(head, (22, 22), rng, 0.05), 0.025, 0.025)
        heading = rng.uniform(-0.3, 1.5)
        arm = head + 270 * np.array([np.cos(heading), np.sin(heading)])
        long_bone(plate, head, arm, 20, rng.uniform(0.02, 0.06))
        plate.soft.fill(band(np.linspace(head, arm, 4), 80), 0.05)
        long_bone(plate, place + rng.normal((-10, 16), 8), place + rng.normal((70, 45), 12), 10, 0.035)
        blade = spline(head + rng.normal([(-12, 0), (-28, 50), (-36, 115)], 9), False)
        plate.bone(band(blade, rng.uniform(3, 12)), 0.035, 0.03)


def _lungs(plate: Plate, at: dict[str, Body]) -> None:
    rng = plate.rng
    low = at[str(rng.choice(["T10", "T11", "T12", "T12", "L1"]))].centre
    back = [at[level].behind(np.array([-24, 0])) for level in ("T2", "T4", "T6", "T8")]
    for _ in range(2):
        dome = sketch("-42,8 -28,-6 -8,-24 22,-40 70,-48 150,-30") * (1, rng.uniform(0.6, 1.5))
        dome = spline(dome + rng.normal(0, 2, dome.shape), False) + low + rng.normal(0, (3, 11))
        lung = np.concatenate(
            [spline([*back, dome[0]], False), dome, [back[0] + (120, 50), back[0] + (45, -5)]]
        )
        plate.sharp.fill(lung, -between(0.01, 0.12, rng))
        plate.soft.fill(lung, -between(0.03, 0.16, rng))
        plate.broad.fill(lung, -0.03)
    hilum = at["T7"].on_plate(np.array([48, 0]))
    for heading in rng.uniform(0, 2 * np.pi, 70):
        outwards = np.array([np.cos(heading), 1.3 * np.sin(heading)])
        vessel = (
            hilum + outwards * rng.uniform(0, 70) + np.cumsum(rng.normal(9 * outwards, 3.5, (4, 2)), axis=0)
        )
        if vessel[-1, 1] < low[1]:
            layer = plate.sharp if rng.random() < 0.4 else plate.soft
            layer.stroke(spline(vessel, False), between(0.015, 0.1, rng) * np.hanning(19))
    plate.soft.fill(oval(at["T9"].on_plate(np.array([85, 0])), (52, 55), rng), 0.06)
    aorta = [
        at[level].on_plate(np.array([x, 0])) for level, x in (("T4", 60), ("T4", 28), ("T7", 12), ("T12", 22))
    ]
    plate.soft.fill(band(spline(rng.normal(aorta, 4), False), 26), rng.uniform(0, 0.03))
    if rng.random() < 0.5:  # Gas in the stomach, over a level of fluid.
        centre = low + rng.normal((50, -8), 15)
        bubble = oval(centre, rng.uniform((15, 10), (45, 28)), rng)
        plate.soft.fill(np.minimum(bubble, (np.inf, centre[1] + 5)), -rng.uniform(0.03, 0.1))


def _ribs(plate: Plate, bodies: list[Body]) -> None:
    rng = plate.rng
    droop, width, fade = rng.uniform(0.5, 1.4), rng.uniform(6, 11), rng.uniform(0.25, 1)
    for shift in rng.normal(0, (6, 5), (2, 2)):
        for body in bodies:
            if -110 < body.centre[1] < plate.field[1] + 20:
                points = sketch(_RIB)[: 6 if body.level == "T12" else None] * (body.depth / 28, droop)
                points += np.outer([0, 0.5, *np.ones(len(points) - 2)], shift) + rng.normal(
                    0, 1, points.shape
                )
                curve = spline(points, False)
                steps = np.arange(len(curve))
                fading = np.interp(steps, (0, 9, 18, 27, 42), (0.2, 1, 1.2, fade, 0.5 * fade))
                rib = body.behind(band(curve, width * np.interp(steps, (0, 14, 30), (0.9, 0.75, 1.15))))
                plate.bone(rib, 0.022 * fade, 0.028 * np.concatenate([fading, fading[::-1]]))
                plate.soft.fill(body.behind(band(curve[8:23], 0.8 * width)), 0.025)


def _pelvis(plate: Plate, lowest: Body, sacrum: Body) -> None:
    rng = plate.rng
    rise = rng.normal((0, 6), (8, 11))
    hip = sacrum.centre + rng.normal((35, 95), 12)
    for _ in range(2):
        lumbar.expose_wing(plate, lowest.centre + rise + rng.normal(0, 5, 2), sacrum)
        head = hip + rng.normal(0, 6, 2)
        plate.bone(oval(head, (23, 23), rng, 0.03), 0.025, 0.03)
        plate.ridge(oval(head, (28, 28), rng, 0.05)[18:], 0.07)
        long_bone(plate, head, head + rng.normal((0, 300), 30), 28, 0.035)
        notch = sacrum.part("22,62 20,42 32,30 52,32 74,48", rng, 4, closed=False)
        plate.ridge(notch, 0.07 * np.hanning(len(notch)))
        plate.soft.fill(notch, -0.03)
    for centre in rng.normal(sacrum.centre + np.array([5, 60]), 22, (rng.integers(0, 5), 2)):
        plate.soft.fill(oval(centre, rng.uniform(5, 18, 2), rng, 0.2), -rng.uniform(0.01, 0.06))


def _fold(plate: Plate) -> None:
    """The edge of a fold of skin or clothing, right across the film."""
    rng = plate.rng
    width, height = plate.field
    ys = (
        rng.uniform(0, height)
        + np.linspace(-1, 1, 4) * rng.normal(0, 0.3 * width)
        + rng.normal(0, 0.04 * width, 4)
    )
    edge = spline(np.column_stack([np.linspace(-0.1, 1.1, 4) * width, ys]), False)
    layer = plate.soft if rng.random() < 0.6 else plate.sharp
    layer.fill(band(edge, between(2, 90, rng) * np.hanning(len(edge) + 4)[2:-2]), rng.normal(0, 0.045))
