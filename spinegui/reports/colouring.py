"""The colours of a map's points, in the window and in figures alike. They show on black and on white."""

from dataclasses import dataclass

import numpy as np

from spinegui.records import Array
from spinegui.table.columns import CategoryColumn
from spinegui.table.shape_table import ShapeTable

PLAIN, MISSING = 0x8FA3B5, 0x666E76
_CLASSES = (0x56B4E9, 0xE69F00, 0x009E73, 0xCC79A7, 0xD55E00, 0xD9CB2B, 0x8A6FE8, 0x0072B2)
"""Seven are Okabe and Ito's, which stay apart under colour blindness."""
_STOPS = np.array([(92, 84, 220), (176, 60, 170), (228, 100, 98), (250, 166, 54), (232, 222, 40)])
RAMP = np.array(
    [np.interp(np.linspace(0, 4, 256), range(5), stop) for stop in _STOPS.T], np.uint32
).T @ np.array([1 << 16, 1 << 8, 1], np.uint32)
_MOST_CLASSES = 26


@dataclass(frozen=True, eq=False)
class Colouring:
    """The colours of some rows of a table, with what a legend needs."""

    rows: Array
    """In the order to draw them, so that what is rare is not buried."""
    colours: Array
    """For each of `rows`, as 0xRRGGBB."""
    classes: tuple[tuple[str, int, int], ...] = ()
    """For the legend: each one's text, colour and count."""
    extent: tuple[float, float] | None = None
    """The numbers at the two ends of `RAMP`."""


def colour_rows(table: ShapeTable, rows: Array, name: str | None) -> Colouring:
    """Colours by class where the values are few, else along `RAMP` if they are numbers, else by the commonest."""
    rows = np.random.default_rng(0).permutation(rows)
    if name is None:
        return Colouring(rows, np.full(len(rows), PLAIN, np.uint32))
    column = table.column(table.resolve(name))
    numbers, missing = column.numbers[rows], column.missing[rows]
    known = np.isfinite(numbers)
    if isinstance(column, CategoryColumn):
        codes, firsts, counts = np.unique(column.codes[rows[~missing]], return_index=True, return_counts=True)
        if len(codes) <= len(_CLASSES) or known.sum() <= 0.9 * counts.sum() or name in ("film", "subject"):
            examples = rows[~missing][firsts]
            return _by_class(table, rows, name, examples, counts)
    low, high = np.percentile(numbers[known], (1, 99)).tolist() if known.any() else (0, 0)
    if low == high and known.any():
        low, high = float(numbers[known].min()), float(numbers[known].max())
    shades = np.interp(np.nan_to_num(numbers), (low, high), (0, len(RAMP) - 1)).astype(np.intp)
    order = np.argsort(known, kind="stable")
    colours = np.where(known, RAMP[shades], np.uint32(MISSING))
    unknown = () if known.all() else (("missing", MISSING, int((~known).sum())),)
    return Colouring(rows[order], colours[order], unknown, (low, high) if known.any() else None)


def _by_class(table: ShapeTable, rows: Array, name: str, examples: Array, counts: Array) -> Colouring:
    """Colours by class. `examples` is one row of each, and `counts` says how many of `rows` are in it."""
    column = table.categories(table.resolve(name))
    count_of = dict(zip(examples.tolist(), counts.tolist(), strict=True))
    if len(examples) > _MOST_CLASSES:
        examples = examples[np.argsort(-counts, kind="stable")[: len(_CLASSES)]]
    examples = table.sort(examples, name)
    few = len(examples) <= len(_CLASSES)
    colours = (
        _CLASSES[: len(examples)] if few else RAMP[np.linspace(0, 255, len(examples)).astype(int)].tolist()
    )
    sizes = [count_of[row] for row in examples.tolist()]
    colour_of = np.full(len(column.values) + 1, MISSING, np.uint32)
    height_of = np.zeros(len(column.values) + 1, np.int8)
    colour_of[column.codes[examples]] = colours
    # Classes of much the same size stay mixed, or the last would seem to be the largest.
    height_of[column.codes[examples]] = 1 + np.log10(max(sizes, default=1) / np.array(sizes)) * 2
    classes = list(zip(map(str, column.at(examples)), colours, sizes, strict=True))
    if rest := len(rows) - sum(sizes):
        classes.append(("missing" if len(sizes) == len(counts) else "other or missing", MISSING, rest))
    rows = rows[np.argsort(height_of[column.codes[rows]], kind="stable")]
    return Colouring(rows, colour_of[column.codes[rows]], tuple(classes))
