"""The names of the attributes that every shape has, beside those that users bring."""

import json
import sqlite3
from functools import lru_cache

from spinegui.geometry.measurements import MEASUREMENTS
from spinegui.records import CORNER_COLUMNS, Unit
from spinegui.store.store import Store, put

DESCRIPTIVE = ("film", "subject", "level", "region", "source", "review", *CORNER_COLUMNS)

UNIT_COLUMN, IMAGE_COLUMN = " unit", " image"
"""A film's unit and its picture's fingerprint. Users' attribute names are stripped, so these are none of them."""

_UNIT_ENDINGS: dict[Unit, str] = {"mm": "mm", "mm at detector": "mm_at_detector", "px": "px"}


def _measurement_columns() -> dict[str, tuple[str, Unit | None]]:
    columns: dict[str, tuple[str, Unit | None]] = {}
    for name, each in MEASUREMENTS.items():
        if each.unit == "length":
            columns |= {f"{name}_{ending}": (name, unit) for unit, ending in _UNIT_ENDINGS.items()}
        else:
            columns[f"{name}_deg" if each.unit == "degrees" and not each.of_disc else name] = (name, None)
    return columns


MEASURED = _measurement_columns()
"""Column name to (measurement, unit). A length has a column for each unit, so none pools two units."""

CHANGE = "_change"
"""Ends the name of a measurement's change since an earlier visit."""
_CHANGES = {name + CHANGE: name for name in MEASURED}

_RESERVED = {*_CHANGES, *DESCRIPTIVE, *MEASURED, "shape_id", "collection", "excluded", "reason", "doubt"}
_RESERVED |= {"rank", "distance", "mark", "span", "query"}


_TITLES = {"superior_corner": "Upper corner", "inferior_corner": "Lower corner", "unusual": "How unusual"}


def title_of(name: str) -> str:
    """Give what a person reads in place of a column's name. A user's attribute keeps its own."""
    if name in _CHANGES:
        return f"Change: {title_of(_CHANGES[name])}"
    if name not in MEASURED:
        return _TITLES.get(name, name)
    measurement, unit = MEASURED[name]
    title = MEASUREMENTS[measurement].title
    return f"{title} ({unit})" if unit else title


@lru_cache(maxsize=4096)
def own_name(name: str) -> str:
    """Give the name under which a user's attribute is kept, so that it cannot be taken for one of ours."""
    return f"{name}_imported" if name.casefold() in _RESERVED else name


def folded(name: str) -> str:
    """Give what the spellings of one attribute's name have in common."""
    return name.casefold().replace(" ", "_")


class Spellings:
    """The first spelling that a collection met of each attribute's name."""

    def __init__(self, store: Store) -> None:
        self._names: dict[str, str] = json.loads(store.setting("spellings") or "{}")

    def of(self, name: str) -> str:
        return (
            name if folded(name) in (*DESCRIPTIVE, "facing") else self._names.setdefault(folded(name), name)
        )

    def save(self, store: Store, db: sqlite3.Connection) -> None:
        held = Spellings(store)._names
        if (names := self._names | held) != held:
            put(db, "settings", [{"name": "spellings", "value": json.dumps(names)}])
