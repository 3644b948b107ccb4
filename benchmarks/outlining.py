"""How well the networks outline real and simulated films.

python -m benchmarks.outlining [whole-spine] [bare-films] [negatives] [altered] [simulated] [--model FILE]

Only searchable shapes count as found, unless a column says otherwise.
"""

import argparse
import csv
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.collections import DATA, print_table
from benchmarks.tracing import boundary_error
from spinegui import Collection
from spinegui.demo.films import simulate_film
from spinegui.formats.found import Found, FoundFilm, FoundShape
from spinegui.imaging.reader import read_radiograph
from spinegui.outlining.detection import detect
from spinegui.outlining.model import Model
from spinegui.outlining.picture import Picture
from spinegui.outlining.tally import FOUND, overlaps
from spinegui.records import Array, Shape

WHOLE_SPINE = DATA / "whole-spine"


@contextmanager
def outlined(sources: Sequence[Path], model: Path | None) -> Iterator[Collection]:
    with tempfile.TemporaryDirectory() as folder, Collection.create(Path(folder) / "films.spine") as study:
        study.import_sources(sources, outline=True, model=model)
        yield study


def searchable(study: Collection, film: str) -> list[Shape]:
    return [shape for shape in study.shapes_on(film) if shape.review != "doubtful"]


def labelled_corners() -> dict[str, dict[str, Array]]:
    """By film and level."""
    films: dict[str, dict[str, Array]] = defaultdict(dict)
    for row in csv.DictReader((WHOLE_SPINE / "corners.csv").read_text().splitlines()):
        films[row["film"]][row["level"]] = np.array([[row[f"x{n}"], row[f"y{n}"]] for n in "1234"], float)
    return films


def count_whole_spines(names: Sequence[str], model: Path | None) -> Counter[str]:
    counts: Counter[str] = Counter()
    truth = labelled_corners()
    with outlined([WHOLE_SPINE / "images" / f"{name}.jpg" for name in names], model) as study:
        for name in names:
            shapes, known = study.shapes_on(name), truth[name]
            table = overlaps([*known.values()], [shape.outline for shape in shapes]) >= FOUND
            sure = np.array([shape.review != "doubtful" for shape in shapes], bool)
            for level, row in zip(known, table, strict=True):
                counts.update(
                    {
                        level[0]: 1,
                        f"{level[0]} found": int(row[sure].any()),
                        f"{level[0]} seen": int(row.any()),
                    }
                )
                given = [shapes[n].level for n in np.flatnonzero(row & sure) if shapes[n].level]
                counts.update(levelled=len(given), right=given.count(level))
            # C2 has no corners in the table, and one film has them for its lumbar bodies alone.
            top = next(iter(known.values()))
            reach = 2 * np.ptp(top[:, 1]) if "C3" in known else np.inf
            for shape, hit in zip(shapes, table.any(axis=0), strict=True):
                above = 0 < top[:, 1].mean() - shape.outline[:, 1].max() < reach / 2
                if shape.review != "doubtful" and (hit or not above):
                    counts.update(shapes=1, strays=not hit, clear_strays=not hit and len(shape.unclear) < 2)
            counts["facing"] += study.film(name).facing == "right"
    return counts


def share(part: int, whole: int) -> str:
    return f"{part / max(whole, 1):.1%} ({part} of {whole})"


def print_whole_spines(title: str, columns: dict[str, Counter[str]]) -> None:
    def cells(counts: Counter[str]) -> list[str]:
        found = sum(counts[f"{letter} found"] for letter in "CTL")
        return [
            *(
                share(counts[f"{letter} {what}"], counts[letter])
                for what in ("found", "seen")
                for letter in "LTC"
            ),
            share(counts["strays"], counts["shapes"]),
            share(counts["clear_strays"], counts["strays"]),
            share(counts["levelled"], found),
            share(counts["right"], counts["levelled"]),
            str(counts["facing"]),
        ]

    names = [
        f"{region} {what}"
        for what in ("found", "found or doubtful")
        for region in ("Lumbar", "Thoracic", "Cervical")
    ]
    names += [
        "Searchable shapes on no labelled body",
        "Of those, with a clear corner",
        "Found bodies given a level",
        "Of those, right",
        "Films with the right facing",
    ]
    print_table(title, ["", *columns], zip(names, *map(cells, columns.values()), strict=True))


def whole_spine(model: Path | None) -> None:
    print_whole_spines("Whole-spine films", {"As shipped": count_whole_spines([*labelled_corners()], model)})


def bare_facings() -> dict[str, str]:
    return dict(list(csv.reader((DATA / "bare-films-facing.csv").read_text().splitlines()))[1:])


def bare_films(model: Path | None) -> None:
    facings = bare_facings()
    laterals = [name for name, facing in facings.items() if facing != "front view"]
    with outlined([DATA / "bare-films"], model) as study:
        given = [study.film(name).facing for name in laterals]
        rows = [
            (
                "Laterals with four bodies or more",
                share(sum(len(searchable(study, name)) >= 4 for name in laterals), len(laterals)),
            ),
            (
                "Wrong facings",
                sum(each not in (None, facings[name]) for each, name in zip(given, laterals, strict=True)),
            ),
            ("No facing", given.count(None)),
            (
                "Front views with any shape",
                sum(bool(study.shapes_on(name)) for name in facings if name not in laterals),
            ),
            ("Searchable and doubtful shapes", dict(Counter(shape.review for shape in study.shapes()))),
        ]
    print_table("Bare films", ["", ""], rows)


def negatives(model: Path | None) -> None:
    networks, counts = Model.load(model) if model else Model.shipped(), Counter[str]()
    for name, facing in bare_facings().items():
        if facing != "front view":
            picture = Picture(read_radiograph(DATA / "bare-films" / f"{name}.jpg").pixels)
            detections = detect(networks, picture), detect(networks, picture.inverted())
            own, again = ([body.outline for body in each.bodies if not body.reason] for each in detections)
            same = overlaps(own, again).max(axis=1, initial=0) > 0.95
            counts.update(bodies=len(own), same=int(same.sum()), wrong=detections[1].facing != facing)
    rows = [
        ("Bodies with the film's own outline", share(counts["same"], counts["bodies"])),
        ("Wrong facings", counts["wrong"]),
    ]
    print_table("Bare films as negatives", ["", ""], rows)


def alter(source: Path, target: Path, rng: np.random.Generator) -> Array:
    """Mirrors, turns, scales, regreys and adds noise. Returns the (2, 3) matrix from new pixels to old."""
    image = Image.fromarray(read_radiograph(source).pixels)
    scale, turn = rng.choice((0.7, 0.85, 1.2)), np.radians(rng.choice((-6, 6)))
    linear = np.array([[-np.cos(turn), -np.sin(turn)], [-np.sin(turn), np.cos(turn)]]) / scale
    size = np.ceil(abs(np.linalg.inv(linear)) @ image.size).astype(int)
    matrix = np.column_stack([linear, np.divide(image.size, 2) - linear @ size / 2])
    moved = image.transform(tuple(size), Image.Transform.AFFINE, matrix.ravel(), Image.Resampling.BICUBIC)
    greys = 10 + 230 * (np.asarray(moved) / 255) ** rng.choice((0.75, 1.3)) + rng.normal(0, 3, size[::-1])
    Image.fromarray(greys.clip(0, 255).astype(np.uint8)).save(target, quality=92)
    return matrix


def altered(model: Path | None) -> None:
    laterals = [name for name, facing in bare_facings().items() if facing != "front view"]
    sources = [DATA / "bare-films" / f"{name}.jpg" for name in laterals]
    rng, counts = np.random.default_rng(0), Counter[str]()
    with tempfile.TemporaryDirectory() as folder:
        matrices = [alter(path, Path(folder) / path.name, rng) for path in sources]
        with outlined(sources, model) as first, outlined([Path(folder)], model) as second:
            for name, matrix in zip(laterals, matrices, strict=True):
                before, after = searchable(first, name), searchable(second, name)
                back = [shape.outline @ matrix[:, :2].T + matrix[:, 2] for shape in after]
                for shape, row in zip(
                    before, overlaps([shape.outline for shape in before], back), strict=True
                ):
                    counts["bodies"] += 1
                    if row.max(initial=0) >= FOUND:
                        best = second.search(after[row.argmax()].id, part="anterior", within=[first], top=1)[
                            0
                        ]
                        counts.update(again=1, first=best.shape_id == shape.id)
    rows = [
        ("Bodies found again", share(counts["again"], counts["bodies"])),
        ("Whose `anterior` finds the original first", share(counts["first"], counts["again"])),
    ]
    print_table("Bare films mirrored, turned 6 degrees, rescaled, with other greys and noise", ["", ""], rows)


def simulated(model: Path | None, films: int = 160) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder, truth, rng = Path(name), {}, np.random.default_rng(0)
        for seed in range(films):
            region, facing = ("lumbar", "cervical")[seed % 2], ("right", "left")[seed // 2 % 2]
            truth[f"s{seed}"] = film = simulate_film(
                (9100, seed), region, facing, wear=rng.uniform(0.25, 0.7)
            )
            Image.fromarray(film.pixels).save(folder / f"s{seed}.jpg", quality=92)
        sets, errors = {"true": Found(), "detected": Found()}, []
        with outlined([folder], model) as study:
            for film_id, film in truth.items():
                shapes, place = searchable(study, film_id), FoundFilm(film_id, folder, facing=film.facing)
                table = overlaps(
                    [each.outline for each in film.vertebrae], [shape.outline for shape in shapes]
                )
                for found in sets.values():
                    found.films.append(place)
                for vertebra, row in zip(film.vertebrae, table, strict=True):
                    labels = {
                        "superior": vertebra.superior.severity or "none",
                        "inferior": vertebra.inferior.severity or "none",
                    }
                    sets["true"].shapes.append(
                        FoundShape(place, vertebra.outline, level=vertebra.level, attributes=labels)
                    )
                    if row.max(initial=0) >= FOUND:
                        outline = shapes[row.argmax()].outline
                        errors.append(boundary_error(outline, vertebra))
                        sets["detected"].shapes.append(
                            FoundShape(place, outline, level=vertebra.level, attributes=labels)
                        )
        rows = [
            ("Bodies found", share(len(errors), 5 * films)),
            (
                "Outline error, mean and 95th percentile",
                f"{np.mean(errors):.2%}, {np.percentile(errors, 95):.2%} of depth",
            ),
            *(
                (
                    f"Same severity in the top 20, {kind} outlines",
                    f"{_severity(folder / f'{kind}.spine', found):.3f}",
                )
                for kind, found in sets.items()
            ),
        ]
    print_table("Simulated films of seeds that training never saw", ["", ""], rows)


def _severity(path: Path, found: Found) -> float:
    with Collection.create(path) as study:
        study.add(found)
        labels = {shape.id: shape.attributes for shape in study.shapes()}
        shares = [
            np.mean(
                [
                    labels[m.shape_id][corner] == own[corner]
                    for m in study.search(shape_id, part=f"anterior-{corner}", other_subjects=True)
                ]
            )
            for shape_id, own in labels.items()
            for corner in ("superior", "inferior")
            if own[corner] != "none"
        ]
    return float(np.mean(shares))


PARTS = {
    "whole-spine": whole_spine,
    "bare-films": bare_films,
    "negatives": negatives,
    "altered": altered,
    "simulated": simulated,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART")
    parser.add_argument("--model", type=Path)
    given = parser.parse_args()
    for part in given.parts or PARTS:
        PARTS[part](given.model)
