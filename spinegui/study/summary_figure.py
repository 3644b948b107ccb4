"""A summary for a paper: each share or mean with its interval and its numbers."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from spinegui.errors import ExportError
from spinegui.records import Array
from spinegui.reports import figure_page
from spinegui.reports.figure_page import BLUE, FAINT_INK, INK, ORANGE, width_of, wrapped
from spinegui.store.attribute_names import title_of
from spinegui.study.findings import Estimates
from spinegui.study.groups import Grouping, combine, label_text

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

MOST_POINTS = 300
_SERIES = ((BLUE, "o"), (ORANGE, "s"), ("#2b8a3e", "^"), ("#862e9c", "D"), ("#495057", "v"), ("#c2255c", "P"))
_LINE_MM, _POINT_MM, _NARROWEST_PANEL_MM = 3.2, 2.7, 38


@dataclass(frozen=True)
class _Axis:
    """One way in which the points are spread out: down the page, by colour, or over panels."""

    title: str
    labels: list[str]
    places: Array
    """(points,) places in `labels`."""

    @classmethod
    def of(cls, summary: Estimates, groupings: Sequence[Grouping], named: bool = False) -> _Axis:
        numbers = [each.numbers[summary.examples] for each in groupings]
        places, labels = combine(numbers, len(summary)), []
        for row in summary.examples[np.unique(places, return_index=True)[1]]:
            words = {each.name: label_text(each.labels[each.numbers[row]]) for each in groupings}
            labels.append(", ".join(f"{name}: {word}" if named else word for name, word in words.items()))
        return cls(", ".join(each.name for each in groupings), labels, places)


def summary_figure(summary: Estimates, width_mm: float, title: str | bool) -> Figure:
    """Draws a summary. The first attribute runs down the page, the second has colours, and any more make panels."""
    figure_page.check_size(width_mm)
    if not 0 < len(summary) <= MOST_POINTS:
        raise ExportError(
            f"A figure holds from 1 to {MOST_POINTS} rows, and this summary has {len(summary):,}. "
            "Change its groups or filters, or save it as a table."
        )
    down, series = _Axis.of(summary, summary.by[:1]), _Axis.of(summary, summary.by[1:2], named=True)
    panels = _Axis.of(summary, summary.by[2:], named=True)
    if len(series.labels) > len(_SERIES):
        series, panels = _Axis.of(summary, ()), _Axis.of(summary, summary.by[1:], named=True)
    title, notes = (
        summary.title if title is True else title or "",
        " ".join([_method(summary), *summary.remarks]),
    )
    texts = [text for axis in (down, series, panels) for text in (axis.title, *axis.labels)]
    with figure_page.styled("".join([title, notes, *texts])):
        return _draw(summary, down, series, panels, title, notes, width_mm)


def _draw(
    summary: Estimates, down: _Axis, series: _Axis, panels: _Axis, title: str, notes: str, width_mm: float
) -> Figure:
    names = [_shortened(label, width_mm / 4) for label in down.labels]
    room = width_mm - 8 - max(width_of(name, 7) for name in names)
    lines = math.ceil(len(panels.labels) / max(int(room / _NARROWEST_PANEL_MM), 1))
    across = math.ceil(len(panels.labels) / lines)
    figure = figure_page.new_page()
    grid = figure.subplots(lines, across, sharex=True, sharey=True, squeeze=False).ravel()
    for number, axes in enumerate(grid):
        if number >= len(panels.labels):
            axes.remove()
            continue
        _draw_points(axes, summary, np.flatnonzero(panels.places == number), down, series)
        axes.set_title(_shortened(panels.labels[number], room / across - 12), fontsize=7, loc="left")
        axes.set_yticks(range(len(names)), names)
        axes.tick_params(labelbottom=True)
        if number % across == 0:
            axes.set_ylabel(_shortened(down.title, 40))
        if number + across >= len(panels.labels):
            axes.set_xlabel(_shortened(_quantity(summary), room / across - 4))
    grid[0].set_ylim(len(names) - 0.5, -0.5)
    if summary.measure is None:
        grid[0].set_xlim(0, min(grid[0].get_xlim()[1], 100))

    heading, foot = wrapped(title, 8, width_mm - 4) if title else [], wrapped(notes, 6, width_mm - 4)
    legend_columns = max(int(room / (12 + max(width_of(label, 7) for label in series.labels))), 1)
    legend_lines = math.ceil(len(series.labels) / legend_columns) if series.title else 0
    top, bottom = 2 + 1.15 * _LINE_MM * len(heading), 2 + 0.8 * _LINE_MM * len(foot)
    plots = lines * (16 + len(names) * (2 + _POINT_MM * len(series.labels)))
    height = top + 1.15 * _LINE_MM * legend_lines + plots + bottom
    figure.text(2 / width_mm, 1 - 1 / height, "\n".join(heading), fontsize=8, va="top")
    figure.text(2 / width_mm, 1.5 / height, "\n".join(foot), fontsize=6, color=FAINT_INK, va="bottom")
    if series.title:
        _draw_legend(figure, series, legend_columns, (2 / width_mm, 1 - top / height), room)
    figure.set_layout_engine("constrained", rect=(0, bottom / height, 1, plots / height))
    return figure_page.sized(figure, width_mm, height)


def _draw_points(axes: Axes, summary: Estimates, points: Array, down: _Axis, series: _Axis) -> None:
    figures = {name: column[points] for name, column in summary.figures.items()}
    scale, count = 1 if summary.measure else 100, len(series.labels)
    value, low, high = (
        scale * figures[name] for name in ("mean" if summary.measure else "share", "low", "high")
    )
    step = _POINT_MM / (2 + _POINT_MM * count)
    heights = down.places[points] + (series.places[points] - (count - 1) / 2) * step
    for number, (colour, marker) in enumerate(_SERIES[:count]):
        own = series.places[points] == number
        axes.hlines(heights[own], low[own], high[own], colour, linewidth=0.9)
        axes.plot(value[own], heights[own], marker, color=colour, markersize=3, clip_on=False)
    beside: dict[str, Any] = {"xytext": (4, 0), "textcoords": "offset points", "fontsize": 6}
    for place, height in enumerate(heights):
        numbers = f"{figures['n'][place]:,}"
        if summary.measure is None:
            numbers = f"{figures['count'][place]:,}/{numbers}"
        if figures["missing"][place]:
            numbers += f" ({figures['missing'][place]:,})"
        axes.annotate(
            numbers, (1, height), xycoords=axes.get_yaxis_transform(), va="center", color=INK, **beside
        )
    for line in range(0, len(down.labels), 2):
        axes.axhspan(line - 0.5, line + 0.5, color="#f3f4f6", linewidth=0, zorder=0)
    axes.grid(axis="x", color="#dde1e6", linewidth=0.5)
    axes.set_axisbelow(True)
    axes.locator_params(axis="x", nbins=5, steps=[1, 2, 5, 10])
    axes.spines[["top", "right"]].set_visible(False)
    axes.tick_params(axis="y", length=0)


def _draw_legend(
    figure: Figure, series: _Axis, columns: int, place: tuple[float, float], room: float
) -> None:
    from matplotlib.lines import Line2D

    handles = [Line2D([], [], color=c, marker=m, markersize=3, linewidth=0.9) for c, m in _SERIES]
    legend = figure.legend(
        handles[: len(series.labels)],
        [_shortened(label, room - 12) for label in series.labels],
        loc="upper left",
        bbox_to_anchor=place,
        ncols=columns,
        frameon=False,
        borderpad=0,
        borderaxespad=0,
    )
    legend.set_in_layout(False)


def _quantity(summary: Estimates) -> str:
    if summary.measure:
        return f"{title_of(summary.measure)}, mean"
    return "People (%)" if summary.per == "subject" else "Vertebrae (%)"


def _method(summary: Estimates) -> str:
    bars = "Bars are 95% intervals"
    if summary.per == "shape":
        bars += " that allow for one person's several vertebrae"
    numbers = "n" if summary.measure else "count/n"
    if summary.figures["missing"].any():
        numbers += ", and in brackets how many more are missing"
    method = f"{bars}. Beside each is {numbers}."
    return f"The shapes are {summary.simulated}. {method}" if summary.simulated else method


def _shortened(text: str, room_mm: float) -> str:
    first, *rest = wrapped(text, 7, max(room_mm, 10))
    return f"{first}…" if rest else first
