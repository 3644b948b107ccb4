"""Whether an export is coded, and which of the attributes that it would leave out it is to keep."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from spinegui.gui.shell.preferences import Preferences
from spinegui.gui.shell.widgets import column, label, tick_box

_ROWS_IN_VIEW = 7


class KeepList(QWidget):
    """The ticks are never remembered: a name that is safe in one collection may not be in the next."""

    def __init__(self, left_out: Sequence[str]) -> None:
        super().__init__()
        self.names = QListWidget()
        for name in left_out:
            QListWidgetItem(name, self.names).setCheckState(Qt.CheckState.Unchecked)
        rows = min(len(left_out), _ROWS_IN_VIEW)
        self.names.setFixedHeight(rows * self.names.sizeHintForRow(0) + 2 * self.names.frameWidth() + 6)
        text = "These attributes may identify a patient, so coded exports omit them. Tick any that is safe to keep."
        self.setLayout(
            column(
                label(
                    text if left_out else "All the attributes here are known to name nobody.",
                    "dim",
                    wrap=True,
                ),
                self.names,
            )
        )
        self.names.setVisible(bool(left_out))

    @property
    def ticked(self) -> tuple[str, ...]:
        items = map(self.names.item, range(self.names.count()))
        return tuple(item.text() for item in items if item.checkState() == Qt.CheckState.Checked)


class CodedChoice(QWidget):
    def __init__(self, preferences: Preferences, left_out: Sequence[str]) -> None:
        super().__init__()
        self.left_out = left_out
        self.box = tick_box("Coded ids, without identifying details", checked=preferences.get("coded", False))
        self.list = KeepList(left_out)
        self.setLayout(column(self.box, self.list))
        self.list.setEnabled(self.box.isChecked())
        self.box.toggled.connect(self.list.setEnabled)
        self.box.toggled.connect(lambda checked: preferences.set("coded", checked))

    @property
    def coding(self) -> dict[str, Any]:
        """As the keywords `coded` and `keep`."""
        return {"coded": self.box.isChecked(), "keep": self.list.ticked if self.box.isChecked() else ()}
