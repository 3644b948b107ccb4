"""The gallery, the map, discs, several collections and real pictures in the window.

python -m benchmarks.browsing [--sizes 85000 850000]
"""

import time
from collections.abc import Callable, Iterator
from functools import partial

import imagecodecs
import numpy as np
from pydicom import uid
from pydicom.encaps import encapsulate
from PySide6.QtGui import QPixmapCache

from benchmarks.collections import DATA, FOLDER, cached, collection_path, print_table, sizes_asked
from benchmarks.timed_window import TimedWindow, timed_window
from spinegui import Collection
from spinegui.gui.state.page import Origin
from spinegui.records import Span
from tests.gui.driver import RIGHT
from tests.gui.jobs import pick
from tests.imaging.dicom_files import write_dicom
from tests.making import write_outlines

FRAMES = 40
Timing = tuple[str, float, float]
"""What was done, the seconds until it showed, and the longest that the window's thread was held."""


def repeated(app: TimedWindow, act: Callable[[int], object], times: int = 9) -> tuple[float, float]:
    """The median time to rest, and the longest stall."""
    timings = np.array([app.timed(lambda n=n: act(n)) for n in range(times)])
    return float(np.median(timings[:, 0])), float(timings[:, 1].max())


def gallery(app: TimedWindow) -> Iterator[Timing]:
    yield "Gallery: open", *app.timed(lambda: app.command("show_gallery", wait=False))
    for name in ("superior_spur_ratio", "unusual"):
        yield f"Gallery: sort by {name}", *app.timed(lambda name=name: pick(app, app.gallery.order, name))
    for kind, view in (("thumbnails", app.gallery.thumbnails), ("rows", app.gallery.table_rows)):
        bar = view.verticalScrollBar()
        yield (
            f"Gallery: a turn of the wheel, {kind}",
            *repeated(app, lambda n, view=view: app.wheel((40, 40), -1, view.viewport()), FRAMES),
        )
        yield (
            f"Gallery: a jump, {kind}",
            *repeated(app, lambda n, bar=bar: bar.setValue(bar.maximum() // 10 * (n + 1))),
        )
        yield f"Gallery: select all, {kind}", *app.timed(view.selectAll)
        view.selection.go_to(0)
        app.command("as_table")
    app.window.grading.rename("benchmark")
    app.command("grading")
    yield "Gallery: grade one and go on", *repeated(app, lambda n: app.command("type_none", wait=False))
    app.command("grading")
    for _ in range(9):
        app.command("undo")


def shape_map(app: TimedWindow) -> Iterator[Timing]:
    yield "Map: open", *app.timed(lambda: app.command("show_map", wait=False))
    yield "Map: colour by level", *app.timed(lambda: pick(app, app.map.colour, "level"))
    scatter, stamps = app.map.scatter, []

    def paint() -> None:
        scatter.repaint()
        app.flush_painting()
        stamps.append(time.perf_counter())

    path = np.array([200, 200]) + np.arange(FRAMES)[:, None] * (3, 2)
    _, stall = app.timed(lambda: app.drag(path, RIGHT, step=paint, widget=scatter))
    yield "Map: a frame of a pan", float(np.median(np.diff(stamps))), stall
    turn = np.exp(2j * np.pi * np.arange(FRAMES) / FRAMES)
    loop = scatter.viewport.to_screen(np.stack([turn.real, turn.imag], axis=1))
    app.drag(loop, widget=scatter, release=False)
    yield "Map: list a lasso of one SD", *app.timed(lambda: app.release(loop[-1], scatter))


def searches(app: TimedWindow) -> Iterator[Timing]:
    """From a click inside a body to its matches; the words that grade them come later."""
    app.command("show_matches")
    app.films.pick(0)
    app.settle()
    bodies = app.workspace.open_film.bodies[:-1]

    def click(number: int) -> None:
        app.click(app.on_film(bodies[number % len(bodies)].shape.landmarks.mean(0)), wait=False)

    for part in ("anterior", "disc-below"):
        app.search.ask(spans=(Span.parse(part),))
        app.timed(lambda: click(0))
        yield f"Search by {part}", *repeated(app, lambda n: click(n + 1))
    app.search.ask(spans=(Span.parse("anterior"),))
    nhanes = collection_path()
    app.command("search_another")
    yield "Add NHANES to the search", *app.timed(lambda: app.choose_file(nhanes))
    yield "Search both by anterior", *repeated(app, click)


def fill_with_jpeg_2000(collection: Collection) -> None:
    """The whole-spine films as an archive sends them: 12-bit DICOM in lossless JPEG 2000."""
    source, folder = DATA / "whole-spine", FOLDER / "jpeg-2000-films"
    with Collection.create(collection.path.with_name("plain.spine")) as plain:
        plain.import_sources(source / "corners.csv", facing="right", trace=True)
        shapes = list(plain.shapes())
        for film in {shape.film.id for shape in shapes}:
            pixels = plain.images.read(film).pixels.astype(np.uint16) * 16
            pixels += np.random.default_rng(0).integers(0, 16, pixels.shape, np.uint16)
            frame = imagecodecs.jpeg2k_encode(pixels, codecformat="j2k", bitspersample=12)
            tags = {"BitsStored": 12, "PixelData": encapsulate([frame])}
            write_dicom(folder / f"{film}.dcm", pixels, syntax=uid.JPEG2000Lossless, **tags)
    rows = [
        {
            "shape_id": s.id,
            "film": s.film.id,
            "level": s.level,
            "image": f"{s.film.id}.dcm",
            "outline": s.outline,
        }
        for s in shapes
    ]
    collection.import_sources(write_outlines(folder / "outlines.csv", rows), facing="right")
    collection.prepare_crops()


def pictures() -> list[tuple[str, ...]]:
    """From a new query until its page is painted with every picture, none of which the window has seen before."""
    path, seconds = cached("jpeg-2000", fill_with_jpeg_2000), []
    with timed_window(path) as app:
        collection = app.workspace.collection
        films = [entry.id for entry in collection.films()]
        decoding = sum(app.timed(partial(collection.images.read, film))[0] for film in films)
        app.search.ask(one_per_subject=True)
        for row in range(len(films)):
            app.films.pick(row)
            app.settle()
            app.view.frame_body(body := app.workspace.open_film.bodies[row % 15])
            app.settle()
            app.tabs.crops.forget()
            QPixmapCache.clear()
            started = time.perf_counter()
            app.search.ask(Origin(body), dragging=True)  # As the first move of a drag does.
            app.wait_until(lambda: app.queues.idle)
            app.flush_painting()
            seconds.append(time.perf_counter() - started)
            assert all(map(app.grid.crop_of, app.grid.tiles))
            app.settle()
        count = len(app.grid.tiles)
    return [(str(count), *map(shown, (decoding, *np.percentile(seconds[1:], (50, 95)))))]


def shown(seconds: float) -> str:
    return f"{1000 * seconds:,.0f} ms"


def main() -> None:
    sizes, cells = sizes_asked(__doc__, (85_000, 850_000)), dict[str, list[str]]()
    for size in sizes:
        with timed_window(collection_path(size)) as app:
            for name, seconds, stall in (*gallery(app), *shape_map(app), *searches(app)):
                cells.setdefault(name, []).append(f"{shown(seconds)} ({shown(stall)})")
    header = ("Work", *(f"{size:,} shapes" for size in sizes))
    print_table(
        "Until the window is at rest (and its longest stall)", header, ([n, *c] for n, c in cells.items())
    )
    header = ("Pictures, each of another film", "Decoding those films", "A page: median", "95th percentile")
    print_table("A page of real pictures from JPEG 2000 films", header, pictures())


if __name__ == "__main__":
    main()
