"""How common something is, or how large, by any levels, attributes and bands."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, get_args

import numpy as np

from spinegui.errors import QueryError
from spinegui.formats.tables.writer import ENDINGS
from spinegui.records import AnyPath, Array, Progress, Span, Value, as_list, counted, no_progress
from spinegui.reports.figure_page import FIGURE_ENDINGS, check_size, save_page
from spinegui.reports.targets import check_target
from spinegui.store.attribute_names import title_of
from spinegui.study.findings import Estimates, Per
from spinegui.study.groups import Grouping, combine, grouping_of
from spinegui.study.intervals import cell_means, mean_interval, share_interval
from spinegui.study.outcomes import Outcome, counted_outcome, measured_outcome, measurement_of
from spinegui.study.repeats import without_repeats
from spinegui.study.summary_figure import summary_figure
from spinegui.table.filters import Filter, Filtered, select
from spinegui.table.shape_table import ShapeTable

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_FIGURES = ("n", "count", "share", "mean", "sd", "median", "low", "high", "missing")
_DIGITS = 6
_SIGNS = {">=": "≥", "<=": "≤", "!=": "≠"}

UNWEIGHTED = "The NHANES figures are unweighted: they describe its participants, not the US population."
SMOOTH = "The smooth outlines of NHANES are no source for how common spurs are."


@dataclass(frozen=True, eq=False, repr=False)
class Summary(Estimates):
    """A row for each combination of groups that occurs. docs/exporting.md says what its columns hold."""

    _rows: Array
    _cells: Array
    _values: Array
    """These three hold, for each shape that takes part, its row of the table, its row here, and its value."""

    def shapes(self, row: int, column: str = "count") -> Array:
        """The rows of `table` behind one cell: those that pass, or for `n` and `missing` those that are."""
        if column == "missing":
            chosen = np.isnan(self._values)
        elif self.measure is None and column in ("count", "share", "low", "high"):
            chosen = self._values == 1
        else:
            chosen = ~np.isnan(self._values)
        return self._rows[chosen & (self._cells == row)]

    def figure(self, width_mm: float = 180, title: str | bool = True) -> Figure:
        """Draws each share or mean with its interval. `title` is a text of your own, or False for none."""
        return summary_figure(self, width_mm, title)

    def save(
        self,
        path: AnyPath,
        progress: Progress = no_progress,
        *,
        width_mm: float = 180,
        dpi: float = 300,
        title: str | bool = True,
    ) -> None:
        """Writes the table (CSV, TSV, XLSX, JSON) or the figure (PNG, TIFF, PDF, SVG), by the ending of `path`."""
        check_target(self.table.collections, path := Path(path), ENDINGS + FIGURE_ENDINGS)
        if path.suffix.lower() in ENDINGS:
            super().save(path, progress)
        else:
            check_size(width_mm, dpi)
            save_page(self.figure(width_mm, title), path, dpi, progress)


def summarise(
    table: ShapeTable,
    count: str | Iterable[str] = (),
    measure: str | None = None,
    by: str | Iterable[str] = (),
    per: Per = "shape",
    where: str | Iterable[str] = (),
    among: Array | None = None,
) -> Summary:
    """Counts the shapes that pass every filter of `count`, or averages `measure`, in each group of `by`.

    Only the shapes that pass `where`, and are in the (rows,) mask `among`, take part.
    """
    count, where = as_list(count), as_list(where)
    if bool(count) == bool(measure):
        raise QueryError(
            "A summary needs either a filter to count, such as genant>=1, or a measure to average."
        )
    if per not in get_args(Per):
        raise QueryError(f"A summary is per shape or per subject, not per {per!r}.")
    outcome = measured_outcome(table, measure) if measure else counted_outcome(table, count)
    groupings = _groupings(table, as_list(by))
    selection = select(table, where, among)
    chosen = np.flatnonzero(selection.passing & table.categories("excluded").missing)
    rows = without_repeats(table, chosen, groupings, per == "shape" or bool(measure), per == "subject")
    cells = combine([each.numbers[rows] for each in groupings], len(rows))
    examples = rows[np.unique(cells, return_index=True)[1]]
    values, units, people, undecided = outcome.values[rows], cells, table.subjects[rows], 0
    if per == "subject":
        values, units, people, undecided = _per_person(outcome, rows, cells, people, averaged=bool(measure))
    columns: dict[str, Sequence[Value | None]] = {
        f"{each.name}_group" if each.name in _FIGURES else each.name: [
            each.labels[number] for number in each.numbers[examples].tolist()
        ]
        for each in groupings
    }
    figures = _figures(values, units, people, len(examples), averaged=bool(measure))
    coverage = _Coverage(selection, len(chosen) - len(rows), rows, undecided)
    return Summary(
        table,
        {**columns, **figures},
        _remarks(table, outcome, coverage),
        groupings,
        outcome.names[0] if measure else None,
        per,
        _title(table, rows, outcome.names[0] if measure else None, count, per, where),
        table.simulated(rows),
        examples,
        figures,
        rows,
        cells,
        outcome.values[rows],
    )


def _groupings(table: ShapeTable, texts: list[str]) -> tuple[Grouping, ...]:
    groupings = tuple(grouping_of(table, text) for text in texts)
    names = [each.name for each in groupings]
    if twice := [name for name in names if names.count(name) > 1]:
        raise QueryError(f"The summary is by {twice[0]} twice. Name it once.")
    return groupings


@np.errstate(invalid="ignore")
def _per_person(
    outcome: Outcome, rows: Array, cells: Array, people: Array, averaged: bool
) -> tuple[Array, Array, Array, int]:
    """One value, cell and person for each person in each cell; and how many are missing for only some shapes.

    A person is a yes if any shape is, and a no only if none that the question applies to is unknown.
    """
    values, unit = outcome.values[rows], combine([cells, people], len(rows))
    known, first = ~np.isnan(values), np.unique(unit, return_index=True)[1]
    means = np.bincount(unit, np.where(known, values, 0)) / np.bincount(unit, known)
    if averaged:
        return means, cells[first], people[first], 0
    undecided = (means == 0) & (np.bincount(unit, ~known & outcome.applies[rows]) > 0)
    return np.where(undecided, np.nan, np.ceil(means)), cells[first], people[first], int(undecided.sum())


@np.errstate(all="ignore")
def _figures(values: Array, cells: Array, people: Array, count: int, averaged: bool) -> dict[str, Array]:
    known = ~np.isnan(values)
    missing = np.bincount(cells[~known], minlength=count)
    values, cells = values[known], cells[known]
    means = cell_means(values, cells, people[known], count)
    if averaged:
        squares = np.bincount(cells, (values - means.mean[cells]) ** 2, count)
        sd = np.where(means.n > 1, np.sqrt(squares / (means.n - 1)), np.nan)
        figures = {"mean": means.mean, "sd": sd, "median": _medians(values, cells, means.n)}
    else:
        figures = {"count": np.bincount(cells[values == 1], minlength=count), "share": means.mean}
    low, high = mean_interval(means) if averaged else share_interval(means)
    figures = {"n": means.n, **figures, "low": low, "high": high, "missing": missing}
    return {name: numbers.round(_DIGITS) for name, numbers in figures.items()}


def _medians(values: Array, cells: Array, sizes: Array) -> Array:
    ordered, starts = np.append(values[np.lexsort((values, cells))], np.nan), sizes.cumsum() - sizes
    return np.where(
        sizes > 0, (ordered[starts + (sizes - 1) // 2] + ordered[starts + sizes // 2]) / 2, np.nan
    )


def _title(
    table: ShapeTable, rows: Array, measure: str | None, count: list[str], per: Per, where: list[str]
) -> str:
    if measure:
        title = title_of(measure)
        title += ", averaged for each person" if per == "subject" else ""
    else:
        title = f"{'People' if per == 'subject' else 'Vertebrae'} with {_in_words(table, count)}"
    if where:
        title += f", where {_in_words(table, where)}"
    return f"{title} ({simulated})" if (simulated := table.simulated(rows)) else title


def _in_words(table: ShapeTable, filters: list[str]) -> str:
    words = []
    for rule in (Filter.parse(text, table.names) for text in filters):
        title = title_of(name := table.resolve(rule.name))
        values = ", ".join(value or "missing" for value in rule.values)
        words.append(
            f"{title if title == name else title.lower()} {_SIGNS.get(rule.sign, rule.sign)} {values}"
        )
    return " and ".join(words)


@dataclass(frozen=True, eq=False)
class _Coverage:
    """Which shapes a summary has taken in."""

    selection: Filtered
    repeats: int
    rows: Array
    undecided: int
    """People who would be a no, but for a shape that cannot be told."""


def _remarks(table: ShapeTable, outcome: Outcome, coverage: _Coverage) -> tuple[str, ...]:
    """Says who is not in a summary's numbers, and what those are no source for."""
    rows, selection = coverage.rows, coverage.selection
    known = ~np.isnan(outcome.values[rows])
    measurements = [each for each in map(measurement_of, outcome.names) if each]
    doubtful = ~table.included[rows]
    corners = [
        "disc-below" if each.of_disc else f"anterior-{each.corner}" for each in measurements if each.corner
    ]
    unclear = ~known & ~doubtful & table.unclear(list(map(Span.parse, corners)), rows)
    shapes = {
        "Missing, since the corner is unclear: {}.": unclear.sum(),
        "Missing, since the outline is doubtful: {}.": doubtful.sum(),
        "Missing, for want of a value: {}.": (~known & ~doubtful & ~unclear).sum(),
        "Included, but outlined automatically and unchecked: {}.": (
            known & table.categories("review").among(["unchecked"])[rows]
        ).sum(),
        "Left out as excluded: {}.": (selection.passing & ~table.categories("excluded").missing).sum(),
        "Left out for want of a value to filter on: {}.": selection.unknown.sum(),
        "Left out so that nobody counts twice: {} on people's further films.": coverage.repeats,
    }
    remarks = [text.format(counted(int(number), "shape")) for text, number in shapes.items() if number]
    if coverage.undecided:
        subjects = counted(coverage.undecided, "subject")
        remarks.append(f"Missing, since no shape of theirs passes and one cannot be told: {subjects}.")
    if table.categories("source").among(["NHANES DXA"])[rows].any():
        remarks += [UNWEIGHTED, SMOOTH] if corners else [UNWEIGHTED]
    return (*selection.remarks, *outcome.remarks, *remarks)
