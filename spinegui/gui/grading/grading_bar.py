"""While someone grades: who, which corner, how much is left, and the keys."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QWidget

from spinegui.gui.matches.captions import grades_said
from spinegui.gui.shell.actions import Actions
from spinegui.gui.shell.flow_layout import FlowLayout
from spinegui.gui.shell.widgets import OneLine, action_button, caption, column, row
from spinegui.gui.state.grading import Reading
from spinegui.gui.state.scales import Scale
from spinegui.gui.state.tiles import Tile
from spinegui.store.grades import SCALES


class GradingBar(QWidget):
    """The strip under the list that is being graded, with a button for each key."""

    digit_pressed = Signal(int)
    """A digit has been pressed while an attribute is graded in place of a corner."""

    def __init__(self, actions: Actions) -> None:
        super().__init__()
        self.text, self.others, keys = OneLine(), OneLine("remark"), FlowLayout()
        self._corner_keys = [
            action_button(actions[f"{name}_{value}"], role="key") for name in SCALES for value in SCALES[name]
        ]
        self._digits = [QAction(str(digit), self) for digit in range(10)]
        self._digit_keys = [action_button(digit, role="key") for digit in self._digits]
        for digit, action in enumerate(self._digits):
            action.triggered.connect(lambda _=False, digit=digit: self.digit_pressed.emit(digit))
        for key in (*self._corner_keys, *self._digit_keys):
            key.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextOnly)
            keys.addWidget(key)
        self._lent: dict[QAction, list[QKeySequence]] = {}
        self._scale: Scale | None = None
        switches = [action_button(actions[name], text=False) for name in ("other_corner", "blind", "rater")]
        self.setLayout(
            layout := column(line := row(self.text, *switches, spacing=0), self.others, keys, spacing=0)
        )
        layout.setContentsMargins(10, 2, 8, 4)
        line.setStretch(0, 1)
        self.hide()

    def say(self, reading: Reading | None, left: int, total: int, current: Tile | None) -> None:
        self.setVisible(reading is not None)
        self._take_digits(reading.scale if reading and reading.attribute else ())
        if reading:
            said = grades_said(current, reading.corner) if current else {}
            self.others.setVisible(reading.deciding and not reading.blind)
            self.others.setText(" · ".join(f"{rater}: {words}" for rater, words in said.items()))
            what = reading.attribute or f"the {reading.corner} corner"
            count = (
                f"{left:,} of {total:,} left" if left else f"all {total:,} done" if total else "none to grade"
            )
            self.text.setText(
                f"{reading.rater} is {'deciding' if reading.deciding else 'grading'} {what} · {count}"
            )

    def _take_digits(self, wanted: Scale) -> None:
        """Show a scale's keys in place of a corner's keys, and borrow the digits from any command that has one."""
        if wanted == self._scale:
            return
        self._scale, texts = wanted, {key.digit: key.text for key in wanted}
        for key in self._corner_keys:
            key.setVisible(not wanted)
        for number, (digit, key) in enumerate(zip(self._digits, self._digit_keys, strict=True)):
            digit.setIconText(caption(texts.get(number, "")))
            key.setVisible(number in texts)
        while self._lent:
            action, shortcuts = self._lent.popitem()
            action.setShortcuts(shortcuts)
        for digit in self._digits:
            digit.setShortcuts([])
        if not wanted:
            return
        holders = {action.shortcut().toString(): action for action in self.window().findChildren(QAction)}
        for digit in self._digits:
            if holder := holders.get(digit.text()):
                if holder.objectName().startswith("severity_"):  # These give their digit themselves.
                    continue
                self._lent[holder] = holder.shortcuts()
                holder.setShortcuts([])
            digit.setShortcut(QKeySequence(digit.text()))
