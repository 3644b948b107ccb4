"""How an import or a batch ended: what was done, and what was repaired, passed over or refused."""

from collections.abc import Sequence

from PySide6.QtWidgets import QApplication, QPlainTextEdit, QWidget

from spinegui.gui.shell.prompts import Dialog
from spinegui.gui.shell.widgets import Choice, button, column, label, row
from spinegui.importing.plan import TableJoin
from spinegui.records import Note

_HEADINGS = {
    "refused": "Refused",
    "left out": "Left out",
    "remark": "Remarks",
    "doubtful": "Doubtful",
    "passed over": "Passed over",
    "repaired": "Repaired",
}
_SHOWN = 500


def _text(notes: Sequence[Note], joins: Sequence[TableJoin], most: int | None) -> str:
    """Write the joins, and the notes by kind: at most `most` of each kind, or with None all."""
    blocks = [str(join) if most is None else str(join)[: 10 * most] for join in joins]
    for kind, heading in _HEADINGS.items():
        if lines := [str(note) for note in notes if note.kind == kind]:
            listed = lines[:most]
            if unlisted := len(lines) - len(listed):
                listed.append(f"… and {unlisted:,} more, which Copy includes")
            blocks.append("\n   ".join([f"{heading} ({len(lines):,})", *listed]))
    return "\n\n".join(blocks)


class ReportDialog(Dialog):
    """A summary of some work, with its notes by kind."""

    def __init__(
        self,
        parent: QWidget,
        summary: str,
        notes: Sequence[Note],
        joins: Sequence[TableJoin] = (),
        next_step: Choice | None = None,
    ) -> None:
        super().__init__(parent, "Report")
        self.summary = label(summary, "title", wrap=True)
        self.details = QPlainTextEdit(_text(notes, joins, _SHOWN), readOnly=True)
        copy = button(
            "Copy", lambda: QApplication.clipboard().setText(f"{summary}\n\n{_text(notes, joins, None)}")
        )
        close = button("Close", self.accept)
        buttons = [close]
        if next_step:
            buttons.append(button(next_step[0], self.accept))
            buttons[-1].clicked.connect(lambda: next_step[1]())
        self.setLayout(column(self.summary, self.details, row(copy, None, *buttons), margin=16, spacing=10))
        buttons[-1].setDefault(True)
        buttons[-1].setFocus()
        if notes or joins:
            self.resize(760, 440)
        else:
            self.details.hide()
