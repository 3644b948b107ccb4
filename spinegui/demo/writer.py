"""Writing the demo's films and tables, and importing them as any others are."""

import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from PIL import Image

from spinegui.demo.cohort import FILMS, SHOWCASE_FILM, SHOWCASE_LEVEL, Person, cohort
from spinegui.demo.films import Region, SimulatedFilm, simulate_film
from spinegui.errors import CollectionError, ExportError
from spinegui.formats.atomic import replacing, unwritable
from spinegui.formats.tables.writer import Row, write_table
from spinegui.imaging.info import SIMULATED_MARK
from spinegui.records import Progress, Query, Span, no_progress
from spinegui.workers import in_parallel

FIRST_QUERY = Query(f"{SHOWCASE_FILM}_{SHOWCASE_LEVEL}", (Span.parse("anterior-superior"),))
"""A severe claw spur, which every demo has."""

SEED = 2008
OUTLINE_TABLE, SUBJECT_TABLE = "simulated-outlines.csv", "simulated-subjects.csv"

BARE_FOLDER = "simulated-bare-films"
_FILMS_TO_A_BARE_ONE = 50
_FILM_FOLDER = "simulated-films"
_OUTLINE_COLUMNS = (
    *("shape_id", "film", "image", "subject", "visit", "level", "facing", "source"),
    *("pixel_width", "pixel_height", "pixel_unit"),
    *("superior_type", "superior_severity", "inferior_type", "inferior_severity"),
    *("x", "y"),
)
_SUBJECT_COLUMNS = ("subject", "age", "sex")


def write_demo(
    folder: Path, progress: Progress = no_progress, seed: int = SEED, films: int = FILMS, reset: bool = False
) -> Path:
    """Makes FOLDER/demo.spine and returns its path. A demo that is already there is kept, unless it is `reset`.

    For every fifty `films` with outlines there is a bare one, to try automatic outlining on.
    """
    from spinegui.collection import Collection
    from spinegui.table.index.index_file import index_folder

    folder = Path(folder)
    path = folder / "demo.spine"
    if path.exists():
        try:
            with Collection.open(path) as existing:
                is_demo = existing.is_demo
        except CollectionError as error:
            raise ExportError(f"{error} Delete it, or choose another folder for the demo.") from None
        if not is_demo:
            raise _in_the_way(path)
        if not reset:
            return path

    outlines, subjects = write_sources(folder, progress, seed, films)
    bare = _write_bare_films(folder, seed, films // _FILMS_TO_A_BARE_ONE)
    # The collection gets its name only once it is whole.
    with replacing(path) as unfinished:
        unfinished.unlink()
        try:
            with Collection.create(unfinished) as collection:
                plan = collection.plan_import([outlines, *bare], metadata=[subjects], progress=progress)
                collection.run_import(plan, progress=progress, trust_facing=True)
                progress("Finishing the demo", 0, 0)
                collection.mark_as_demo()
            shutil.rmtree(index_folder(path), ignore_errors=True)
            with suppress(OSError):  # An index can always be built again.
                index_folder(unfinished).rename(index_folder(path))
        finally:
            shutil.rmtree(index_folder(unfinished), ignore_errors=True)
    return path


def write_sources(
    folder: Path, progress: Progress = no_progress, seed: int = SEED, films: int = FILMS
) -> tuple[Path, Path]:
    """Writes the films, and returns the paths of their outline table and their metadata table."""
    people = cohort(films, seed)
    outlines, subjects = folder / OUTLINE_TABLE, folder / SUBJECT_TABLE
    rows: list[Row] = []
    try:
        _check_ours(outlines, f"{','.join(_OUTLINE_COLUMNS[-3:])}\nsim-".encode())
        _check_ours(subjects, f"{','.join(_SUBJECT_COLUMNS)}\nsim-".encode())
        for person in people:
            _check_ours(folder / _image_name(person), SIMULATED_MARK)
        (folder / _FILM_FOLDER).mkdir(parents=True, exist_ok=True)
        progress("Simulating films", 0, len(people))
        for done, film_rows in enumerate(in_parallel(lambda one: list(_write_film(one, folder)), people), 1):
            rows += film_rows
            progress("Simulating films", done, len(people))
    except OSError as error:
        raise unwritable(folder, error) from None
    write_table(outlines, _OUTLINE_COLUMNS, rows, progress)
    write_table(
        subjects, _SUBJECT_COLUMNS, [(one.subject, one.age, one.sex) for one in people if one.visit == 1]
    )
    return outlines, subjects


def _write_bare_films(folder: Path, seed: int, count: int) -> list[Path]:
    paths = [folder / BARE_FOLDER / f"sim-bare-{number + 1}.jpg" for number in range(count)]
    try:
        for number, path in enumerate(paths):
            _check_ours(path, SIMULATED_MARK)
            path.parent.mkdir(exist_ok=True)
            region: Region = "cervical" if number % 2 else "lumbar"
            _save(
                simulate_film(
                    (seed, 2, number), region, "left" if number % 4 in (1, 2) else "right", wear=0.6
                ),
                path,
            )
    except OSError as error:
        raise unwritable(folder, error) from None
    return paths


def _save(film: SimulatedFilm, path: Path) -> None:
    Image.fromarray(film.pixels).save(path, quality=92, comment=SIMULATED_MARK)


def _write_film(person: Person, folder: Path) -> Iterator[Row]:
    """Writes the image, and yields its rows of the outline table."""
    import shapely

    film, image = person.simulate(), _image_name(person)
    _save(film, folder / image)
    pixel = round(film.spacing, 5)
    for vertebra in film.vertebrae[: len(person.levels)]:
        upper, lower = vertebra.superior, vertebra.inferior
        shape = (
            *(
                f"{person.film}_{vertebra.level}",
                person.film,
                image,
                person.subject,
                person.visit,
                vertebra.level,
            ),
            *(film.facing, "simulated", pixel, pixel, "mm"),
            *(upper.kind, upper.severity, lower.kind, lower.severity),
        )
        # Vertices that move the outline by under a twentieth of a pixel would only slow the import.
        ring = shapely.simplify(shapely.LinearRing(vertebra.outline), 0.05, preserve_topology=False)
        yield from ((*shape, x, y) for x, y in shapely.get_coordinates(ring)[:-1].round(2).tolist())


def _image_name(person: Person) -> str:
    return f"{_FILM_FOLDER}/{person.film}.jpg"


def _check_ours(path: Path, mark: bytes) -> None:
    """Refuses to replace a file, unless it is a demo's, as an interrupted run leaves them."""
    if path.exists():
        with path.open("rb") as file:
            if (start := file.read(512)) and mark not in start:
                raise _in_the_way(path)


def _in_the_way(path: Path) -> ExportError:
    return ExportError(f"{path} is not part of a demo and would be overwritten. Choose another folder.")
