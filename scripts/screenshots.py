"""Takes the pictures of the README and the guide, by working the window on the simulated demo.

python -m scripts.screenshots
"""

import os
import tempfile
from pathlib import Path

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

from PIL import Image, ImageQt
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QWidget

from spinegui import Collection
from spinegui.demo import FIRST_QUERY
from spinegui.demo.writer import BARE_FOLDER
from tests.gui.driver import Driver
from tests.gui.jobs import add_filter, export_figure, pick

PICTURES = Path(__file__).resolve().parents[1] / "resources" / "screenshots"


def take(app: Driver, name: str, widget: QWidget | None = None) -> None:
    app.window.statusBar().clearMessage()
    for _ in range(2):  # The first painting asks for the thumbnails' crops.
        picture = (widget or app.window).grab()
        app.settle()
    ImageQt.fromqpixmap(picture).convert("RGB").save(PICTURES / f"{name}.jpg", quality=88, subsampling=0)


def the_job(app: Driver, folder: Path) -> None:
    app.window.files.start(None)
    app.settle()
    take(app, "demo")

    app.drag_along(FIRST_QUERY.shape_id, 0.62, 1.4)
    add_filter(app, "sex", "is one of", "female")
    add_filter(app, "age", "is over", "60")
    add_filter(app, "region", "is one of", "lumbar")
    app.command("other_subjects")
    for row, tile in enumerate(app.grid.tiles[1:10], 1):
        app.click_tile(row)
        severe = tile.body.shape.attributes.get("superior_severity") == "severe"
        app.command("mark_right" if severe else "mark_wrong")
    app.click_tile(1)
    take(app, "marks")

    app.press("Refine")
    app.command("grading")
    app.dialog.fields["Your name"].setText("reader 1")
    app.press("OK")
    app.click_tile(1)
    for tile in app.grid.tiles[1:4]:
        app.command(f"type_{tile.body.shape.attributes['superior_type']}")
        app.command(f"severity_{tile.body.shape.attributes['superior_severity']}")
    take(app, "grading")
    app.command("grading")

    export_figure(app, folder / "figure.png", {"How many": 13, "Resolution": 170})
    with Image.open(folder / "figure.png") as figure:
        figure.convert("RGB").save(PICTURES / "figure.jpg", quality=88, subsampling=0)


def the_browsing(app: Driver) -> None:
    app.search.ask(where=(), other_subjects=False)
    app.search.unrefine()
    app.settle()
    app.click_tile(2)
    app.command("side_by_side")
    take(app, "side-by-side", app.dialog)
    app.press("Close")

    app.command("show_gallery")
    pick(app, app.gallery.order, "superior_spur_ratio")
    app.click_thumbnail(1)
    take(app, "gallery")

    app.command("to_query")
    app.command("show_map")
    pick(app, app.map.colour, "superior_type")
    take(app, "map")


def the_import(app: Driver, folder: Path) -> None:
    Collection.create(folder / "study.spine").close()
    app.open(folder / "study.spine")
    app.press("Discard")
    app.command("show_matches")
    app.open(app.preferences.demo / BARE_FOLDER)
    app.dialog.resize(760, 420)
    take(app, "import", app.dialog)

    app.press("Import")
    app.press("Review them")
    take(app, "review")


def main() -> None:
    QApplication.setAttribute(Qt.ApplicationAttribute.AA_DontUseNativeDialogs)
    QApplication([])
    PICTURES.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as name:
        app = Driver(Path(name) / "home", (1366, 780))
        the_job(app, Path(name))
        the_browsing(app)
        the_import(app, Path(name))
        app.close()


if __name__ == "__main__":
    main()
