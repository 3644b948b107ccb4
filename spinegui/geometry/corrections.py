"""The geometry of correcting an outline: taking a spur away, moving a tip, and replacing a stretch.

Points and rings are upright, and rings run clockwise. Only one stretch of a ring changes.
"""

import math
from dataclasses import dataclass

import numpy as np
import shapely
from scipy.ndimage import gaussian_filter1d

from spinegui.errors import InputError
from spinegui.geometry.clean_up import clean_outline, clean_outlines
from spinegui.geometry.contour import Contour
from spinegui.geometry.landmarks import find_landmarks
from spinegui.geometry.measurements import MEASUREMENTS
from spinegui.geometry.outline_edits import lone_landmarks
from spinegui.geometry.outlines import Outlines, as_complex, as_points, unit
from spinegui.records import CORNER_POSITIONS, Array, Corner

TIP_ROWS: dict[Corner, int] = {"superior": 7, "inferior": 8}
ROOT_ROWS: dict[Corner, int] = {"superior": 2, "inferior": 5}
"""The rows of landmarks 8 and 9, and of 3 and 6."""
NO_SPUR = 0.008
"""A corner with a smaller spur ratio is plain."""

# Lengths are in depths.
_LIP = 0.05
"""How far a plain corner lies in front of the middle of its wall."""
_ROUNDING = 0.015 * (1 - 1j)
"""From the tip of a plain corner to where its endplate and its wall would meet."""
_NOSE, _NOSE_GROWTH = 0.035, 0.15
"""How blunt the tip of a plain corner is, and how much blunter for each length of spur."""
_BUTTRESS = 0.3, 0.5
"""A spur fills in the wall beneath it, by these shares of how far it reaches forwards and towards the disc."""
_RETREATS = np.arange(12) * 0.015
"""A plain corner is drawn back by the least of these with which it measures no spur."""
_PLAIN_ROOT, _LONGEST_SPUR = 0.04, 0.7
_STROKE_REACH, _STROKE_STEP, _STROKE_BLUR = 0.3, 0.008, 0.01
_SIDE_POINTS = 24


@dataclass(frozen=True, slots=True)
class _CornerFrame:
    """One anterior corner, seen as an upper one: x runs along its endplate and y down its wall, in depths."""

    origin: Array
    axes: Array
    plate: Array
    """Complex points from the posterior corner to the tip."""
    wall: Array
    """Complex points from the tip to about the middle of the wall."""
    root: complex
    upper: bool

    @classmethod
    def of(cls, contour: Contour, corner: Corner, tip: Array | None = None) -> "_CornerFrame":
        """Frame a corner, with enough of its wall for a new `tip`."""
        upper, z = corner == "superior", as_complex(contour.landmarks)
        back, root, other_back, other_root = z[[0, 2, 3, 5] if upper else [3, 5, 0, 2]]
        forward = unit(root - back)
        square = forward * (1j if upper else -1j)
        lean = np.angle((unit(other_back - back) + unit(other_root - root)) / square)
        down = square * np.exp(1j * np.clip(lean, -0.5, 0.5))
        origin, axes = as_points(np.array([back]))[0], contour.depth * as_points(np.array([forward, down]))

        def framed(points: Array) -> Array:
            return as_complex((points - origin) @ np.linalg.inv(axes))

        shares = np.linspace(-1, 1, 201) * _towards_wall(corner)
        plate, wall = np.split(framed(contour.points_at(CORNER_POSITIONS[corner] + shares)), [100])
        own_root, far_root = framed(as_points(np.array([root, other_root])))
        lowest = max(wall[0].imag, 0 if tip is None else framed(tip[None])[0].imag)
        end = min(max(min(far_root.imag / 2, 0.42), lowest + 0.15), 0.8 * far_root.imag)
        middle = int(np.argmax(wall.imag >= end))
        return cls(origin, axes, plate, wall[: max(middle, 8) + 1], own_root, upper)

    def from_upright(self, point: Array) -> complex:
        return complex(as_complex((point - self.origin) @ np.linalg.inv(self.axes)))

    def to_upright(self, points: Array) -> Array:
        return as_points(points) @ self.axes + self.origin

    def plain_corner(self) -> complex:
        """Find where the endplate and the wall would meet without a spur. It lies no further out than the tip now."""
        front = min(self.wall[-1].real + _LIP, self.wall.real.max() + _ROUNDING.real)
        start, heading = self._plate_behind(front)
        level = start.imag + 0.7 * heading.imag * (front - start.real)
        return complex(front, max(level, self.plate[-25:].imag.min() + _ROUNDING.imag))

    def sides(self, tip: complex) -> tuple[Array, Array]:
        """Draw the two smooth sides of a corner with this tip: the one that arrives at it, and the one that leaves."""
        plain, sharp = self.plain_corner(), tip + _ROUNDING
        base = complex(min(plain.real, sharp.real), max(plain.imag, sharp.imag))
        # A spur may stand out from the wall below the rim, which then stays where it is.
        rim = complex(base.real, np.interp(sharp.real - plain.real, (0, 0.1), (base.imag, plain.imag)))
        start, heading = self._plate_behind(base.real)
        end = self.wall[-1]
        down = np.exp(1j * np.clip(np.angle(end - self.wall[-4]), 1.1, 2.0))
        spur = sharp - base
        buttress = _BUTTRESS[0] * spur.real - _BUTTRESS[1] * spur.imag
        nose = (_NOSE + _NOSE_GROWTH * abs(spur)) * 1j * unit(np.array(tip - (base - 0.07 + 0.07j)))
        drop = max(end.imag - base.imag, 0.04)
        controls = (
            [start, start + 0.08 * heading, rim - 0.05, tip - nose, tip],
            [tip, tip + nose, base + 0.25j * drop - 0.01 + buttress, end - 0.4 * drop * down, end],
        )
        plate, wall = (self.to_upright(_bezier(np.array(each))) for each in controls)
        return (plate, wall) if self.upper else (wall[::-1], plate[::-1])

    def _plate_behind(self, front: float) -> tuple[complex, complex]:
        """Find the place on the endplate at which a new corner begins, and the endplate's heading there."""
        place = max(min(front - 0.25, self.root.real - 0.12), 0.3)
        behind, start = (self.plate[np.argmax(self.plate.real >= x)] for x in (place - 0.12, place))
        return start, np.exp(1j * np.clip(np.angle(start - behind), -0.3, 0.4))


def contour_round(ring: Array) -> Contour:
    """Clean a ring and find its landmarks."""
    cleaned = clean_outline(ring)
    return Contour(cleaned, lone_landmarks(cleaned))


def without_spur(contour: Contour, corner: Corner, level: str | None = None) -> Array:
    """Give the ring a plain corner, which joins the endplate and the wall smoothly."""
    frame = _CornerFrame.of(contour, corner)
    tips = frame.plain_corner() - _ROUNDING + _RETREATS * (-1 + 0.4j)
    drafts = Outlines.of(with_sides(contour, *frame.sides(tip)) for tip in tips)
    rings = clean_outlines(drafts).rings
    with np.errstate(all="ignore"):
        landmarks = find_landmarks(rings, np.arange(len(rings)), [level] * len(rings))
        ratios = MEASUREMENTS[f"{corner}_spur_ratio"].function(landmarks)
    return drafts[int(np.argmax(ratios < NO_SPUR))]


def plain_root(contour: Contour, corner: Corner) -> Array:
    """Find the place on an endplate from which its corner measures no spur."""
    tip = contour.landmarks[TIP_ROWS[corner]]
    plate = contour.points_at(CORNER_POSITIONS[corner] + np.linspace(0, -0.3, 100) * _towards_wall(corner))
    return plate[np.argmax(np.linalg.norm(plate - tip, axis=1) > _PLAIN_ROOT * contour.depth)]


def sides_to_tip(contour: Contour, corner: Corner, tip: Array) -> tuple[tuple[Array, Array], float]:
    """Draw the two (k, 2) sides of a corner with its tip at a point, as they would run where no edge shows.

    Also gives how far that point lies beyond a plain corner, in depths.
    """
    frame = _CornerFrame.of(contour, corner, tip)
    place = frame.from_upright(tip)
    spur = place - frame.plain_corner()
    if not (abs(spur) < _LONGEST_SPUR and place.real > 0.45):
        raise InputError(f"That point is too far from the {corner} corner to be its tip.")
    if place.imag > frame.wall[-1].imag - 0.03:
        raise InputError(f"That point is too far along the wall to be the tip of the {corner} corner.")
    return frame.sides(place), math.hypot(max(spur.real, 0), min(spur.imag, 0))


def with_sides(contour: Contour, arriving: Array, leaving: Array) -> Array:
    """Put two sides, which meet at a tip, in place of the ring's own."""
    return _spliced(contour.ring, np.vstack([arriving, leaving[1:]]))


def with_stroke(contour: Contour, stroke: Array) -> Array:
    """Return the ring with a smoothed (n, 2) stroke in place of the stretch between the stroke's ends."""
    outline, depth = shapely.LinearRing(contour.ring), contour.depth
    line = shapely.LineString(stroke)
    gaps = shapely.distance(outline, shapely.points(stroke[[0, -1]]))
    if gaps.max() > _STROKE_REACH * depth:
        raise InputError("Begin and end the stroke on the outline.")
    if not 2 * _STROKE_STEP * depth < line.length < 3 * outline.length:
        raise InputError("The stroke is too short or too long to be a stretch of this outline.")
    shares = np.linspace(0, 1, round(line.length / depth / _STROKE_STEP) + 1)
    even = shapely.get_coordinates(shapely.line_interpolate_point(line, shares, normalized=True))
    smooth = smoothed_path(even, _STROKE_BLUR / _STROKE_STEP)
    # Of the two stretches between its ends, the stroke replaces the one that leaves the larger body.
    ring = max(
        (_spliced(contour.ring, each) for each in (smooth, smooth[::-1])),
        key=lambda each: (as_complex(each).conj() * np.roll(as_complex(each), -1)).imag.sum(),
    )
    return clean_outline(ring)


def smoothed_path(path: Array, sigma: float) -> Array:
    """Smooth an open (n, 2) path, whose ends stay where they are."""
    margin = math.ceil(4 * sigma) + 1
    padded = np.pad(path, ((margin, margin), (0, 0)), "reflect", reflect_type="odd")
    return gaussian_filter1d(padded, sigma, axis=0)[margin:-margin]


def _spliced(ring: Array, stretch: Array) -> Array:
    """Put a clockwise stretch in place of the ring's own. An end that misses the ring joins it at a slant."""
    outline, ends = shapely.LinearRing(ring), shapely.points(stretch[[0, -1]])
    slants = 1.5 * shapely.distance(outline, ends) * (-1, 1)
    start, end = (shapely.line_locate_point(outline, ends) + slants) % outline.length
    arcs = (np.append(0, abs(np.diff(as_complex(ring))).cumsum()) - end) % outline.length
    order, margin = arcs.argsort(), 1e-6 * outline.length
    kept = order[(arcs[order] > margin) & (arcs[order] < (start - end) % outline.length - margin)]
    first, last = shapely.get_coordinates(shapely.line_interpolate_point(outline, [start, end]))
    inner = stretch[int(abs(slants[0]) < margin) : len(stretch) - int(slants[1] < margin)]
    return np.vstack([first, inner, last, ring[kept]])


def _towards_wall(corner: Corner) -> int:
    """Give the way that positions run from a corner's endplate to its wall."""
    return 1 if corner == "superior" else -1


def _bezier(controls: Array) -> Array:
    degree, shares = len(controls) - 1, np.linspace(0, 1, _SIDE_POINTS)[:, None]
    powers = np.arange(degree + 1)
    counts = np.array([math.comb(degree, power) for power in powers])
    return (counts * shares**powers * (1 - shares) ** (degree - powers)) @ controls
