"""One vertebra at two visits: both radiographs, the earlier outline over the later, and what has changed."""

import math
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QSize
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from spinegui.errors import SpineError
from spinegui.gui.browse.gallery_panel import GalleryPanel
from spinegui.gui.matches.captions import label_of
from spinegui.gui.matches.crops import CropScheduler
from spinegui.gui.matches.radiographs import Pane, PaneFilms, Placing, Radiographs
from spinegui.gui.shell import drawing, theme
from spinegui.gui.shell.drawing import Align
from spinegui.gui.shell.task_queues import TaskQueues
from spinegui.gui.shell.widgets import OneLine, column, row, switch
from spinegui.gui.state.tiles import Extras, Tile, tiles_at
from spinegui.gui.state.workspace import Workspace
from spinegui.store.attribute_names import title_of
from spinegui.study.pairing import Pairing


class VisitRadiographs(Radiographs):
    """The earlier visit on the left, and the later on the right with the earlier outline dashed over it."""

    def sizeHint(self) -> QSize:
        return QSize(400, self.window().height() // 3)

    def placings(self) -> list[Placing]:
        """Centre both bodies on their six endplate points, so that a new spur does not push them apart."""
        earlier, later = super().placings()
        old, new = (pane.tile.body.contour.landmarks[:6].mean(axis=0) @ [1, 1j] for pane in self.panes)
        return [replace(earlier, centre=old), replace(later, centre=new)]

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not (self.panes and self.outlines):
            return
        (earlier, later), area = self.placings(), self.area(1)
        with QPainter(self) as painter:
            drawing.smooth(painter)
            painter.setClipRect(area)
            for body in self.panes[0].tile.bodies:
                ring = replace(earlier, middle=later.middle)(body.contour.ring)
                drawing.ring(painter, ring, theme.SPAN, 1.4, dashed=True)
            painter.setFont(drawing.scaled(self.font(), 0.85))
            back = Align.AlignLeft if self.side == "right" else Align.AlignRight
            drawing.badge(
                painter, area.adjusted(3, 22, -3, 0), back | Align.AlignTop, "- - earlier", theme.SPAN
            )


class VisitsPanel(QWidget):
    """Shows the gallery's current shape, for as long as the gallery compares visits."""

    def __init__(
        self,
        workspace: Workspace,
        queues: TaskQueues,
        gallery: GalleryPanel,
        crops: CropScheduler,
        *buttons: QWidget,
    ) -> None:
        super().__init__()
        self._queue, self._gallery, self._crops = queues["visits"], gallery, crops
        self._shown: tuple[Pairing, int] | None = None
        self.radiographs, self.changed, self.levels = VisitRadiographs(), OneLine(), OneLine("remark")
        self.radiographs.setAccessibleName("The earlier and the later visit, side by side")
        self.radiographs.setMinimumHeight(80)
        self._films = PaneFilms(workspace, queues["visit-films"], self.radiographs)
        line = row(self.levels, switch("Outlines", True, self.radiographs.show_outlines), *buttons, spacing=2)
        line.setStretch(0, 1)
        self.setLayout(layout := column(self.radiographs, self.changed, line, spacing=2))
        layout.setContentsMargins(10, 0, 8, 2)
        self.hide()
        crops.arrived.connect(self._show_crops)

    def follow(self, pairing: Pairing | None) -> None:
        """Show the pair of the gallery's current shape, or of its first. None hides the panel."""
        self.setVisible(pairing is not None)
        place = max(self._gallery.selection.place, 0)
        numbers = np.flatnonzero(
            np.isin(pairing.later if pairing else [], self._gallery.rows[place : place + 1])
        )
        if pairing is None or not len(numbers):
            self._shown = None
            self._queue.drop()
            self._show_pair([], "", "")
            return
        if (wanted := (pairing, int(numbers[0]))) != self._shown:
            self._shown = wanted
            self._queue.replace(
                lambda: _read_pair(*wanted), lambda found: self._show_pair(*found), self._fail
            )

    def _fail(self, error: SpineError) -> None:
        self._show_pair([], str(error), "")

    def _show_pair(self, tiles: list[Tile], changed: str, levels: str) -> None:
        order = self._shown[0].order if self._shown else ""
        panes = [Pane(tile, f"{order} {tile.value} · {label_of(tile)}") for tile in tiles]
        self.radiographs.show_panes(
            panes, (tiles[-1].body.shape.film.shown_facing if tiles else None) or "right"
        )
        self.changed.setText(changed)
        self.levels.setText(levels)
        self._show_crops()

    def _show_crops(self) -> None:
        if self._shown is None:
            return
        for pane in self.radiographs.panes:
            pane.crop = pane.crop or self._crops.get(self._shown[0].table, pane.tile)
        self.radiographs.update()
        self._films.read()


def _read_pair(pairing: Pairing, number: int) -> tuple[list[Tile], str, str]:
    """Read both tiles of one pair, with what has changed and a warning if their levels disagree."""
    rows = [pairing.earlier[number], pairing.later[number]]
    earlier, later = tiles_at(pairing.table, rows, (), Extras(attribute=pairing.order))
    if earlier is None or later is None:
        return [], "", ""
    differences = {name: float(each[number]) for name, each in pairing.differences.items()}
    changes = [
        f"{title_of(name)} {each:+.3g}" for name, each in differences.items() if pairing.changed[name][number]
    ]
    changes.sort(key=lambda text: "÷" not in text)
    changed = " · ".join(changes) or "No change beyond what turning a film gives"
    if any(math.isnan(differences[f"{corner}_spur_ratio"]) for corner in ("superior", "inferior")):
        changed += " · A corner cannot be compared"
    old, new = earlier.body.shape.level, later.body.shape.level
    return (
        [earlier, later],
        changed,
        f"The levels disagree: {old}, then {new}" if pairing.relabelled[number] else "",
    )
