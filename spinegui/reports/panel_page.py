"""Drawing a result's panels in a grid. The page is one set of axes in millimetres, with y down."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from spinegui.editing.corners import split_at_corners
from spinegui.records import Array, Facing
from spinegui.reports import figure_page
from spinegui.reports.figure_page import BLUE, FAINT_INK, INK, MM_A_POINT, ORANGE, wrapped
from spinegui.reports.panels import Panel

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_PANEL_MM = 24
_OUTLINE_ON_FILM, _OUTLINE, _BODY, _GROUND = "#7fd4ff", "#46505c", "#dde3ea", "#f7f8fa"


@dataclass(frozen=True)
class PanelGrid:
    """The layout of a figure's panels, in mm. Past a page's width, all is enlarged by `scale`, as for a poster."""

    width: float
    scale: float
    columns: int

    @classmethod
    def of(cls, width: float, panels: int) -> PanelGrid:
        scale = max(1.0, width / 190)
        columns = max(2, round(width / scale / _PANEL_MM - 0.01))
        return cls(width, scale, min(columns, max(panels, math.ceil(columns / 2))))

    @property
    def margin(self) -> float:
        return 0.5 * self.scale

    @property
    def gap(self) -> float:
        return 1.5 * self.scale

    @property
    def side(self) -> float:
        return (self.width - 2 * self.margin + self.gap) / self.columns - self.gap

    @property
    def points(self) -> float:
        return 6.5 * self.scale

    @property
    def line(self) -> float:
        return 1.25 * self.points * MM_A_POINT


class PanelPage:
    """Draws from the top down, within `figure_page.styled`. Its height is known only at the end."""

    def __init__(self, grid: PanelGrid, side: Facing, panels: Sequence[Panel], bar: float | None) -> None:
        """`side` is where anterior lies. `bar` is the length of the scale bars in mm, if there are any."""
        self._grid, self._side, self._bar = grid, side, bar
        # A little smaller than the other text, where that keeps every label on one line.
        widest = max(figure_page.width_of(panel.captions[0], grid.points) for panel in panels)
        fit = 0.99 * grid.side / widest if widest else 1.0
        self._caption_points = grid.points * (fit if 0.8 <= fit < 1 else 1.0)
        self._figure = figure_page.new_page()
        self._axes: Axes = self._figure.add_axes((0, 0, 1, 1), frameon=False, autoscale_on=False)
        self._axes.set_axis_off()
        self._y = grid.margin

    def paragraph(self, text: str, size: float = 1.0, **style: Any) -> None:
        grid = self._grid
        bolder = 1.15 if "fontweight" in style else 1.0
        for line in wrapped(text, grid.points * size * bolder, grid.width - 2 * grid.margin):
            self._y += grid.line * size
            self._text(
                grid.margin, self._y - grid.line * size / 4, line, fontsize=grid.points * size, **style
            )
        self._y += grid.gap / 2

    def row(self, panels: Sequence[Panel]) -> None:
        grid, lines = self._grid, 0
        top = self._y + grid.line + grid.gap / 4
        for column, panel in enumerate(panels):
            left = grid.margin + column * (grid.side + grid.gap)
            self._thumbnail(panel, left, top)
            self._badges(panel, left, top)
            lines = max(lines, self._captions(panel, left, top))
        self._y = top + grid.side + lines * grid.line + 1.7 * grid.gap

    def finished(self) -> Figure:
        self._axes.set(xlim=(0, self._grid.width), ylim=(self._y, 0))
        return figure_page.sized(self._figure, self._grid.width, self._y)

    def _thumbnail(self, panel: Panel, left: float, top: float) -> None:
        from matplotlib.patheffects import withStroke

        axes, side, scale = self._axes, self._grid.side, self._grid.scale
        right, bottom, mirror = left + side, top + side, self._side == "left"

        def placed(points: Array) -> tuple[Array, Array]:
            return left + side * (1 - points[:, 0] if mirror else points[:, 0]), top + side * points[:, 1]

        square = [left, right, right, left], [top, top, bottom, bottom]
        (ground,) = axes.fill(
            *square, facecolor=_GROUND, edgecolor="#c9ced6", linewidth=0.4 * scale, zorder=0
        )
        look: dict[str, Any] = {"facecolor": _BODY, "edgecolor": _OUTLINE, "linewidth": 0.6 * scale}
        if panel.picture is not None:
            grey = panel.picture[:, ::-1] if mirror else panel.picture
            extent = (left, right, bottom, top)
            axes.imshow(grey, "gray", vmin=0, vmax=255, extent=extent, aspect="auto", interpolation="bicubic")
            ground.set_visible(False)
            look = {"fill": False, "edgecolor": _OUTLINE_ON_FILM, "linewidth": 0.45 * scale}
            # A dark edge keeps the line visible on bright bone.
            look["path_effects"] = [withStroke(linewidth=0.95 * scale, foreground="black", alpha=0.45)]
        for body in panel.bodies:
            dashes = "-" if body.review == "checked" else (0, (3, 2))
            ring = body.contour.ring
            lines: list[tuple[Array, Any, dict[str, Any]]] = [
                (body.contour.path(span), "-", {"color": ORANGE, "linewidth": 1.3 * scale})
                for span in body.spans
            ]
            edge = look
            if body.unclear:  # Its edge is drawn in pieces, so the filled shape has none.
                pen = {
                    "color": look["edgecolor"],
                    "linewidth": look["linewidth"],
                    "path_effects": look.get("path_effects", []),
                }
                lines.insert(0, (np.vstack([ring, ring[:1]]), dashes, pen))
                edge = look | {"edgecolor": "none", "linewidth": 0, "path_effects": []}
            drawn: list[Any] = axes.fill(*placed(ring), linestyle=dashes, **edge)
            for path, style, pen in lines:
                clear, guessed = split_at_corners(path, body.contour.landmarks, body.unclear)
                for piece in clear:
                    drawn += axes.plot(*placed(piece), linestyle=style, solid_capstyle="round", **pen)
                # As far apart on a thin line as on a thick one.
                dots = (0, (0.01, 2.8 * scale / pen["linewidth"]))
                for piece in guessed:
                    drawn += axes.plot(*placed(piece), linestyle=dots, dash_capstyle="round", **pen)
            for artist in drawn if len(panel.bodies) > 1 else ():  # A disc's bodies reach beyond the square.
                artist.set_clip_path(ground)
        if panel.distance is None:
            axes.fill(*square, fill=False, edgecolor=BLUE, linewidth=1.4 * scale, joinstyle="miter", zorder=3)

    def _badges(self, panel: Panel, left: float, top: float) -> None:
        """Draws the marks in a panel's corners. The scale bar keeps to the posterior side, away from any spur."""
        grid, on_film = self._grid, panel.picture is not None
        inset = 0.3 * grid.line
        back, front = (left + inset, "left"), (left + grid.side - inset, "right")
        if self._side == "left":
            back, front = front, back
        backing = {"facecolor": "black", "alpha": 0.55, "linewidth": 0, "pad": 0.8 * grid.scale}
        style = {"color": "white", "bbox": backing} if on_film else {"color": FAINT_INK}
        low = top + grid.side - 1.3 * inset
        self._text(front[0], low, "A", ha=front[1], **style)
        if panel.is_mirrored(self._side):
            self._text(back[0], top + grid.line, "⇄", ha=back[1], **style)
        if self._bar and panel.unit != "px":
            length = grid.side * self._bar / panel.side * (1 if self._side == "right" else -1)
            for colour, width in (("black", 2.2), ("white", 1.3)) if on_film else ((INK, 1.3),):
                ends = [back[0], back[0] + length], [low, low]
                self._axes.plot(*ends, color=colour, linewidth=width * grid.scale, solid_capstyle="butt")
            words = f"{self._bar:g} mm" if panel.unit == "mm" else f"{self._bar:g} mm*"
            self._text(back[0], low - 1.2 * inset, words, ha=back[1], fontsize=0.8 * grid.points, **style)

    def _captions(self, panel: Panel, left: float, top: float) -> int:
        """Writes a panel's texts, and returns how many lines lie below the thumbnail."""
        grid = self._grid
        above = top - 0.3 * grid.line
        self._text(
            left, above, panel.heading, fontweight="bold", color=BLUE if panel.distance is None else INK
        )
        if panel.distance is not None:
            self._text(left + grid.side, above, f"d = {panel.distance:#.3g}", ha="right")
        lines = [
            line
            for text in panel.captions
            for line in _shortened(wrapped(text, self._caption_points, grid.side))
        ]
        for number, line in enumerate(lines, 1):
            self._text(left, top + grid.side + number * grid.line, line, fontsize=self._caption_points)
        return len(lines)

    def _text(self, x: float, y: float, text: str, **style: Any) -> None:
        self._axes.text(x, y, text, **{"fontsize": self._grid.points, "zorder": 4, **style})


def _shortened(lines: list[str]) -> list[str]:
    """Drops the middle of a long caption. Long ids, such as DICOM's, differ at their ends."""
    return lines if len(lines) <= 4 else [lines[0], "…", *lines[-2:]]
