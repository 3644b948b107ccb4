"""The Summary tab: how common something is, or how large, in each group."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedWidget, QWidget

from spinegui.gui.matches.chips import ChipEntry, Chips, filter_chips, filter_text
from spinegui.gui.shell.widgets import EmptyState, OneLine, column, label, row, switch, tool_button
from spinegui.gui.state.search import Search
from spinegui.gui.study.summary_rows import SummaryRows
from spinegui.gui.study.summary_state import SummaryState
from spinegui.store.attribute_names import title_of

_EXAMPLES = {"Upper spurs": "superior_spur_ratio>=0.05", "Height loss of 20% or more": "height_loss>=0.2"}
_ADVICE = "Choose what to count or to average. Each group then gets its share or mean, with a 95% interval."


class SummaryPanel(QWidget):
    """The summary's table, under the buttons and chips that put its question."""

    edit_wanted = Signal(str, int)
    """`count`, `measure`, `by` or `filter`, and which one. One past the last asks for a new one."""
    export_wanted = Signal(bool)
    """An export is asked for. With True for a figure, and False for a table."""

    def __init__(self, state: SummaryState, search: Search, filter_button: QWidget) -> None:
        super().__init__()
        self.state, self._search = state, search
        self.title, self.remarks = OneLine("title"), label(role="remark", wrap=True)
        self.chips, self.table_rows = Chips(search, self._chips), SummaryRows()
        self.empty = EmptyState("sigma")
        self.people = switch("Per person", False, lambda on: state.change(per="subject" if on else "shape"))
        self.people.setToolTip("A person counts if any of their shapes does")
        self._exports = [
            tool_button("Table", partial(self.export_wanted.emit, False)),
            tool_button("Figure", partial(self.export_wanted.emit, True)),
        ]
        self._stack = QStackedWidget()
        self._stack.addWidget(self.empty)
        self._stack.addWidget(self.table_rows)
        controls = row(
            tool_button("Count…", lambda: self.edit_wanted.emit("count", len(state.question.count))),
            tool_button("Average…", lambda: self.edit_wanted.emit("measure", 0)),
            tool_button("Group by…", lambda: self.edit_wanted.emit("by", len(state.question.by))),
            filter_button,
            None,
            self.people,
            spacing=0,
        )
        head = column(self.title, controls, self.chips, spacing=2)
        head.setContentsMargins(10, 4, 8, 4)
        foot = column(self.remarks, row(None, label("Export", "dim"), *self._exports), spacing=2)
        foot.setContentsMargins(10, 4, 8, 2)
        self.setLayout(layout := column(head, self._stack, foot, spacing=0))
        layout.setStretch(1, 1)
        self.setFocusProxy(self._stack)
        self.chips.edit_wanted.connect(self.edit_wanted)
        state.asked.connect(self._show_question)
        state.answered.connect(self._show)
        self._show_question()
        self._show()

    def _chips(self) -> list[ChipEntry]:
        question, change = self.state.question, self.state.change

        def entries(field: str, say: Callable[[str], str]) -> list[ChipEntry]:
            texts = getattr(question, field)
            return [
                ChipEntry(say(text), partial(change, **{field: texts[:n] + texts[n + 1 :]}), (field, n))
                for n, text in enumerate(texts)
            ]

        what = entries("count", lambda rule: f"Count: {filter_text(rule)}")
        if question.measure:
            what = [
                ChipEntry(
                    f"Average: {title_of(question.measure)}", partial(change, measure=None), ("measure", 0)
                )
            ]
        return [*what, *entries("by", _group_text), *filter_chips(self._search)]

    def _show_question(self) -> None:
        self.people.setChecked(self.state.question.per == "subject")
        self.chips.refresh()

    def _show(self) -> None:
        summary, state = self.state.summary, self.state
        self.title.setText("Summary" if summary is None else summary.title)
        self.remarks.setText("" if summary is None else " ".join(summary.remarks))
        self.remarks.setVisible(bool(self.remarks.text()))
        self.table_rows.show_summary(summary)
        if summary is None and not state.trouble:
            self.empty.say(
                _ADVICE, [(name, partial(state.change, count=(rule,))) for name, rule in _EXAMPLES.items()]
            )
        else:
            self.empty.say(state.trouble or "No shape passes. Remove or loosen a filter above.")
        self._stack.setCurrentWidget(self.table_rows if summary else self.empty)
        for button in self._exports:
            button.setEnabled(bool(summary))


def _group_text(group: str) -> str:
    """Say a grouping, which is a name and perhaps its bands, as its chip does."""
    name, colon, bands = group.partition(":")
    return f"By {title_of(name)}{colon}{bands}"
