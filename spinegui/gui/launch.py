"""Starting the window."""

import gc
import signal
import sys
from pathlib import Path

from platformdirs import user_data_path

from spinegui.gui.system_check import check_system
from spinegui.version import __version__


def launch(path: Path | None = None) -> int:
    """Open the window on a collection, an X-ray or a folder, and return the exit status when it closes."""
    check_system()
    from PySide6.QtCore import QTimer
    from PySide6.QtWidgets import QApplication

    from spinegui.gui.main_window import MainWindow
    from spinegui.gui.shell.crashes import report_crashes

    application = QApplication(sys.argv[:1])
    application.setApplicationName("spinegui")
    application.setApplicationVersion(__version__)
    application.setDesktopFileName("spinegui")
    window = MainWindow(user_data_path("spinegui", appauthor=False))
    report_crashes(window, window.preferences.folder / "spinegui.log")
    signal.signal(signal.SIGINT, lambda *_: QTimer.singleShot(0, window.close))
    tune_interpreter()
    window.show()
    window.files.start(path)
    return application.exec()


def tune_interpreter() -> None:
    """Keep Python's own pauses of the GUI thread short."""
    # While a worker runs Python, the GUI thread waits one interval for each of its turns.
    sys.setswitchinterval(0.0005)
    gc.freeze()  # Keeps the libraries' objects out of every later collection, which stops all threads.
