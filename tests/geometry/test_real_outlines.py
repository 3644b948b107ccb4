import json

import numpy as np
import pandas as pd
import pytest

from benchmarks.landmarks import (
    caught,
    errors,
    facing_counts,
    height_errors,
    moved_by_turning,
    planted_spurs,
    read_nhanes,
    read_table,
)
from spinegui.geometry.clean_up import clean_outlines
from spinegui.geometry.contour import CORNER_ROWS
from spinegui.geometry.landmarks import find_landmarks
from spinegui.geometry.measurements import measure
from tests.geometry.bodies import landmarks_of


@pytest.fixture(scope="module")
def nhanes(shared_data):
    return read_nhanes(shared_data)


def test_every_nhanes_outline_is_kept(nhanes):
    cleaned = clean_outlines(nhanes.outlines)
    assert not cleaned.refused
    assert 728 <= len(cleaned.repaired) < 800


def test_landmarks_agree_with_the_nhanes_readers(nhanes):
    error = errors(nhanes.landmarks, nhanes.truth)[:, :6]
    assert np.median(error, 0).max() <= 0.03
    assert np.quantile(error, 0.95, 0).max() <= 0.07
    assert error.max() < 0.2, "a corner has the wrong name"


def test_heights_agree_with_the_nhanes_readers(nhanes):
    posterior, middle, anterior, together = height_errors(nhanes)
    assert max(posterior, anterior, together) <= 0.03
    assert middle <= 0.032  # The readers' middle points lie outside the outline.


def test_the_tips_of_simulated_spurs_are_found(shared_data):
    spurs = read_table(shared_data / "spurs")
    assert np.quantile(errors(spurs.landmarks, spurs.truth)[:, 7:], 0.95, 0).max() <= 0.02
    assert [moved_by_turning(spurs, spurs.levels, degrees) for degrees in (-30, 30)] == [0, 0]


def test_simulated_spurs_measure_their_length_and_add_no_height(nhanes, shared_data):
    medians = planted_spurs(shared_data, nhanes)
    assert len(medians) == 12
    assert medians.drop("slight", level="severity")["length"].between(0.85, 1.15).all()
    assert medians["length"].between(0.85, 1.3).all()
    assert (medians["wedge"].abs() <= 0.02).all()


@pytest.mark.parametrize("corner", ["superior", "inferior"])
def test_plain_nhanes_corners_have_no_spur(nhanes, corner):
    median, high = np.quantile(measure(nhanes.landmarks)[f"{corner}_spur_ratio"], [0.5, 0.95])
    assert median < 0.005 and high < 0.04


def test_cervical_corners_are_named_rightly(shared_data):
    cervical = read_table(shared_data / "cervical")
    one, eight, nine, four = cervical.landmarks[:, CORNER_ROWS].transpose(1, 2, 0)
    assert ((one[0] < eight[0]) & (four[0] < nine[0]) & (one[1] < four[1]) & (eight[1] < nine[1])).all()
    assert [moved_by_turning(cervical, [None] * 60, degrees) for degrees in (-30, 30)] == [0, 0]


@pytest.mark.parametrize("labelled", [True, False])
def test_no_real_c2_has_an_upper_spur_and_few_have_a_lower_one(shared_data, labelled):
    cervical = read_table(shared_data / "cervical")
    landmarks = find_landmarks(cervical.rings, cervical.films, cervical.levels if labelled else [None] * 60)
    measured = measure(landmarks[np.array(cervical.levels) == "C2"])
    assert not measured["superior_spur_ratio"].any()
    assert np.quantile(measured["inferior_spur_ratio"], 0.9) < 0.06


@pytest.mark.parametrize("labelled", [True, False])
def test_no_facing_is_wrong_and_few_are_unsure(nhanes, shared_data, labelled):
    for bodies in (nhanes, read_table(shared_data / "cervical")):
        wrong, unsure, films = facing_counts(bodies, [level if labelled else None for level in bodies.levels])
        assert wrong == 0
        assert unsure <= 0.05 * films


@pytest.mark.parametrize("labelled", [True, False])
def test_no_real_body_is_taken_for_something_else(nhanes, shared_data, labelled):
    for bodies in (nhanes, read_table(shared_data / "cervical"), read_table(shared_data / "spurs")):
        assert caught(bodies, [level if labelled else None for level in bodies.levels]) == 0


def lower_spurs(shared_data, name, mirror):
    shapes = json.loads((shared_data / "films" / f"{name}.json").read_text())["shapes"]
    outlines = [np.array(shape["points"]) * (mirror, 1) for shape in shapes]
    return measure(landmarks_of(outlines))["inferior_spur_ratio"]


def test_the_spurs_of_a_real_film_are_seen_and_a_normal_films_corners_are_plain(shared_data):
    assert lower_spurs(shared_data, "lumbar_spurs", 1).min() > 0.03
    assert lower_spurs(shared_data, "lumbar_normal", -1).max() < 0.01


@pytest.mark.xfail(strict=True, reason="Broad, blunt spurs at both ends of a wall measure short.")
def test_the_blunt_spurs_of_a_real_film_measure_their_length(shared_data):
    assert lower_spurs(shared_data, "lumbar_spurs", 1).min() > 0.05


def test_a_claw_measures_its_length_and_a_bump_a_fracture_and_a_square_corner_nothing(shared_data):
    table = pd.read_csv(shared_data.parent / "cases" / "spur-measure" / "outlines.csv")
    upper = {
        name: measure(landmarks_of([points[["x", "y"]].to_numpy()]))["superior_spur_ratio"][0]
        for name, points in table.groupby("shape_id")
    }
    assert 0.25 < upper["upright-claw"] < 0.4
    assert 0.05 < upper["slight-claw"] < 0.1 and 0.05 < upper["slight-traction"] < 0.1
    assert max(upper["endplate-fracture"], upper["bump-on-wall"], upper["square-corner"]) < 0.04
    assert upper["plain"] == 0
