"""What lies behind the bodies of a varied column, and at its ends: arches, C1 and C2, and the sacrum."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from spinegui.records import Array
from spinegui.simulation import cervical, lumbar
from spinegui.simulation.bodies import Body
from spinegui.simulation.curves import band, between, oval, sketch, spline, wander
from spinegui.simulation.look import Look
from spinegui.simulation.plate import Plate

_THORACIC_ARCH = "1,-9 -5,-9 -8,-12 -10,-16 -13,-13 -16,-6 -20,4 -19,13 -15,17 -12,11 -10,3 -5,0.5 1,2"
_THORACIC_PROCESS = "-16,-4 -26,2 -38,14 -46,28 -41,29 -30,19 -19,12"
_SACRAL_FRONT = "34,-13 29,-2 23,13 20,34 22,56 31,80 47,100"
_SACRAL_BACK = "0,-11 -1,12 1,36 6,60 17,86 38,106"


def expose_arches(plate: Plate, bodies: list[Body], look: Look) -> None:
    rng = plate.rng
    size, shift = rng.normal(1, (0.1, 0.06)), rng.normal(0, (0.025, 0.04))
    for body in bodies:
        fills, lines = look.arches * rng.lognormal(0, 0.15, 2)
        plate.vary(fills, lines, 0.035 * body.depth, 0.8 * body.depth)
        # The arches are drawn from the posterior wall, which stays where it is as they are stretched.
        centre = body.on_plate(np.add(shift, ((size[0] - 1) / 2, 0)) * body.depth)
        stretched = replace(body, axes=body.axes * size[:, None], centre=centre)
        if body.level == "S1":
            _sacrum(plate, body, look)
        elif body.level[0] == "L" or body.level in ("T11", "T12"):
            _lumbar_arch(plate, stretched, look)
        elif body.level[0] == "T" and body.level != "T1":
            _thoracic_arch(plate, stretched, look)
        elif body.level != "C2":
            _cervical_arch(plate, stretched, look)


def expose_axis(plate: Plate, body: Body, look: Look) -> Array:
    rng = plate.rng
    plate.vary(between(0.6, 1.5, rng), between(0.5, 1.8, rng), 0.9, 24)
    body = replace(body, axes=body.axes * [[1], [body.height / 14 * rng.uniform(0.9, 1.05)]])
    outline = plate.sharp.manner.bent(
        cervical.expose_upper_joints(plate, body, 1.3 * look.density, 0.6 * look.cortex)
    )
    plate.bone(body.behind(oval((6.5, -5.5), (5, 6), rng, 0.15)), 0.01, rng.uniform(0, 0.06))
    plate.soft.fill(body.part("-18,-7 -30,-9 -39,0 -37,10 -20,9", rng, 1.5), rng.uniform(-0.03, 0.04))
    _scribbles(plate, body.behind(np.array([8, -17])), (7, 7), 5, 0.04)
    # The joint with C1 crosses the foot of the dens, and can look like a disc.
    joint = body.part("-1,-8 4,-11.5 10,-12 15,-8.5", rng, 1.2, closed=False)
    plate.ridge(joint, rng.uniform(0, 0.08))
    plate.soft.stroke(joint - 1.5 * body.axes[1], -rng.uniform(0, 0.12))
    plate.bone(
        body.part("-1,-13 7,-14 16,-13 17,-22 8,-23 -2,-25", rng, 1.5),
        rng.uniform(0, 0.06),
        rng.uniform(0, 0.03),
    )
    return outline


def _cervical_arch(plate: Plate, body: Body, look: Look) -> None:
    rng = plate.rng
    tall = replace(body, axes=body.axes * [[1], [(body.height + 4) / 18]])
    plate.vary(look.arches[0] * 0.8, look.arches[1] * 0.7, 0.7, 14)
    # In a neck that is turned, the near pillar lies across the back of the body.
    turned = replace(tall, centre=tall.on_plate(np.array([0.4 * abs(look.parallax[0]), 0])))
    cervical.expose_arch(plate, turned, look.parallax * (1.1, 0.6))
    for _ in range(2):  # The gutters of the transverse processes, which often outshine the posterior wall.
        gutter = sketch("-2.5,-5 -3,0 0,3 3,1 3.5,-4") * rng.uniform(0.6, 1.3, 2) + rng.normal((4.5, -3), 1.8)
        curve = tall.behind(spline(gutter + rng.normal(0, 0.6, gutter.shape), False))
        plate.ridge(curve, look.mottling * rng.uniform(0, 0.1) * np.hanning(len(curve)))
        plate.soft.fill(curve, rng.uniform(0, 0.05))
    plate.soft.fill(tall.part("1,-8 -3,-8 -7,-2 -6,7 -1,8 1,2", rng, 0.8), rng.uniform(0, 0.05))
    _scribbles(plate, tall.behind(np.array([-2, 0])), (7, 5), 5, 0.06 * look.mottling)
    uncus = sketch("0,2 0.5,-2 4,-3.5 8,-2 12,1 6,3") * (1, rng.uniform(0.4, 1.2)) - (0, body.height / 2)
    plate.bone(
        body.behind(spline(uncus + rng.normal(0, 0.4, uncus.shape))),
        rng.uniform(0, 0.04),
        rng.uniform(0, 0.012),
    )


def _thoracic_arch(plate: Plate, body: Body, look: Look) -> None:
    rng = plate.rng
    sized = replace(
        body,
        axes=body.axes * [[0.6 + body.depth / 70], [body.height / 20]],
        centre=body.on_plate(np.array([body.depth * (body.depth / 140 - 0.2), 0])),
    )
    for side in (-1, 1):
        arch = sized.part(_THORACIC_ARCH, rng, 0.7) + side * 0.6 * look.parallax
        plate.bone(arch, 0.025, 0.022)
        plate.bone(
            sized.behind(oval((rng.normal(-17, 2), -5), (4, 5), rng, 0.2)) + side * look.parallax, 0.015, 0.02
        )
        plate.bone(sized.behind(oval((1, -8), (4, 3.5), rng, 0.2)) + side * look.parallax, 0.008, 0.012)
    plate.bone(sized.part(_THORACIC_PROCESS, rng, 1.3), 0.012, 0.008)
    plate.soft.fill(sized.behind(oval((-5.5, 8.5), (4.5, 6.5), rng)), -rng.uniform(0, 0.025))


def _lumbar_arch(plate: Plate, body: Body, look: Look) -> None:
    rng = plate.rng
    lumbar.expose_arch(plate, body, look.parallax)
    tall = body.height / 27.5
    foramen = oval((-7, 13 * tall), np.array([5.5, 9 * tall]) * rng.uniform(0.6, 1.1), rng)
    plate.soft.fill(body.behind(foramen), -rng.uniform(0, 0.02))
    plate.bone(
        body.behind(oval((-20, 19 * tall), (7, 9), rng, 0.2)), rng.uniform(0, 0.025), rng.uniform(0, 0.025)
    )
    pedicle = spline(sketch("6,-11 -3,-9 -12,-10 -14,2 -5,2.5 6,7") * (1, tall) + rng.normal(0, 1, (6, 2)))
    plate.soft.fill(body.behind(pedicle), rng.uniform(0, 0.03))
    if rng.random() < 0.4:  # The pedicle's cortex runs on into the body.
        plate.ridge(
            body.part("-9,3 -3,2 3,4 7,10", rng, 1.2, closed=False), rng.uniform(0, 0.06) * np.hanning(19)
        )
    _scribbles(plate, body.behind(np.array([-18, 3])), (7, 12), 4, 0.04 * look.mottling)


def _sacrum(plate: Plate, body: Body, look: Look) -> None:
    rng = plate.rng
    plate.vary(1, 1)
    curl = rng.normal(0, 0.0025)

    def course(text: str) -> Array:
        points = sketch(text) * (1, body.height / 27)
        points[1:] += rng.normal(0, 1.3, points[1:].shape)
        points[:, 0] += curl * points[:, 1].clip(0) ** 2
        return body.behind(spline(points, False))

    front, back = course(_SACRAL_FRONT), course(_SACRAL_BACK)
    plate.sharp.fill(np.concatenate([front, back[::-1]]), rng.uniform(0.2, 0.9) * look.density)
    plate.ridge(front, rng.uniform(0.1, 0.8) * look.cortex)
    plate.ridge(back, rng.uniform(0, 0.5) * look.cortex)
    remnant = between(0.3, 2, rng)
    for share in (0.36, 0.56, 0.72, 0.86):  # What is left of the discs between the sacral segments.
        joint = np.linspace(front[int(share * len(front))], back[int((share - 0.13) * 1.15 * len(back))], 8)
        plate.sharp.fill(
            band(joint, rng.uniform(1, 3.5) * np.hanning(10)[1:-1]),
            -remnant * rng.uniform(0.2, 0.6) * look.density,
        )
        for side in (-1.5, 1.5):
            plate.ridge(joint + body.axes[1] * side, remnant * rng.uniform(0, 0.3) * look.cortex)
    plate.vary(*look.arches, 2, 40)
    crest = back - body.axes[0] * rng.uniform(9, 17)
    plate.bone(band(crest, rng.uniform(5, 11) + 2 * wander(len(crest), 8, rng)), 0.025, 0.025)
    plate.bone(body.part("1,-10 -9,-15 -16,-24 -23,-17 -20,-2 -4,4", rng, 1.5), 0.03, 0.02)
    for _ in range(2):  # The wings of the sacrum rise over the back of the lowest disc.
        wing = (
            body.part("-8,-16 4,-17 17,-6 24,14 18,42 -2,40 -12,10", rng, 3.5)
            - rng.uniform(0, 14) * body.axes[1]
        )
        plate.bone(wing, rng.uniform(0, 0.025), rng.uniform(0, 0.03))


def _scribbles(plate: Plate, centre: Array, spread: tuple[float, float], count: int, strength: float) -> None:
    """Bits of cortex that happen to lie along the beam."""
    rng = plate.rng
    for start in rng.normal(centre, spread, (count, 2)):
        course = start + np.cumsum(
            rng.normal(rng.normal(0, 0.3 * min(spread), 2), 0.25 * min(spread), (3, 2)), axis=0
        )
        plate.sharp.stroke(spline(course, False), rng.normal(0.6, 0.7) * strength * np.hanning(13))
