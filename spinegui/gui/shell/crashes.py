"""Turning an exception that nothing caught into a message and a log entry, so that the window stays."""

import logging
import sys
from logging.handlers import RotatingFileHandler
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QMessageBox, QWidget

from spinegui.errors import SpineError
from spinegui.gui.shell.prompts import tell
from spinegui.version import __version__


def report_crashes(window: QWidget, log_file: Path) -> None:
    log = logging.Logger("spinegui")
    handler = RotatingFileHandler(log_file, maxBytes=1 << 20, backupCount=1, encoding="utf-8", delay=True)
    handler.setFormatter(logging.Formatter(f"%(asctime)s spinegui {__version__} %(message)s"))
    log.addHandler(handler)

    def show(text: str) -> None:
        # A fault in painting comes again with every repaint, and one message is enough.
        if not any(box.isVisible() for box in window.findChildren(QMessageBox)):
            tell(window, text)

    def hook(kind: type[BaseException], error: BaseException, traceback: TracebackType | None) -> None:
        expected, text = isinstance(error, SpineError), str(error)
        if not expected:
            text = (
                f"Something unexpected went wrong ({kind.__name__}: {error}). "
                f"What you have done so far is saved.\n\nThe details are in {log_file}."
            )
        QTimer.singleShot(0, window, lambda: show(text))
        if not expected:  # Last, so that the message comes even if the log cannot be written.
            log.error("Unexpected exception", exc_info=(kind, error, traceback))
            handler.close()

    sys.excepthook = hook
