"""How far raters agree, and the grades that they dispute."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from pathlib import Path
from typing import TypeVar

import numpy as np

from spinegui.errors import ExportError, QueryError
from spinegui.formats.tables.writer import ENDINGS, Row, write_table
from spinegui.records import Array, Value
from spinegui.reports.classes import MOST_CLASSES, place_in_order
from spinegui.reports.intervals import Estimate, kappa
from spinegui.reports.privacy.disclosure import Disclosure
from spinegui.reports.targets import check_target
from spinegui.reports.text_table import aligned
from spinegui.store.attribute_names import own_name
from spinegui.store.grades import DISPUTED, SCALES, Grade, on_its_corner, vote_of
from spinegui.table.indexed_contents import IndexedContents
from spinegui.version import __version__

_SEVERITIES = ("none", *SCALES["severity"])
_Votes = dict[str, dict[tuple[str, str], Value]]
"""By rater, and then by shape and corner."""


@dataclass(frozen=True, eq=False)
class PairAgreement:
    """Two raters' grades of one attribute, over all that both have graded."""

    attribute: str
    raters: tuple[str, str]
    categories: tuple[Value, ...]
    counts: Array
    """(k, k): the first rater's categories down, the second's across."""
    kappa: Estimate | None
    """Cohen's, with its 95% interval. None where both gave one and the same grade throughout."""
    weighted: bool
    """Linearly, as for severity and for grades that are numbers."""
    unreadable: int
    """Shapes or corners that are left out because either rater called them unreadable."""

    @property
    def shapes(self) -> int:
        """How many shapes both graded; or corners, where the two are pooled."""
        return int(self.counts.sum())

    @property
    def observed(self) -> float:
        """The share that got the same grade from both."""
        return float(np.trace(self.counts)) / self.shapes

    def text(self) -> str:
        """Gives `summary` with the table under it."""
        rows: list[Row] = [["{} (down), {} (across)".format(*self.raters), *self.categories]]
        rows += [[name, *counts] for name, counts in zip(self.categories, self.counts.tolist(), strict=True)]
        return f"{self.summary()}\n{aligned(rows)}"

    def summary(self) -> str:
        first, second = self.raters
        figure = "is not defined, since only one grade was given"
        if self.kappa:
            value, low, high = self.kappa
            # Its variance is 0 if they always agree, or one gave a single grade. That is no certainty.
            interval = (
                f"95% interval {low:.2f} to {high:.2f}"
                if high - low > 1e-6
                else "these grades give no interval"
            )
            figure = f"{value:.2f} ({interval})"
        unreadable = f" Left out as unreadable: {self.unreadable:,}." if self.unreadable else ""
        return (
            f"{self.attribute}: {first} and {second} gave the same grade in {self.observed:.0%} of {self.shapes:,}. "
            f"{'Linearly weighted kappa' if self.weighted else 'Kappa'} {figure}.{unreadable}"
        )


@dataclass(frozen=True)
class Dispute:
    """One grade of one shape on which the raters have no majority."""

    shape_id: str
    corner: str
    """Empty for the whole shape."""
    name: str
    said: Mapping[str, Value]
    """By rater."""

    @property
    def attribute(self) -> str:
        return own_name(f"{self.corner}_{self.name}" if self.corner else self.name)


T = TypeVar("T", PairAgreement, Dispute)


def agreement(
    collection: IndexedContents, attribute: str | None = None, raters: Sequence[str] | None = None
) -> list[PairAgreement]:
    """Compares each pair of raters who have graded the same shapes, on one attribute or on all.

    `type` and `severity` pool the two corners. Deciding reads do not count.
    """
    grades = _votes_among(collection.grades.of())
    known = sorted({grade.rater for grade in grades})
    for rater in set(raters or ()).difference(known):
        raise QueryError(f"{rater!r} has graded nothing. The raters are: {', '.join(known) or 'none'}.")
    pairs = []
    for name in _attributes(grades, attribute):
        said = _votes_on(grades, name)
        for first, second in combinations(dict.fromkeys(raters or known), 2):
            # Free text has no categories. It is refused only if it was asked for.
            if pair := _compare(name, (first, second), said, refusing=attribute is not None):
                pairs.append(pair)
    return pairs


def disputes(collection: IndexedContents, attribute: str | None = None) -> list[Dispute]:
    """Lists the grades that are `disputed`: no word has a majority, and there is no deciding read yet."""
    table, grades = collection.table(), _votes_among(collection.grades.of())
    names = _attributes(grades, attribute)
    found = []
    for name, corner, graded in {(g.name, g.corner, g.attribute) for g in grades}:
        if graded in names or name in names:
            rows = np.flatnonzero(table.present & table.categories(graded).among([DISPUTED]))
            said = _votes_on(grades, graded)
            for key in ((shape_id, corner) for shape_id in table.ids(rows)):
                words = {rater: said[rater][key] for rater in sorted(said) if key in said[rater]}
                if words:
                    found.append(Dispute(*key, name, words))
    return sorted(found, key=lambda each: (each.shape_id, each.corner, each.name != "type", each.name))


def agreement_table(pairs: Iterable[PairAgreement]) -> tuple[list[str], list[Row]]:
    """Gives columns, and one row for each cell of each pair's table."""
    columns = ["attribute", "rater_1", "rater_2", "grade_1", "grade_2", "count", "graded_by_both"]
    return [*columns, "observed", "kappa", "low", "high", "weights", "spinegui"], [
        [
            *(pair.attribute, *pair.raters, pair.categories[down], pair.categories[across], int(count)),
            *(pair.shapes, pair.observed, *(pair.kappa or [None] * 3)),
            *("linear" if pair.weighted else "none", __version__),
        ]
        for pair in pairs
        for (down, across), count in np.ndenumerate(pair.counts)
    ]


def dispute_table(disputed: Sequence[Dispute]) -> tuple[list[str], list[Row]]:
    """Gives columns, and one row a dispute, with a column for each rater."""
    raters = sorted({rater for each in disputed for rater in each.said})
    return ["shape_id", "corner", "disputed", *(f"{rater} said" for rater in raters), "spinegui"], [
        [each.shape_id, each.corner or None, each.name, *map(each.said.get, raters), __version__]
        for each in disputed
    ]


def shown_pairs(pairs: Sequence[PairAgreement], disclosure: Disclosure) -> list[PairAgreement]:
    """Keeps the pairs that an export may show: those whose attribute and grades it allows."""
    return _unless_empty(
        pairs, [pair for pair in pairs if _is_shown(pair.attribute, pair.categories, disclosure)]
    )


def shown_disputes(disputed: Sequence[Dispute], disclosure: Disclosure) -> list[Dispute]:
    """Keeps the disputes that an export may show, under the ids that it shows."""
    allowed = [each for each in disputed if _is_shown(each.attribute, each.said.values(), disclosure)]
    return [replace(each, shape_id=disclosure.id(each.shape_id)) for each in _unless_empty(disputed, allowed)]


def _is_shown(attribute: str, grades: Iterable[Value], disclosure: Disclosure) -> bool:
    if not disclosure.coded:
        return True
    if attribute in SCALES and all(grade in (*_SEVERITIES, *SCALES["type"]) for grade in grades):
        return True  # The two corners, pooled.
    return all(disclosure.value(attribute, grade) == grade for grade in grades)


def _unless_empty(found: Sequence[T], allowed: list[T]) -> list[T]:
    if found and not allowed:
        names = ", ".join(dict.fromkeys(each.attribute for each in found))
        raise ExportError(
            f"A coded export leaves out {names}, so it would be empty. Keep any that names nobody."
        )
    return allowed


def export_agreement(
    collection: IndexedContents,
    pairs: Iterable[PairAgreement],
    path: Path | str,
    coded: bool = False,
    keep: Sequence[str] = (),
) -> None:
    """Writes `agreement_table` as CSV, TSV, XLSX or JSON, by the ending of `path`."""
    check_target(collection, Path(path), ENDINGS)
    write_table(Path(path), *agreement_table(shown_pairs(list(pairs), Disclosure(collection, coded, keep))))


def _votes_among(grades: Iterable[Grade]) -> list[Grade]:
    return [on_its_corner(grade) for grade in grades if grade.value is not None and not grade.deciding]


def _attributes(grades: Sequence[Grade], typed: str | None) -> list[str]:
    names = sorted({grade.attribute for grade in grades})
    if typed is None:
        return names
    known = {name.casefold(): name for name in (*(g.name for g in grades if g.corner), *names)}
    if typed.casefold() not in known:
        raise QueryError(
            f"Nobody has graded {typed!r}. The graded attributes are: {', '.join(names) or 'none'}."
        )
    return [known[typed.casefold()]]


def _votes_on(grades: Sequence[Grade], attribute: str) -> _Votes:
    """Gathers each rater's votes on an attribute. A type of `none` or `unreadable` is a vote on the severity too."""
    said: _Votes = defaultdict(dict)
    for grade in grades:
        is_nil = grade.corner and grade.name == "type" and grade.value in ("none", "unreadable")
        implied = ("severity", f"{grade.corner}_severity") if is_nil else ()
        if (
            attribute in (grade.attribute, grade.name, *implied)
            and (vote := vote_of(grade.value)) is not None
        ):
            said[grade.rater][grade.shape, grade.corner] = vote
    return said


def _compare(attribute: str, raters: tuple[str, str], said: _Votes, refusing: bool) -> PairAgreement | None:
    first, second = (said[rater] for rater in raters)
    both = [(value, second[key]) for key, value in first.items() if key in second]
    readable = [words for words in both if "unreadable" not in words]
    categories = sorted({word for words in readable for word in words}, key=place_in_order)
    if len(categories) > MOST_CLASSES and refusing:
        raise QueryError(f"{attribute} has over {MOST_CLASSES} values, too many for a table of agreement.")
    if not 0 < len(categories) <= MOST_CLASSES:
        return None
    places = None
    if attribute.endswith("severity") and set(categories) <= set(_SEVERITIES):
        categories, places = list(_SEVERITIES), np.arange(len(_SEVERITIES))
    elif not any(isinstance(word, str) for word in categories):
        places = np.array(categories, float)
    counts = np.zeros((len(categories),) * 2, np.int64)
    for down, across in readable:
        counts[categories.index(down), categories.index(across)] += 1
    figure, unreadable = kappa(counts, places), len(both) - len(readable)
    return PairAgreement(attribute, raters, tuple(categories), counts, figure, places is not None, unreadable)
