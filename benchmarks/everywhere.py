"""Every feature through Python, the command line and the window, at a usual size and at ten times that.

python -m benchmarks.everywhere [WORD...]     with words, only the groups named: imports, searches, films
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks import simulated_files
from benchmarks.collections import collection_path, print_table
from benchmarks.timed_window import TimedWindow, timed_window
from spinegui import Collection
from spinegui.reports import (
    export_batch,
    export_figure,
    export_map,
    export_result,
    export_shapes,
    export_sheet,
    read_queries,
    run_batch,
)
from tests.gui.jobs import add_filter
from tests.making import write_rows

SHAPES = 8500
_BATCH_ENDINGS = ("csv", "xlsx")
Timing = tuple[str, str, float | tuple[float, float]]
"""Feature, interface, and seconds; for the window also its longest stall."""

_FIRST_FRAME = """
import os, sys
from spinegui.gui.film.view import FilmView
paint = FilmView.paintEvent
FilmView.paintEvent = lambda view, event: (paint(view, event), view.film and os._exit(0))
from spinegui.cli import main
sys.argv = ["spinegui", sys.argv[1]]
main()
"""


def python(act: Callable[[], object]) -> float:
    started = time.perf_counter()
    act()
    return time.perf_counter() - started


def typed(*arguments: object, program: tuple[str, ...] = ("-m", "spinegui"), **environment: str) -> float:
    command = [sys.executable, *program, *map(str, arguments)]
    return python(
        lambda: subprocess.run(command, check=True, capture_output=True, env=os.environ | environment)
    )


def imports(folder: Path, times: int) -> Iterator[Timing]:
    for number, (kind, (write, films)) in enumerate(simulated_files.IMPORTS.items()):
        (source := folder / str(number)).mkdir()
        write(source, films * times)
        feature, trace = f"Import {kind} ({films} films)", write is simulated_files.corners
        with Collection.create(folder / f"python-{number}.spine") as study:
            yield (
                feature,
                "Python",
                python(partial(study.import_sources, source, facing="right", trace=trace)),
            )
            assert study.film_count() >= 0.7 * films * times, kind
        options = ["--facing", "right", *["--trace"] * trace]
        yield feature, "Command line", typed("import", folder / f"typed-{number}.spine", source, *options)
        Collection.create(path := folder / f"window-{number}.spine").close()
        with timed_window(path) as app:
            yield feature, "Window", app.timed(partial(_import_in_window, app, source, trace))


def _import_in_window(app: TimedWindow, source: Path, trace: bool) -> None:
    app.open(source)
    app.dialog.outline.setChecked(False)  # As in the other interfaces. Outlining has its own benchmark.
    for text in (*["Right"] * app.dialog.banner.isVisible(), *["Trace"] * trace, "Import", "Close"):
        app.press(text)


def searches(folder: Path, times: int) -> Iterator[Timing]:
    original = collection_path(SHAPES * times)
    path = shutil.copytree(original.parent, folder / "copy") / original.name
    with Collection.open(path) as study:
        ids = study.table().ids(np.random.default_rng(0).choice(SHAPES * times, 100 * times, replace=False))
    queries = write_rows(
        folder / "queries.csv", [{"shape_id": each, "part": "anterior-superior"} for each in ids]
    )
    search = ("search", path, ids[0], "--part", "anterior-superior")
    many = f"({SHAPES:,} shapes)"
    yield "Help", "Command line", typed("--help")
    yield (
        f"Start to first film {many}",
        "Window",
        typed(path, program=("-c", _FIRST_FRAME), XDG_DATA_HOME=str(folder)),
    )
    yield f"Open and search {many}", "Command line", typed(*search)
    yield (
        f"Filtered search {many}",
        "Command line",
        typed(*search, "--where", "level=L1,L2", "--where", "wedge_ratio<1"),
    )
    yield f"Feedback {many}", "Command line", typed(*search, "--relevant", ids[1], "--irrelevant", ids[2])
    for ending in _BATCH_ENDINGS:
        yield _batch_name(ending), "Command line", typed("batch", path, queries, "-o", folder / f"b.{ending}")
    yield (
        f"Map, PNG {many}",
        "Command line",
        typed("map", path, folder / "m.png", "--part", "anterior", "--colour", "level"),
    )
    yield from _searches_in_python(path, folder, ids, queries, many)
    with timed_window() as app:
        yield from _searches_in_window(app, path, folder, ids[0], queries, many)
        for ending in ("csv", "xlsx", "json", "pdf", "png"):
            feature, top = _export_name(ending), (20 if ending in ("pdf", "png") else 200) * times
            yield feature, "Window", app.timed(partial(_export_in_window, app, folder / f"w.{ending}", top))
            yield feature, "Command line", typed(*search, "--top", top, "--output", folder / f"t.{ending}")
            with Collection.open(path) as study:
                result = study.search(ids[0], part="anterior-superior", top=top)
                export = export_figure if ending in ("pdf", "png") else export_result
                yield feature, "Python", python(partial(export, study, result, folder / f"p.{ending}"))
        feature, sheet = f"Reading sheet of 200 matches {many}", folder / "sheet.html"
        yield feature, "Command line", typed(*search, "--top", 200, "--output", sheet)
        with Collection.open(path) as study:
            rows = study.search(ids[0], part="anterior-superior", top=200).rows
            yield feature, "Python", python(partial(export_sheet, study, sheet, rows=rows))
        while len(app.matches) < 200 and app.search.has_more:
            app.command("more")
        yield feature, "Window", app.timed(partial(_sheet_in_window, app, folder / "window-sheet.html"))
        for number, kind in enumerate(("shapes", "outlines", "labelme", "grades")):
            feature, ending = f"Export {kind} {many}", "" if kind == "labelme" else ".csv"
            yield feature, "Command line", typed("export", path, folder / f"t-{kind}{ending}", "--as", kind)
            with Collection.open(path) as study:
                yield (
                    feature,
                    "Python",
                    python(partial(export_shapes, study, folder / f"p-{kind}{ending}", kind)),
                )
            yield (
                feature,
                "Window",
                app.timed(partial(_export_shapes_in_window, app, folder / f"w-{kind}{ending}", number)),
            )


def _batch_name(ending: str) -> str:
    return f"Batch, {ending.upper()} (100 queries on {SHAPES:,} shapes)"


def _export_name(ending: str) -> str:
    return (
        f"Figure, {ending.upper()} (20 matches)"
        if ending in ("pdf", "png")
        else f"Result list, {ending.upper()} (200 matches)"
    )


def _searches_in_python(
    path: Path, folder: Path, ids: list[str], queries: Path, many: str
) -> Iterator[Timing]:
    with Collection.open(path) as study:
        search = partial(study.search, ids[0], part="anterior-superior")
        yield f"Open and search {many}", "Python", python(search)
        yield (
            f"Filtered search {many}",
            "Python",
            python(partial(search, where=["level=L1,L2", "wedge_ratio<1"])),
        )
        yield f"Feedback {many}", "Python", python(partial(search, relevant=ids[1:2], irrelevant=ids[2:3]))
        outline = study.shape(ids[0]).outline * (1.05, 1)
        yield (
            f"Edit, then search {many}",
            "Python",
            python(lambda: (study.edit.set_outline(ids[0], outline), search())),
        )

        def batch(output: Path) -> None:
            export_batch(study, run_batch(study, read_queries(queries)), output)

        for ending in _BATCH_ENDINGS:
            yield _batch_name(ending), "Python", python(partial(batch, folder / f"b.{ending}"))
        yield (
            f"Map, PNG {many}",
            "Python",
            python(partial(export_map, study, "anterior", folder / "m.png", colour="level")),
        )


def _searches_in_window(
    app: TimedWindow, path: Path, folder: Path, shape_id: str, queries: Path, many: str
) -> Iterator[Timing]:
    def open_and_search() -> None:
        app.open(path)
        app.find(shape_id)
        app.command("part_anterior-superior")

    def scroll(widget: object, notches: int, settle: bool) -> None:
        for _ in range(40):
            app.wheel((40, 40), notches, widget)
            app.settle() if settle else app.flush_painting()

    def refine() -> None:
        app.click_tile(1)
        for name in ("mark_right", "mark_wrong", "refine"):
            app.command(name)

    def batch(ending: str) -> None:
        app.command("batch")
        app.press("OK")
        app.choose_file(queries)
        app.choose_file(folder / f"window-batch.{ending}")
        app.press("Close")

    yield f"Open and search {many}", "Window", app.timed(open_and_search)
    app.films.find_box.clear()
    yield (
        f"Scroll the films, 40 steps {many}",
        "Window",
        app.timed(partial(scroll, app.films.table.viewport(), -20, False)),
    )
    yield (
        f"Scroll the matches, 40 steps {many}",
        "Window",
        app.timed(partial(scroll, app.grid.viewport(), -3, True)),
    )
    for ending in _BATCH_ENDINGS:
        yield _batch_name(ending), "Window", app.timed(partial(batch, ending))
    yield (
        f"Filtered search {many}",
        "Window",
        app.timed(partial(add_filter, app, "region", "is one of", "lumbar")),
    )
    yield f"Feedback {many}", "Window", app.timed(refine)
    app.command("tool_edit")
    tip = app.on_outline(shape_id, 1.0)
    yield f"Edit, then search {many}", "Window", app.timed(partial(app.drag, [tip, tip + 8, tip + 12]))


def _export_in_window(app: TimedWindow, path: Path, top: int) -> None:
    app.command("export_figure" if path.suffix in (".pdf", ".png") else "export_results")
    app.dialog.fields["How many"].setValue(top)
    app.press("OK")
    app.choose_file(path)
    assert path.exists()


def _sheet_in_window(app: TimedWindow, path: Path) -> None:
    app.command("sheet")
    app.press("Write")
    app.choose_file(path)
    app.press("Close")


def _export_shapes_in_window(app: TimedWindow, path: Path, choice: int) -> None:
    if not path.suffix:
        path.mkdir()
    app.command("export_shapes")
    app.dialog.fields["What"].setCurrentIndex(choice)
    app.press("OK")
    app.choose_file(path)


def films(folder: Path, times: int) -> Iterator[Timing]:
    (small := folder / "one").mkdir()
    simulated_files.dicom(small, 1, (round(790 * times**0.5), round(950 * times**0.5)))
    (full := folder / "many").mkdir()
    simulated_files.dicom(full, 20 * times + 1, outlined=True)
    with Collection.create(path := folder / "films.spine") as study:
        study.import_sources(full)
    with Collection.open(shutil.copy(path, folder / "figure.spine")) as study:
        table = study.table()
        result = study.search(table.ids(table.where())[0], part="anterior", top=20 * times)
        for source in ("full-size DICOM", "the kept crops"):
            draw = partial(export_figure, study, result, folder / "figure.pdf")
            yield f"Figure, PDF, from {source} (20 matches)", "Python", python(draw)
    with timed_window(path) as app:

        def thumbnails() -> None:
            app.command("part_anterior")
            while (
                app.search.has_more
                or app.grid.verticalScrollBar().value() < app.grid.verticalScrollBar().maximum()
            ):
                app.wheel((40, 40), -3, app.grid.viewport())
                app.settle()

        yield "Thumbnails from full-size DICOM (20)", "Window", app.timed(thumbnails)
        app.preferences.set("outline_at_once", False)
        yield "Open a DICOM film (0.75 megapixels)", "Window", app.timed(partial(app.open, small / "0.dcm"))


def _seconds(value: float) -> str:
    return f"{value * 1000:.0f} ms" if value < 1 else f"{value:.1f} s"


def main() -> None:
    for group in (imports, searches, films):
        if sys.argv[1:] and group.__name__ not in sys.argv[1:]:
            continue
        seconds: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
        stalls: dict[str, float] = {}
        for times in (1, 10):
            with tempfile.TemporaryDirectory() as folder:
                for feature, interface, timing in group(Path(folder), times):
                    taken, stall = timing if isinstance(timing, tuple) else (timing, None)
                    seconds[feature][interface].append(taken)
                    if stall is not None:
                        stalls[feature] = max(stall, stalls.get(feature, 0))
        interfaces = ("Python", "Command line", "Window")
        rows = [
            (
                feature,
                *(" → ".join(map(_seconds, each[name])) for name in interfaces),
                _seconds(stalls[feature]) if feature in stalls else "",
            )
            for feature, each in seconds.items()
        ]
        print_table(
            f"{group.__name__.capitalize()}: usual size → ten times that",
            ("Work (usual size)", *interfaces, "Longest stall"),
            rows,
        )


if __name__ == "__main__":
    main()
