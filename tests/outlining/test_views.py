import numpy as np
import pytest
from scipy.ndimage import map_coordinates

from spinegui.outlining.layout import cell_centres
from spinegui.outlining.views import View, evened, sampled


@pytest.mark.parametrize("mirrored", [False, True])
def test_sampling_equals_scipys(mirrored):
    values = np.random.default_rng(0).random((60, 50), np.float32)
    view = View(24 + 31j, 1.3 * np.exp(0.4j), (16, 20), mirrored)
    places = view.to_picture(cell_centres((20, 16), 1).astype(complex))
    expected = map_coordinates(values, [places.imag - 0.5, places.real - 0.5], order=1)
    assert sampled(values, view.first_pixels(), view.size) == pytest.approx(expected, abs=1e-5)
    assert view.from_picture(places) == pytest.approx(cell_centres((20, 16), 1))


def test_evening_takes_brightness_and_contrast_away():
    picture = np.random.default_rng(0).random((64, 64), np.float32)
    assert evened(0.3 * picture + 0.5, 4) == pytest.approx(evened(picture, 4), abs=0.05)
    assert not evened(np.full((64, 64), 0.5, np.float32), 4).round(2).any()
