"""Grade > Agreement: the raters' table and kappa, and the deciding read."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QHeaderView, QPlainTextEdit, QTableWidget, QTableWidgetItem, QWidget

from spinegui.collection import Collection, ShapeTable
from spinegui.errors import QueryError
from spinegui.gui.browse.gallery import Subset
from spinegui.gui.browse.tabs import Tabs
from spinegui.gui.files.export_steps import TABLE_KINDS, ExportSteps
from spinegui.gui.grading.rater import ask_rater
from spinegui.gui.shell import drawing
from spinegui.gui.shell.actions import Actions
from spinegui.gui.shell.dialogs import Dialogs
from spinegui.gui.shell.preferences import Preferences
from spinegui.gui.shell.prompts import Dialog, present
from spinegui.gui.shell.widgets import button, column, label, row
from spinegui.gui.state.grading import Grading
from spinegui.gui.state.workspace import Workspace
from spinegui.records import Progress
from spinegui.reports.raters import Dispute, PairAgreement, agreement, disputes, export_agreement

_Findings = tuple[Collection, ShapeTable, list[PairAgreement], list[tuple[str, Dispute]]]


class AgreementCommand:
    """Binds the command that compares the raters, and starts a deciding read from it."""

    def __init__(
        self,
        actions: Actions,
        dialogs: Dialogs,
        preferences: Preferences,
        workspace: Workspace,
        grading: Grading,
        tabs: Tabs,
        export_steps: ExportSteps,
    ) -> None:
        self._dialogs, self._preferences = dialogs, preferences
        self._grading, self._tabs = grading, tabs
        self._steps = export_steps
        actions.bind(
            "agreement",
            lambda: dialogs.run("Comparing the raters", partial(_compare, workspace.required), self._show),
            lambda: workspace.has_collection() and not grading.blind,
        )

    def _show(self, findings: _Findings) -> None:
        (collection, table, pairs, disputed), dialogs = findings, self._dialogs

        def choose_file(coding: dict[str, Any]) -> None:
            def write(path: Path, progress: Progress) -> None:
                export_agreement(collection, pairs, path, **coding)

            self._steps.write("Export", "agreement", TABLE_KINDS, write)

        export = partial(self._steps.ask_coding, "Export the agreement", choose_file)
        present(AgreementDialog(dialogs.window, pairs, disputed, export, partial(self._decide, table)))

    def _decide(self, table: ShapeTable, disputed: list[Dispute]) -> None:
        first, rows = disputed[0], table.rows(each.shape_id for each in disputed)
        what = {"corner": first.corner} if first.corner else {"attribute": first.name}

        def start() -> None:
            self._grading.stop()
            self._tabs.gallery.state.narrow(Subset(f"Disputed {first.attribute}", table, rows, whole=True))
            self._tabs.turn_to(self._tabs.gallery)
            self._grading.start(deciding=True, **what)

        ask_rater(self._dialogs.window, self._preferences, self._grading, start)


def _compare(collection: Collection, progress: Progress) -> _Findings:
    table = collection.table(progress=progress)
    if not (pairs := agreement(collection)):
        raise QueryError("No shape has been graded by two raters yet, so there is nothing to compare.")
    disputed = disputes(collection)
    labels = {shape.id: shape.label for shape in collection.shapes({each.shape_id for each in disputed})}
    return collection, table, pairs, [(labels[d.shape_id], d) for d in disputed if d.shape_id in labels]


class AgreementDialog(Dialog):
    """Shows how far two raters agree, and what they dispute."""

    def __init__(
        self,
        parent: QWidget,
        pairs: Sequence[PairAgreement],
        disputes: Sequence[tuple[str, Dispute]],
        export: Callable[[], object],
        decide: Callable[[list[Dispute]], object],
    ) -> None:
        """Lay out the dialog. Each dispute comes with its shape's label."""
        super().__init__(parent, "Agreement between raters")
        self._pairs, self._disputes, self._decide = pairs, disputes, decide
        self.pair = QComboBox(maxVisibleItems=25)
        self.pair.addItems([f"{pair.attribute}: {' and '.join(pair.raters)}" for pair in pairs])
        self.summary, self._sides = label(wrap=True), label(role="dim")
        self.summary.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.counts = QTableWidget()
        self.counts.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        for header in (self.counts.horizontalHeader(), self.counts.verticalHeader()):
            header.setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.disputed = QPlainTextEdit(readOnly=True, placeholderText="None of these grades is disputed.")
        self._deciding = button("", self._start_deciding)
        buttons = row(self._deciding, button("Export…", export), None, button("Close", self.reject))
        parts = (self.pair, self.summary, self._sides, self.counts, self.disputed, buttons)
        self.setLayout(layout := column(*parts, margin=14, spacing=8))
        layout.setStretch(3, 3)
        layout.setStretch(4, 2)
        self.resize(620, 560)
        self.pair.currentIndexChanged.connect(self._show)
        self._show()

    def _chosen(self) -> list[tuple[str, Dispute]]:
        attribute = self._pairs[self.pair.currentIndex()].attribute
        return [(name, each) for name, each in self._disputes if each.attribute == attribute]

    def _show(self) -> None:
        pair, disputes = self._pairs[self.pair.currentIndex()], self._chosen()
        self.summary.setText(pair.summary())
        self._sides.setText("Rows: {}. Columns: {}.".format(*pair.raters))
        names = list(map(str, pair.categories))
        self.counts.setRowCount(len(names))
        self.counts.setColumnCount(len(names))
        self.counts.setHorizontalHeaderLabels(names)
        self.counts.setVerticalHeaderLabels(names)
        for (down, across), count in np.ndenumerate(pair.counts):
            self.counts.setItem(down, across, cell := QTableWidgetItem(f"{count:,}"))
            cell.setTextAlignment(Qt.AlignmentFlag.AlignCenter)
            if down == across:
                cell.setFont(drawing.scaled(self.font(), 1, bold=True))
                cell.setBackground(self.palette().alternateBase())
        lines = (
            f"{name}: " + ", ".join(f"{r} {word}" for r, word in each.said.items()) for name, each in disputes
        )
        self.disputed.setPlainText("\n".join(lines))
        self._deciding.setText(f"Decide the {len(disputes):,} disputed…")
        self._deciding.setVisible(bool(disputes))

    def _start_deciding(self) -> None:
        self.accept()
        self._decide([each for _, each in self._chosen()])
