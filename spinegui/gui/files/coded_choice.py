"""Whether an export is coded, and which of the attributes that it would leave out it is to keep."""

from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QListWidget, QListWidgetItem, QWidget

from spinegui.gui.shell.preferences import Preferences
from spinegui.gui.shell.widgets import column, label, tick_box
from spinegui.reports.privacy.disclosure import Disclosure

_ROWS_IN_VIEW = 7


class KeepList(QWidget):
    """Says which attributes a coded export holds, and lets the user tick others to keep.

    The ticks are never remembered: a name that is safe in one collection may not be in the next.
    """

    def __init__(self, disclosure: Disclosure) -> None:
        super().__init__()
        self._left_out = left_out = disclosure.left_out
        self.names = QListWidget()
        for name in left_out:
            text = (
                f"{name}: goes out {disclosure.sent_in_part[name]}"
                if name in disclosure.sent_in_part
                else name
            )
            QListWidgetItem(text, self.names).setCheckState(Qt.CheckState.Unchecked)
        rows = min(len(left_out), _ROWS_IN_VIEW)
        self.names.setFixedHeight(rows * self.names.sizeHintForRow(0) + 2 * self.names.frameWidth() + 6)
        sentences = []
        if disclosure.sent_whole:
            sentences.append(f"These attributes go out as they are: {', '.join(disclosure.sent_whole)}.")
        if left_out:
            sentences.append(
                "Those below may identify a patient. They are left out, or go out as their line says. "
                "Tick any that is safe to send whole."
            )
        self.summary = label(" ".join(sentences) or "There are no attributes to send.", "dim", wrap=True)
        self.setLayout(column(self.summary, self.names))
        self.names.setVisible(bool(left_out))

    @property
    def ticked(self) -> tuple[str, ...]:
        return tuple(
            name
            for row, name in enumerate(self._left_out)
            if self.names.item(row).checkState() == Qt.CheckState.Checked
        )


def burnt_in_box() -> QCheckBox:
    return tick_box("Also pictures whose DICOM header warns of lettering", checked=False)


class CodedChoice(QWidget):
    """The box that makes an export coded, above its `KeepList`."""

    def __init__(self, preferences: Preferences, disclosure: Disclosure) -> None:
        super().__init__()
        self.box = tick_box("Coded ids, without identifying details", checked=preferences.get("coded", False))
        self.list = KeepList(disclosure)
        self.setLayout(column(self.box, self.list))
        self.list.setEnabled(self.box.isChecked())
        self.box.toggled.connect(self.list.setEnabled)
        self.box.toggled.connect(lambda checked: preferences.set("coded", checked))

    @property
    def coding(self) -> dict[str, Any]:
        """The choice, as the keywords `coded` and `keep`."""
        return {"coded": self.box.isChecked(), "keep": self.list.ticked if self.box.isChecked() else ()}
