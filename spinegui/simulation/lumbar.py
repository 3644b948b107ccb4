"""What a lateral lumbar film shows besides the bodies: arches, ribs, pelvis, lung and bowel gas."""

import numpy as np

from spinegui.records import Array
from spinegui.simulation.bodies import Body, Build, expose_body
from spinegui.simulation.curves import band, oval, sketch, spline
from spinegui.simulation.plate import Plate

BUILDS = (
    Build("T10", 31, 21.5, -1.2, -5, 5.5),
    Build("T11", 32, 23, -1.8, -9, 6.5),
    Build("T12", 33, 25, -1.8, -12, 7.5),
    Build("L1", 34, 26.5, -1.4, -14, 8.5),
    Build("L2", 35, 27.5, -0.5, -13, 9.5),
    Build("L3", 36, 27.5, 0.4, -7, 9.8),
    Build("L4", 36, 27, 1.4, 3, 10.5),
    Build("L5", 35.5, 26, 4, 18, 10.5),
    Build("S1", 34, 27, 3, 39, 0),
)

_ARCH = (
    "2,-12 -4,-10 -9,-11 -12,-16 -17,-19 -22,-16 -25,-11 -24,-4 -26,4 -28,12 -27,21 -23,28 -18,27 -16,19 "
    "-14.5,11 -12,4.5 -7,2.5 -2,4 2,7"
)
_SPINOUS_PROCESS = "-22,-1 -33,0 -45,0 -53,5 -56,17 -53,29 -44,29 -34,23 -24,19"
_SACRUM = "0,-12 16,-12.5 33,-15 35,-13 30,-3 25,13 21,36 21,58 26,84 12,90 2,62 -3,36 -2,12"
_SACRAL_CREST = "-9,-20 -17,-23 -24,-12 -27,6 -24,30 -21,56 -10,90 -4,88 -11,56 -13,26 -11,4"
_ILIUM = "-62,38 -56,14 -38,-6 -12,-20 22,-22 56,-10 84,16 104,52 110,130 -10,130 -22,78 -48,62"


def expose(plate: Plate, bodies: list[Body]) -> None:
    rng = plate.rng
    density, cortex = rng.uniform(0.075, 0.105), rng.uniform(0.115, 0.15)
    parallax = rng.normal(0, 1.2, 2)
    _trunk(plate, bodies)
    for body in bodies[:-1]:
        expose_body(plate, body, density, cortex)
        expose_arch(plate, body, parallax)
    for body in bodies[:3]:
        _ribs(plate, body)
    _pelvis(plate, bodies[-2], bodies[-1], density, cortex)
    expose_bowel(plate, bodies)


def _trunk(plate: Plate, bodies: list[Body]) -> None:
    rng = plate.rng
    width, height = plate.field
    spine = np.array([body.centre for body in bodies[::2]])
    spine = spline([(spine[0, 0], -40), *spine[1:], (spine[-1, 0] - 22, height + 40)], closed=False)

    def before(offset: float) -> Array:
        return np.concatenate([spine + np.array([offset, 0]), [(3 * width, height + 40), (3 * width, -40)]])

    # The back is round, so the beam crosses more tissue the nearer it comes to the spine.
    skin = rng.uniform(-96, -84)
    plate.soft.fill(before(skin), 0.035)
    plate.soft.fill(before(skin + rng.uniform(7, 11)), 0.02)
    for offset, density in ((skin + 8, 0.06), (-66, 0.07), (-50, 0.08), (-34, 0.075), (-8, 0.035)):
        plate.broad.fill(before(offset), density)
    for offset in (62, 80, 98):
        plate.broad.fill(before(offset), -rng.uniform(0.01, 0.05))
    for offset in rng.uniform((skin + 3, skin + 10, 24, 34), (skin + 9, skin + 22, 32, 56)):
        plane = spine + np.outer(np.linspace(offset, offset + rng.normal(0, 6), len(spine)), (1, 0))
        plate.soft.fill(band(plane, rng.uniform(2, 6)), -0.012)

    dome = bodies[2].centre + rng.normal((0, 6), 5)
    for shift in (0, rng.uniform(8, 20)):
        diaphragm = sketch("-46,-120 -50,-50 -46,-4 -40,10 -30,0 -12,-19 20,-36 70,-44 150,-30")
        lung = spline(diaphragm + rng.normal(0, 2, diaphragm.shape), closed=False) + dome - (0, shift)
        lung = np.concatenate([lung, [(3 * width, -90)]])
        plate.soft.fill(lung, -0.055)
        plate.broad.fill(lung, -0.035)
    for start in rng.uniform((-30, -75), (110, -45), (22, 2)):
        vessel = dome + start + np.cumsum(rng.normal((-2, 7), 3.5, (4, 2)), axis=0)
        plate.soft.stroke(spline(vessel, closed=False), rng.uniform(0.02, 0.06) * np.hanning(19))
    plate.broad.fill(oval(dome + np.array([70, 0]), (70, 48), rng), 0.06)


def expose_arch(plate: Plate, body: Body, parallax: Array) -> None:
    rng = plate.rng
    # The arches crowd together in the lordosis, and are shorter above it.
    height = {"L4": 0.88, "L5": 0.7}.get(body.level, body.height / body.scale / 27.5)
    for side in (-1, 1):
        arch = sketch(_ARCH)
        arch = spline(arch + rng.normal(0, 0.7, arch.shape)) * (1, height)
        arch += side * parallax * np.clip(-arch[:, :1] / 14, 0.3, 1.2)
        plate.bone(body.behind(arch), 0.03, 0.03 * np.clip(-arch[:, 0] / 3, 0, 1))
        plate.soft.fill(body.behind(arch[::3]), 0.018)
        # The pedicle's lower cortex, the roof of the foramen, meets the beam edge on.
        plate.ridge(body.behind(arch[84:108]), 0.05 * np.hanning(24))
        plate.bone(body.behind(oval(np.array([-15, -3]) + side * parallax, (3.5, 5), rng, 0.2)), 0.006, 0.022)
    process = sketch(_SPINOUS_PROCESS)
    process = spline(process + rng.normal(0, 1.3, process.shape)) * (0.5 + 0.5 * height, height**1.5)
    plate.bone(body.behind(process), 0.014, 0.018 * np.clip(-process[:, 0] / 20 - 1, 0, 2))
    plate.soft.fill(body.behind(process), 0.014)


def _ribs(plate: Plate, body: Body) -> None:
    rng = plate.rng
    course = sketch("-4,-7 -20,-5 -34,6 -35,24 -18,48 18,72 70,96 130,112")
    for _ in range(2):
        points = course[: 5 if body.level == "T12" else None] * rng.normal(1, 0.08, 2)
        curve = spline(points, closed=False)
        fading = np.interp(np.arange(len(curve)), (0, 8, 17, 26, 42), (0.2, 1, 1, 0.3, 0.1))
        rib = body.behind(band(curve, np.interp(np.arange(len(curve)), (0, 14, 30), (8, 6.5, 10))))
        plate.bone(rib, 0.009, 0.032 * np.concatenate([fading, fading[::-1]]))


def _pelvis(plate: Plate, lowest: Body, sacrum: Body, density: float, cortex: float) -> None:
    rng = plate.rng
    promontory = sacrum.part(_SACRUM, rng, 0.4)
    plate.bone(promontory, 0.7 * density, cortex * np.where(np.arange(len(promontory)) < 18, 1.2, 0.35))
    plate.bone(sacrum.part(_SACRAL_CREST, rng, 1.5), 0.025, 0.025)
    plate.soft.fill(sacrum.part("3,-10 -12,-18 -16,0 -14,50 0,70 2,20", rng, 1.5), 0.04)
    plate.ridge(sacrum.part("1,15 12,16 23,15", rng, 0.6, closed=False), 0.05)
    for _ in range(2):
        expose_wing(plate, lowest.centre + rng.normal((0, 12), (5, 5)), sacrum)


def expose_wing(plate: Plate, place: Array, sacrum: Body) -> None:
    """One iliac wing, and the brim of the pelvis below it."""
    rng = plate.rng
    wing = sketch(_ILIUM)
    wing = spline(wing + rng.normal(0, 2.5, wing.shape)) + place
    plate.bone(wing, 0.022, 0.012)
    plate.soft.fill(wing, 0.018)
    plate.broad.fill(wing + np.array([0, 22]), 0.05)
    brim = sacrum.part("-2,-6 6,12 24,30 52,44 90,50", rng, 3, closed=False)
    plate.soft.stroke(brim, np.linspace(0.05, 0.3, len(brim)))


def expose_bowel(plate: Plate, bodies: list[Body]) -> None:
    rng = plate.rng
    for _ in range(rng.integers(6, 11)):
        place = bodies[rng.integers(3, 8)].centre + rng.uniform((36, -20), (100, 20))
        size, heading = rng.uniform(4, 13), rng.uniform(0, 2 * np.pi)
        # A loop of bowel is a row of pockets; a mottled one holds faeces.
        for _ in range(rng.integers(1, 5)):
            pocket = oval(place, size * rng.uniform(0.7, 1.2, 2), rng, 0.16)
            darkness = rng.uniform(0.02, 0.042)
            plate.sharp.fill(pocket, -0.45 * darkness)
            plate.soft.fill(pocket, -0.4 * darkness)
            plate.soft.fill(place + 0.7 * (pocket - place), -0.6 * darkness)
            plate.broad.fill(pocket, -darkness)
            heading += rng.normal(0, 0.5)
            place = place + 1.35 * size * np.array([np.cos(heading), np.sin(heading)])
        bubble = oval((0, 0), (1, 1), rng, 0.3)[::3]
        for centre in rng.normal(place, size, (rng.integers(0, 36), 2)):
            plate.soft.fill(centre + bubble * rng.uniform(0.8, 3.2, 2), rng.uniform(-0.045, 0.025))
