"""Whatever narrows or shapes the search, each as a chip that a click changes and a cross removes."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtWidgets import QFrame, QToolButton, QWidget

from spinegui.gui import theme
from spinegui.gui.flow_layout import FlowLayout
from spinegui.gui.state.search import Search
from spinegui.gui.widgets import caption, refill, row, tooltip

Remove = Callable[[], object]
_SWITCHES = {
    "other_subjects": "Other subjects",
    "one_per_subject": "One a subject",
    "corners_only": "With corners-only shapes",
    "anywhere": "Anywhere on the outline",
}


class Chip(QFrame):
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
    edit_wanted = Signal(str, int)
    """`filter`, `span` or `cut-off`, and which one."""

    def __init__(self, search: Search) -> None:
        super().__init__()
        self._search = search
        self._shown: list[str] = []
        self._flow = FlowLayout()
        self.setLayout(self._flow)
        self.hide()
        search.asked.connect(self.refresh)
        search.answered.connect(self.refresh)  # An edit of the query's outline ends its sketch.

    def refresh(self) -> None:
        if (texts := [text for text, *_ in self._entries()]) != self._shown:
            self._shown = texts
            self.rebuild()

    def rebuild(self) -> None:
        refill(self._flow, [self._chip(number, text) for number, text in enumerate(self._shown)])
        self.setVisible(bool(self._shown))

    def _chip(self, number: int, text: str) -> Chip:
        return Chip(
            text,
            lambda: self.edit_wanted.emit(*self._entries()[number][1]),
            lambda: self._entries()[number][2](),
        )

    def _entries(self) -> list[tuple[str, tuple[str, int], Remove]]:
        search, query = self._search, self._search.query

        def ask(changes: Mapping[str, Any]) -> Remove:
            return lambda: search.ask(**changes)

        entries: list[tuple[str, tuple[str, int], Remove]] = []
        for n, span in enumerate(query.spans if len(query.spans) > 1 else ()):
            text = f"{span.part or f'{span.start:g}:{span.end:g}'} × {span.weight:g}"
            entries.append((text, ("span", n), ask({"spans": query.spans[:n] + query.spans[n + 1 :]})))
        for n, rule in enumerate(query.where):
            entries.append(
                (_spoken(rule), ("filter", n), ask({"where": query.where[:n] + query.where[n + 1 :]}))
            )
        if query.max_distance is not None:
            entries.append((f"distance<={query.max_distance:g}", ("cut-off", 0), ask({"max_distance": None})))
        entries += [
            (text, ("", 0), ask({name: False})) for name, text in _SWITCHES.items() if getattr(query, name)
        ]
        if query.relevant or query.irrelevant or query.skip:
            text = f"Refined: {len(query.relevant)} right, {len(query.irrelevant)} wrong"
            entries.append(
                (text + (f", {len(query.skip)} seen" if query.skip else ""), ("", 0), search.unrefine)
            )
        if search.origin and search.origin.bent:
            entries.append(("Sketched", ("", 0), search.unbend))
        if search.extras.attribute:
            entries.append(
                (f"Showing {search.extras.attribute}", ("", 0), partial(search.want, attribute=None))
            )
        return entries


def _spoken(rule: str) -> str:
    for ending, words in (("!=", " is known"), ("=", " is missing")):
        if rule.endswith(ending):
            return rule.removesuffix(ending) + words
    return rule
