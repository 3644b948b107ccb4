"""Simulated bodies with known corners, about 100 deep."""

import numpy as np

from spinegui.geometry.clean_up import clean_outlines
from spinegui.geometry.landmarks import find_landmarks
from spinegui.geometry.outlines import Outlines, as_complex, as_points

BOX = np.array([[0.0, 0.0], [100.0, 0.0], [100.0, 70.0], [0.0, 70.0]])
STEPS = 20


def body(corners=(-50 - 38j, 50 - 34j, 52 + 36j, -50 + 38j), hollows=(3, 8, 2, 2), spur=0j):
    """Corner k is vertex k * STEPS. `spur` draws the upper anterior corner out by that much."""
    corners, along = np.array(corners), np.arange(STEPS) / STEPS
    sides = (np.roll(corners, -1) - corners)[:, None]
    sag = 1j * sides / abs(sides) * np.array(hollows)[:, None] * np.sin(np.pi * along)
    z = (corners[:, None] + sides * along + sag).ravel()
    return as_points(z + spur * np.exp(-abs(np.arange(len(z)) - STEPS) / 1.5))


def cervical_body():
    return body((-45 - 45j, 38 - 25j, 48 + 48j, -50 + 38j), (0, 0, 10, 3))


def moved(points, degrees=0.0, scale=1.0, to=0j):
    """Positive degrees turn the front down."""
    return as_points(as_complex(points) * scale * np.exp(1j * np.radians(degrees)) + to)


def column(outlines, tilts, pitch=100):
    """Stacked from the top down, each square to the line of the spine."""
    tilts = np.array(tilts, float)
    steps = pitch * 1j * np.exp(1j * np.radians((tilts[1:] + tilts[:-1]) / 2))
    centres = np.append(0, steps.cumsum())
    return [moved(o, tilt, to=centre) for o, tilt, centre in zip(outlines, tilts, centres, strict=True)]


def rings_of(outlines):
    return clean_outlines(Outlines.of(outlines)).rings


def landmarks_of(outlines, films=None, levels=None):
    count = len(outlines)
    return find_landmarks(
        rings_of(outlines), np.zeros(count, int) if films is None else films, levels or [None] * count
    )
