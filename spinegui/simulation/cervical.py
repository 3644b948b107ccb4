"""What a lateral cervical film shows besides the bodies: arches, skull, jaw, airway and shoulders."""

import numpy as np

from spinegui.records import Array
from spinegui.simulation.bodies import Body, Build, expose_body
from spinegui.simulation.curves import band, oval, sketch, spline, wander
from spinegui.simulation.plate import Plate

BUILDS = (
    Build("C2", 16, 14, 0.5, 3, 5),
    Build("C3", 16.5, 13.8, -0.4, 6, 4.6),
    Build("C4", 16.5, 13.3, -0.7, 10, 4.6),
    Build("C5", 17, 13, -0.8, 14, 4.8),
    Build("C6", 18, 13, -0.7, 18, 4.8),
    Build("C7", 18, 14.5, -0.6, 22, 4.6),
    Build("T1", 18, 16, -0.8, 25, 4.4),
    Build("T2", 19, 17, -0.8, 26, 0),
)

_PILLAR = "3,-8 0.5,-10.8 -5,-7.6 -11,-3 -12,3 -14.3,10 -13,13.4 -7,10 -1,5.5 2,-1"
_SPINOUS_LENGTHS = {"C3": 18, "C4": 18, "C5": 20, "C6": 24, "C7": 31, "T1": 30, "T2": 27}
_AXIS = "0.5,6.5 8,5 16,8.3 15.7,2 14.6,-6 13.5,-13 13.3,-20 11.5,-26 8,-28.5 4.5,-25.5 3.2,-18 2,-11 0.5,-3"
_AXIS_ARCH = "3,-10 -3,-10.5 -10,-7 -18,-7 -27,-7.5 -35,-3 -39,6 -36,10 -28,8.5 -18,8 -13,12 -8,9 -2,4 2,0"
_ATLAS_ARCH = "12,-25 2,-25 -5,-21 -14,-21.5 -22,-23 -27,-19 -25,-14.5 -17,-14.8 -7,-16 1,-14.5 12,-14"
_OCCIPUT = "44,-62 24,-45 12,-33 2,-29 -10,-30 -26,-29.5 -44,-33 -62,-44 -80,-66"
_JAW = "22,-76 27,-38 30,-16 35,1 44,10 62,17 90,24 110,10 110,-8 68,-10 58,-28 54,-76"
_MOLAR = "-4,0.5 0,1 4,0.5 5,4 3.8,8 2,18 0,10 -3.4,18 -4,8 -5,4"


def expose(plate: Plate, bodies: list[Body]) -> None:
    rng = plate.rng
    density, cortex = rng.uniform(0.135, 0.17), rng.uniform(0.065, 0.085)
    parallax = rng.normal(0, 0.8, 2)
    _neck(plate, bodies)
    expose_head(plate, bodies[0])
    expose_upper_joints(plate, bodies[0], density, cortex)
    for body in bodies[1:]:
        expose_body(plate, body, density, cortex)
        expose_arch(plate, body, parallax)


def _neck(plate: Plate, bodies: list[Body]) -> None:
    rng = plate.rng
    height = plate.field[1]
    centres = np.array([body.centre for body in bodies])
    spine = np.array([(centres[0, 0], -30), *centres[::2], (centres[-1, 0] - 16, height + 30)])

    def line(*offsets: float) -> Array:
        """Down the film, so far before the spine above it, at C2, C4, C6 and T1, and below."""
        return spline(spine + np.outer(np.add(offsets, rng.normal(0, 0.6, 6)), (1, 0)), closed=False)

    front, back = line(150, 78, 47, 47, 48, 75), line(-100, -66, -58, -62, -74, -120)
    plate.soft.fill(np.concatenate([front, back[::-1]]), 0.07)
    for inset in (0.04, 0.11, 0.2, 0.31):
        across = inset * (back - front)
        plate.broad.fill(np.concatenate([front + 0.8 * across, (back - 1.2 * across)[::-1]]), 0.068)
    airway = np.concatenate([line(22, 12.5, 13.5, 22, 21, 20), line(23, 24, 30, 36, 36, 35)[::-1]])
    plate.soft.fill(airway, -0.06)
    plate.broad.fill(airway, -0.04)
    plate.soft.fill(band(line(12, 9.5, 10, 12, 12, 12), 1.2), -0.018)
    for offset in rng.uniform(-58, -42, 3):
        plate.soft.fill(band(line(*offset * np.array([1.3, 1, 0.95, 1, 1.2, 1.6])), 2), -0.012)

    plate.bone(bodies[1].part("31,1 38,3 46,3 50,5 49,10 45,9 39,5.5 31,3", rng, 0.4), 0.07, 0.025)
    plate.soft.fill(bodies[1].part("29,-2 31,0 32,8 37,20 33,19 29.5,9", rng, 0.5), 0.06)
    plate.soft.fill(bodies[3].part("24,-8 30,-9 36,-2 46,-4 47,10 36,13 27,12", rng, 1.2), 0.05)
    for _ in range(2):
        top = centres[6] + rng.normal((-18, -7), (6, 3))
        shoulder = spline(sketch("-130,34 -60,8 0,0 40,14 80,44 110,130 -130,130")) + top
        plate.soft.fill(shoulder, 0.05)
        for lower in (6, 20):
            plate.broad.fill(shoulder + np.array([0, lower]), 0.075)


def expose_head(plate: Plate, axis: Body) -> None:
    rng = plate.rng
    base = axis.part(_OCCIPUT, rng, 0.9, closed=False)
    skull = np.concatenate([base, axis.behind(sketch("-80,-140 60,-140"))])
    plate.soft.fill(skull, 0.05)
    plate.broad.fill(skull, 0.11)
    plate.broad.fill(axis.behind(oval((22, -45), (34, 26), rng)), 0.07)
    vault = np.clip(np.linspace(-0.5, 2, len(base)), 0, 1)
    inner_table = base - np.outer(vault * (4.5 + wander(len(base), 5, rng)), (-0.3, 1))
    plate.sharp.fill(np.concatenate([base, inner_table[::-1]]), 0.1)
    plate.soft.stroke(inner_table, 0.3 * vault)
    plate.ridge(base, 0.09 * vault)
    mastoid = axis.behind(rng.normal((2, -40), 1.5))
    plate.broad.fill(oval(mastoid, (20, 15), rng), 0.07)
    plate.soft.fill(axis.part("10,-44 8,-31 3,-23 -3,-26 -9,-42", rng, 1), 0.04)
    cell = oval((0, 0), (1, 1), rng, 0.2)[::3]
    for centre in rng.normal(mastoid, (8, 5.5), (70, 2)):
        plate.soft.fill(centre + cell * rng.uniform(0.7, 2.2, 2), rng.uniform(-0.07, 0.04))
    nod = rng.normal(0, 2, 2)
    for _ in range(2):
        jaw = axis.part(_JAW, rng, 0.9) + nod + rng.normal(0, 1.8, 2)
        plate.bone(jaw, 0.022, 0.022)
        plate.soft.stroke(jaw[18:42] - (0, 2), 0.2 * np.hanning(24))
        plate.broad.fill(jaw, 0.05)
        for forward in (62, 72.5, 83):
            for bite in (-1, 1):
                molar = spline(sketch(_MOLAR)) * (1, bite) + rng.normal((forward, -19), 0.7)
                plate.soft.fill(axis.behind(molar) + nod, 0.06)


def expose_upper_joints(plate: Plate, axis: Body, density: float, cortex: float) -> Array:
    """C1 and C2, whose dens makes it unlike the other bodies. Returns the outline of C2 on the plate."""
    rng = plate.rng
    body = axis.part(_AXIS, rng, 0.25)
    plate.bone(body, 0.6 * density, cortex * np.interp(np.arange(len(body)), (12, 30), (1, 0.25)))
    plate.soft.fill(body, 0.25 * density)
    plate.soft.fill(axis.behind(oval((8, -16), (11, 9), rng)), 0.05)
    plate.bone(axis.behind(oval((7, -7), (5.5, 6), rng, 0.2)), 0.01, 0.035)
    plate.bone(axis.part(_AXIS_ARCH, rng, 0.6), 0.085, 0.038)
    plate.ridge(axis.part("-18,-6 -17,0 -19,7", rng, 0.4, closed=False), 0.045)
    plate.bone(axis.part(_ATLAS_ARCH, rng, 0.45), 0.08, 0.035)
    plate.bone(axis.behind(oval((-22, -19), (3.6, 3.4), rng)), 0.02, 0.02)
    plate.bone(axis.behind(oval((17.5, -21), (3.2, 5.2), rng, 0.1)), 0.08, 0.04)
    return body


def expose_arch(plate: Plate, body: Body, parallax: Array) -> None:
    rng = plate.rng
    for side in (-1, 1):
        pillar = body.part(_PILLAR, rng, 0.35) + side * parallax
        facets = np.interp(
            np.arange(len(pillar)), (0, 6, 18, 24, 33, 37, 48, 54), (0.3, 1, 1, 0.5, 0.5, 1, 1, 0.2)
        )
        plate.bone(pillar, 0.04, 0.06 * facets)
        plate.soft.fill(pillar, 0.02)
    plate.soft.fill(body.part("-9,-4 -14,-1.5 -18,-0.3 -18.5,6 -19,11.5 -14,13 -12,7", rng, 0.3), 0.095)
    length = _SPINOUS_LENGTHS[body.level] * rng.normal(1, 0.08)
    process = sketch("0,0 -0.25,2.6 -0.6,5.6 -0.9,7.6 -1,10.8 -0.86,13 -0.5,11.6 -0.1,11.2 0.02,6")
    process = spline(process * (length, 1) + rng.normal((-17, 0), 0.55, process.shape))
    plate.bone(body.behind(process), 0.05, 0.028 * np.clip(-process[:, 0] / 4 - 4.2, 0.2, 1))
    plate.soft.fill(body.behind(process * (0.85, 1) - (2, 0)), 0.025)
    plate.ridge(body.part("-17,0.5 -17.3,5.5 -19,11", rng, 0.3, closed=False), 0.03)
    # The transverse and uncinate processes lie across the back of the body.
    plate.bone(body.part("0,-7 4,-7.5 7.5,-5 7,0.5 3.5,2.5 0.5,-1", rng, 0.9), 0.025, 0.03)
    plate.soft.fill(body.part("0,-6 1.5,-9.3 6,-9.3 11,-6.5 6,-5", rng, 0.3), 0.06)
