"""An evaluation as a file: its table, or a plot of each class's precision with its interval."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from spinegui.formats.tables.writer import ENDINGS, write_table
from spinegui.reports import figure_page
from spinegui.reports.evaluation_report import APPROACHES, Evaluation
from spinegui.reports.figure_page import BLUE, FAINT_INK, FIGURE_ENDINGS, ORANGE, wrapped
from spinegui.reports.privacy.disclosure import Disclosure
from spinegui.reports.targets import check_target
from spinegui.table.indexed_contents import IndexedContents

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_STYLES = {"exact": (BLUE, "o"), "indexed": (ORANGE, "s"), "whole": ("#6b7480", "^")}
_LINE_MM, _CLASS_MM = 3.3, 10


def export_evaluation(
    collection: IndexedContents,
    evaluation: Evaluation,
    path: Path | str,
    width_mm: float = 180,
    dpi: float = 300,
    coded: bool = False,
    keep: Sequence[str] = (),
) -> None:
    """Writes the table (CSV, TSV, XLSX, JSON) or the plot (PNG, TIFF, PDF, SVG), by the ending of `path`."""
    path, evaluation = Path(path), evaluation.shown_by(Disclosure(collection, coded, keep))
    check_target(collection, path, ENDINGS + FIGURE_ENDINGS)
    if path.suffix.lower() in ENDINGS:
        write_table(path, *evaluation.table())
        return
    figure_page.check_size(width_mm, dpi)
    with figure_page.styled(evaluation.text()):
        figure = _plot(evaluation, width_mm)
    figure_page.save_page(figure, path, dpi)


def _plot(evaluation: Evaluation, width_mm: float) -> "Figure":
    scores, figure = evaluation.scores, figure_page.new_page()
    figure.set_layout_engine("constrained")
    axes, places = figure.add_subplot(), np.arange(len(scores))
    handles: list[Any] = []
    for offset, (approach, (colour, marker)) in zip((-0.24, 0, 0.24), _STYLES.items(), strict=True):
        value, low, high = np.array([score.precision[approach] for score in scores]).T
        axes.hlines(places + offset, low, high, colour, linewidth=0.9, clip_on=False)
        handles += axes.plot(value, places + offset, marker, color=colour, markersize=3.5, clip_on=False)
    chances = [score.chance for score in scores]
    handles.append(
        axes.vlines(chances, places - 0.4, places + 0.4, FAINT_INK, ":", linewidth=0.9, clip_on=False)
    )
    names = [[*wrapped(score.name, 7, width_mm / 4)[:2], f"n = {score.queries:,}"] for score in scores]
    axes.set_yticks(places, ["\n".join(lines) for lines in names])
    axes.set(xlim=(0, 1), ylim=(len(scores) - 0.5, -0.5), axisbelow=True)
    axes.set_xlabel(f"Precision at {evaluation.query.top}, with 95% interval")
    axes.grid(axis="x", color="#e3e6ea", linewidth=0.5)
    axes.spines[["top", "right"]].set_visible(False)
    axes.tick_params(axis="y", length=0)
    heading = [*wrapped(evaluation.title, 7, width_mm - 6), *wrapped(evaluation.settings, 7, width_mm - 6)]
    figure.suptitle("\n".join(heading), fontsize=7, x=0.01, ha="left")
    columns = 4 if width_mm >= 140 else 2 if width_mm >= 80 else 1
    labels = [*APPROACHES.values(), "Chance"]
    figure.legend(handles, labels, loc="outside lower center", ncols=columns, frameon=False)
    height = 16 + _LINE_MM * (len(heading) + 4 // columns) + _CLASS_MM * len(scores)
    return figure_page.sized(figure, width_mm, height)
