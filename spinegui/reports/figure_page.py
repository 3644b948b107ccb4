"""A matplotlib page of an exact width, with fonts for users' text, saved without harm to an earlier file."""

from __future__ import annotations

import logging
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from spinegui.errors import ExportError, LimitError
from spinegui.formats.atomic import replacing
from spinegui.records import MAX_PIXELS, Progress, no_progress
from spinegui.version import __version__

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from matplotlib.ft2font import FT2Font
    from PIL.Image import Image

FIGURE_ENDINGS = (".png", ".tif", ".tiff", ".pdf", ".svg")
MM_AN_INCH = 25.4
MM_A_POINT = MM_AN_INCH / 72
INK, FAINT_INK = "#1a1a1a", "#595959"
ORANGE, BLUE = "#e8590c", "#0b62a4"

_FONT = "DejaVu Sans"
_STYLE = {
    "font.size": 7,
    "text.parse_math": False,
    "text.color": INK,
    "text.hinting": "no_hinting",
    "svg.fonttype": "none",
    "svg.hashsalt": "spinegui",
    "image.composite_image": False,
}
_style_lock = threading.Lock()
"""matplotlib's settings are global, so one figure is drawn at a time."""


def check_size(width_mm: float, dpi: float = 300) -> None:
    """Raises ExportError for a width or a resolution that no figure may have."""
    if not 40 <= width_mm <= 1200:
        raise ExportError(f"A figure is from 40 to 1,200 mm wide, not {width_mm:g}.")
    if not 50 <= dpi <= 2400:
        raise ExportError(f"A figure's resolution is from 50 to 2,400 dpi, not {dpi:g}.")


@contextmanager
def styled(text: str) -> Iterator[None]:
    """Sets matplotlib's own defaults in place of the user's, and fonts that between them hold all of `text`."""
    import matplotlib.style

    # It would warn of every fallback font that has no bold.
    logging.getLogger("matplotlib.font_manager").setLevel(logging.ERROR)
    with _style_lock, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # No installed font has it: it shows as a box.
        fonts = _fonts_for(text)
        # Journals ask for Type 42, but matplotlib embeds only TrueType soundly that way.
        is_true_type = all(str(font.fname).lower().endswith(".ttf") for font in fonts.values())
        own = {**_STYLE, "font.family": list(fonts), "pdf.fonttype": 42 if is_true_type else 3}
        style: list[Any] = ["default", own]
        with matplotlib.style.context(style):
            yield


def _fonts_for(text: str) -> dict[str, FT2Font]:
    """Finds fonts, by family: our own, and installed ones for the letters that it lacks."""
    from matplotlib import font_manager

    plain = {e.name for e in font_manager.fontManager.ttflist if e.style == "normal" and e.weight == 400}
    real = (name for name in plain if "LastResort" not in name.replace(" ", ""))
    fonts: dict[str, FT2Font] = {}
    lacking = set(filter(str.isprintable, text))
    for name in sorted(real, key=lambda name: (name != _FONT, "Sans" not in name, "Mono" in name, name)):
        if not lacking:
            break
        font = _font(name)
        if font and (held := {letter for letter in lacking if font.get_char_index(ord(letter))}):
            fonts[name] = font
            lacking -= held
    return fonts


def _font(name: str) -> FT2Font | None:
    from matplotlib import font_manager

    try:
        font = font_manager.get_font(font_manager.findfont(font_manager.FontProperties(family=[name])))
    except (OSError, RuntimeError):
        return None
    return font if font.scalable else None


def width_of(text: str, points: float) -> float:
    """Measures a text in mm. It is for use within `styled`."""
    from matplotlib.font_manager import FontProperties
    from matplotlib.textpath import text_to_path

    return (
        text_to_path.get_text_width_height_descent(text, FontProperties(size=points), False)[0] * MM_A_POINT
    )


def wrapped(text: str, points: float, room_mm: float) -> list[str]:
    """Breaks a text into lines that fit, after a space or an id's separator where there is one."""
    text, lines = " ".join(text.split()), []
    while (width := width_of(text, points)) > room_mm and len(text) > 1:
        end = max(1, min(len(text) - 1, int(len(text) * room_mm / width) + 2))
        while end > 1 and width_of(text[:end], points) > room_mm:
            end -= 1
        breaks = [text.rfind(" ", 0, end + 1), max(text.rfind(mark, 0, end) for mark in "_-.") + 1]
        end = next((place for place in breaks if place > end // 2), end)
        lines.append(text[:end])
        text = text[end:].lstrip()
    return [*lines, text]


def new_page() -> Figure:
    """Makes an empty white figure."""
    from matplotlib.figure import Figure

    return Figure(facecolor="white")


def sized(figure: Figure, width_mm: float, height_mm: float) -> Figure:
    """Sets a figure's size in mm, and returns it."""
    figure.set_size_inches(width_mm / MM_AN_INCH, height_mm / MM_AN_INCH)
    return figure


def page_picture(figure: Figure, dpi: float) -> Image:
    """Draws a figure in RGB without transparency, as journals want it, and then empties the figure."""
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from PIL import Image

    width, height = figure.get_size_inches()
    if width * height * dpi**2 > MAX_PIXELS:
        raise LimitError("That figure would pass 150 megapixels. Lower its resolution, or save it as PDF.")
    # matplotlib rounds down.
    figure.set_size_inches((round(width * dpi) + 0.01) / dpi, (round(height * dpi) + 0.01) / dpi)
    figure.set_dpi(dpi)
    with styled(_text_on(figure)):
        (canvas := FigureCanvasAgg(figure)).draw()
    _take_apart(figure)
    # Pillow lets go of the GIL while it converts, which a copy of these many bytes would not.
    return Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")


def save_page(figure: Figure, path: Path, dpi: float, progress: Progress = no_progress) -> None:
    """Writes a figure, and then empties it.

    The file names spinegui as its maker, so that an import does not take it for a film or a mask.
    """
    from PIL.PngImagePlugin import PngInfo

    ending, maker = path.suffix.lower(), f"spinegui {__version__}"
    with replacing(path) as temporary:
        progress(f"Writing {path.name}", 0, 0)
        if ending in (".pdf", ".svg"):
            metadata = {"Creator": maker, "CreationDate" if ending == ".pdf" else "Date": None}
            with styled(_text_on(figure)):
                figure.savefig(temporary, format=ending[1:], dpi=dpi, metadata=metadata)
            _take_apart(figure)
        else:
            (texts := PngInfo()).add_text("Software", maker)
            png = {"pnginfo": texts, "compress_level": 3}
            settings: dict[str, Any] = (
                png if ending == ".png" else {"software": maker, "compression": "tiff_lzw"}
            )
            page_picture(figure, dpi).save(temporary, dpi=(dpi, dpi), **settings)
        progress(f"Writing {path.name}", 1, 1)


def _take_apart(figure: Figure) -> None:
    """Frees a figure's artists one by one. The garbage collector would hold the GIL for all of them at once."""
    for axes in figure.axes:
        artists = [*axes.images, *axes.patches, *axes.lines, *axes.texts]
        while artists:
            artists.pop().remove()


def _text_on(figure: Figure) -> str:
    from matplotlib.text import Text

    return "0" + "".join(text.get_text() for text in figure.findobj(Text))
