import numpy as np
import pytest

from spinegui import Collection
from spinegui.geometry.height_loss import USUAL_HEIGHTS, height_loss, usual_heights
from tests.study.cohorts import collection_of, film


def losses(heights, levels, films=None):
    films = np.zeros(len(levels), int) if films is None else np.array(films)
    return height_loss(heights, usual_heights(levels), films)


@pytest.mark.parametrize(
    ("kept", "expected"),
    [((1, 1, 0.7), 0.3), ((1, 0.75, 1), 0.25), ((0.6, 0.6, 0.6), 0.375), ((1, 1.1, 1.1), 0)],
)
@pytest.mark.parametrize("has_levels", [True, False])
def test_a_wedge_a_hollow_and_a_crush_show_in_that_body_alone(kept, expected, has_levels):
    levels = list(USUAL_HEIGHTS) if has_levels else [None] * 13
    heights = 23 * np.exp(np.nan_to_num(usual_heights(levels)))
    heights[8] *= kept
    found = losses(heights, levels)
    assert found[8] == pytest.approx(expected, abs=0.001)
    assert np.delete(found, 8).max() < 0.001


def test_only_bodies_of_the_same_film_predict():
    heights = np.array([[20.0], [20], [20], [10], [90]]) * [1, 1, 1]
    found = losses(heights, [None] * 5, [0, 0, 0, 0, 1])
    np.testing.assert_allclose(found, [0, 0, 0, 0.48, np.nan], atol=0.001)


def test_it_is_a_column_that_follows_the_films_other_bodies(tmp_path):
    rows = film("a", "p", labels={})
    rows[2]["outline"] = (rows[2]["outline"] - (0, 280)) * (1, 0.6) + (0, 280)
    with collection_of(tmp_path, rows) as study:
        table = study.table()
        assert table.ids(table.where("height_loss>0.25")) == ["a_L2"]
        study.edit.exclude([row["shape_id"] for row in rows if row is not rows[2]], "screws")
        assert study.values("height_loss", ["a_L2"]) == [None]


def test_the_first_twentieth_of_nhanes_holds_nine_in_ten_of_the_readers_fractures(shared_data, tmp_path):
    with Collection.create(tmp_path / "n.spine") as nhanes:
        nhanes.import_sources(shared_data / "nhanes-2013")
        table = nhanes.table()
        first = table.sort(table.where(), "height_loss", descending=True)[: len(table) // 20]
        assert np.isin(table.where("genant>=1"), first).mean() >= 0.9
