"""Setting the size of a pixel from two clicks a known distance apart."""

import numpy as np
from PySide6.QtWidgets import QDoubleSpinBox

from spinegui.geometry.frames import upright_matrix
from spinegui.gui.film.tools.outline_tools import PointsTool
from spinegui.gui.film.tools.tool import Pointer
from spinegui.gui.shell.prompts import ask_form


class CalibrationTool(PointsTool):
    """Takes two clicks, and asks how far apart they are."""

    hint = "Click two points whose true distance you know, such as the ends of a ruler or a marker."
    joined = True

    def click(self, pointer: Pointer) -> None:
        super().click(pointer)
        if len(self.points) < 2 or (open_film := self.view.film) is None:
            return
        (start, end), film = self.take(), open_film.film
        length = float(np.linalg.norm(upright_matrix(film) @ (end - start)))
        field = QDoubleSpinBox(
            minimum=0.01, maximum=5000, suffix=" mm", value=10 if film.unit == "px" else length
        )

        def calibrate() -> None:
            millimetres = field.value()
            self.view.workspace.edit(
                lambda collection: collection.edit.calibrate(film.id, start, end, millimetres),
                collection=open_film.collection,
            )

        text = f"The two points are now {length:.1f} {film.unit} apart."
        ask_form(self.view, "Calibrate", text, {"True distance": field}, calibrate)
