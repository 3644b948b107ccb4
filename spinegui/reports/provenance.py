"""What an export says about where it came from: the data, the settings and a sentence for a Methods section."""

from collections.abc import Iterable
from typing import Any

from spinegui import __version__
from spinegui.collection import Result
from spinegui.collection.catalogue import Catalogue
from spinegui.collection.disclosure import Disclosure
from spinegui.collection.importing.plan import counted
from spinegui.collection.saved_queries import query_settings
from spinegui.records import Query, Span

_METHODS = {
    "combined": "a sum of Procrustes distance and the cost of aligning Multiple Open Triangles by dynamic programming",
    "dp": "the cost of aligning Multiple Open Triangles by dynamic programming",
    "procrustes": "Procrustes distance",
}
_MODES = {"exact": "exact search", "indexed": "pre-retrieval from metric trees, then re-ranking"}


def simulated_label(catalogue: Catalogue) -> str | None:
    """`simulated`, `partly simulated`, or None where no shape is marked as simulated."""
    simulated = catalogue.coded("source").among(["simulated"])[catalogue.present]
    return None if not simulated.any() else "simulated" if simulated.all() else "partly simulated"


def spans_text(spans: Iterable[Span]) -> str:
    """As `anterior-superior and 2.1:2.9 (weight 2)`."""
    return " and ".join(
        (span.part or f"{span.start:.4g}:{span.end:.4g}")
        + (f" (weight {span.weight:g})" * (span.weight != 1))
        for span in spans
    )


def restrictions(query: Query) -> list[str]:
    """Whatever kept shapes out of the matches, in words."""
    stated = (
        (query.other_subjects, "other subjects only"),
        (query.one_per_subject, "one match a subject"),
        (query.max_distance is not None, f"distance at most {query.max_distance}"),
        (query.skip, f"without {counted(len(query.skip), 'shape')} already seen"),
    )
    return [*query.where, *(text for applies, text in stated if applies)]


def methods_sentence(result: Result, disclosure: Disclosure | None = None) -> str:
    """The search in one sentence. With a `disclosure`, ids in it are as an export would show them."""
    query = disclosure.query(result.query) if disclosure else result.query
    name = disclosure.collection_name if disclosure else result.collection
    label = simulated_label(result.scorer.catalogue)
    limits = "; ".join(restrictions(query))
    clauses = [
        f"Using spinegui {__version__} (after Xu, Lee, Antani and Long, CBMS 2006), we retrieved the "
        f"{len(result):,} of {result.searched:,} eligible vertebral outlines in the "
        f"{f'{label} ' if label else ''}collection {name}{f' ({limits})' if limits else ''} that were most like "
        f"{'a sketched outline' if query.sketch else f'vertebra {query.shape_id}'} along the "
        f"{'span' if len(query.spans) == 1 else 'spans'} {spans_text(query.spans)}",
        "matched anywhere on the outline" if query.anywhere else "matched at the same anatomical place",
        f"ranked by {_METHODS[query.method]} ({_MODES[result.mode]})",
    ]
    if query.relevant or query.irrelevant:
        clauses.append(
            f"after relevance feedback from {counted(len(query.relevant), 'shape')} marked right and "
            f"{len(query.irrelevant):,} marked wrong"
        )
    return ", ".join(clauses) + "."


def collection_record(catalogue: Catalogue, disclosure: Disclosure) -> dict[str, Any]:
    return {
        "spinegui": __version__,
        "collection": disclosure.collection_name,
        "shapes": catalogue.count,
        "data": simulated_label(catalogue),
        "coded": disclosure.coded,
        "attributes_left_out": len(disclosure.left_out),
    }


def search_record(result: Result, disclosure: Disclosure) -> dict[str, Any]:
    """`query` is what `query_from_settings` reads. `mode` is the one used, which may not be the one asked for."""
    return {
        "mode": result.mode,
        "method": result.query.method,
        "query": query_settings(disclosure.query(result.query)),
        "searched": result.searched,
        "left_out_for_missing_values": result.missing,
        "remarks": disclosure.remarks(result.remarks),
        "methods_sentence": methods_sentence(result, disclosure),
    }
