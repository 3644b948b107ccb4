"""How live the window is: from a mouse move to the repainted grid, and frames of the X-ray beside matplotlib's.

python -m benchmarks.window [--sizes 85000 1000000]
"""

import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

from benchmarks.collections import collection_path, print_table, sizes_asked
from benchmarks.timed_window import TimedWindow, timed_window
from spinegui.demo.films import simulate_film
from spinegui.records import Array
from tests.gui.driver import LEFT, MIDDLE, RIGHT
from tests.imaging.dicom_files import write_dicom

DRAGS, MOVES, FRAMES = 16, 20, 60


def drag_latencies(app: TimedWindow) -> tuple[list[float], int]:
    """Seconds from each mouse move to its own answer painted, and how many answers came from the tree."""
    random, seconds, previews = np.random.default_rng(0), [], 0
    moved = 0.0

    def await_grid() -> None:
        nonlocal moved, previews
        if app.queues["search"].pending:
            app.wait_until(lambda: not app.queues["search"].pending)
            app.flush_painting()
            seconds.append(time.perf_counter() - moved)
            previews += app.search.page.preview
        moved = time.perf_counter()

    for row in random.choice(len(app.films.entries), DRAGS):
        app.films.pick(int(row))
        app.settle()
        app.view.frame_body(body := random.choice(app.workspace.open_film.bodies))
        start = random.uniform(0, 4)
        points = app.on_outline(
            body.id, np.linspace(start, start + random.choice([-1, 1]) * random.uniform(0.6, 2), MOVES)
        )
        moved = time.perf_counter()
        app.drag(points, step=await_grid)
    return seconds, previews


def browsing(app: TimedWindow) -> tuple[str, str]:
    """How many films there are, and the time for one turn of the wheel over their list."""
    stamps = []
    for _ in range(FRAMES):
        app.wheel((40, 40), -50, app.films.table.viewport())
        app.flush_painting()
        stamps.append(time.perf_counter())
    return f"{len(app.films.entries):,}", f"{1000 * np.median(np.diff(stamps)):.1f} ms"


def our_frames(app: TimedWindow, button: object, zoom: float) -> float:
    app.view.fit()
    app.view.zoom_by(zoom)
    stamps = []

    def paint() -> None:
        app.view.repaint()
        stamps.append(time.perf_counter())

    app.drag(np.array([40, 300]) + np.arange(FRAMES)[:, None] * (3, -2), button, step=paint)
    return float(np.median(np.diff(stamps)))


def matplotlib_frames(pixels: Array, size: tuple[int, int], zoom: float) -> dict[str, float]:
    """An image on bare axes of the same size, resampled before it is coloured, which is its quicker way."""
    from matplotlib.backends.backend_qtagg import FigureCanvasQTAgg
    from matplotlib.figure import Figure

    canvas = FigureCanvasQTAgg(Figure())
    axes = canvas.figure.add_axes((0, 0, 1, 1))
    axes.set_axis_off()
    image = axes.imshow(pixels, cmap="gray", interpolation="bilinear", interpolation_stage="data")
    canvas.resize(*size)
    canvas.show()
    middle, half = len(pixels) / 2, len(pixels) / 2 / zoom

    def look(shift: float, scale: float) -> None:
        axes.set_xlim(middle + shift - half * scale, middle + shift + half * scale)
        axes.set_ylim(middle + half * scale, middle - half * scale)

    def median(change: Callable[[int], object]) -> float:
        look(0, 1)
        stamps = []
        for frame in range(12):
            change(frame)
            canvas.draw()
            canvas.repaint()
            stamps.append(time.perf_counter())
        return float(np.median(np.diff(stamps)))

    seconds = {
        "Pan": median(lambda frame: look(10 * frame, 1)),
        "Zoom": median(lambda frame: look(0, 0.98**frame)),
        "Window": median(lambda frame: image.set_clim(100 * frame, 60_000)),
    }
    canvas.close()
    return seconds


def main() -> None:
    rows = []
    for size in sizes_asked(__doc__, (85_000, 1_000_000)):
        with timed_window(collection_path(size)) as app:
            (seconds, previews), films = drag_latencies(app), browsing(app)
        median, high = 1000 * np.percentile(seconds, (50, 95))
        rows.append((f"{size:,}", len(seconds), f"{median:.0f} ms", f"{high:.0f} ms", previews, *films))
    print_table(
        "Mouse move to repainted grid",
        ("Shapes", "Moves", "Median", "95th percentile", "From the tree", "Films", "A step of their list"),
        rows,
    )

    pixels, rows = simulate_film(0, size=(3000, 3000), bits=16).pixels, []
    with (
        tempfile.TemporaryDirectory() as folder,
        timed_window(write_dicom(Path(folder) / "film.dcm", pixels)) as app,
    ):
        app.command("tool_window")
        for name, zoom in (("fitted", 1), ("zoomed 3x", 3)):
            theirs = matplotlib_frames(pixels, app.view.size().toTuple(), zoom)
            for work, button in (("Pan", MIDDLE), ("Zoom", RIGHT), ("Window", LEFT)):
                ours = our_frames(app, button, zoom)
                rows.append(
                    (
                        f"{work}, {name}",
                        f"{1000 * ours:.1f} ms",
                        f"{1000 * theirs[work]:.0f} ms",
                        f"{theirs[work] / ours:.0f}x",
                    )
                )
        title = "A frame of a 3000 x 3000 16-bit film (ours with its outlines), in a view of {} x {}".format(
            *app.view.size().toTuple()
        )
    print_table(title, ("Work", "spinegui", "matplotlib", "Ratio"), rows)


if __name__ == "__main__":
    main()
