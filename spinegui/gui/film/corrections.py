"""The five answers to a corner, from the film or from a close-up, and which corner the keys are about."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QObject, Signal

from spinegui.collection import Collection
from spinegui.editing.corners import TIP_LANDMARKS
from spinegui.geometry.frames import upright_matrix
from spinegui.gui.state.open_film import OpenShape
from spinegui.gui.state.workspace import Workspace
from spinegui.records import Array, Corner

CORNER_REACH = 0.38
"""How near a corner, in depths, the pointer is about that corner."""


@dataclass(frozen=True)
class Target:
    """One corner of a stored shape."""

    collection: Collection | None
    shape_id: str
    corner: Corner


def tip_of(body: OpenShape, corner: Corner) -> Array:
    """Give a corner's tip, in image pixels."""
    return next(body.shape.landmarks[number - 1] for number, each in TIP_LANDMARKS.items() if each == corner)


def corner_near(body: OpenShape, pixel: Array) -> tuple[float, Corner]:
    """Find how far a point of the image is from a body's nearer corner, in depths, and which that is.

    A corner reaches from its root to its tip, so that a long false spur does not put the true tip out of reach.
    """
    point, landmarks = upright_matrix(body.shape.film) @ pixel, body.contour.landmarks
    away = np.linalg.norm(landmarks[[[2, 7], [5, 8]]] - point, axis=2).min(axis=1) / body.contour.depth
    return float(away.min()), "superior" if away[0] < away[1] else "inferior"


class Corrections(QObject):
    """Saves corrections, and holds the corner that the next key is about."""

    target_changed = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace = workspace
        self.target: Target | None = None
        workspace.opened.connect(lambda: self.aim(None))

    def aim(self, target: Target | None) -> None:
        if target != self.target:
            self.target = target
            self.target_changed.emit()

    def remove_spur(self, target: Target) -> None:
        self._workspace.edit(
            lambda collection: collection.edit.remove_spur(target.shape_id, target.corner),
            collection=target.collection,
        )

    def settle(self, target: Target, readable: bool) -> None:
        self._workspace.edit(
            lambda collection: collection.edit.settle_corner(target.shape_id, target.corner, readable),
            collection=target.collection,
        )

    def place_tip(self, body: OpenShape, corner: Corner, pixel: Array) -> None:
        open_film = self._workspace.open_film
        at_hand = (
            open_film.radiograph
            if open_film and open_film.is_film(body.collection, body.shape.film.id)
            else None
        )
        self.aim(Target(body.collection, body.id, corner))
        self._workspace.edit(
            lambda collection: collection.edit.place_tip(body.id, corner, pixel, at_hand),
            collection=body.collection,
        )

    def redraw(self, body: OpenShape, stroke: Array) -> None:
        self._workspace.edit(
            lambda collection: collection.edit.redraw(body.id, stroke),
            collection=body.collection,
        )
