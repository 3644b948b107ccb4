"""Colours, the style sheet and icons. Films and thumbnails are on black in both themes."""

from dataclasses import asdict, dataclass
from functools import cache
from importlib.resources import files
from pathlib import Path
from string import Template

import qtawesome
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QIcon, QPalette
from PySide6.QtWidgets import QApplication

# Amber and blue stay apart under every common colour blindness.
SPAN = QColor("#ffb224")
MATCH = QColor("#4cc2ff")
OUTLINE = QColor("#5fe0cd")
UNCHECKED = QColor("#c3b1ff")
LANDMARK = QColor("#ff8bd0")
RIGHT = QColor("#3dd68c")
WRONG = QColor("#ff6369")
FILM = QColor("#07090b")
ON_FILM = QColor("#e8ecf0")
DIM_ON_FILM = QColor("#98a3ae")
BONE = QColor("#2b343d")
STATE_COLOURS = {"checked": OUTLINE, "unchecked": UNCHECKED, "doubtful": WRONG, "excluded": DIM_ON_FILM}
"""The colour of an outline in each of its states."""


@dataclass(frozen=True)
class Theme:
    """The colours of the dark or the light look."""

    window: str
    base: str
    raised: str
    line: str
    text: str
    dim: str
    accent: str
    on_accent: str
    chosen: str
    notice: str
    on_notice: str


DARK = Theme(
    window="#171b20",
    base="#111418",
    raised="#242a31",
    line="#323a43",
    text="#e3e8ed",
    dim="#96a1ad",
    accent="#4cc2ff",
    on_accent="#06202e",
    chosen="#1d3a4d",
    notice="#382c12",
    on_notice="#ffd68a",
)
LIGHT = Theme(
    window="#f2f4f6",
    base="#ffffff",
    raised="#e2e7ec",
    line="#c5cdd5",
    text="#1a2027",
    dim="#56626e",
    accent="#0a6ebd",
    on_accent="#ffffff",
    chosen="#cfe6f8",
    notice="#fff1cf",
    on_notice="#5e4200",
)


def apply_theme(light: bool) -> None:
    theme = LIGHT if light else DARK
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    sheet = Template(files(__package__).joinpath("style.qss").read_text(encoding="utf-8")).substitute(
        asdict(theme)
    )
    if application.styleSheet() == sheet:
        return
    role = QPalette.ColorRole
    palette = QPalette(QColor(theme.raised), QColor(theme.window))
    for colour, roles in (
        (theme.base, (role.Base,)),
        (theme.raised, (role.AlternateBase, role.ToolTipBase)),
        (theme.line, (role.Mid,)),
        (theme.text, (role.Text, role.WindowText, role.ButtonText, role.ToolTipText, role.HighlightedText)),
        (theme.dim, (role.PlaceholderText,)),
        (theme.accent, (role.Accent, role.Link)),
        (theme.chosen, (role.Highlight,)),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in (role.Text, role.WindowText, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, faded(QColor(theme.dim), 0.6))
    application.styleHints().setColorScheme(Qt.ColorScheme.Light if light else Qt.ColorScheme.Dark)
    if not application.styleSheet():
        application.setStyle("Fusion")
    application.setPalette(palette)
    application.setStyleSheet(sheet)


@cache
def _icon_font() -> qtawesome.IconicFont:
    """Load the one font of icons. Left alone, qtawesome loads all its fonts, and on Windows installs them."""
    folder = Path(qtawesome.__file__).with_name("fonts")
    font, names = (next(folder.glob(f"materialdesignicons6-*.{ending}")).name for ending in ("ttf", "json"))
    return qtawesome.IconicFont(("mdi6", font, names, str(folder)))


def icon(name: str, colour: QColor | None = None) -> QIcon:
    """A Material Design icon, by default in the colour that text has now."""
    colour = colour or QApplication.palette().color(QPalette.ColorRole.Text)
    return _icon_font().icon(f"mdi6.{name}", color=colour, color_disabled=faded(colour, 0.3))


def closeness_colour(word: str, palette: QPalette) -> QColor:
    """The colour of a word under a match's name: the accent for `close`, and otherwise dim."""
    return (palette.accent() if word == "close" else palette.placeholderText()).color()


def application_icon() -> QIcon:
    return QIcon(str(files(__package__).joinpath("icon.svg")))


def faded(colour: QColor, opacity: float) -> QColor:
    return QColor(colour.red(), colour.green(), colour.blue(), round(255 * opacity))
