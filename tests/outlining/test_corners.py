import numpy as np
import pytest
import shapely
from scipy.ndimage import gaussian_filter

from spinegui.demo.films import simulate_film
from spinegui.outlining.detection import detect
from spinegui.outlining.picture import Picture
from spinegui.simulation.bodies import Spur
from tests.outlining.bodies import bodies_on


def furthest_miss(outline, vertebra, place, reach=0.3):
    """How far apart the two outlines get near a place, in depths."""
    near = shapely.Point(place).buffer(reach * vertebra.depth)
    # A simulated claw ends in a needle, which is finer than the film's pixels.
    rings = shapely.LinearRing(outline), shapely.Polygon(vertebra.outline).buffer(-1).buffer(1).exterior
    misses = [
        shapely.distance(shapely.points(shapely.get_coordinates(one.intersection(near))), other).max()
        for one, other in (rings, rings[::-1])
    ]
    return max(misses) / vertebra.depth


@pytest.mark.parametrize("kind", ["claw", "traction"])
def test_spurs_of_every_size_are_followed_to_their_tips(model, kind):
    sizes = {"L2": "slight", "L3": "moderate", "L4": "severe"}
    film = simulate_film(
        7, wear=0, spurs={level: (Spur(kind, size), Spur()) for level, size in sizes.items()}
    )
    found = bodies_on(detect(model, Picture(film.pixels)), [each.outline for each in film.vertebrae])
    for vertebra, body in zip(film.vertebrae, found, strict=True):
        assert not body.unclear
        assert max(furthest_miss(body.outline, vertebra, tip) for tip in vertebra.corners[1:3]) < 0.045


def test_gas_over_a_wall_neither_hollows_it_nor_makes_a_spur(model):
    film = simulate_film(8, wear=-1)
    rows, columns = np.indices(film.pixels.shape)
    gas, walls = np.zeros(film.pixels.shape), [each.corners[1:3].mean(axis=0) for each in film.vertebrae]
    for (x, y), vertebra in zip(walls, film.vertebrae, strict=True):
        gas += np.sqrt((1 - ((columns - x) ** 2 + (rows - y) ** 2) / (0.25 * vertebra.depth) ** 2).clip(0))
    pixels = (film.pixels * np.exp(-0.4 * gaussian_filter(gas, 1))).astype(np.uint8)
    found = bodies_on(detect(model, Picture(pixels)), [each.outline for each in film.vertebrae])
    for vertebra, body, wall in zip(film.vertebrae, found, walls, strict=True):
        assert furthest_miss(body.outline, vertebra, wall, reach=0.55) < 0.035


@pytest.mark.parametrize(("corner", "row", "grey"), [("superior", 1, 255), ("inferior", 2, 0)])
def test_a_hidden_corner_is_unclear_and_the_rest_of_its_body_is_searched(model, lumbar, corner, row, grey):
    pixels, vertebra = lumbar.pixels.copy(), lumbar.vertebrae[2]
    (x, y), half = vertebra.corners[row].astype(int), int(0.18 * vertebra.depth)
    pixels[y - half : y + half, x - 2 * half : x + 4 * half] = grey
    [body] = bodies_on(detect(model, Picture(pixels)), [vertebra.outline])
    assert (body.unclear, body.reason) == ({corner}, None)
