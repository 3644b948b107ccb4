"""Metal and cement in and near a simulated spine."""

import numpy as np

from spinegui.records import Array
from spinegui.simulation.bodies import Body
from spinegui.simulation.curves import band, between, oval, spline
from spinegui.simulation.plate import Plate


def expose_implants(plate: Plate, bodies: list[Body]) -> None:
    """Perhaps a fusion over some of the bodies, and perhaps jewellery, clips and wires anywhere."""
    rng = plate.rng
    if len(bodies) > 1 and rng.random() < 0.26:
        first = rng.integers(len(bodies) - 1)
        fused = bodies[first : first + rng.integers(2, 8)]
        if fused[0].level[0] == "C" and rng.random() < 0.7:
            _front_plate(plate, fused[:3])
        else:
            _pedicle_screws(plate, fused)
        for body in fused[:-1][: rng.integers(0, 3)]:
            _cage(plate, body)
    if rng.random() < 0.05:
        _replacement(plate, bodies[rng.integers(len(bodies))])
    if rng.random() < 0.03:
        body = bodies[rng.integers(len(bodies))]
        for centre in rng.normal(0, 0.12 * body.depth, (4, 2)):
            plate.soft.fill(body.on_plate(oval(centre, np.full(2, 0.15 * body.depth), rng, 0.3)), 0.25)
    if bodies[0].level == "C2" and rng.random() < 0.25:  # Earrings.
        piece = spline(np.cumsum(rng.normal((0, between(0.5, 7, rng)), 3.5, (5, 2)), axis=0), False)
        for place in rng.normal(bodies[0].centre - (3, 22), 10, (2, 2)):
            plate.sharp.fill(band(piece + place, between(0.8, 3, rng)), 1)
            plate.sharp.fill(oval(piece[-1] + place, np.full(2, rng.uniform(1.5, 5)), rng), 1)
    for place in rng.uniform(0, plate.field, (rng.poisson(0.6), 2)):
        wire = spline(place + np.cumsum(rng.normal(0, between(1.5, 25, rng), (5, 2)), axis=0), False)
        plate.sharp.fill(band(wire, between(0.6, 3, rng)), between(0.15, 1, rng))


def _screw(plate: Plate, head: Array, tip: Array, width: float) -> None:
    threads = np.tile([1, 0.68], 16) * np.minimum(np.linspace(6, 0.4, 32), 1)
    plate.sharp.fill(band(np.linspace(head, tip, 32), width * threads), 1)


def _pedicle_screws(plate: Plate, bodies: list[Body]) -> None:
    rng = plate.rng
    for shift in rng.normal(0, 0.06, (2, 2)):
        heads = []
        for body in bodies:
            head = body.on_plate((rng.normal((-1.15, -0.2), 0.05) + shift) * body.depth)
            tip = body.on_plate(rng.normal((0.25, -0.13), (0.12, 0.1)) * body.depth)
            _screw(plate, head, tip, 0.17 * body.depth)
            plate.sharp.fill(
                band(np.array([1.13 * head - 0.13 * tip, head, 0.85 * head + 0.15 * tip]), 0.36 * body.depth),
                1,
            )
            heads.append(head)
        rod = spline([1.25 * heads[0] - 0.25 * heads[1], *heads, 1.25 * heads[-1] - 0.25 * heads[-2]], False)
        plate.sharp.fill(band(rod, 0.16 * bodies[0].depth), 1)


def _front_plate(plate: Plate, bodies: list[Body]) -> None:
    rng = plate.rng
    heads = [body.on_plate(np.array([0.57 * body.depth, 0])) for body in bodies]
    plate.sharp.fill(band(spline([heads[0] - (0, 3), *heads, heads[-1] + (0, 3)], False), 2.4), 1)
    for body, head in zip(bodies, heads, strict=True):
        for _ in range(2):
            _screw(plate, head, body.on_plate(rng.normal((-0.25, 0), 0.08) * body.depth), 3.5)


def _replacement(plate: Plate, body: Body) -> None:
    """A cage in place of a whole body: solid, with holes, or a mesh."""
    rng = plate.rng
    half = rng.uniform((0.36, 0.45), (0.55, 0.75)) * (body.depth, body.height)
    plate.sharp.fill(body.on_plate(np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) * half), 1)
    counts, hole, fading = rng.integers(1, 6, 2), rng.uniform(0, 0.7), rng.uniform(0.3, 1)
    for cell in np.ndindex(*counts):
        centre = ((np.add(cell, 0.5)) * 2 / counts - 1) * half
        plate.sharp.fill(body.on_plate(oval(centre, hole * half / counts, rng, 0)), -fading)


def _cage(plate: Plate, above: Body) -> None:
    rng = plate.rng
    middle = np.array([rng.normal(0.05, 0.08) * above.depth, 0.5 * above.height + 0.11 * above.depth])
    corners = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])
    if rng.random() < 0.5:
        plate.sharp.fill(above.on_plate(middle + corners * (0.3, 0.11) * above.depth), between(0.1, 0.8, rng))
    else:  # A cage of plastic shows only its markers.
        for x in (-0.25, 0.25):
            plate.sharp.fill(above.on_plate(middle + (corners * (0.015, 0.08) + (x, 0)) * above.depth), 0.8)
