import numpy as np
import pytest

from spinegui.geometry.frames import display_matrix, upright_matrix
from spinegui.geometry.outlines import Outlines
from spinegui.records import Film


@pytest.mark.parametrize(
    ("fields", "upright", "shown"),
    [
        ({}, (3, 1), (3, 1)),
        ({"facing": "left"}, (-3, 1), (3, 1)),
        ({"flipped": True}, (3, 1), (-3, 1)),
        ({"spacing": (0.1, 0.2)}, (0.3, 0.2), (3, 2)),
        ({"turns": 1}, (-1, 3), (-1, 3)),
        ({"turns": 1, "spacing": (0.1, 0.2), "facing": "left", "flipped": True}, (0.2, 0.3), (2, 3)),
    ],
)
def test_spacing_comes_before_turning_and_mirroring(fields, upright, shown):
    film = Film("a", "a", **fields)
    assert upright_matrix(film) @ (3, 1) == pytest.approx(upright)
    assert display_matrix(film) @ (3, 1) == pytest.approx(shown)


def test_each_outline_of_a_batch_takes_its_own_matrix():
    rng = np.random.default_rng(0)
    arrays, matrices = [rng.random((count, 2)) for count in (3, 0, 5)], rng.random((3, 2, 2))
    batch = Outlines.of(arrays).transformed(matrices)
    for got, points, matrix in zip(batch, arrays, matrices, strict=True):
        np.testing.assert_allclose(got, points @ matrix.T)
    np.testing.assert_array_equal(batch.take([2, 0])[0], batch[-1])
