from collections import Counter

import numpy as np
import pytest
import shapely

from spinegui.demo.cohort import FILMS, cohort
from spinegui.demo.films import simulate_film
from spinegui.simulation.bodies import SEVERITIES, Spur
from spinegui.simulation.plate import Layer


def test_the_cohort_is_the_size_of_the_papers():
    people = cohort(FILMS, seed=1)
    assert Counter(person.region for person in people) == {"cervical": 107, "lumbar": 100}
    assert Counter(level[0] for person in people for level in person.levels) == {"C": 431, "L": 457}
    assert len({(person.region, person.facing, person.sex) for person in people}) == 8
    assert len({(person.subject, person.visit) for person in people}) == FILMS
    assert len({person.subject for person in people}) == FILMS - 8


def test_a_seed_gives_one_film_at_any_size_and_facing():
    film = simulate_film(3)
    assert (simulate_film(3).pixels == film.pixels).all()
    assert (simulate_film(4).pixels != film.pixels).mean() > 0.5
    large = simulate_film(3, facing="left", size=(1320, 1840), bits=12)
    assert large.pixels.dtype == np.uint16 and 2048 < large.pixels.max() < 4096
    assert large.vertebrae[0].outline == pytest.approx(film.vertebrae[0].outline * (-2, 2) + (1320, 0))
    assert np.corrcoef(large.pixels[:1700:2, ::-2].ravel(), film.pixels[:850].ravel())[0, 1] > 0.97


@pytest.mark.parametrize("region", ["lumbar", "cervical"])
def test_outlines_are_simple_on_the_film_and_on_bright_bone(region):
    for seed in range(8):
        film = simulate_film(seed, region, ("left", "right")[seed % 2], wear=seed / 7, stature=1.04)
        for body in film.vertebrae:
            polygon = shapely.Polygon(body.outline)
            assert polygon.is_valid and polygon.within(shapely.box(0, 0, *film.pixels.shape[::-1]))
            inside, outside = (
                film.pixels[
                    tuple(shapely.get_coordinates(polygon.buffer(by).segmentize(2)).astype(int).T[::-1])
                ]
                for by in (-2, 3)
            )
            assert inside.mean() > outside.mean() + 4


@pytest.mark.parametrize("kind", ["claw", "traction"])
def test_a_worse_spur_reaches_further_and_only_a_claw_curls_over_the_disc(kind):
    tips = []
    for severity in SEVERITIES:
        body = simulate_film(1, size=(66, 92), spurs={"L3": (Spur(kind, severity), Spur())}).vertebrae[2]
        back, tip, _, below = body.corners @ (1, 1j)
        tips.append((tip - back) / (below - back) * abs(below - back) * 1j / body.depth)
    assert (np.diff(np.real(tips)) > 0.025).all()
    assert (tips[-1].imag < -0.04) == (kind == "claw")


def test_a_filled_shape_covers_its_own_area_in_its_own_place():
    ring = np.array([(3.3, 2.2), (17.6, 5.1), (9.4, 16.7)])
    layer = Layer((40, 40), np.array([20.0, 20.0]), blur=0)
    layer.fill(ring, 0.25)
    layer.fill(ring[::-1], 0.75)
    picture, polygon = layer.filled(), shapely.Polygon(2 * ring)
    assert picture.sum() == pytest.approx(polygon.area, rel=0.002)
    rows, columns = np.indices(picture.shape) + 0.5
    centre = np.average(columns, weights=picture), np.average(rows, weights=picture)
    assert centre == pytest.approx(polygon.centroid.coords[0], abs=0.02)
