"""The paper's experiment on any labelled collection: how many of a query's top matches share its label."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from spinegui.errors import QueryError
from spinegui.records import Array, Method, Progress, Query, Span, SpanLike, Value, no_progress
from spinegui.reports.classes import UNSETTLED, Classes, draw_queries
from spinegui.reports.evaluation_report import ALL, APPROACHES, ClassScore, Evaluation
from spinegui.reports.intervals import estimate
from spinegui.reports.privacy.disclosure import Disclosure
from spinegui.reports.provenance import simulated_label
from spinegui.search.candidates import candidates_of
from spinegui.search.engine import run_query
from spinegui.table.filters import Filter
from spinegui.table.indexed_contents import IndexedContents
from spinegui.table.shape_table import ShapeTable

_TRIAL = np.dtype(
    [
        ("precision", float, len(APPROACHES)),
        ("seconds", float, len(APPROACHES)),
        *((name, float) for name in ("chance", "kept", "unlabelled", "weight")),
        *((name, np.int64) for name in ("subject", "class", "found")),
        ("indexed", bool),
    ]
)


def evaluate(
    collection: IndexedContents,
    span: SpanLike,
    label: str,
    *,
    more_spans: Sequence[SpanLike] = (),
    classes: Sequence[Value] = (),
    pools: Mapping[str, Sequence[Value]] | None = None,
    max_queries: int = 2000,
    labelled_only: bool = False,
    top: int = 20,
    method: Method = "combined",
    anywhere: bool = False,
    where: Sequence[str] = (),
    progress: Progress = no_progress,
) -> Evaluation:
    """Search from each labelled shape along `span` (a part's name will do) and any `more_spans`, among other subjects.

    `classes` are those that act as queries, by default all. `pools` joins values into one class, as in
    `{"fractured": [1, 2, 3]}`. A match without a label counts as wrong, unless `labelled_only` leaves such
    shapes out of the search. `where` restricts queries and matches alike.
    """
    if max_queries < 1:
        raise QueryError(f"At least one query is needed, not {max_queries}.")
    table = collection.table(progress=progress)
    label = table.resolve(label)
    spans = [span, *more_spans]
    asked = Query.of("", spans=spans, top=top, method=method, anywhere=anywhere, where=where)
    known = Classes.of(table, label, pools or {})
    eligible = candidates_of(table, asked).passing
    members = {
        n: rows for n in known.chosen(classes) if len(rows := np.flatnonzero(eligible & (known.numbers == n)))
    }
    if not members:
        raise QueryError(f"No shape that could be a query has a {label}, so there is nothing to evaluate.")
    only = (str(Filter(label, "!=", ("", *UNSETTLED))),) if labelled_only else ()
    pattern = replace(asked, other_subjects=True, where=asked.where + only)
    drawn = draw_queries(list(members.values()), max_queries)
    rows = np.concatenate(drawn)
    trials = np.zeros(len(rows), _TRIAL)
    for done, shape_id in enumerate(table.ids(rows)):
        progress("Searching", done, len(rows))
        _run_trial(table, replace(pattern, shape_id=shape_id), known, trials[done : done + 1])
    trials["subject"], trials["class"] = table.categories("subject").codes[rows], known.numbers[rows]
    # Each query stands for those of its class that were not drawn, so a cap does not move the overall figure.
    shares = [len(whole) / len(part) for whole, part in zip(members.values(), drawn, strict=True)]
    trials["weight"] = np.repeat(shares, [len(part) for part in drawn])
    trials = trials[trials["found"] > 0]
    if not len(trials):
        raise QueryError("No query has a match of another subject, so there is nothing to evaluate.")
    disclosure = Disclosure(collection, False)
    groups = [(str(disclosure.value(label, known.names[n])), trials[trials["class"] == n]) for n in members]
    return Evaluation(
        collection=disclosure.collection_name,
        simulated=simulated_label(table),
        label=label,
        pools=tuple(pools or ()),
        query=disclosure.query(asked),
        labelled_only=labelled_only,
        scores=tuple(_score(name, group, top) for name, group in [*groups, (ALL, trials)] if len(group)),
        milliseconds=dict(
            zip(APPROACHES, (1000 * np.median(trials["seconds"], axis=0)).tolist(), strict=True)
        ),
        indexed=bool(trials["indexed"].any()),
        shapes=int(eligible.sum()),
        candidates=sum(map(len, members.values())),
        missing=int(np.count_nonzero(eligible & (known.numbers < 0) & ~known.unsettled)),
        unsettled=int(np.count_nonzero(eligible & known.unsettled)),
        unlabelled_matches=float(np.average(trials["unlabelled"], weights=trials["weight"])),
        short=int(np.count_nonzero(trials["found"] < top)) + len(rows) - len(trials),
    )


def _run_trial(table: ShapeTable, query: Query, known: Classes, trial: Array) -> None:
    """Fills in one record of `_TRIAL`, searching in the order of `APPROACHES`."""
    variants = (query, replace(query, mode="indexed"), replace(query, spans=(Span.parse("whole"),)))
    exact, indexed, _ = results = [run_query(table, variant) for variant in variants]
    if not exact:
        return
    own = known.numbers[table.row(query.shape_id)]
    found = [np.array([match.row for match in result], np.int64) for result in results]
    trial["precision"] = [np.count_nonzero(known.numbers[rows] == own) / len(exact) for rows in found]
    trial["seconds"] = [result.seconds for result in results]
    trial["chance"] = np.count_nonzero(exact.allowed & (known.numbers == own)) / exact.searched
    trial["kept"] = len(set(found[0].tolist()) & set(found[1].tolist())) / len(exact)
    trial["unlabelled"] = np.mean(known.numbers[found[0]] < 0)
    trial["found"], trial["indexed"] = len(exact), indexed.mode == "indexed"


def _score(name: str, trials: Array, top: int) -> ClassScore:
    subjects, weights = trials["subject"], trials["weight"]
    return ClassScore(
        name=name,
        queries=len(trials),
        subjects=len(np.unique(subjects)),
        chance=float(np.average(trials["chance"], weights=weights)),
        precision={
            approach: estimate(shares, subjects, weights, top)
            for approach, shares in zip(APPROACHES, trials["precision"].T, strict=True)
        },
        kept=estimate(trials["kept"], subjects, weights, top),
    )
