"""Knowing what spinegui has written, when it turns up among the sources of an import."""

import re
from typing import Any

from spinegui.formats.json_values import dict_of, list_of

CAUSE = "It is one of spinegui's own exports."

_REPORTS = (
    {"rank", "shape_id", "distance"},
    {"shape_id", "landmark_1_x", "collection"},
    {"shape_id", "rater", "withdrawn", "collection"},
    {"spinegui"},
)


def is_report_header(keys: set[str]) -> bool:
    """Whether columns are those of our matches, shapes, grades or evaluation, none of which holds outlines."""
    return len(keys) > 1 and any(keys >= columns for columns in _REPORTS)


def is_report(document: Any) -> bool:
    rows = list_of(document)
    return isinstance(dict_of(document).get("spinegui"), str) or bool(
        rows and is_report_header(set(dict_of(rows[0])))
    )


def is_code(name: str | None) -> bool:
    """Tell whether this is an id as a coded export or a pack has it."""
    return name is not None and name.startswith("X") and bool(re.fullmatch("X[0-9a-f]{14}", name))
