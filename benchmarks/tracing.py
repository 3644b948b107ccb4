"""Four-click tracing on simulated films: its boundary error, and its time on a 2500x3000 film.

Run as `python -m benchmarks.tracing`.
"""

import time
from collections.abc import Iterator

import numpy as np
import shapely

from spinegui.demo.simulation import SimulatedFilm, SimulatedVertebra, simulate_film
from spinegui.geometry.frames import upright_matrix
from spinegui.imaging.tracing import trace_outline
from spinegui.records import Array, Film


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


def _films(count: int, size: tuple[int, int], bits: int) -> Iterator[tuple[str, SimulatedFilm]]:
    for seed in range(count):
        region, facing = ("lumbar", "cervical")[seed % 2], ("right", "left")[seed // 2 % 2]
        yield region, simulate_film((9000, seed), region, facing, size=size, bits=bits, wear=0.55)


def main() -> None:
    rng = np.random.default_rng(0)
    print("Simulated films. Errors are in % of body depth.")
    print("film       clicks off  bodies   mean  lumbar  cervical  95th pct  worst  untraced  median ms")
    for count, size, bits in ((40, (660, 920), 8), (8, (2500, 3000), 12)):
        films = list(_films(count, size, bits))
        for error in (0.02, 0.05):
            rows = []
            for region, film in films:
                for vertebra in film.vertebrae:
                    clicks = clicks_near(vertebra, error, rng)
                    start = time.perf_counter()
                    outline = traced(film, clicks)
                    seconds = time.perf_counter() - start
                    bare = shapely.get_coordinates(shapely.MultiPoint(clicks).convex_hull)
                    errors = [100 * boundary_error(ring, vertebra) for ring in (outline, bare)]
                    rows.append((*errors, region == "lumbar", 1000 * seconds))
            ours, untraced, lumbar, milliseconds = np.array(rows).T
            print(
                f"{size[0]:>4}x{size[1]:<4}  {error:>10.0%}  {len(rows):>6}  {ours.mean():5.2f}"
                f"  {ours[lumbar == 1].mean():6.2f}  {ours[lumbar == 0].mean():8.2f}"
                f"  {np.percentile(ours, 95):8.2f}  {ours.max():5.2f}  {untraced.mean():8.2f}"
                f"  {np.median(milliseconds):9.0f}"
            )


if __name__ == "__main__":
    main()
