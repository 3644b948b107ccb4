"""The shadows of a varied column: its bodies, arches and sacrum, in any of the ways that films show them."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from spinegui.records import Array
from spinegui.simulation import cervical, lumbar
from spinegui.simulation.bodies import Body, expose_body
from spinegui.simulation.column import Vertebra
from spinegui.simulation.curves import band, between, normals, oval, sketch, spline, wander
from spinegui.simulation.plate import Plate

_THORACIC_ARCH = "1,-9 -5,-9 -8,-12 -10,-16 -13,-13 -16,-6 -20,4 -19,13 -15,17 -12,11 -10,3 -5,0.5 1,2"
_THORACIC_PROCESS = "-16,-4 -26,2 -38,14 -46,28 -41,29 -30,19 -19,12"
_SACRAL_FRONT = "34,-13 29,-2 23,13 20,34 22,56 31,80 47,100"
_SACRAL_BACK = "0,-11 -1,12 1,36 6,60 17,86 38,106"


@dataclass(frozen=True, slots=True)
class Look:
    """How one person's bone shows."""

    density: float
    cortex: float
    walls: tuple[float, float]
    """The anterior and posterior cortex, against the endplates'."""
    line: float
    """The cortex's thickness, as a share of depth."""
    arches: tuple[float, float]
    """The strength of their fills and lines."""
    parallax: Array
    """Half the shift between the left and the right side of the arches."""
    mottling: float

    @classmethod
    def at_random(cls, rng: np.random.Generator) -> Look:
        cortex, arches = between(0.03, 0.22, rng), between(0.6, 2.4, rng)
        return cls(
            between(0.04, 0.16, rng),
            cortex,
            (between(0.08, 0.8, rng), between(0.06, 0.7, rng)),
            between(0.008, 0.04, rng),
            (arches, arches * between(0.4, 2.2, rng)),
            rng.normal(0, between(0.6, 2.6, rng), 2),
            between(0.1, 1.3, rng),
        )


def expose_column(plate: Plate, vertebrae: list[Vertebra]) -> list[Vertebra]:
    """Returns the vertebrae, with the outline that C2 was given."""
    rng, look = plate.rng, Look.at_random(plate.rng)
    neat = rng.random() < 0.12
    shown = []
    for vertebra in vertebrae:
        body = vertebra.body
        plate.vary()
        if body.level == "C2":
            vertebra = replace(vertebra, outline=_axis(plate, body, look))
        elif neat and len(vertebra.outline) == len(body.ring) and body.level != "S1":
            expose_body(plate, body, 0.11, 0.075 if body.level[0] == "C" else 0.13)
        else:
            plate.vary(*rng.lognormal(0, 0.2, 2))
            _body(plate, vertebra, look)
        shown.append(vertebra)
    size, shift = rng.normal(1, (0.1, 0.06)), rng.normal(0, (0.025, 0.04))
    for vertebra in vertebrae:
        body = vertebra.body
        fills, lines = look.arches * rng.lognormal(0, 0.15, 2)
        plate.vary(fills, lines, 0.035 * body.depth, 0.8 * body.depth)
        # The arches are drawn from the posterior wall, which stays where it is as they are stretched.
        centre = body.on_plate(((*shift, (size[0] - 1) / 2, 0)) * body.depth)
        stretched = replace(body, axes=body.axes * size[:, None], centre=centre)
        if body.level == "S1":
            _sacrum(plate, body, look)
        elif body.level[0] == "L" or body.level in ("T11", "T12"):
            _lumbar_arch(plate, stretched, look)
        elif body.level[0] == "T" and body.level != "T1":
            _thoracic_arch(plate, stretched, look)
        elif body.level != "C2":
            _cervical_arch(plate, stretched, look)
    plate.vary()
    return shown


def _body(plate: Plate, vertebra: Vertebra, look: Look) -> None:
    rng, body = plate.rng, vertebra.body
    ring, depth, half = body.ring, body.depth, body.depth / 2
    sacral, grown = body.level == "S1", len(vertebra.outline) != len(ring)
    density, cortex = (
        look.density * (rng.uniform(0.1, 0.8) if sacral else 1),
        look.cortex * (depth / 35) ** 0.5,
    )
    density *= 1.35 if body.level[0] == "C" else 1
    # A body is round, so the beam crosses less of it at the front, and less again in a spur.
    edge = rng.uniform(0.35, 0.85)
    plate.sharp.fill(vertebra.outline, edge * density)
    core = np.column_stack([np.minimum(ring[:, 0], half * rng.uniform(0.98, 1.15)), ring[:, 1]])
    plate.sharp.fill(body.on_plate(core), (1 - edge) * rng.uniform(0.2, 0.7) * density)
    for front in (0.8, 0.5):
        inner = np.column_stack([ring[::3, 0].clip(-0.95 * half, front * half), 0.9 * ring[::3, 1]])
        plate.soft.fill(body.on_plate(inner), rng.uniform(0, 0.25) * density)
    plate.soft.fill(
        body.on_plate(oval(rng.normal(0, 0.06 * depth, 2), (0.4 * depth, 0.24 * body.height), rng)),
        -rng.uniform(0, 0.4) * density,
    )

    _, upper_front, lower_front, lower_back = body.corners
    sides = np.array([1, look.walls[0], 0.3 if sacral else 1, look.walls[1]]) * rng.lognormal(0, 0.3, 4)
    strength = cortex * np.repeat(sides, np.diff([*body.corners, len(ring)]))
    strength *= np.maximum(1 + 0.4 * wander(len(ring), 16, rng), 0.1)
    strength *= np.clip(1 - 3 * (ring[:, 0] / half - 1), rng.uniform(0.2, 0.9), 1)
    inward = normals(ring)
    outer = 1 / (1 + 6 * vertebra.gaping * rng.random())
    for inset, share in ((0.005, 0.4), (0.005 + look.line / 2, 0.35), (0.005 + look.line, 0.25)):
        plate.sharp.stroke(
            body.on_plate(ring + inset * depth * inward),
            share * outer * strength * (rng.uniform(0.3, 1) if grown else 1),
        )
    if grown:
        rim = vertebra.outline + 0.012 * depth * normals(vertebra.outline)
        plate.sharp.stroke(
            rim, cortex * rng.uniform(0.05, 0.5) * np.maximum(1 + 0.5 * wander(len(rim), 20, rng), 0)
        )
    for side, endplate, wear in zip(
        (1, -1), (slice(upper_front), slice(lower_front, lower_back)), vertebra.wear, strict=True
    ):
        if not (sacral and side < 0):
            _endplate(plate, vertebra, ring[endplate], side, wear, density, cortex)
    if rng.random() < 0.4:  # Turned a little, a body shows its posterior wall twice.
        wall = (*ring[lower_back:], abs(look.parallax[0]) * rng.uniform(0.5, 1.6) * depth / 35, 0)
        plate.ridge(body.on_plate(wall), cortex * look.walls[1] * np.hanning(len(wall)))
    for _ in range(rng.integers(2, 10)):
        start = rng.uniform(-0.42, 0.42, 2) * (depth, body.height)
        course = start + np.cumsum(rng.normal(0, (0.08, 0.11), (3, 2)), axis=0) * depth
        plate.sharp.stroke(
            body.on_plate(spline(course, False)),
            rng.normal(0.1, 0.2) * look.mottling * cortex * np.hanning(13),
        )
    if rng.random() < 0.3:  # Fat, or a hardened ligament, before the wall.
        line = body.on_plate(
            np.column_stack([half * rng.normal(1.16, 0.05, 3), np.array([-0.7, 0, 0.7]) * body.height])
        )
        plate.soft.stroke(spline(line, False), rng.normal(-0.02, 0.03) * depth * density)


def _endplate(
    plate: Plate, vertebra: Vertebra, edge: Array, side: int, wear: float, density: float, cortex: float
) -> None:
    """What lies within and beside an endplate's edge. `side` is 1 for the upper, whose inside is below it."""
    rng, body = plate.rng, vertebra.body
    along = edge[:, 0] / (body.depth / 2)
    inwards = np.array([0, side * body.depth])
    bow = np.sqrt(np.clip(1 - (along / rng.uniform(0.88, 1)) ** 2, 0, 1))
    far_rim = edge + np.outer(0.012 + bow * vertebra.gaping * rng.uniform(0.6, 1.3), inwards)
    plate.ridge(body.on_plate(far_rim), rng.uniform(0.1, 0.8) * cortex * bow)
    plate.sharp.fill(body.on_plate(np.concatenate([edge, far_rim[::-1]])), rng.uniform(-0.3, 0.5) * density)
    if rng.random() < 0.6:  # The floor of the dished plate, within its rim.
        dish = np.clip(1 - ((along - rng.normal(-0.1, 0.15)) / rng.uniform(0.6, 0.95)) ** 2, 0, 1)
        floor = edge + np.outer(0.012 + dish * rng.uniform(0.01, 0.08), inwards)
        plate.ridge(body.on_plate(floor), rng.uniform(0.2, 0.9) * cortex * np.sqrt(dish))
    if rng.random() < 0.15 + 2.5 * vertebra.gaping:  # The thin far edge, which hardly shows.
        ghost = edge - np.outer(bow * rng.uniform(0.3, 1) * (0.03 + vertebra.gaping), inwards)
        plate.sharp.fill(
            body.on_plate(np.concatenate([edge, ghost[::-1]])), rng.uniform(0.05, 0.35) * density
        )
        plate.sharp.stroke(body.on_plate(ghost), rng.uniform(0, 0.2) * cortex * bow)
    hardening = rng.uniform(0, 0.7) + 2.5 * max(wear - 0.4, 0) * rng.random() * np.clip(along + 0.6, 0, 1)
    for inset in (0.05, 0.1):
        plate.soft.stroke(
            body.on_plate(edge + inset * inwards), 0.6 * cortex * hardening * (np.abs(along) < 0.95)
        )
    if side < 0 and rng.random() < 0.25 * wear:  # Gas or calcium in the disc.
        plate.soft.stroke(body.on_plate(edge - 0.05 * inwards), rng.normal(-0.7, 0.8) * cortex * bow**3)


def _axis(plate: Plate, body: Body, look: Look) -> Array:
    rng = plate.rng
    plate.vary(between(0.6, 1.5, rng), between(0.5, 1.8, rng), 0.7, 22)
    body = replace(body, axes=body.axes * [[1], [body.height / 14]])
    outline = plate.sharp.manner.bent(
        cervical.expose_upper_joints(plate, body, 1.3 * look.density, 0.6 * look.cortex)
    )
    plate.bone(body.behind(oval((6.5, -5.5), (5, 6), rng, 0.15)), 0.01, rng.uniform(0, 0.06))
    plate.soft.fill(body.part("-18,-7 -30,-9 -39,0 -37,10 -20,9", rng, 1.5), rng.uniform(-0.03, 0.04))
    _scribbles(plate, body.behind(np.array([8, -17])), (7, 7), 5, 0.04)
    return outline


def _cervical_arch(plate: Plate, body: Body, look: Look) -> None:
    rng = plate.rng
    tall = replace(body, axes=body.axes * [[1], [(body.height + 4) / 18]])
    plate.vary(look.arches[0] * 0.8, look.arches[1] * 0.7, 0.7, 14)
    cervical.expose_arch(plate, tall, look.parallax * (1.1, 0.6))
    for _ in range(2):  # The gutters of the transverse processes, which often outshine the posterior wall.
        gutter = sketch("-2.5,-5 -3,0 0,3 3,1 3.5,-4") * rng.uniform(0.6, 1.3, 2) + rng.normal((4.5, -3), 1.8)
        curve = tall.behind(spline(gutter + rng.normal(0, 0.6, gutter.shape), False))
        plate.ridge(curve, look.mottling * rng.uniform(0, 0.1) * np.hanning(len(curve)))
        plate.soft.fill(curve, rng.uniform(0, 0.05))
    plate.soft.fill(tall.part("1,-8 -3,-8 -7,-2 -6,7 -1,8 1,2", rng, 0.8), rng.uniform(0, 0.05))
    _scribbles(plate, tall.behind(np.array([-4, 0])), (6, 5), 3, 0.05 * look.mottling)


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
    _scribbles(plate, body.behind(np.array([-18, 3])), (7, 12), 4, 0.04 * look.mottling)


def _sacrum(plate: Plate, body: Body, look: Look) -> None:
    rng = plate.rng
    plate.vary(1, 1)
    curl = rng.normal(0, 0.002)

    def course(text: str) -> Array:
        points = sketch(text) * (1, body.height / 27)
        points[1:] += rng.normal(0, 1.3, points[1:].shape)
        points[:, 0] += curl * points[:, 1].clip(0) ** 2
        return body.behind(spline(points, False))

    front, back = course(_SACRAL_FRONT), course(_SACRAL_BACK)
    plate.sharp.fill(np.concatenate([front, back[::-1]]), rng.uniform(0.2, 0.9) * look.density)
    plate.ridge(front, rng.uniform(0.1, 0.8) * look.cortex)
    plate.ridge(back, rng.uniform(0, 0.5) * look.cortex)
    for share in (0.36, 0.56, 0.72, 0.86):  # What is left of the discs between the sacral segments.
        joint = np.linspace(front[int(share * len(front))], back[int((share - 0.13) * 1.15 * len(back))], 8)
        plate.sharp.fill(
            band(joint, rng.uniform(1, 3.5) * np.hanning(10)[1:-1]), -rng.uniform(0, 0.6) * look.density
        )
        plate.ridge(joint + body.axes[1] * 1.5, rng.uniform(0, 0.4) * look.cortex)
    plate.vary(*look.arches, 2, 40)
    crest = back - body.axes[0] * rng.uniform(9, 17)
    plate.bone(band(crest, rng.uniform(5, 11) + 2 * wander(len(crest), 8, rng)), 0.025, 0.025)
    plate.bone(body.part("1,-10 -9,-15 -16,-24 -23,-17 -20,-2 -4,4", rng, 1.5), 0.03, 0.02)
    for _ in range(2):  # The wings of the sacrum rise over the back of the lowest disc.
        wing = body.part("-8,-16 4,-17 17,-6 24,14 18,42 -2,40 -12,10", rng, 3.5)
        plate.bone(wing, rng.uniform(0, 0.025), rng.uniform(0, 0.03))


def _scribbles(plate: Plate, centre: Array, spread: tuple[float, float], count: int, strength: float) -> None:
    """Bits of cortex that happen to lie along the beam."""
    rng = plate.rng
    for start in rng.normal(centre, spread, (count, 2)):
        course = start + np.cumsum(
            rng.normal(rng.normal(0, 0.3 * min(spread), 2), 0.25 * min(spread), (3, 2)), axis=0
        )
        plate.sharp.stroke(spline(course, False), rng.normal(0.6, 0.7) * strength * np.hanning(13))
