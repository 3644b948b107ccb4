import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spinegui.geometry.clean_up import clean_outlines
from spinegui.geometry.frames import upright_matrix
from spinegui.geometry.landmarks import find_landmarks
from spinegui.geometry.outlines import Outlines
from spinegui.matching import SAMPLES, Probe, ShapeIndex, describe, search
from spinegui.matching.sampling import position_of, stops_of
from spinegui.records import PARTS, Film, Span
from tests.matching.shapes import bodies, everything

TILTED = bodies(200).astype(float) @ [1, 1j]
LEVEL = 100 * TILTED * np.exp(-1j * np.angle(TILTED[:, [12]] - TILTED[:, [4]]))


def described(rings, facing="right"):
    matrix = upright_matrix(Film("film", "subject", facing))
    rings = clean_outlines(Outlines.of(np.stack([z.real, z.imag], axis=1) @ matrix.T for z in rings)).rings
    return describe(rings, find_landmarks(rings, np.arange(len(rings)), [None] * len(rings)))


@pytest.fixture(scope="module")
def index():
    return ShapeIndex.build(described(LEVEL))


@settings(max_examples=60)
@given(
    row=st.integers(0, 199),
    offset=st.complex_numbers(max_magnitude=5000),
    scale=st.floats(0.1, 20),
    degrees=st.floats(-30, 30),
    facing=st.sampled_from(["left", "right"]),
    direction=st.sampled_from([1, -1]),
    start=st.integers(0, SAMPLES - 1),
    part=st.sampled_from(list(PARTS)),
    method=st.sampled_from(["combined", "dp", "procrustes"]),
    mode=st.sampled_from(["exact", "indexed"]),
)
def test_a_changed_copy_finds_its_original(
    index, row, offset, scale, degrees, facing, direction, start, part, method, mode
):
    ring = np.roll(LEVEL[row], start)[::direction] * scale * np.exp(1j * np.radians(degrees)) + offset
    (samples,) = described([-ring.conj() if facing == "left" else ring], facing)
    found = search(index, Probe.make(samples, [Span.parse(part)], method), 1, mode, everything(index))
    assert found.rows.tolist() == [row]


@given(st.floats(0, 4), st.floats(0.2, 3.99))
def test_a_span_has_seven_points_or_more_and_keeps_its_corners(start, length):
    span = Span(start, (start + length) % 4)
    positions = position_of(np.array(stops_of(span)))
    assert len(positions) >= 7
    assert all(corner in positions for corner in range(4) if span.holds(corner))
    strays = (positions[[0, -1]] - [span.start, span.end] + 2) % 4 - 2
    assert np.abs(strays).max() <= length / 12


def test_no_shapes_give_no_samples():
    assert describe(Outlines.of([]), np.empty((0, 9, 2))).shape == (0, SAMPLES, 2)


def test_warming_up_leaves_nothing_to_compile_and_scipy_unused():
    script = """
import sys
import numpy as np
from numba.core.dispatcher import Dispatcher
from spinegui.matching import *
from spinegui.records import Span
from tests.matching.shapes import bodies

def compiled():
    modules = [module for name, module in sys.modules.items() if name.startswith("spinegui.matching")]
    kernels = {each for module in modules for each in vars(module).values() if isinstance(each, Dispatcher)}
    return sum(len(each.signatures) for each in kernels)

warm_up()
before, samples = compiled(), bodies(2100)
index = ShapeIndex.build(samples).extended(samples[:3])
for method in ("combined", "dp", "procrustes"):
    for mode, anywhere in (("exact", False), ("exact", True), ("indexed", False)):
        probe = Probe.make(samples[0], [Span(1, 2, 2), Span(3, 0)], method, anywhere, samples[:1], samples[1:2])
        align(probe, samples[search(index, probe, 5, mode, np.ones(2103, bool), max_distance=9).rows[0]])
assert compiled() == before > 0
assert not {"scipy.spatial", "scipy.cluster", "shapely"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True, cwd=Path(__file__).parents[2])
