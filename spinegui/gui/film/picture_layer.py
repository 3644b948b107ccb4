"""Painting the X-ray: only the part in view, from the pyramid's level that suits the zoom."""

import math

import numpy as np
from PySide6.QtGui import QImage, QPainter

from spinegui.gui.film.camera import Camera
from spinegui.gui.shell.drawing import grey_image, transform
from spinegui.imaging.display import Window, render
from spinegui.records import Array

_GRID = 64
"""The part that is windowed ends on multiples of this, so that most steps of a pan can use it again."""


class PictureLayer:
    """Paints the part of an X-ray that is in view."""

    def __init__(self) -> None:
        self._key: object = None
        self._level: Array | None = None
        self._image = QImage()

    def paint(
        self,
        painter: QPainter,
        camera: Camera,
        levels: list[Array],
        window: Window,
        invert: bool,
        draft: bool,
    ) -> None:
        """Paint the X-ray. A `draft` takes the nearest level, where a still picture leans to the finer one."""
        device_zoom = camera.zoom * painter.device().devicePixelRatioF()
        number = min(max(math.floor((0.5 if draft else 0.3) - math.log2(device_zoom)), 0), len(levels) - 1)
        level, step = levels[number], 2**number
        seen = camera.to_pixels(np.array([(0, 0), camera.size])) / step / _GRID
        left, top = np.maximum(np.floor(seen.min(0) - 0.05) * _GRID, 0).astype(int).tolist()
        right, bottom = (
            np.minimum(np.ceil(seen.max(0) + 0.05) * _GRID, level.shape[::-1]).astype(int).tolist()
        )
        if right <= left or bottom <= top:
            return
        key = (left, top, right, bottom, window, invert)
        if key != self._key or level is not self._level:
            self._key, self._level = key, level
            self._image = grey_image(render(level[top:bottom, left:right], window, invert))
        corner = camera.from_pixels(np.array([left, top]) * step)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        painter.setTransform(transform(camera.matrix * step, corner), combine=True)
        painter.drawImage(0, 0, self._image)
        painter.restore()
