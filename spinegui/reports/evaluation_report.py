"""An evaluation's figures, as text, as a table, and as a plot of each class's precision."""

import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from spinegui.formats.tables.writer import ENDINGS, Row, write_table
from spinegui.geometry.span_names import spans_words
from spinegui.records import Query, Value
from spinegui.reports import figure_page
from spinegui.reports.figure_page import BLUE, FAINT_INK, FIGURE_ENDINGS, ORANGE, wrapped
from spinegui.reports.intervals import Estimate
from spinegui.reports.privacy.disclosure import Disclosure
from spinegui.reports.targets import check_target
from spinegui.reports.text_table import aligned
from spinegui.table.indexed_contents import IndexedContents
from spinegui.version import __version__

if TYPE_CHECKING:
    from matplotlib.figure import Figure

APPROACHES = {"exact": "Without pre-indexing", "indexed": "With pre-indexing", "whole": "Whole shape"}
ALL = "All queries"

_PAPER = (
    ("", "Severe", "Moderate", "Slight", "All (severity)", "Claw", "Traction", "All (type)"),
    ("With pre-indexing", "55%", "61%", "81%", "69%", "80%", "86%", "84%"),
    ("Without pre-indexing", "60%", "65%", "85%", "73%", "94%", "79%", "84%"),
)
_PAPER_CAUTION = (
    "For context only, Table 1 of Xu, Lee, Antani and Long (2006), who call this figure recall. It was measured on "
    "other data and counts each query as its own first match, so it cannot be compared with the table above."
)

_STYLES = {"exact": (BLUE, "o"), "indexed": (ORANGE, "s"), "whole": ("#6b7480", "^")}
_LINE_MM, _CLASS_MM = 3.3, 10


@dataclass(frozen=True)
class ClassScore:
    """How well the queries of one class did."""

    name: str
    queries: int
    subjects: int
    chance: float
    """The precision of a random ranking."""
    precision: Mapping[str, Estimate]
    """By the keys of `APPROACHES`."""
    kept: Estimate
    """The share of the exact matches that `indexed` finds too."""


@dataclass(frozen=True)
class Evaluation:
    """The outcome of `evaluate`: a score for each class, and how they were counted."""

    collection: str
    simulated: str | None
    label: str
    pools: tuple[str, ...]
    """The names of the classes that join several values."""
    query: Query
    """The settings that all queries shared."""
    labelled_only: bool
    scores: tuple[ClassScore, ...]
    """One for each class, and last the one of all queries."""
    milliseconds: Mapping[str, float]
    """The median time of a query, by the keys of `APPROACHES`."""
    indexed: bool
    """False where the trees cannot serve the span, so that both modes searched exactly."""
    shapes: int
    """That pass the filters."""
    candidates: int
    """Shapes that could have been queries."""
    missing: int
    unsettled: int
    """Shapes graded `disputed` or `unreadable`."""
    unlabelled_matches: float
    short: int
    """Queries that had fewer matches than were asked for."""

    @property
    def overall(self) -> ClassScore:
        return self.scores[-1]

    @property
    def title(self) -> str:
        data = f" ({self.simulated} data)" if self.simulated else ""
        return f"Same {self.label} in the top {self.query.top}: {spans_words(self.query.spans)}{data}"

    @property
    def settings(self) -> str:
        query = self.query
        parts = [f"{self.collection}: {self.shapes:,} shapes", f"method {query.method}", *query.where]
        if query.anywhere:
            parts.append("matched anywhere")
        if self.labelled_only:
            parts.append("labelled shapes only")
        return "; ".join([*parts, "other subjects only"])

    def shown_by(self, disclosure: Disclosure) -> "Evaluation":
        """Gives the evaluation as an export may show it. A class whose name is left out gets a number."""
        if not disclosure.coded:
            return self

        def named(number: int, score: ClassScore) -> ClassScore:
            name = score.name if score.name in self.pools else disclosure.value(self.label, score.name)
            is_lost = name is None or (disclosure.is_age(self.label) and str(name) != score.name)
            return replace(score, name=f"class {number}" if is_lost else str(name))

        return replace(
            self,
            collection=disclosure.collection_name,
            label=self.label if disclosure.allows(self.label) else "label",
            query=disclosure.query(self.query),
            scores=(*(named(*each) for each in enumerate(self.scores[:-1], 1)), self.overall),
        )

    def notes(self) -> list[str]:
        """Says how the figures were counted."""
        as_matches = (
            "and were left out of the search"
            if self.labelled_only
            else f"and count as wrong matches: they were {self.unlabelled_matches:.1%} of the exact matches"
        )
        notes = [
            "Brackets hold 95% confidence intervals for queries put to this collection. The queries of one "
            "subject count as one cluster.",
            f"Without a label: {self.missing:,} shapes; graded disputed or unreadable: {self.unsettled:,}. "
            f"These were never queries, {as_matches}.",
        ]
        if self.overall.queries < self.candidates:
            notes.append(
                f"{self.overall.queries:,} of {self.candidates:,} possible queries were used. "
                f"'{ALL}' weights each class by its full size."
            )
        if self.short:
            notes.append(
                f"{self.short:,} queries had fewer than {self.query.top} matches. Each is scored on those it "
                "had, and left out if it had none."
            )
        if not self.indexed:
            notes.append(
                "The trees cannot serve this query, so it was searched exactly with pre-indexing too."
            )
        return notes

    def text(self) -> str:
        rows: list[Row] = [["", "Queries", "Chance", *APPROACHES.values()]]
        for score in self.scores:
            precisions = map(_interval, score.precision.values())
            rows.append([score.name, f"{score.queries:,}", f"{score.chance:.3f}", *precisions])
        rows.append(
            ["Median time a query", "", "", *(f"{time:.1f} ms" for time in self.milliseconds.values())]
        )
        kept = f"Pre-indexing keeps {_interval(self.overall.kept)} of the exact top {self.query.top}."
        return "\n\n".join(
            [
                f"{self.title}\n{self.settings}",
                aligned(rows),
                "\n".join(textwrap.fill(note, 100) for note in [kept, *self.notes()]),
                f"{textwrap.fill(_PAPER_CAUTION, 100)}\n{aligned(_PAPER)}",
            ]
        )

    def table(self) -> tuple[list[str], list[Row]]:
        """Gives columns, and one row a class and approach."""
        shared: dict[str, Value | None] = {
            "label": self.label,
            "span": ";".join(
                span.part or str(span) if span.weight == 1 else str(span) for span in self.query.spans
            ),
            "top": self.query.top,
            "method": self.query.method,
            "anywhere": "yes" if self.query.anywhere else "no",
            "where": ";".join(self.query.where) or None,
            "unlabelled": "left out" if self.labelled_only else "counted as wrong",
            "collection": self.collection,
            "data": self.simulated,
            "spinegui": __version__,
        }
        columns = ["class", "approach", "precision", "low", "high", "chance", "queries", "subjects"]
        columns += ["kept_of_exact", "median_ms", "mode", *shared]
        return columns, [
            [
                *(score.name, approach, *precision, score.chance, score.queries, score.subjects),
                score.kept.value if approach == "indexed" else None,
                round(self.milliseconds[approach], 3),
                "indexed" if approach == "indexed" and self.indexed else "exact",
                *shared.values(),
            ]
            for score in self.scores
            for approach, precision in score.precision.items()
        ]


def _interval(figure: Estimate) -> str:
    return f"{figure.value:.3f} [{figure.low:.3f}, {figure.high:.3f}]"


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
