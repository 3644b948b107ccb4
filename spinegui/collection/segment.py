"""What is derived from a set of stored shapes: their samples and their attributes as columns."""

import json
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping, Sequence
from sqlite3 import Row
from typing import NamedTuple

import numpy as np

from spinegui.collection.columns import CodedColumn, encode, pack_values, unpack_values
from spinegui.collection.grading import graded_attributes
from spinegui.collection.rows import film_of, pack, unpack
from spinegui.collection.store import IN_LIST, Store, listed
from spinegui.collection.upright import upright_rings
from spinegui.geometry.measurements import MEASUREMENTS, depths, measure
from spinegui.matching import SAMPLES, describe
from spinegui.records import Array, Film, Progress, Value
from spinegui.workers import in_parallel

_PIECE = 4000
_SELECT = "SELECT id, film, level, source, excluded, review, reason, doubt, attributes, landmarks, outline FROM shapes"
_NOWHERE = pack(np.full((9, 2), np.nan))
_CIRCLE = np.exp(2j * np.pi * np.arange(SAMPLES) / SAMPLES)[:, None].view(np.float64)
"""Samples that hold an unusable shape's row in the index."""


class Segment:
    """Shapes in the order of their ids, as named arrays that can be saved and mapped."""

    def __init__(self, arrays: Mapping[str, Array]) -> None:
        self.arrays = arrays
        self._text = arrays["ids"].data
        self._offsets = arrays["id offsets"].data  # Indexing a view is five times as quick as an array.
        self.attribute_names = [name.removeprefix("codes/") for name in arrays if name.startswith("codes/")]
        self._columns: dict[str, CodedColumn] = {}

    def __len__(self) -> int:
        return len(self._offsets) - 1

    def __getitem__(self, row: int) -> str:
        return str(self._text[self._offsets[row] : self._offsets[row + 1]], "utf-8")

    def row(self, shape_id: str) -> int | None:
        row = bisect_left(self, shape_id)
        return row if row < len(self) and self[row] == shape_id else None

    def column(self, name: str) -> CodedColumn:
        if f"codes/{name}" not in self.arrays:
            return CodedColumn(np.full(len(self), -1, np.int32), [])
        if name not in self._columns:
            values = unpack_values(self.arrays[f"values/{name}"])
            self._columns[name] = CodedColumn(self.arrays[f"codes/{name}"], values)
        return self._columns[name]

    @property
    def unusable(self) -> Array:
        return self.arrays["unusable"]

    def measurement(self, name: str) -> Array:
        return self.arrays["measurements"][list(MEASUREMENTS).index(name)]


class _Piece(NamedTuple):
    rows: list[Row]
    films: dict[str, Film]
    grades: dict[str, dict[str, Value | None]]


def derive(store: Store, ids: Sequence[str] | None, progress: Progress) -> tuple[Segment, list[Array]]:
    """The segment of the given shapes (None: all), and their samples in pieces."""
    total = store.select("SELECT count(*) FROM shapes")[0][0] if ids is None else len(ids)
    names: list[bytes] = []
    samples, measurements = [], [np.empty((len(MEASUREMENTS), 0), np.float32)]
    columns, unusable = _ColumnBuilder(), [np.empty(0, bool)]
    for piece, piece_samples, piece_measurements, piece_unusable in in_parallel(
        _geometry, _pieces(store, ids)
    ):
        progress("Measuring outlines", len(names), total)
        names += [row["id"].encode() for row in piece.rows]
        samples.append(piece_samples)
        measurements.append(piece_measurements)
        unusable.append(piece_unusable)
        columns.add(piece)
    arrays = {
        "ids": np.frombuffer(b"".join(names), np.uint8),
        "id offsets": np.cumsum([0, *map(len, names)]),
        "measurements": np.concatenate(measurements, axis=1),
        "unusable": np.concatenate(unusable),
    }
    return Segment(arrays | columns.arrays()), samples


def _pieces(store: Store, ids: Sequence[str] | None) -> Iterator[_Piece]:
    """Each piece is a short read of its own. What changes between two is in the log of changes."""
    last = ""
    only, parameters = ("", ()) if ids is None else (f"AND id {IN_LIST}", listed(ids))
    while True:
        with store.reading():
            rows = store.select(
                f"{_SELECT} WHERE id > ? {only} ORDER BY id LIMIT {_PIECE}", (last, *parameters)
            )
            films = store.select(f"SELECT * FROM films WHERE id {IN_LIST}", listed({r["film"] for r in rows}))
            grades = graded_attributes(store, [row["id"] for row in rows], by_rater=True)
        if not rows:
            return
        yield _Piece(rows, {row["id"]: film_of(row) for row in films}, grades)
        last = rows[-1]["id"]


def _geometry(piece: _Piece) -> tuple[_Piece, Array, Array, Array]:
    """The piece, its samples, its measurements and which of its shapes are unusable.

    An earlier version may have stored what this one refuses. Such a shape stays out of searches.
    """
    outlines = [unpack(row["outline"]) for row in piece.rows]
    cleaned, matrices, _ = upright_rings(outlines, [piece.films[row["film"]] for row in piece.rows])
    blobs = (row["landmarks"] if len(row["landmarks"]) == len(_NOWHERE) else _NOWHERE for row in piece.rows)
    with np.errstate(all="ignore"):
        landmarks = unpack(b"".join(blobs)).reshape(-1, 9, 2) @ matrices.transpose(0, 2, 1)
        samples, measured = describe(cleaned.rings, landmarks), measure(landmarks)
        measurements = np.array([measured[name] for name in MEASUREMENTS], np.float32)
        finite = np.isfinite(samples).all(axis=(1, 2)) & np.isfinite(landmarks).all(axis=(1, 2))
        unusable = ~(finite & (depths(landmarks) > 0))
    samples[unusable], measurements[:, unusable] = _CIRCLE, np.nan
    return piece, samples, measurements, unusable


class _ColumnBuilder:
    def __init__(self) -> None:
        self._count = 0
        self._values: dict[str, dict[Value, int]] = {}
        self._codes: dict[str, list[tuple[int, Array]]] = {}

    def add(self, piece: _Piece) -> None:
        # Most shapes share their film's and their own attributes with others, so each set is read once.
        films: dict[str, int] = {}
        texts: dict[str, int] = {}
        of_film = encode((row["film"] for row in piece.rows), films)
        of_text = encode((row["attributes"] for row in piece.rows), texts)
        of_row = np.arange(len(piece.rows))
        layers: list[tuple[Sequence[Mapping[str, Value | None]], Array]] = [
            ([_film_attributes(piece.films[film]) for film in films], of_film),
            (json.loads(f"[{','.join(texts)}]"), of_text),
        ]
        if piece.grades:
            layers.append(([piece.grades.get(row["id"], {}) for row in piece.rows], of_row))
        codes = {name: self._encode(name, (row[name] or None for row in piece.rows)) for name in _OWN_COLUMNS}
        doubts = (None if row["doubt"] is None else round(row["doubt"], 3) for row in piece.rows)
        codes["doubt"] = self._encode("doubt", doubts)
        for sets, chosen in layers:
            for name in dict.fromkeys(name for each in sets for name in each):
                above = self._encode(name, (each.get(name) for each in sets))[chosen]
                codes[name] = np.where(
                    np.array([name in each for each in sets])[chosen], above, codes.get(name, -1)
                )
        for name, column in codes.items():
            self._codes.setdefault(name, []).append((self._count, column))
        self._count += len(piece.rows)

    def arrays(self) -> dict[str, Array]:
        arrays: dict[str, Array] = {}
        for name, pieces in self._codes.items():
            codes = np.full(self._count, -1, np.int32)
            for start, piece in pieces:
                codes[start : start + len(piece)] = piece
            arrays |= {f"codes/{name}": codes, f"values/{name}": pack_values(self._values[name])}
        return arrays

    def _encode(self, name: str, values: Iterable[Value | None]) -> Array:
        return encode(values, self._values.setdefault(name, {}))


UNIT_COLUMN = " unit"
"""Users' attribute names are stripped, so this cannot be one of them."""

_OWN_COLUMNS = ("level", "source", "excluded", "review", "reason")


def _film_attributes(film: Film) -> dict[str, Value]:
    return {**film.attributes, "film": film.id, "subject": film.subject, UNIT_COLUMN: film.unit}
