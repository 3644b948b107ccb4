"""Four-click tracing on simulated films: its boundary error with and without the outliner, and its time.

Run as `python -m benchmarks.tracing`.
"""

import time
from collections.abc import Iterator

import numpy as np
import shapely

from benchmarks.collections import print_table
from spinegui.demo.films import SimulatedFilm, SimulatedVertebra, simulate_film
from spinegui.geometry.frames import upright_matrix
from spinegui.geometry.landmarks import find_landmarks
from spinegui.geometry.outlines import Outlines
from spinegui.imaging.tracing import trace_outline
from spinegui.outlining.clicks import trace_body
from spinegui.outlining.model import Model
from spinegui.outlining.picture import Picture
from spinegui.records import Array, Film
from spinegui.simulation.bodies import Spur
from spinegui.simulation.exposure import expose, mix
from spinegui.simulation.scenes import WHITE, simulate_scene


def boundary_error(traced: Array, vertebra: SimulatedVertebra) -> float:
    """The mean distance of each outline from the other, as a share of the body's depth."""
    rings = shapely.LinearRing(traced), shapely.LinearRing(vertebra.outline)
    places = np.linspace(0, 1, 200, endpoint=False)
    distances = [
        shapely.distance(shapely.line_interpolate_point(one, places, normalized=True), other)
        for one, other in (rings, rings[::-1])
    ]
    return float(np.mean(distances) / vertebra.depth)


def clicks_near(vertebra: SimulatedVertebra, error: float, rng: np.random.Generator) -> Array:
    """The corners in any order, each anywhere within `error` body depths of its true place."""
    misses = error * vertebra.depth * np.sqrt(rng.random(4)) * np.exp(2j * np.pi * rng.random(4))
    return rng.permutation(vertebra.corners + np.column_stack([misses.real, misses.imag]))


def traced(film: SimulatedFilm, clicks: Array) -> Array:
    return trace_outline(film.pixels, clicks, upright_matrix(Film("film", "subject", film.facing)))


def _demo_films(count: int, size: tuple[int, int], bits: int) -> Iterator[SimulatedFilm]:
    for seed in range(count):
        region, facing = ("lumbar", "cervical")[seed % 2], ("right", "left")[seed // 2 % 2]
        yield simulate_film((9000, seed), region, facing, size=size, bits=bits, wear=0.55)


def _hard_films(count: int, size: tuple[int, int] = (300, 480), depth: int = 80) -> Iterator[SimulatedFilm]:
    """As varied as those of the training, from other seeds. Only the middle bodies are traced."""
    for seed in range(count):
        scene, rng = simulate_scene((9001, seed), size, depth), np.random.default_rng(seed)
        spine, around = (np.float32(layer) / WHITE for layer in (scene.spine, scene.around))
        picture = expose(mix(spine, around, around[::-1], depth, rng), None, depth, rng)
        vertebrae = []
        for body in scene.bodies:
            if body.level not in ("C2", "S1") and (abs(body.outline / size - 0.5) < 0.42).all():
                corners = find_landmarks(Outlines.of([body.outline]), np.zeros(1, int), [body.level])[
                    0, [0, 7, 8, 3]
                ]
                true_depth = np.linalg.norm(body.box[2] - body.box[3])
                vertebrae.append(
                    SimulatedVertebra(body.level, body.outline, corners, true_depth, Spur(), Spur())
                )
        yield SimulatedFilm((255 * picture.clip(0, 1)).astype(np.uint8), 1, "right", tuple(vertebrae))


def main() -> None:
    rng, model, table = np.random.default_rng(0), Model.shipped(), []
    for name, films in (
        ("Demo, 660x920", _demo_films(30, (660, 920), 8)),
        ("Demo, 2500x3000", _demo_films(8, (2500, 3000), 12)),
        ("Hard, as in training", _hard_films(50)),
    ):
        rows = []
        for film in films:
            picture, record = Picture(film.pixels), Film("film", "subject", film.facing)
            for vertebra in film.vertebrae:
                clicks, start = clicks_near(vertebra, 0.04, rng), time.perf_counter()
                outline = trace_body(model, picture, record, clicks)
                seconds = time.perf_counter() - start
                bare = shapely.get_coordinates(shapely.MultiPoint(clicks).convex_hull)
                rows.append(
                    [
                        *(boundary_error(ring, vertebra) for ring in (outline, traced(film, clicks), bare)),
                        seconds,
                    ]
                )
        *errors, seconds = np.array(rows).T
        table.append(
            (
                name,
                len(rows),
                *(f"{each.mean():.2%}" for each in errors),
                f"{1000 * np.median(seconds):.0f} ms",
            )
        )
    header = (
        "Simulated films",
        "Bodies",
        "Error",
        "Plain edges alone",
        "The bare quadrilateral",
        "Median time",
    )
    print_table("Four clicks, each up to 4% of the depth off", header, table)


if __name__ == "__main__":
    main()
