"""What an export says about where it came from: the data, the settings and a sentence for a Methods section."""

from typing import Any

import numpy as np

from spinegui.geometry.span_names import spans_words
from spinegui.records import Query, counted, query_settings
from spinegui.reports.privacy.disclosure import Disclosure
from spinegui.search.results import SearchResult
from spinegui.table.shape_table import ShapeTable
from spinegui.version import __version__

_METHODS = {
    "combined": "a sum of Procrustes distance and the cost of aligning Multiple Open Triangles by dynamic programming",
    "dp": "the cost of aligning Multiple Open Triangles by dynamic programming",
    "procrustes": "Procrustes distance",
}
_DISC_METHOD = "the differences in the gap, the slip and the two endplates that face each other"
_MODES = {"exact": "exact search", "indexed": "pre-retrieval from metric trees, then re-ranking"}


def simulated_label(table: ShapeTable) -> str | None:
    """Says whether a table's shapes are `simulated` or `partly simulated`. None if neither."""
    return table.remember("simulated label", lambda: table.simulated(table.present) or None)


def data_note(table: ShapeTable) -> str:
    """Words `simulated_label` for the end of a title."""
    return f" ({label} data)" if (label := simulated_label(table)) else ""


def restrictions(query: Query) -> list[str]:
    """Lists whatever kept shapes out of the matches, in words."""
    stated = (
        (query.other_subjects, "other subjects only"),
        (query.one_per_subject, "one match a subject"),
        (query.max_distance is not None, f"distance at most {query.max_distance}"),
        (query.skip, f"without {counted(len(query.skip), 'shape')} already seen"),
    )
    return [*query.where, *(text for applies, text in stated if applies)]


def query_name(result: SearchResult, disclosure: Disclosure) -> str:
    """Names the query by its film and present level."""
    row = result.query_row
    return disclosure.key(result.query.shape_id) if row is None else disclosure.labels([row])[0]


def searched_names(result: SearchResult, disclosure: Disclosure) -> str:
    """Names the searched collections in one text."""
    return " and ".join(disclosure.collection_names[n] for n in result.table.searched(result.query.within))


def methods_sentence(result: SearchResult, disclosure: Disclosure | None = None) -> str:
    """Describes the search in one sentence. With a `disclosure`, ids in it are as that export would show them."""
    table, disclosure = result.table, disclosure or Disclosure(result.table)
    query, label = disclosure.query(result.query), table.simulated(result.allowed)
    limits = "; ".join(restrictions(query))
    kind = "simulated vertebra" if result.query_is_simulated and label != "simulated" else "vertebra"
    name = "a sketched outline" if query.sketch else f"{kind} {query_name(result, disclosure)}"
    place = "matched anywhere on the outline" if query.anywhere else "matched at the same anatomical place"
    compared = f"like {name} along the {spans_words(query.spans)}, {place}"
    clauses = [
        f"Using spinegui {__version__} (after Xu, Lee, Antani and Long, CBMS 2006), we retrieved the "
        f"{len(result):,} of {result.searched:,} eligible {'disc spaces' if query.disc else 'vertebral outlines'} in "
        f"the {f'{label} ' if label else ''}{'collections' if result.collections[1:] else 'collection'} "
        f"{searched_names(result, disclosure)}{f' ({limits})' if limits else ''} that were most "
        f"{f'like the {spans_words(query.spans)} {name}' if query.disc else compared}",
        f"ranked by {_DISC_METHOD if query.disc else _METHODS[query.method]} ({_MODES[result.mode]})",
    ]
    if query.relevant or query.irrelevant:
        clauses.append(
            f"after relevance feedback from {counted(len(query.relevant), 'shape')} marked right and "
            f"{len(query.irrelevant):,} marked wrong"
        )
    unchecked = table.remember("unchecked", lambda: table.categories("review").among(["unchecked"]))
    if query.disc:
        unchecked = unchecked | unchecked[table.neighbours(query.disc)]
    count = np.count_nonzero(unchecked & result.allowed)
    automatic = f"; {count:,} of those eligible had been outlined automatically and not checked by a person"
    return ", ".join(clauses) + (automatic if count else "") + "."


def collection_record(table: ShapeTable, disclosure: Disclosure) -> dict[str, Any]:
    """Records which data an export came from, and whether it is coded."""
    return {
        "spinegui": __version__,
        "collection": disclosure.collection_name,
        "shapes": table.count,
        "data": simulated_label(table),
        "coded": disclosure.coded,
        "attributes_left_out": len(disclosure.left_out),
    }


def search_record(result: SearchResult, disclosure: Disclosure) -> dict[str, Any]:
    """Records a search's settings. `query` is what `query_from_settings` reads, and `mode` is the one used."""
    return {
        "mode": result.mode,
        "method": result.query.method,
        "query": query_settings(disclosure.query(result.table.portable(result.query))),
        "searched": result.searched,
        "left_out_for_missing_values": result.missing,
        "remarks": disclosure.remarks(result.remarks),
        "methods_sentence": methods_sentence(result, disclosure),
    }
