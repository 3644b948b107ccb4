"""The shadows of a varied column's bodies, in any of the ways that films show them."""

from __future__ import annotations

from dataclasses import replace
from itertools import pairwise

import numpy as np

from spinegui.records import Array
from spinegui.simulation.arches import expose_arches, expose_axis
from spinegui.simulation.bodies import expose_body
from spinegui.simulation.column import Vertebra
from spinegui.simulation.curves import between, normals, oval, spline, wander
from spinegui.simulation.look import Look
from spinegui.simulation.plate import Plate


def expose_column(plate: Plate, vertebrae: list[Vertebra]) -> list[Vertebra]:
    """Returns the vertebrae, with the outline that C2 was given."""
    rng, look = plate.rng, Look.at_random(plate.rng)
    neat = rng.random() < 0.12
    shown = []
    for vertebra in vertebrae:
        body = vertebra.body
        plate.vary()
        if body.level == "C2":
            vertebra = replace(vertebra, outline=expose_axis(plate, body, look))
        elif neat and not vertebra.grown and body.level != "S1":
            expose_body(plate, body, 0.11, 0.075 if body.level[0] == "C" else 0.13)
        else:
            plate.vary(*rng.lognormal(0, 0.2, 2))
            _body(plate, vertebra, look)
        shown.append(vertebra)
    plate.vary()
    if len(vertebrae) > 1 and rng.random() < 0.5:
        _sheath(plate, vertebrae, look)
    expose_arches(plate, [each.body for each in vertebrae], look)
    plate.vary()
    return shown


def _sheath(plate: Plate, vertebrae: list[Vertebra], look: Look) -> None:
    """Draws the discs and the ligament against the fat before them. A bulging disc can pass for a faint claw."""
    rng, front = plate.rng, []
    gap, bulge = between(0.01, 0.12, rng), between(0.02, 0.2, rng)
    for upper, lower in pairwise(vertebrae):
        forward = upper.body.axes[0] * upper.body.depth
        front.append(upper.box[1:3].mean(axis=0) + forward * gap * rng.uniform(0, 1.5))
        front.append((upper.box[2] + lower.box[1]) / 2 + forward * bulge * rng.uniform(0.3, 1.5))
    edge = spline([*front, vertebrae[-1].box[2]], closed=False)
    back = [each.box[[0, 3]].mean(axis=0) for each in vertebrae[::-1]]
    layer = plate.sharp if rng.random() < 0.6 else plate.soft
    layer.fill(np.concatenate([edge, back]), between(0.08, 0.7, rng) * look.density)
    if rng.random() < 0.4:
        fat = np.add(edge, (between(0.05, 0.5, rng) * vertebrae[0].body.depth, 0))
        layer.fill(np.concatenate([edge, fat[::-1]]), -between(0.05, 0.5, rng) * look.density)


def _body(plate: Plate, vertebra: Vertebra, look: Look) -> None:
    rng, body = plate.rng, vertebra.body
    ring, depth, half = body.ring, body.depth, body.depth / 2
    # In a third of people the first sacral segment looks much like the bodies above it.
    sacral, grown = body.level == "S1" and rng.random() < 0.67, vertebra.grown
    density, cortex = (
        look.density * (rng.uniform(0.1, 0.8) if sacral else 1),
        look.cortex * (depth / 35) ** 0.5,
    )
    density *= 1.35 if body.level[0] == "C" else 1
    # A body is round, so the beam crosses less of it at the front, and less again in a spur.
    edge = rng.uniform(0.45 if grown else 0.35, 0.9)
    shown = max(look.front, 0.85) if grown else look.front
    plate.sharp.fill(vertebra.outline, shown * edge * density)
    for front in np.linspace(0.75, 0.1, 4):
        fading = np.column_stack([np.minimum(ring[::2, 0], front * half), ring[::2, 1]])
        plate.soft.fill(body.on_plate(fading), (1 - shown) * density / 4)
    core = np.column_stack([np.minimum(ring[:, 0], half * rng.uniform(0.98, 1.15)), ring[:, 1]])
    plate.sharp.fill(body.on_plate(core), shown * (1 - edge) * rng.uniform(0.2, 0.7) * density)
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
    strength *= np.clip(1 - 3 * (ring[:, 0] / half - 1), min(rng.uniform(0.3, 1.2), 1), 1)
    inward = normals(ring)
    outer = 1 / (1 + 6 * vertebra.gaping * rng.random())
    for inset, share in ((0.005, 0.4), (0.005 + look.line / 2, 0.35), (0.005 + look.line, 0.25)):
        plate.sharp.stroke(
            body.on_plate(ring + inset * depth * inward),
            share * outer * strength * (rng.uniform(0.3, 1) if grown else 1),
        )
    if grown:
        plate.sharp.fill(body.on_plate(ring), rng.uniform(0, 0.3) * density)
        rim = vertebra.outline + 0.012 * depth * normals(vertebra.outline)
        plate.sharp.stroke(
            rim, cortex * between(0.13, 0.7, rng) * np.maximum(1 + 0.5 * wander(len(rim), 20, rng), 0)
        )
    for side, endplate, wear in zip(
        (1, -1), (slice(upper_front), slice(lower_front, lower_back)), vertebra.wear, strict=True
    ):
        if not (sacral and side < 0):
            _endplate(plate, vertebra, ring[endplate], side, wear, density, cortex)
    for standing, sunken in zip(
        vertebra.rims, (ring[:upper_front], ring[lower_front:lower_back]), strict=True
    ):
        if standing is not None:
            plate.ridge(body.on_plate(standing), rng.uniform(0.05, 0.7) * cortex)
            cup = np.concatenate([standing, sunken[::-1]])
            plate.sharp.fill(body.on_plate(cup), rng.uniform(0.1, 0.7) * density)
            plate.soft.stroke(body.on_plate(sunken * (1, 0.85)), rng.uniform(0, 1.5) * cortex)
    for corner in (upper_front, lower_front):
        if rng.random() < 0.5:  # The rim is dense where the beam runs along it.
            near = np.exp(-((np.hypot(*(ring - ring[corner]).T) / (between(0.05, 0.25, rng) * depth)) ** 2))
            near *= between(0.08, 0.5, rng) * cortex
            for inset in (0.018, 0.034):
                plate.sharp.stroke(body.on_plate(ring + inset * depth * inward), near)
        if rng.random() < 0.25:  # Hardened bone fills the corner and its spur.
            hardness = between(0.08, 0.45, rng) * (density + cortex)
            for reach in np.multiply((0.6, 0.8, 1, 1.2), rng.integers(6, 17)).astype(int):
                plate.sharp.fill(body.on_plate(ring[corner - reach : corner + reach]), hardness / 2)
    if rng.random() < 0.4:  # Turned a little, a body shows its posterior wall twice.
        wall = np.add(ring[lower_back:], (abs(look.parallax[0]) * rng.uniform(0.5, 1.6) * depth / 35, 0))
        plate.ridge(body.on_plate(wall), cortex * look.walls[1] * np.hanning(len(wall)))
    for _ in range(rng.integers(2, 10)):
        start = rng.uniform(-0.42, 0.42, 2) * (depth, body.height)
        course = start + np.cumsum(rng.normal(0, (0.08, 0.11), (3, 2)), axis=0) * depth
        plate.sharp.stroke(
            body.on_plate(spline(course, False)),
            rng.normal(0.1, 0.2) * look.mottling * cortex * np.hanning(13),
        )
    if rng.random() < 0.3:  # Fat that follows the wall and its spurs.
        halo = vertebra.outline - between(0.015, 0.06, rng) * depth * normals(vertebra.outline)
        ahead = ((halo - body.centre) @ body.axes[0] / half - 0.8).clip(0, 0.2) / 0.2
        layer = plate.sharp if rng.random() < 0.4 else plate.soft
        layer.stroke(halo, -between(0.003, 0.03, rng) * depth * density * ahead)
    if rng.random() < 0.25:  # Fat, or a hardened ligament, before the wall.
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
    if rng.random() < 0.1 + 2 * vertebra.gaping:  # The thin far edge, which hardly shows.
        ghost = edge - np.outer(bow * rng.uniform(0.3, 1) * (0.03 + vertebra.gaping), inwards)
        plate.sharp.fill(
            body.on_plate(np.concatenate([edge, ghost[::-1]])), rng.uniform(0.03, 0.22) * density
        )
        plate.sharp.stroke(body.on_plate(ghost), rng.uniform(0, 0.1) * cortex * bow)
    if side > 0 and rng.random() < (0.5 if body.level[0] == "C" else 0.06):
        # An uncinate or transverse process, which lies beside the disc and so seems to stand in it.
        rise = np.clip(1 - ((along - rng.uniform(-0.5, 0.45)) / rng.uniform(0.35, 0.7)) ** 2, 0, 1)
        process = body.on_plate(edge - np.outer(np.sqrt(rise) * rng.uniform(0.08, 0.42), inwards))
        plate.sharp.fill(
            np.concatenate([body.on_plate(edge), process[::-1]]), between(0.08, 0.5, rng) * density
        )
        plate.ridge(process, between(0.02, 0.25, rng) * cortex * (rise > 0))
    hardening = rng.uniform(0, 0.7) + 2.5 * max(wear - 0.4, 0) * rng.random() * np.clip(along + 0.6, 0, 1)
    for inset in (0.05, 0.1):
        plate.soft.stroke(
            body.on_plate(edge + inset * inwards), 0.6 * cortex * hardening * (np.abs(along) < 0.95)
        )
    if side < 0 and rng.random() < 0.25 * wear:  # Gas or calcium in the disc.
        plate.soft.stroke(body.on_plate(edge - 0.05 * inwards), rng.normal(-0.7, 0.8) * cortex * bow**3)
