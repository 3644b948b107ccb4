"""Above the grid: the question, how it was answered, and the few controls that change it."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMenu, QToolButton, QWidget

from spinegui.gui.commands.actions import Actions
from spinegui.gui.flow_layout import FlowLayout
from spinegui.gui.results.chips import Chips
from spinegui.gui.state.grading import Grading
from spinegui.gui.state.page import Page
from spinegui.gui.state.search import Search
from spinegui.gui.widgets import OneLine, action_button, column, label, row


class Header(QWidget):
    def __init__(self, search: Search, grading: Grading, actions: Actions) -> None:
        super().__init__()
        self._search, self._grading, self._actions = search, grading, actions
        self.title, self.facts = OneLine("title"), OneLine("dim")
        self.remarks = label(role="remark", wrap=True)
        self.chips = Chips(search)
        self._more = action_button(actions["more"])
        self._feedback = [action_button(actions[name]) for name in ("refine", "next_page")]
        menus = [self._menu_button(name) for name in ("Part", "Filter", "Method", "Export")]
        controls = row(*menus[:3], None, self._more, menus[3], spacing=0)
        self._marks = label(role="dim")
        self._feedback_row = QWidget()
        self._feedback_row.setLayout(row(self._marks, None, *self._feedback, spacing=0))
        self.grading_bar = self._grading_bar()
        parts = (
            self.title,
            self.facts,
            controls,
            self.chips,
            self._feedback_row,
            self.grading_bar,
            self.remarks,
        )
        self.setLayout(layout := column(*parts, spacing=3))
        layout.setContentsMargins(10, 7, 8, 5)
        search.answered.connect(self._refresh)
        grading.changed.connect(self._refresh)
        search.marked.connect(self._refresh)
        self._refresh()

    def _menu_button(self, name: str) -> QToolButton:
        menu: QMenu = self._actions.menu(name)
        widget = action_button(menu.menuAction())
        widget.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        return widget

    def _grading_bar(self) -> QWidget:
        bar, flow = QWidget(), FlowLayout()
        self.grading_text = OneLine("dim")
        for action in self._actions.menu("Grade").actions():
            if action.objectName().startswith(("type_", "severity_")):
                key = action_button(action, role="key")
                key.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextOnly)
                flow.addWidget(key)
        switches = [
            action_button(self._actions[name], text=False) for name in ("other_corner", "blind", "rater")
        ]
        bar.setLayout(column(line := row(self.grading_text, *switches, spacing=0), flow, spacing=2))
        line.setStretch(0, 1)
        bar.hide()
        return bar

    def _refresh(self) -> None:
        page, marks = self._search.page, list(self._search.marks.values())
        self.title.setText(_title(page) if page else "Matches")
        self.facts.setText(_facts(page) if page else "")
        remarks = [*self._search.remarks, *(page.result.remarks if page else ())]
        self.remarks.setText(" ".join(remarks))
        self.remarks.setVisible(bool(remarks))
        self._marks.setText(f"Marked: {marks.count(True)} right, {marks.count(False)} wrong")
        self._feedback_row.setVisible(bool(marks))
        self.grading_bar.setVisible(self._grading.active)
        if reading := self._grading.reading:
            self.grading_text.setText(f"{reading.rater} is grading the {reading.corner} corner")


def _title(page: Page) -> str:
    spans = page.result.query.spans
    first = spans[0].part or f"span {spans[0].start:g}:{spans[0].end:g}"
    what = first.capitalize() if len(spans) == 1 else f"{len(spans)} spans"
    return f"{what} of {'a sketch from ' if page.origin.bent else ''}{page.origin.body.id}"


def _facts(page: Page) -> str:
    result = page.result
    where = f"{result.collection} (simulated)" if result.simulated else result.collection
    mode = "preview from the tree" if page.preview else result.mode
    time = f"{result.seconds * 1000:.0f} ms" if result.seconds > 0.001 else "under 1 ms"
    return f"{len(result):,} of {result.searched:,} in {where} · {mode} · {result.query.method} · {time}"
