import numpy as np
import pytest

from scripts.spur_outlines import simulate
from spinegui.geometry import spur_model
from spinegui.geometry.measurements import measure
from spinegui.geometry.outlines import as_points
from tests.geometry.bodies import landmarks_of
from tests.matching.shapes import bodies


def plain_outputs(ring, lower, fits):
    ring = np.roll(ring[::-1], 49).conj() if lower else ring
    seen = (ring[spur_model._READ[2:]] - ring[16]) / (ring[16] - ring[0])
    values = np.append(as_points(seen), lower)[None, None]
    for layer in np.load(spur_model.WEIGHTS_FILE).values():
        summed = values @ layer[:, :-1] + layer[:, -1:]
        values = np.maximum(summed, 0)
    return summed[fits].mean(axis=(0, 1))


@pytest.mark.parametrize(("smooth", "fits"), [(False, [0, 1, 2]), (True, [3])])
def test_the_kernels_equal_plain_numpy(smooth, fits):
    rings = bodies(20).astype(float) @ [1, 1j]
    expected = np.array([[plain_outputs(ring, lower, fits) for lower in (0, 1)] for ring in rings])
    sizes, headings = spur_model.estimate_spurs(rings * (3 - 4j) + 100, smooth)
    np.testing.assert_allclose(
        sizes, np.interp(expected[..., 0], spur_model._GIVEN, spur_model._MEANT), atol=1e-5
    )
    np.testing.assert_allclose(headings, expected[..., 1], atol=1e-4)


def test_fresh_simulated_spurs_measure_their_length_and_plain_corners_none():
    made = simulate(400, np.random.default_rng(1))
    measured = measure(landmarks_of(as_points(made.rings), films=np.arange(400)))
    lengths = np.column_stack([measured["superior_spur_length"], measured["inferior_spur_length"]])
    true = made.lengths
    assert 0.85 < np.nanmedian(lengths[true > 0.13] / true[true > 0.13]) < 1.15
    assert np.nanquantile(lengths[true == 0], 0.9) < 0.04
