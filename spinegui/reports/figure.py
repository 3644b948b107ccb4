"""A result as a figure for print: the query and its matches in a grid, as in the paper's Figure 7.

The page is one set of axes in millimetres, with y down.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from spinegui.collection import Collection, Result
from spinegui.collection.disclosure import Disclosure
from spinegui.collection.importing.plan import counted
from spinegui.errors import ExportError, LimitError
from spinegui.records import Array, Facing, Progress, no_progress
from spinegui.reports import drawing
from spinegui.reports.drawing import FAINT_INK, FIGURE_ENDINGS, INK, MM_A_POINT, MM_AN_INCH, wrapped
from spinegui.reports.panels import Panel, make_panels, query_side, read_pictures
from spinegui.reports.provenance import restrictions, simulated_label, spans_text
from spinegui.reports.results import PLAIN, ExportOptions, listed_matches
from spinegui.reports.targets import check_target

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_PANELS = 200
_PANEL_MM = 24
_SPAN, _QUERY, _OUTLINE_ON_FILM, _BODY, _GROUND = "#e8590c", "#0b62a4", "#7fd4ff", "#dde3ea", "#f7f8fa"


@dataclass(frozen=True)
class _Grid:
    """Sizes in mm. Past a page's width, the whole figure is enlarged by `scale`, as for a poster."""

    width: float
    scale: float
    columns: int

    @classmethod
    def of(cls, width: float, panels: int) -> _Grid:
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


def export_figure(
    collection: Collection,
    result: Result,
    path: Path | str,
    width_mm: float = 180,
    dpi: float = 300,
    options: ExportOptions = PLAIN,
    attribute: str | None = None,
    count: int | None = None,
    progress: Progress = no_progress,
) -> None:
    """Writes PNG, TIFF, PDF or SVG by the ending of `path`.

    `attribute` is printed below each panel. `count` is how many matches to show: by default all, up to 200.
    """
    path = Path(path)
    check_target(collection, path, FIGURE_ENDINGS)
    drawing.check_size(width_mm, dpi)
    if count is not None and count < 1:
        raise ExportError(f"A figure shows at least one match, not {count}.")
    listed = listed_matches(result, options)
    matches = listed[: count or MOST_PANELS]
    if len(matches) > MOST_PANELS:
        raise LimitError(f"A figure shows at most {MOST_PANELS} matches, not {len(matches):,}.")
    shown, attribute = (
        options.disclosure(collection),
        attribute and result.scorer.catalogue.resolve(attribute),
    )
    attribute = attribute if attribute and shown.allows(attribute) else None
    side = query_side(collection, result)
    panels = make_panels(collection, result, matches, side, options, attribute)
    grid = _Grid.of(width_mm, len(panels))
    size = min(round(grid.side / MM_AN_INCH * dpi), 1200)
    pictures, unread = read_pictures(collection, panels, size, progress)

    ranked = sum(match.rank is not None for match in matches)
    title, settings = _heading(result, shown, ranked, options)
    key = [
        f"Orange: the matched span. d: distance. A: anterior, on the {side} in every panel.",
        "⇄: film mirrored to face as the query does." * any(panel.mirrored for panel in panels),
        f"Below each id: {attribute}." * bool(attribute),
        "Without a rank: marked, but not among the ranked matches." * (ranked < len(matches)),
        f"Outline alone for {counted(unread, 'film')} whose image could not be read." * bool(unread),
    ]
    legend = " ".join(filter(None, key))
    with drawing.styled("".join([title, settings, legend, *(text for p in panels for text in p.captions)])):
        page = _Page(grid, side, _caption_points(grid, panels))
        page.paragraph(title, 1.2, fontweight="bold")
        page.paragraph(settings, color=FAINT_INK)
        for first in range(0, len(panels), grid.columns):
            progress("Drawing the figure", first, len(panels))
            page.row(panels[first : first + grid.columns], pictures[first : first + grid.columns])
        page.paragraph(legend, color=FAINT_INK)
        page.save(path, dpi, progress)


def _heading(result: Result, shown: Disclosure, count: int, options: ExportOptions) -> tuple[str, str]:
    query, label = shown.query(result.query), simulated_label(result.scorer.catalogue)
    title = f"Matches for {'a sketch' if query.sketch else query.shape_id}: {spans_text(query.spans)}"
    feedback = f"refined with {len(query.relevant)} right and {len(query.irrelevant)} wrong"
    settings = [
        f"{shown.collection_name}: {count:,} of {result.searched:,} shapes",
        f"mode {result.mode}",
        f"method {query.method}",
        "matched anywhere" * query.anywhere,
        *restrictions(query),
        feedback * bool(query.relevant or query.irrelevant),
        "marked shapes only" * options.only_marked,
    ]
    return title + (f" ({label} data)" if label else ""), " · ".join(filter(None, settings))


def _caption_points(grid: _Grid, panels: Sequence[Panel]) -> float:
    """A little smaller than the other text, where that keeps every id on one line."""
    widest = max(drawing.width_of(panel.captions[0], grid.points) for panel in panels)
    fit = 0.99 * grid.side / widest if widest else 1.0
    return grid.points * (fit if 0.8 <= fit < 1 else 1.0)


class _Page:
    """Draws from the top down. Its height is known only at the end."""

    def __init__(self, grid: _Grid, side: Facing, caption_points: float) -> None:
        self._grid, self._side, self._caption_points = grid, side, caption_points
        self._figure = drawing.new_page()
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

    def row(self, panels: Sequence[Panel], pictures: Sequence[Array | None]) -> None:
        grid, lines = self._grid, 0
        top = self._y + grid.line + grid.gap / 4
        for column, (panel, picture) in enumerate(zip(panels, pictures, strict=True)):
            left = grid.margin + column * (grid.side + grid.gap)
            self._thumbnail(panel, picture, left, top)
            lines = max(lines, self._labels(panel, picture is not None, left, top))
        self._y = top + grid.side + lines * grid.line + 1.7 * grid.gap

    def save(self, path: Path, dpi: float, progress: Progress) -> None:
        self._axes.set(xlim=(0, self._grid.width), ylim=(self._y, 0))
        drawing.save_page(self._figure, path, self._grid.width, self._y, dpi, progress)

    def _thumbnail(self, panel: Panel, picture: Array | None, left: float, top: float) -> None:
        axes, side, scale = self._axes, self._grid.side, self._grid.scale
        right, bottom, mirror = left + side, top + side, self._side == "left"

        def placed(points: Array) -> tuple[Array, Array]:
            return left + side * (1 - points[:, 0] if mirror else points[:, 0]), top + side * points[:, 1]

        square = [left, right, right, left], [top, top, bottom, bottom]
        if picture is None:
            axes.fill(*square, facecolor=_GROUND, edgecolor="#c9ced6", linewidth=0.4 * scale)
            axes.fill(
                *placed(panel.contour.ring), facecolor=_BODY, edgecolor="#46505c", linewidth=0.6 * scale
            )
        else:
            grey = picture[:, ::-1] if mirror else picture
            extent = (left, right, bottom, top)
            axes.imshow(grey, "gray", vmin=0, vmax=255, extent=extent, aspect="auto", interpolation="none")
            axes.fill(
                *placed(panel.contour.ring), fill=False, edgecolor=_OUTLINE_ON_FILM, linewidth=0.45 * scale
            )
        for span in panel.spans:
            path = placed(panel.contour.path(span))
            axes.plot(*path, color=_SPAN, linewidth=1.3 * scale, solid_capstyle="round")
        if panel.distance is None:
            axes.fill(
                *square, fill=False, edgecolor=_QUERY, linewidth=1.4 * scale, joinstyle="miter", zorder=3
            )

    def _labels(self, panel: Panel, on_film: bool, left: float, top: float) -> int:
        """Returns how many lines it wrote below the thumbnail."""
        grid = self._grid
        right, above, inset = left + grid.side, top - 0.3 * grid.line, 0.3 * grid.line
        self._text(
            left, above, panel.heading, fontweight="bold", color=_QUERY if panel.distance is None else INK
        )
        if panel.distance is not None:
            self._text(right, above, f"d = {panel.distance:#.3g}", ha="right")
        back, front = {"x": left + inset, "ha": "left"}, {"x": right - inset, "ha": "right"}
        if self._side == "left":
            back, front = front, back
        backing = {"facecolor": "black", "alpha": 0.55, "linewidth": 0, "pad": 0.8 * grid.scale}
        style = {"color": "white", "bbox": backing} if on_film else {"color": FAINT_INK}
        level = wrapped(panel.level, grid.points, grid.side * 0.8)[0]
        for place, y, text in (
            (back, top + grid.line, level),
            (back, top + grid.side - 1.3 * inset, "⇄" * panel.mirrored),
            (front, top + grid.side - 1.3 * inset, "A"),
        ):
            if text:
                self._text(y=y, text=text, **place, **style)
        lines = [
            line
            for text in panel.captions
            for line in _shortened(wrapped(text, self._caption_points, grid.side))
        ]
        for number, line in enumerate(lines, 1):
            self._text(left, top + grid.side + number * grid.line, line, fontsize=self._caption_points)
        return len(lines)

    def _text(self, x: Any, y: float, text: str, **style: Any) -> None:
        self._axes.text(x, y, text, **{"fontsize": self._grid.points, "zorder": 4, **style})


def _shortened(lines: list[str]) -> list[str]:
    """Long ids, such as DICOM's, differ at their ends."""
    return lines if len(lines) <= 4 else [lines[0], "…", *lines[-2:]]
