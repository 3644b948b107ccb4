"""Whatever narrows or shapes the search, each as a chip that a click changes and a cross removes."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtWidgets import QFrame, QToolButton, QWidget

from spinegui.geometry.span_names import span_words
from spinegui.gui.shell import theme
from spinegui.gui.shell.flow_layout import FlowLayout
from spinegui.gui.shell.widgets import caption, refill, row, tooltip
from spinegui.gui.state.search import Search
from spinegui.records.queries import FIRST
from spinegui.store.attribute_names import title_of

Remove = Callable[[], object]
_SWITCHES = {
    "other_subjects": "Other subjects",
    "one_per_subject": "One a subject",
    "corners_only": "With corners-only shapes",
    "anywhere": "Anywhere on the outline",
}


class ChipEntry(NamedTuple):
    """What one chip says, and what removes and edits it."""

    text: str
    remove: Remove
    editor: tuple[str, int] = ("", 0)
    """The kind and the number of what a click edits, as `Chips.edit_wanted` gives them."""


class Chip(QFrame):
    """A small label that a click edits and its cross removes."""

    def __init__(self, text: str, edit: Callable[[], object], remove: Remove) -> None:
        super().__init__()
        self.setProperty("role", "chip")
        self.text = text
        short = self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, 260)
        self.name, self.cross = QToolButton(), QToolButton()
        self.name.setText(caption(short))
        self.name.setToolTip(tooltip(text))
        self.name.clicked.connect(lambda: edit())
        self.cross.setIcon(theme.icon("close"))
        self.cross.setIconSize(QSize(13, 13))
        self.cross.clicked.connect(lambda: remove())
        self.cross.setAccessibleName(f"Remove {text}")
        self.setLayout(layout := row(self.name, self.cross, spacing=0))
        layout.setContentsMargins(5, 1, 3, 1)


class Chips(QWidget):
    """The row of chips, which follows the search."""

    edit_wanted = Signal(str, int)
    """`filter`, `span` or `cut-off`, and which one."""

    def __init__(self, search: Search, entries: Callable[[], list[ChipEntry]]) -> None:
        super().__init__()
        self._entries = entries
        self._shown: list[str] = []
        self._flow = FlowLayout()
        self.setLayout(self._flow)
        self.hide()
        search.asked.connect(self.refresh)
        search.answered.connect(self.refresh)  # An edit of the query's outline ends its sketch.

    def refresh(self) -> None:
        if (texts := [entry.text for entry in self._entries()]) != self._shown:
            self._shown = texts
            self.rebuild()

    def rebuild(self) -> None:
        refill(self._flow, [self._chip(number, text) for number, text in enumerate(self._shown)])
        self.setVisible(bool(self._shown))

    def _chip(self, number: int, text: str) -> Chip:
        return Chip(
            text,
            lambda: self.edit_wanted.emit(*self._entries()[number].editor),
            lambda: self._entries()[number].remove(),
        )


def filter_chips(search: Search) -> list[ChipEntry]:
    """List the chips of the filters and collections, which narrow the gallery and the map too."""
    where, within = search.query.where, search.query.within
    names = " and ".join("this collection" if path == FIRST else Path(path).name for path in within)
    scope = [ChipEntry(f"In {names}", partial(search.ask, within=()))] if within else []
    return scope + [
        ChipEntry(filter_text(rule), partial(search.ask, where=where[:n] + where[n + 1 :]), ("filter", n))
        for n, rule in enumerate(where)
    ]


def search_chips(search: Search) -> list[ChipEntry]:
    """List all the chips above the matches."""
    query, spans = search.query, search.query.spans
    entries = [
        ChipEntry(
            f"{span_words(span)} × {span.weight:g}",
            partial(search.ask, spans=spans[:n] + spans[n + 1 :]),
            ("span", n),
        )
        for n, span in enumerate(spans if len(spans) > 1 else ())
    ]
    entries += filter_chips(search)
    if query.max_distance is not None:
        entries.append(
            ChipEntry(
                f"distance<={query.max_distance:g}", partial(search.ask, max_distance=None), ("cut-off", 0)
            )
        )
    for name, text in _SWITCHES.items():
        if getattr(query, name):
            off: dict[str, Any] = {name: False}
            entries.append(ChipEntry(text, partial(search.ask, **off)))
    if query.relevant or query.irrelevant or query.skip:
        text = f"Refined: {len(query.relevant)} right, {len(query.irrelevant)} wrong"
        entries.append(ChipEntry(text + (f", {len(query.skip)} seen" if query.skip else ""), search.unrefine))
    if search.origin and search.origin.sketched:
        entries.append(ChipEntry("Sketched", search.discard_sketch))
    if search.extras.attribute:
        entries.append(
            ChipEntry(f"Showing {title_of(search.extras.attribute)}", partial(search.want, attribute=None))
        )
    return entries


def filter_text(rule: str) -> str:
    """Say a filter as its chip does."""
    if (parts := re.fullmatch(r"(\w+)([<>=!]+)(.*)", rule)) and title_of(parts[1]) != parts[1]:
        name, sign, rest = parts.groups()
        rule = f"{title_of(name)} {sign} {rest}" if rest else title_of(name) + sign
    for ending, words in (("!=", " is known"), ("=", " is missing")):
        if rule.endswith(ending):
            return rule.removesuffix(ending) + words
    return rule
