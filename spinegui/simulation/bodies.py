"""Simulated vertebral bodies: their outlines, with Macnab's claw and traction spurs, and their shadows.

Lengths are millimetres. A body's own frame starts at its centre, with anterior towards +x and y down.
"""

from __future__ import annotations

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from spinegui.records import Array
from spinegui.simulation.curves import normals, sketch, spline, wander
from spinegui.simulation.plate import Plate

SEVERITIES = {"slight": (0.06, 0.10), "moderate": (0.135, 0.185), "severe": (0.23, 0.3)}
"""The range of a spur's length, as a share of the body's depth."""

_VERTICES = 140


@dataclass(frozen=True, slots=True)
class Spur:
    kind: str = "none"
    severity: str = ""

    @classmethod
    def at_random(cls, wear: float, rng: np.random.Generator) -> Spur:
        """`wear`, of the disc beside the corner, is about 0 for a healthy one and 1 for the worst."""
        grade = int(np.searchsorted((0.38, 0.62, 0.84), wear + rng.normal(0, 0.13)))
        return (
            cls("claw" if rng.random() < 0.58 else "traction", [*SEVERITIES][grade - 1]) if grade else cls()
        )


@dataclass(frozen=True, slots=True)
class Build:
    """The usual form of one level."""

    level: str
    depth: float
    height: float
    wedge: float
    """How much taller the front is than the back."""
    tilt: float
    """Degrees by which the front points down, at the usual lordosis."""
    disc: float
    """The height of the disc below."""


@dataclass(frozen=True, slots=True, eq=False)
class Body:
    level: str
    depth: float
    height: float
    spurs: tuple[Spur, Spur]
    """At the superior and the inferior anterior corner."""
    ring: Array
    """(n, 2) in its own frame, clockwise from the posterior-superior corner."""
    corners: Array
    """(4,) indices into the ring of landmarks 1, 8, 9 and 4."""
    centre: Array
    axes: Array
    """(2, 2): its own x and y on the plate."""
    scale: float
    """Of this person against the usual size."""

    def on_plate(self, points: Array) -> Array:
        return points @ self.axes + self.centre

    def behind(self, points: Array) -> Array:
        """On the plate, from points of the usual size that are measured from the posterior wall's middle."""
        return self.on_plate(points * self.scale - (self.depth / 2, 0))

    def part(self, text: str, rng: np.random.Generator, jitter: float, closed: bool = True) -> Array:
        """A curve on the plate through sketched points (as for `behind`), each moved a little at random."""
        points = sketch(text)
        return self.behind(spline(points + rng.normal(0, jitter, points.shape), closed))


def stack_bodies(
    builds: tuple[Build, ...],
    middle: Array,
    wear: float,
    scale: float,
    spurs: dict[str, tuple[Spur, Spur]],
    rng: np.random.Generator,
) -> list[Body]:
    """A column of bodies, top first, centred on `middle`. `spurs` fixes those of some levels."""
    lordosis, lean = rng.uniform(0.65, 1.25), rng.normal(0, 3)
    usual = np.array([build.tilt for build in builds])
    tilts = np.radians(
        usual.mean() + lordosis * (usual - usual.mean()) + lean + rng.normal(0, 1, len(builds))
    )
    axes = [np.array([[np.cos(tilt), np.sin(tilt)], [-np.sin(tilt), np.cos(tilt)]]) for tilt in tilts]
    wears = wear + rng.normal(0, 0.2, len(builds) + 1)
    sizes = np.array([(build.depth, build.height) for build in builds]) * scale
    sizes *= rng.normal(1, 0.035, 2) * rng.normal(1, 0.02, sizes.shape)
    centres = np.zeros((len(builds), 2))
    for upper, lower in pairwise(range(len(builds))):
        disc = builds[upper].disc * scale * (1.05 - 0.3 * np.clip(wears[lower], 0, 1))
        step = sum(axes[index][1] * (sizes[index, 1] + disc) / 2 for index in (upper, lower))
        centres[lower] = centres[upper] + step + axes[lower][0] * rng.normal(0, 0.015 * sizes[lower, 0])
    centres += middle - centres.mean(axis=0)
    bodies = []
    for index, build in enumerate(builds):
        upper_spur, lower_spur = (Spur.at_random(wears[index + side], rng) for side in (0, 1))
        pair = spurs.get(build.level, (upper_spur, lower_spur))
        depth, height = sizes[index]
        ring, corners = body_outline(build, depth, height, pair, rng)
        bodies.append(
            Body(build.level, depth, height, pair, ring, corners, centres[index], axes[index], scale)
        )
    return bodies


def expose_body(plate: Plate, body: Body, density: float, cortex: float) -> None:
    """The body as the beam sees it: thin at the front and in its spurs, dense where it grazes the cortex."""
    rng, ring = plate.rng, body.ring
    half = np.array([body.depth, body.height]) / 2
    inward = normals(ring)
    plate.sharp.fill(body.on_plate(ring), 0.56 * density)
    for front in (0.84, 0.6):
        core = np.column_stack([np.minimum(ring[:, 0], front * half[0]), ring[:, 1]])[::3]
        plate.soft.fill(body.on_plate(core * (0.97, 0.93)), 0.22 * density)

    _, upper_front, lower_front, lower_back = body.corners
    walls = np.repeat([1, 0.42, 1, 0.2], np.diff([*body.corners, len(ring)]))
    strength = cortex * walls * np.maximum(1 + 0.36 * wander(len(ring), 22, rng), 0.2)
    strength *= np.clip(1 - 2 * (ring[:, 0] / half[0] - 0.95), 0.65, 1)
    plate.sharp.stroke(body.on_plate(ring + 0.009 * body.depth * inward), 0.6 * strength)
    plate.sharp.stroke(body.on_plate(ring + 0.022 * body.depth * inward), 0.33 * strength)
    for endplate, spur in zip((slice(upper_front), slice(lower_front, lower_back)), body.spurs, strict=True):
        edge = ring[endplate]
        inwards = np.array([0, -np.sign(edge[:, 1].mean())]) * body.height
        # The beam is never quite parallel to an endplate, so its far rim shows as a second line.
        bow = np.sqrt(np.clip(1 - (edge[:, 0] / (0.92 * half[0])) ** 2, 0, 1))
        far_rim = edge + np.outer(0.03 + bow * rng.uniform(0.01, 0.11), inwards)
        plate.ridge(body.on_plate(far_rim), 0.4 * cortex * bow)
        plate.sharp.fill(body.on_plate(np.concatenate([edge, far_rim[::-1]])), 0.2 * density)
        # Bone hardens under a worn disc, most of all at the front.
        hardening = 0.35 * ["", *SEVERITIES].index(spur.severity) * np.clip(edge[:, 0] / half[0] + 0.4, 0, 1)
        sclerosis = cortex * (0.5 + hardening) * (np.abs(edge[:, 0]) < 0.95 * half[0])
        plate.soft.stroke(body.on_plate(edge + 0.09 * inwards), sclerosis)


def body_outline(
    build: Build, depth: float, height: float, spurs: tuple[Spur, Spur], rng: np.random.Generator
) -> tuple[Array, Array]:
    cervical = build.level.startswith("C")
    wedge = build.wedge + rng.normal(0, 0.03 * height)
    front, back = (height + wedge) / 2, (height - wedge) / 2
    along = np.linspace(0, 1, 120)[:, None]

    def side(start: tuple[float, float], end: tuple[float, float], hollow: float, power: float) -> Array:
        deepest = along ** rng.uniform(0.8, 1.25)
        dip = hollow * rng.uniform(0.6, 1.4) * np.abs(np.sin(np.pi * deepest)) ** power
        line = start + along * np.subtract(end, start)
        return line + normals(line) * (dip + 0.0045 * depth * wander(len(line), 9, rng)[:, None])

    # A cervical body has a rounded upper front corner, an arched lower endplate and a lip below.
    top, bottom = depth / 2 * rng.normal((0.9, 1.02) if cervical else (0.99, 1), 0.015)
    slope = rng.uniform(0.06, 0.16) * height * cervical
    upper, lower = -depth / 2 * rng.normal((0.95, 1.04) if cervical else 1, 0.02, 2)
    corners = [(upper, -back), (top, 1.3 * slope - front), (bottom, front + slope), (lower, back)]
    hollows = (-0.035, 0.035, 0.1, 0.03) if cervical else (0.03, 0.06, 0.035, 0.04)
    sides = [
        side(corners[index], corners[(index + 1) % 4], hollow * depth, 1.1 if index % 2 else 1.6)
        for index, hollow in enumerate(hollows)
    ]
    wall = sides[1]
    shifts = [
        _spur_shift(spur, np.abs(wall[:, 1] - wall[end, 1]), depth, rng)
        for spur, end in zip(spurs, (0, -1), strict=True)
    ]
    sides[1] = wall + shifts[0] + shifts[1] * (1, -1)
    tips = [120 + int(shifts[0][:, 0].argmax()), 239 - int(shifts[1][::-1, 0].argmax())]

    rough = np.concatenate(sides)
    arcs = np.concatenate([[0], np.cumsum(np.hypot(*np.diff(rough, axis=0).T))])
    even = np.arange(_VERTICES) * (arcs[-1] / _VERTICES)
    ring = np.column_stack([np.interp(even, arcs, values) for values in rough.T])
    for _ in range(5 if cervical else 4):
        ring = (np.roll(ring, 1, axis=0) + 2 * ring + np.roll(ring, -1, axis=0)) / 4
    return ring, np.rint(arcs[[0, *tips, 360]] / arcs[-1] * _VERTICES).astype(int)


def _spur_shift(spur: Spur, below: Array, depth: float, rng: np.random.Generator) -> Array:
    """How far a superior spur moves the points of the anterior wall that lie `below` the endplate."""
    if spur.kind == "none":
        return np.zeros((len(below), 2))
    length = depth * rng.uniform(*SEVERITIES[spur.severity])
    if spur.kind == "claw":
        # It grows from the rim itself, on a broad base, and curls over the disc.
        peak, base = 0.04 * depth + 0.3 * length, 0.035 * depth + length * rng.uniform(0.26, 0.36)
        rise, curl = np.sin(np.pi / 2 * below / peak), rng.uniform(0.7, 0.9)
    else:
        # It starts a little way from the endplate and points straight forwards.
        peak, base = depth * rng.uniform(0.115, 0.135), 0.035 * depth + length * rng.uniform(0.12, 0.18)
        rise, curl = np.sin(np.pi / 2 * np.clip(1.4 * below / peak - 0.4, 0, 1)) ** 1.3, rng.uniform(0, 0.1)
    reach = np.where(below < peak, rise, np.exp(-(np.abs((below - peak) / base) ** 1.9)))
    return length * np.column_stack([reach, -curl * reach**3])
