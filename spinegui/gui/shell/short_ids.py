"""Fitting long ids into little room, so that two of them never look alike."""

import re
from collections.abc import Iterable
from os.path import commonprefix

from PySide6.QtCore import Qt
from PySide6.QtGui import QFontMetrics


def shortened(metrics: QFontMetrics, text: str, others: Iterable[str], width: float) -> str:
    """Shorten a text to `width`, keeping the word in which it differs from any of `others` that would look alike."""

    def elided(each: str, mode: Qt.TextElideMode = Qt.TextElideMode.ElideMiddle) -> str:
        return metrics.elidedText(each, mode, int(width))

    if (short := elided(text)) == text:
        return text
    start, _, end = short.partition("…")
    # The middle of an id is often the date that tells two visits apart.
    alike = [each for each in others if each != text and each.startswith(start) and each.endswith(end)]
    if not alike:
        return short
    differs = max(len(commonprefix([text, each])) for each in alike)  # noqa: RUF071
    word = re.sub(r"^.*[_ /]", "", text[:differs])[-8:]
    rest = text[differs - len(word) :]
    needed = "…" + rest[: len(word) + 8] + "…"
    while start and metrics.horizontalAdvance(start + needed) > width:
        start = start[:-1]
    return elided(f"{start}…{rest}", Qt.TextElideMode.ElideRight)
