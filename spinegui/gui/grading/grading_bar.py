"""While someone grades: who, which corner, how much is left, and the keys."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from spinegui.gui.matches.captions import grades_said
from spinegui.gui.shell.actions import Actions
from spinegui.gui.shell.flow_layout import FlowLayout
from spinegui.gui.shell.widgets import OneLine, action_button, column, row
from spinegui.gui.state.grading import Reading
from spinegui.gui.state.tiles import Tile


class GradingBar(QWidget):
    def __init__(self, actions: Actions) -> None:
        super().__init__()
        self.text, self.others, keys = OneLine(), OneLine("remark"), FlowLayout()
        for action in actions.menu("Grade").actions():
            if action.objectName().startswith(("type_", "severity_")):
                key = action_button(action, role="key")
                key.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextOnly)
                keys.addWidget(key)
        switches = [action_button(actions[name], text=False) for name in ("other_corner", "blind", "rater")]
        self.setLayout(
            layout := column(line := row(self.text, *switches, spacing=0), self.others, keys, spacing=0)
        )
        layout.setContentsMargins(10, 2, 8, 4)
        line.setStretch(0, 1)
        self.hide()

    def say(self, reading: Reading | None, left: int, total: int, current: Tile | None) -> None:
        self.setVisible(reading is not None)
        if reading:
            said = grades_said(current, reading.corner) if current else {}
            self.others.setVisible(reading.deciding and not reading.blind)
            self.others.setText(" · ".join(f"{rater}: {words}" for rater, words in said.items()))
            what = reading.other or f"the {reading.corner} corner"
            count = (
                f"{left:,} of {total:,} left" if left else f"all {total:,} done" if total else "none to grade"
            )
            self.text.setText(
                f"{reading.rater} is {'deciding' if reading.deciding else 'grading'} {what} · {count}"
            )
