"""The map of a part's main modes of shape, as a figure or as columns of scores."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from spinegui.errors import ExportError
from spinegui.formats.tables.writer import ENDINGS
from spinegui.geometry.span_names import spans_words
from spinegui.records import Array, Progress, Span, SpanLike, no_progress
from spinegui.reports import figure_page
from spinegui.reports.colouring import RAMP, Colouring, colour_rows
from spinegui.reports.figure_page import BLUE, FAINT_INK, FIGURE_ENDINGS, INK, ORANGE, wrapped
from spinegui.reports.privacy.disclosure import Disclosure
from spinegui.reports.provenance import data_note, query_name
from spinegui.reports.results import PLAIN, ExportOptions
from spinegui.reports.shapes import export_shapes
from spinegui.reports.targets import check_target
from spinegui.search.results import SearchResult
from spinegui.store.attribute_names import title_of
from spinegui.table.indexed_contents import IndexedContents, table_of
from spinegui.table.keys import Rows, as_rows
from spinegui.table.modes import MODES, Modes
from spinegui.table.shape_table import ShapeTable

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_TIGHT: dict[str, Any] = {"handletextpad": 0.0, "columnspacing": 1.0}
_DEVIATIONS = 2
_YEARS = "age in whole years"
_MOST_VECTOR_POINTS = 5000


def export_map(
    source: IndexedContents | ShapeTable,
    part: SpanLike | Sequence[Span],
    path: Path | str,
    *,
    rows: Rows | None = None,
    options: ExportOptions = PLAIN,
    dpi: float = 300,
    progress: Progress = no_progress,
    **look: Any,
) -> None:
    """Writes `map_figure`, with `look` for its keywords, or a table of the shapes, by the ending of `path`.

    The table has one row a shape, with its scores in the columns `mode_1` to `mode_5`.
    """
    table, path = table_of(source, progress), Path(path)
    check_target(table.collections, path, ENDINGS + FIGURE_ENDINGS)
    if path.suffix.lower() in FIGURE_ENDINGS:
        figure_page.check_size(look.get("width_mm", 180), dpi)
        figure_page.save_page(
            map_figure(table, part, rows=rows, options=options, **look), path, dpi, progress
        )
        return
    modes = table.modes(part)
    scored, rows = table.with_columns(modes.columns()), _mapped(table, modes, rows)
    export_shapes(scored, path, "shapes", options.coded, progress, keep=options.keep, rows=rows)


def map_figure(
    source: IndexedContents | ShapeTable,
    part: SpanLike | Sequence[Span],
    *,
    rows: Rows | None = None,
    colour: str | None = None,
    modes: tuple[int, int] = (1, 2),
    result: SearchResult | None = None,
    options: ExportOptions = PLAIN,
    width_mm: float = 180,
    title: bool | str = True,
) -> Figure:
    """Draws a scatter plot of two `modes` of a part, beside what each does to the mean shape.

    `rows` are those of the table to plot: by default all that can be searched. `colour` names an attribute or
    a measurement. The query and the matches of a `result` are marked.
    """
    table = table_of(source)
    figure_page.check_size(width_mm)
    if len(set(modes)) != 2 or not all(1 <= number <= MODES for number in modes):
        raise ExportError(f"A map shows two different modes from 1 to {MODES}, not {modes}.")
    found, disclosure, pair = table.modes(part), options.disclosure(table), [number - 1 for number in modes]
    colour = colour and table.resolve(colour)
    colour = colour if colour and disclosure.allows(colour) else None
    if colour and disclosure.is_age(
        colour
    ):  # A shade would tell more than the whole years that a table holds.
        years = table.categories(colour).mapped(partial(disclosure.value, colour)).numbers
        table, colour = table.with_columns({_YEARS: years}), _YEARS
    colouring = colour_rows(table, _mapped(table, found, rows), colour)
    names = [_class_name(disclosure, colour, text, count) for text, _, count in colouring.classes]
    unchecked = np.count_nonzero(~table.categories("review").among(["checked"])[colouring.rows])
    sources = [disclosure.collection_names[n] for n in np.unique(table.member_numbers[colouring.rows])]
    ours = f"Modes of shape: {spans_words(found.spans)}"
    heading = (title if isinstance(title, str) else ours) + data_note(table) if title else ""
    note = f"{len(colouring.rows):,} {'discs' if found.spans[0].disc else 'shapes'} of "
    note += f"{' and '.join(sources)}{'' if title else data_note(table)}."
    if unchecked:
        note += f" Outlined automatically and not checked by a person: {unchecked:,}."
    note += " Anterior is on the right."
    query = "Query"
    if result is not None and not result.query.sketch:
        query += f": {query_name(result, options.disclosure(result.table))}"
    with figure_page.styled("".join([heading, note, title_of(colour or ""), query, *names])):
        figure = figure_page.new_page()
        figure.set_layout_engine("constrained")
        layout: Any = [["map", "mean"], ["map", "x"], ["map", "y"]]
        axes = figure.subplot_mosaic(layout, width_ratios=(3.6, 1))
        _scatter(axes["map"], found, pair, colouring, colour and title_of(colour), wide=width_mm >= 100)
        handles = _legend_handles(axes["map"], names, colouring)
        if result is not None:
            handles += _mark_result(axes["map"], table, found, pair, result, query)
        _draw_modes(axes, found, pair)
        if heading:
            lines = "\n".join(wrapped(heading, 9, width_mm - 4))
            figure.suptitle(lines, fontsize=7.8, fontweight="bold", x=0.01, ha="left")
        axes["map"].set_title(
            "\n".join(wrapped(note, 6.5, 0.66 * width_mm)), loc="left", size=6.5, color=FAINT_INK
        )
        widest = max((figure_page.width_of(each.get_label(), 7) for each in handles), default=0)
        columns = max(1, int(width_mm // (widest + 8)))
        if handles:
            figure.legend(handles=handles, loc="outside lower center", ncols=columns, frameon=False, **_TIGHT)
        return figure_page.sized(figure, width_mm, 0.6 * width_mm + 22 + 3.6 * -(-len(handles) // columns))


def _mapped(table: ShapeTable, modes: Modes, rows: Rows | None) -> Array:
    rows = np.flatnonzero(table.included) if rows is None else as_rows(rows)
    if not len(rows := rows[np.isfinite(modes.scores[rows, 0])]):
        raise ExportError("No shape passes the filters and has this part, so the map would be empty.")
    return rows


def _class_name(disclosure: Disclosure, colour: str | None, text: str, count: int) -> str:
    name = text if text in ("missing", "other or missing") else disclosure.value(colour or "", text)
    return f"{title_of(colour or '')}: {'(left out)' if name is None else str(name)[:40]} ({count:,})"


def _rgb(colours: Any) -> Array:
    return (np.asarray(colours, np.uint32)[..., None] >> np.array([16, 8, 0], np.uint32) & 255) / 255


def _scatter(
    axes: Axes, modes: Modes, pair: list[int], colouring: Colouring, colour: str | None, wide: bool
) -> None:
    from matplotlib.cm import ScalarMappable
    from matplotlib.colors import ListedColormap, Normalize

    count = len(colouring.rows)
    area = float(np.clip(400 / max(count, 1) ** 0.5, 1.5, 16))
    x, y = modes.scores[colouring.rows][:, pair].T
    axes.scatter(x, y, area, _rgb(colouring.colours), linewidths=0, rasterized=count > _MOST_VECTOR_POINTS)
    of = " of the variance" if wide else ""
    across, up = (f"Mode {axis + 1} ({modes.shares[axis]:.0%}{of}), in SD" for axis in pair)
    axes.spines[["top", "right"]].set_visible(False)
    axes.set(xlabel=across, ylabel=up, axisbelow=True)
    axes.grid(color="#e3e6ea", linewidth=0.5)
    if colouring.extent:
        ramp = ScalarMappable(Normalize(*colouring.extent), ListedColormap(_rgb(RAMP)))
        axes.figure.colorbar(ramp, ax=axes, label=colour, extend="both", aspect=35, pad=0.01)


def _legend_handles(axes: Axes, names: Sequence[str], colouring: Colouring) -> list[Any]:
    return [
        # matplotlib drops a label that starts with an underscore.
        axes.plot([], [], "o", color=tuple(_rgb(colour)), markersize=4, label=f" {name}")[0]
        for name, (_, colour, _) in zip(names, colouring.classes, strict=True)
    ]


def _mark_result(
    axes: Axes, table: ShapeTable, modes: Modes, pair: list[int], result: SearchResult, name: str
) -> list[Any]:
    if result.query.disc != modes.spans[0].disc:
        raise ExportError("The search and the map must both be of a body, or both of the same disc.")
    rows = [row for match in result if (row := table.row(match.key)) is not None]
    ring: dict[str, Any] = {"fillstyle": "none", "markeredgewidth": 0.7, "markersize": 4.5}
    star: dict[str, Any] = {"markeredgecolor": "white", "markeredgewidth": 0.5, "markersize": 11}
    matches = axes.plot(*modes.scores[rows][:, pair].T, "o", color=INK, label="Matches", **ring)
    return [*axes.plot(*modes.project(result.form)[pair], "*", color=INK, label=name[:60], **star), *matches]


def _draw_modes(axes: dict[Any, Axes], modes: Modes, pair: list[int]) -> None:
    """Draws the mean shape and what each of the two modes does to it, all at one scale."""
    steps = {-_DEVIATIONS: BLUE, _DEVIATIONS: ORANGE}
    extremes = np.concatenate([modes.along(axis, step) for axis in pair for step in steps])
    low, high = extremes.min(0), extremes.max(0)
    room = 0.04 * (high - low).max()
    for name, axis in (("mean", None), ("x", pair[0]), ("y", pair[1])):
        each = axes[name]
        curves: list[tuple[Array, str, str | None]] = [(modes.mean, INK if axis is None else "#b5bcc5", None)]
        if axis is not None:
            curves += [
                (modes.along(axis, n), colour, f"{n:+} SD".replace("-", "−")) for n, colour in steps.items()
            ]
        for points, colour, label in curves:
            for number, piece in enumerate(np.split(points, modes.breaks)):
                each.plot(*piece.T, color=colour, linewidth=1.1, label=None if number else label)
        each.set(xlim=(low[0] - room, high[0] + room), ylim=(high[1] + room, low[1] - room), aspect="equal")
        each.set_axis_off()
        each.set_title("Mean shape" if axis is None else f"Mode {axis + 1}", size=7)
    axes["y"].legend(loc="upper center", bbox_to_anchor=(0.5, 0), frameon=False, handlelength=1.2)
