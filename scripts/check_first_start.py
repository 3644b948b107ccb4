"""Starts the installed `spinegui` as a new user would, waits for the demo's query to show, and closes it.

    xvfb-run -a python scripts/check_first_start.py xcb [SCREENSHOT.png]

The first argument is the Qt platform that the window must come up on. The user's own preferences are not touched.
"""

import faulthandler
import sys
import tempfile
from importlib.metadata import entry_points
from pathlib import Path
from unittest.mock import patch

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QMessageBox

from spinegui.gui.main_window import MainWindow
from spinegui.gui.state.search import PAGE

_PATIENCE_SECONDS = 180


def _is_ready(window: MainWindow) -> bool:
    return window.queues.idle and window.workspace.open_film is not None and bool(window.results.grid.tiles)


def _faults(window: MainWindow, platform: str) -> list[str]:
    grid = window.results.grid
    expected = {
        f"the platform is {platform}": QApplication.platformName() == platform,
        "the window is on the screen": window.windowHandle().isExposed(),
        "the icon can be drawn": not window.windowIcon().pixmap(32).isNull(),
        "the demo is open, and says so": window.workspace.is_demo and window.demo_banner.isVisible(),
        f"the grid shows the query and {PAGE} matches": grid.isVisible() and len(grid.tiles) == 1 + PAGE,
    }
    return [f"Not so: {claim}." for claim, holds in expected.items() if not holds]


def main(platform: str, screenshot: str = "") -> None:
    faulthandler.dump_traceback_later(_PATIENCE_SECONDS, exit=True)  # Also ends a hang on the way out.
    faults = ["The window closed before it showed a query."]

    def show(window: MainWindow) -> None:
        quiet = 0

        def look() -> None:
            nonlocal quiet
            quiet = quiet + 1 if _is_ready(window) else 0  # Painting the tiles sets off more work.
            boxes = [box.text() for box in window.findChildren(QMessageBox) if box.isVisible()]
            if boxes or quiet == 3:
                timer.stop()
                faults[:] = boxes or _faults(window, platform)
                if screenshot:
                    window.screen().grabWindow(window.winId()).save(screenshot)
                window.close()

        timer = QTimer(window, interval=200, timeout=look)
        timer.start()
        window.setVisible(True)

    with (
        tempfile.TemporaryDirectory() as home,
        patch("spinegui.gui.launch.user_data_path", return_value=Path(home)),
        patch.object(MainWindow, "show", show),
    ):
        status = entry_points(group="console_scripts")["spinegui"].load()([], standalone_mode=False)
        faults += [log.read_text("utf-8") for log in Path(home).glob("*.log")]
    if faults or status:
        sys.exit("\n".join([*faults, f"The window's exit status was {status}."]))
    print(f"The window opened on {platform}, showed the demo's query with {PAGE} matches, and closed.")


if __name__ == "__main__":
    main(*sys.argv[1:])
