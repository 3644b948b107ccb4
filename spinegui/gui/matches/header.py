"""Above the grid: the question, how it was answered, and the few controls that change it."""

from collections.abc import Mapping

from PySide6.QtWidgets import QWidget

from spinegui.geometry.span_names import spans_words
from spinegui.gui.matches.chips import Chips, search_chips
from spinegui.gui.shell.actions import Actions
from spinegui.gui.shell.widgets import OneLine, action_button, capitalised, column, label, menu_button, row
from spinegui.gui.state.grading import Grading
from spinegui.gui.state.page import Page
from spinegui.gui.state.search import Search

_NOTHING_CLOSE = {
    "fair": "Nothing is close to this query: the best match is only fair.",
    "distant": "Nothing is close to this query: even the best match is distant.",
}


class Header(QWidget):
    """The title, controls, chips and remarks above the grid."""

    def __init__(self, search: Search, grading: Grading, actions: Actions) -> None:
        super().__init__()
        self._search, self._grading = search, grading
        self.title, self.facts, self.notice = OneLine("title"), OneLine("dim"), OneLine("remark")
        self.notice.hide()
        self.remarks = label(role="remark", wrap=True)
        self.chips = Chips(search, lambda: search_chips(search))
        self._checked_only = action_button(actions["checked_only"], role="small")
        facts = row(self.facts, self.notice, self._checked_only, spacing=0)
        for line in (self.facts, self.notice):
            facts.setStretchFactor(line, 1)
            line.setMinimumHeight(self._checked_only.sizeHint().height())
        part, narrow, method, export = (
            menu_button(actions.menu(n)) for n in ("Part", "Filter", "Method", "Export")
        )
        alike = [action_button(actions[name]) for name in ("same_region", "same_level")]
        self._controls = QWidget()
        self._controls.setLayout(
            row(part, narrow, *alike, method, None, action_button(actions["more"]), export, spacing=0)
        )
        self._marks = OneLine("dim")
        feedback = [action_button(actions[name]) for name in ("follow_marks", "refine", "next_page")]
        self._feedback_row = QWidget()
        self._feedback_row.setLayout(marks := row(self._marks, *feedback, spacing=0))
        marks.setStretch(0, 1)
        parts = (self.title, facts, self._controls, self.chips, self._feedback_row, self.remarks)
        self.setLayout(layout := column(*parts, spacing=2))
        layout.setContentsMargins(10, 4, 8, 4)
        for changed in (search.answered, search.marked, grading.changed):
            changed.connect(self._refresh)
        self._refresh()

    def show_closeness(self, closeness: Mapping[str, str]) -> None:
        """Say so if no match is close. That takes the place of the facts, so that the grid does not jump."""
        words = set(closeness.values())
        best = next((word for word in ("close", "fair", "distant") if word in words), "")
        self.notice.setText("" if self._grading.blind else _NOTHING_CLOSE.get(best, ""))
        self.notice.setVisible(bool(self.notice.text()))
        self.facts.setVisible(not self.notice.text())

    def _refresh(self) -> None:
        page, marks = self._search.page, list(self._search.marks.values())
        blind = self._grading.blind
        self.title.setText(_title(page, blind) if page else "Matches")
        self.facts.setText(_facts(page) if page else "")
        remarks = [] if blind else [*self._search.remarks, *(page.result.remarks if page else ())]
        self.remarks.setText(" ".join(remarks))
        self.remarks.setVisible(bool(remarks))
        self._marks.setText(f"Marked: {marks.count(True)} right, {marks.count(False)} wrong")
        self._feedback_row.setVisible(bool(marks) and not blind)
        shapes = (body.shape for tile in (page.tiles[1:] if page else ()) for body in tile.bodies)
        self._checked_only.setVisible(any(shape.review == "unchecked" for shape in shapes))


def _title(page: Page, blind: bool) -> str:
    query, origin = page.result.query, page.origin
    what, whose = spans_words(query.spans), "the query" if blind else origin.body.shape.label
    words = (capitalised(what), "" if query.disc else "of", "a sketch from" if origin.sketched else "", whose)
    return " ".join(filter(None, words))


def _facts(page: Page) -> str:
    result = page.result
    label = page.table.simulated(result.allowed)
    where = f"{result.collection} ({label})" if label else result.collection
    if result.query_is_simulated and not label:
        where += ", for a simulated query"
    mode = "preview from the tree" if page.preview else result.mode
    time = f"{result.seconds * 1000:.0f} ms" if result.seconds > 0.001 else "under 1 ms"
    return f"{len(result):,} of {result.searched:,} in {where} · {mode} · {result.query.method} · {time}"
