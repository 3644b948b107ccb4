"""Simulated samples for the engine's tests."""

import numpy as np

from spinegui.matching import SAMPLES

CORNERS = np.array([-1 - 0.75j, 1 - 0.75j, 1 + 0.75j, -1 + 0.75j])


def as_samples(rings):
    rings = rings - rings.mean(axis=-1, keepdims=True)
    rings = rings / rings.std(axis=-1, keepdims=True)
    return np.stack([rings.real, rings.imag], axis=-1).astype(np.float32)


def quadrilaterals(corners):
    """(n, SAMPLES) complex rings with straight sides, from (n, 4) corners."""
    along = np.arange(SAMPLES // 4) / (SAMPLES // 4)
    sides = np.roll(corners, -1, axis=1) - corners
    return (corners[..., None] + sides[..., None] * along).reshape(len(corners), SAMPLES)


def spur(position, direction):
    """What to add to a ring to give it a spur."""
    return direction * np.exp(-abs((np.arange(SAMPLES) * 4 / SAMPLES - position + 2) % 4 - 2) / 0.08)


def bodies(count, seed=0):
    """Wavy bodies at any tilt, about half of them with a spur on each anterior corner."""
    random = np.random.default_rng(seed)

    def noise(*size):
        return random.normal(size=(*size, 2)) @ [1, 1j]

    waves = np.exp(2j * np.pi * np.outer(np.r_[-12:13], np.arange(SAMPLES)) / SAMPLES)
    rings = quadrilaterals(CORNERS + 0.08 * noise(count, 4)) + 0.004 * noise(count, len(waves)) @ waves
    for position in (1, 2):
        lengths = np.maximum(random.uniform(-0.4, 0.4, (count, 1)), 0)
        rings += spur(position + 0.05 * random.normal(size=(count, 1)), lengths * (1 + 0.4 * noise(count, 1)))
    return as_samples(rings * np.exp(1j * random.uniform(-0.5, 0.5, (count, 1))))


def everything(index):
    return np.ones(len(index), bool)
