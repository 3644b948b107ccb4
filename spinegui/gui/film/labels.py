"""Text beside the outlines, placed so that none of it covers any other."""

from collections.abc import Iterable

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from spinegui.gui.film.camera import Camera
from spinegui.gui.shell import drawing, theme
from spinegui.gui.state.open_film import OpenShape
from spinegui.records import Array

_ROOM = 18
"""Screen pixels that a landmark's number takes up, each way."""
_STEPS = np.array(
    [far * np.exp(1j * np.radians(turn)) for far in (16, 28) for turn in (0, 45, -45, 90, -90, 180)]
)
_OUTWARDS = np.array([-1, -1, -1, -1, -1, -1, 1, 1, 1])
"""The endplates' numbers go inside the body, since a disc has no room for two rows of them."""
_REASON_WIDTH = 190


def number_places(points: Array, directions: Array, taken: Array) -> Array:
    """Find a free place for each point's number, trying its direction first. All are complex, on screen."""
    places: list[complex] = []
    for point, direction in zip(points, directions, strict=True):
        tried = point + direction * _STEPS
        apart = tried[:, None] - np.concatenate([taken, places, points])
        needed = np.repeat([_ROOM, 0.7 * _ROOM], [len(taken) + len(places), len(points)])
        room = (np.maximum(abs(apart.real), abs(apart.imag)) / needed).min(axis=1)
        places.append(tried[np.minimum(room, 1).argmax()])
    return np.array(places)


def paint_landmarks(painter: QPainter, camera: Camera, bodies: Iterable[OpenShape]) -> None:
    """Draw the landmarks, in white where a user has placed them. A body that is small on screen gets no numbers."""
    numbered: list[tuple[int, QColor]] = []
    points, directions, centres = [], [], []
    for body in bodies:
        marks = camera.from_upright(body.contour.landmarks)
        colours = [theme.ON_FILM if n in body.shape.corrected else theme.LANDMARK for n in range(1, 10)]
        for mark, colour in zip(marks, colours, strict=True):
            drawing.dots(painter, mark[None], colour, 3.5)
        if (
            np.ptp(marks, axis=0).min() > 60
            and (marks.max(0) > 0).all()
            and (marks.min(0) < camera.size).all()
        ):
            z = marks @ (1, 1j)
            numbered += enumerate(colours, 1)
            points += [*z]
            directions += [*(_OUTWARDS * np.exp(1j * np.angle(z - z.mean())))]
            centres.append(z.mean())
    places = number_places(np.array(points), np.array(directions), np.array(centres))
    for (number, colour), place in zip(numbered, places, strict=True):
        drawing.badge_at(painter, np.array([place.real, place.imag]), str(number), colour)


def paint_reasons(painter: QPainter, camera: Camera, bodies: Iterable[OpenShape]) -> None:
    """Write why each doubtful body is so, on the side of it that has more room."""
    flags, plates = Qt.TextFlag.TextWordWrap.value, list[QRectF]()
    for body in bodies:
        if not (reason := body.shape.reason) or body.shape.excluded:
            continue
        ring = camera.from_upright(body.contour.ring)
        (left, top), (right, bottom) = ring.min(0).tolist(), ring.max(0).tolist()
        if right < 0 or bottom < 0 or left > camera.size[0] or top > camera.size[1]:
            continue
        text = painter.boundingRect(QRectF(0, 0, _REASON_WIDTH, 0), flags, reason)
        x = left - 16 - text.width() if left > camera.size[0] - right else right + 16
        y = (top + bottom - text.height()) / 2
        text.moveTo(*np.clip((x, y), 8, camera.size - (text.width() + 8, text.height() + 8)).tolist())
        # Those that would cover another are read on the card, when the pointer rests on the body.
        if not any(map((plate := text.adjusted(-5, -2, 5, 2)).intersects, plates)):
            plates.append(plate)
            painter.fillRect(plate, theme.faded(theme.FILM, 0.75))
            painter.setPen(theme.WRONG.lighter(120))
            painter.drawText(text, flags, reason)
