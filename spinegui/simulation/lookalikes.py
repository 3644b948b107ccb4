"""Pictures that must not be taken for a lateral spine: front views, MR slices, limbs, charts and lettering."""

import numpy as np

from spinegui.records import Array
from spinegui.simulation.bodies import Body, Spur
from spinegui.simulation.column import BUILDS, stack_column
from spinegui.simulation.curves import band, between, normals, oval, sketch, spline, wander
from spinegui.simulation.look import Look
from spinegui.simulation.plate import Plate
from spinegui.simulation.surroundings import expose_surroundings, long_bone

_HALF_BODY = "0,-0.94 0.6,-0.98 0.97,-1 1,-0.85 0.86,-0.3 0.86,0.3 1.02,0.85 0.99,1 0.6,0.97"
_HALF_LAMINA = "0,-0.2 0.25,-0.5 0.45,-1.15 0.68,-1.1 0.62,-0.3 0.45,0.4 0.56,1.2 0.4,1.55 0.22,1 0,0.75"
_WIDENING = {"C": 1.35, "T": 1.15, "L": 1.28, "S": 1.4}
"""A body's width over its depth."""


def expose_front_view(spine: Plate, around: Plate, focus: int) -> list[tuple[str, Array]]:
    """Returns each body's level and its four corners on the plate."""
    rng, look = spine.rng, Look.at_random(spine.rng)
    widening, tallness, discs = rng.uniform(0.88, 1.12), rng.uniform(0.9, 1.2), rng.uniform(0.4, 1.1)
    tilts = between(0.015, 0.14, rng) * wander(len(BUILDS), 6, rng)
    pitches = np.array([build.height * tallness + build.disc * discs for build in BUILDS])
    centres = np.cumsum(pitches[:, None] * np.column_stack([-np.sin(tilts), np.cos(tilts)]), axis=0)
    centres += spine.field / 2 - centres[focus]
    turned, waist = rng.normal(0, 0.09), rng.uniform(0.5, 1.6)
    boxes = []
    for build, centre, tilt in zip(BUILDS, centres, tilts, strict=True):
        if not -40 < centre[1] < spine.field[1] + 40:
            continue
        half = np.array([build.depth * _WIDENING[build.level[0]] * widening, build.height * tallness]) / 2
        axes = half[:, None] * np.array([[np.cos(tilt), np.sin(tilt)], [-np.sin(tilt), np.cos(tilt)]])
        frame = Body(build.level, 0, 0, (Spur(), Spur()), np.empty((0, 2)), np.empty(0), centre, axes, 1)
        spine.vary(rng.lognormal(0, 0.2), rng.lognormal(0, 0.2), 0.02 * half[0], half[0])
        _front_body(spine, frame, look, waist)
        spine.vary(look.arches[0] * 0.6, look.arches[1] * 0.7, 0.04 * half[0], half[0])
        _front_arch(spine, frame, turned)
        if build.level != "S1":
            boxes.append((build.level, frame.on_plate(np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]))))
    # Any soft tissue will do, so long as it does not give the view away.
    expose_surroundings(around, stack_column(focus, 0, spine.field * rng.uniform(0.1, 0.9, 2), rng)[0])
    return boxes


def expose_slice(plate: Plate, focus: int, reach: int) -> None:
    """A sagittal MR slice: nothing overlaps, the cortex is dark, and marrow, discs and fluid have any grey."""
    rng = plate.rng
    bodies, vertebrae = stack_column(focus, reach, plate.field / 2, rng)
    marrow, disc, fluid, fat = rng.uniform((0.02, -0.06, -0.05, 0.05), (0.25, 0.25, 0.4, 0.35))
    for offset, width, grey in ((-0.8, 0.5, fluid), (-0.8, 0.2, -fluid * rng.random()), (-2.6, 0.8, fat)):
        course = spline([body.on_plate(np.array([offset * body.depth, 0])) for body in bodies[::2]], False)
        plate.sharp.fill(band(course, width * bodies[focus].depth * rng.uniform(0.7, 1.2)), grey)
    dark, line = between(0.03, 0.3, rng), between(0.005, 0.03, rng)
    for vertebra in vertebrae:
        body = vertebra.body
        plate.sharp.fill(vertebra.outline, marrow * rng.uniform(0.85, 1.15))
        plate.sharp.stroke(vertebra.outline - line * body.depth * normals(vertebra.outline), -dark)
        nucleus = oval((0, body.height / 2 + 0.12 * body.depth), np.array([0.42, 0.08]) * body.depth, rng)
        plate.sharp.fill(body.on_plate(nucleus), disc * rng.uniform(0.2, 1.2))
        for x in (-1.25, -1.75, 1, 1.6, 2.2):
            organ = oval(rng.normal((x, 0.3), 0.1), rng.uniform(0.1, 0.4, 2), rng, 0.25) * body.depth
            plate.bone(body.on_plate(organ), rng.uniform(-0.05, fat), -dark * rng.random())


def expose_no_spine(spine: Plate, around: Plate) -> None:
    rng = spine.rng
    expose_surroundings(
        around, stack_column(int(rng.integers(len(BUILDS))), 0, spine.field * rng.random(2), rng)[0]
    )
    size = spine.field[0] * between(0.04, 0.16, rng)
    fingers = rng.random() < 0.5
    for start in rng.uniform((0, -0.1), (1, 0.5), (rng.integers(1, 6), 2)) * spine.field:
        step = size * (
            rng.normal((0, 1), 0.25) * rng.uniform(2, 4) if fingers else np.array([0, rng.uniform(0.7, 1.4)])
        )
        density, line, filled = rng.normal(0.05, 0.2), rng.normal(0, 0.2), rng.uniform(0.6, 0.95)
        for n in range(rng.integers(2, 9)):
            if fingers:
                long_bone(spine, start + n * step, start + (n + 0.95) * step, 0.6 * size, 0.1)
            else:  # Bars, boxes and the cells of a table.
                box = (
                    start
                    + n * step
                    + np.array([(0, 0), (1, 0), (1, 1), (0, 1), (0, 0)])
                    * (size * rng.choice([1, between(0.5, 3, rng)]), filled * step[1])
                )
                spine.sharp.fill(box, density)
                spine.sharp.stroke(box, line)


def _front_body(plate: Plate, frame: Body, look: Look, waist: float) -> None:
    rng = plate.rng
    halves = [sketch(_HALF_BODY), sketch(_HALF_BODY)]
    for half in halves:
        half[:, 0] = np.where(half[:, 0] > 0.8, 1 + (half[:, 0] - 1) * waist, half[:, 0])
        half[[2, 3, 6, 7], 0] += np.repeat(rng.exponential(0.05, 2), 2)
    ring = spline(np.concatenate([halves[0], -halves[1]]))
    plate.bone(
        frame.on_plate(ring),
        0.7 * look.density,
        0.6 * look.cortex * np.where(abs(ring[:, 1]) > 0.85, 1, look.walls[0]),
    )
    for y in (-1, 1):
        rim = oval((0, 0.92 * y), (0.95, between(0.03, 0.28, rng)), rng, 0.04)
        plate.ridge(frame.on_plate(rim), rng.uniform(0, 0.4) * look.cortex)


def _front_arch(plate: Plate, frame: Body, turned: float) -> None:
    rng, region = plate.rng, frame.level[0]
    shift = np.array([turned + rng.normal(0, 0.02), rng.normal(0, 0.08)])
    process = oval(
        shift * 2 + (0, rng.uniform(0.4, 0.9)), (rng.uniform(0.08, 0.16), rng.uniform(0.4, 0.75)), rng
    )
    plate.bone(frame.on_plate(process), 0.025, rng.uniform(0.02, 0.1))
    for side in (np.array([1, 1]), np.array([-1, 1])):
        plate.bone(
            frame.on_plate(oval(side * (0.62, -0.42) + shift, (0.18, 0.36), rng)),
            0.012,
            rng.uniform(0.015, 0.07),
        )
        plate.bone(frame.on_plate(spline(sketch(_HALF_LAMINA)) * side + shift), 0.035, 0.02)
        if region == "C":
            plate.bone(frame.on_plate(oval(side * (1.6, 0), (0.65, 1.35), rng) + shift), 0.06, 0.03)
        elif region == "T":
            rib = spline(sketch("0.95,-0.7 2,-0.9 4,0 7,2.8") * side * (1, rng.uniform(0.8, 1.4)), False)
            plate.bone(band(frame.on_plate(rib), 9), 0.03, 0.03)
        elif region == "L":
            plate.bone(frame.on_plate(oval(side * (1.4, -0.3), (0.55, 0.3), rng)), 0.012, 0.008)
        else:
            wing = spline(sketch("0.9,-1 2,-1.5 2.6,-3 4.5,-3.5 5.5,0 3.5,6 2.2,3.5 0.8,5") * side)
            plate.bone(frame.on_plate(wing), 0.05, 0.04)
