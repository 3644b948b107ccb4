"""What is derived from a set of stored shapes: their samples and their attributes as columns."""

import math
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping, Sequence
from sqlite3 import Row
from typing import NamedTuple

import numpy as np
from xxhash import xxh3_64_intdigest

from spinegui.geometry.frames import upright_matrix
from spinegui.geometry.measurements import depths, measure
from spinegui.geometry.stack import MOST_BODIES
from spinegui.matching import SAMPLES, describe
from spinegui.records import CORNER_POSITIONS, LEVELS, Array, Film, Progress, Value
from spinegui.store.attribute_names import IMAGE_COLUMN, UNIT_COLUMN, own_name
from spinegui.store.corners import UNCLEAR, corners_in
from spinegui.store.grades import graded_attributes
from spinegui.store.rows import attributes_of, film_of, pack, unpack
from spinegui.store.store import IN_LIST, Store, listed
from spinegui.store.upright import upright_rings
from spinegui.table.columns import CategoryColumn, encode, pack_values, unpack_values
from spinegui.table.index.pairs import BodyArrays
from spinegui.workers import in_parallel

_PIECE = 4000
_LEVEL_NUMBERS = {level: number for number, level in enumerate(LEVELS)}
_SELECT = """SELECT id, film, level, source, excluded, review, reason, doubt, corners, attributes, landmarks, outline
    FROM shapes"""
_NO_LANDMARKS = pack(np.full((9, 2), np.nan))
_CIRCLE = np.exp(2j * np.pi * np.arange(SAMPLES) / SAMPLES)[:, None].view(np.float64)
"""Samples that hold an unusable shape's row in the index."""


class Segment:
    """Shapes in the order of their ids, as named arrays that can be saved and mapped."""

    def __init__(self, arrays: Mapping[str, Array]) -> None:
        self.arrays = arrays
        self._text = arrays["ids"].data
        self._offsets = arrays["id offsets"].data  # Indexing a view is five times as quick as an array.
        self.column_names = [name.removeprefix("codes/") for name in arrays if name.startswith("codes/")]
        self._columns: dict[str, CategoryColumn] = {}

    def __len__(self) -> int:
        return len(self._offsets) - 1

    def __getitem__(self, row: int) -> str:
        return str(self._text[self._offsets[row] : self._offsets[row + 1]], "utf-8")

    def __iter__(self) -> Iterator[str]:
        return map(self.__getitem__, range(len(self)))

    def row(self, shape_id: str) -> int | None:
        row = bisect_left(self, shape_id)
        return row if row < len(self) and self[row] == shape_id else None

    def column(self, name: str) -> CategoryColumn:
        if f"codes/{name}" not in self.arrays:
            return CategoryColumn(np.full(len(self), -1, np.int32), [])
        if name not in self._columns:
            values = unpack_values(self.arrays[f"values/{name}"])
            self._columns[name] = CategoryColumn(self.arrays[f"codes/{name}"], values)
        return self._columns[name]


class _Piece(NamedTuple):
    rows: list[Row]
    films: dict[str, Film]
    grades: dict[str, dict[str, Value | None]]
    crowded: set[str]
    """The films that have too many shapes for discs."""


def derive(store: Store, ids: Sequence[str] | None, progress: Progress) -> tuple[Segment, BodyArrays]:
    """Read and measure the given shapes (None: all). Returns their segment, and their geometry."""
    total = store.select("SELECT count(*) FROM shapes")[0][0] if ids is None else len(ids)
    names: list[bytes] = []
    arrays: dict[str, Array] = {}
    columns = _ColumnBuilder()
    for piece, part in in_parallel(_geometry, _pieces(store, ids)):
        progress("Measuring outlines", len(names), total)
        _fill(arrays, part, len(names), total)
        names += [row["id"].encode() for row in piece.rows]
        columns.add(piece)
    arrays = arrays or _geometry(_Piece([], {}, {}, set()))[1]
    arrays = {name: array[: len(names)] for name, array in arrays.items()}
    samples, landmarks, levels, paired = map(arrays.pop, ("samples", "landmarks", "levels", "paired"))
    arrays["ids"] = np.frombuffer(b"".join(names), np.uint8)
    arrays["id offsets"] = np.cumsum([0, *map(len, names)])
    segment = Segment(arrays | columns.arrays())
    return segment, BodyArrays(samples, landmarks, np.where(paired, segment.column("film").codes, -1), levels)


def _fill(arrays: dict[str, Array], part: Mapping[str, Array], start: int, expected: int) -> None:
    """Copy a piece's arrays into those of all shapes, from row `start` on.

    Joining the pieces at the end would take twice the memory. The arrays have room for the `expected` shapes,
    and grow if another program has added some since they were counted.
    """
    for name, rows in part.items():
        if name not in arrays:
            arrays[name] = np.empty((expected, *rows.shape[1:]), rows.dtype)
        if start + len(rows) <= len(arrays[name]):
            arrays[name][start : start + len(rows)] = rows
        else:
            arrays[name] = np.concatenate([arrays[name][:start], rows])


def _pieces(store: Store, ids: Sequence[str] | None) -> Iterator[_Piece]:
    """Read shapes in pieces, each in a short transaction. What changes between two is in the log of changes."""
    last = ""
    only, parameters = ("", ()) if ids is None else (f"AND id {IN_LIST}", listed(ids))
    while True:
        with store.reading():
            rows = store.select(
                f"{_SELECT} WHERE id > ? {only} ORDER BY id LIMIT {_PIECE}", (last, *parameters)
            )
            film_ids = listed({row["film"] for row in rows})
            films = store.select(f"SELECT * FROM films WHERE id {IN_LIST}", film_ids)
            crowded = store.select(
                f"SELECT film FROM shapes WHERE film {IN_LIST} GROUP BY film HAVING count(*) > {MOST_BODIES}",
                film_ids,
            )
            grades = graded_attributes(store, [row["id"] for row in rows], by_rater=True)
        if not rows:
            return
        yield _Piece(rows, {row["id"]: film_of(row) for row in films}, grades, {row[0] for row in crowded})
        last = rows[-1]["id"]


def _geometry(piece: _Piece) -> tuple[_Piece, dict[str, Array]]:
    """Work out the arrays of a piece, with a line for each of its shapes. Returns the piece and them.

    An earlier version may have stored what this one refuses. Such a shape stays out of searches.
    """
    rows = piece.rows
    outlines = [unpack(row["outline"]) for row in rows]
    cleaned, matrices, _ = upright_rings(outlines, [piece.films[row["film"]] for row in rows])
    blobs = (
        row["landmarks"] if len(row["landmarks"]) == len(_NO_LANDMARKS) else _NO_LANDMARKS for row in rows
    )
    with np.errstate(all="ignore"):
        landmarks = unpack(b"".join(blobs)).reshape(-1, 9, 2) @ matrices.transpose(0, 2, 1)
        samples, measured = describe(cleaned.rings, landmarks), measure(landmarks)
        finite = np.isfinite(samples).all(axis=(1, 2)) & np.isfinite(landmarks).all(axis=(1, 2))
        unusable = ~(finite & (depths(landmarks) > 0))
        arrays = {
            f"measured/{n}": np.where(unusable, np.nan, measured[n]).astype(np.float32) for n in measured
        }
        arrays["centres"] = np.where(unusable, 0, landmarks[..., 1].mean(1)).astype(np.float32)
    samples[unusable] = _CIRCLE
    may_pair = [
        r["excluded"] is None and r["review"] != "doubtful" and r["film"] not in piece.crowded for r in rows
    ]
    poses = {
        film.id: xxh3_64_intdigest(pack(upright_matrix(film)) + str(film.fingerprint).encode(), film.negative)
        for film in piece.films.values()
    }
    digests = [xxh3_64_intdigest(row["outline"] + row["landmarks"], poses[row["film"]]) for row in rows]
    # All that the discs of a shape's film depend on.
    disc_digests = [
        xxh3_64_intdigest(f"{row['film']}\0{row['level']}\0{pairs}".encode(), digest)
        for row, pairs, digest in zip(rows, may_pair, digests, strict=True)
    ]
    for corner in CORNER_POSITIONS:
        arrays[f"unclear/{corner}"] = np.zeros(len(rows), bool)
    for n, row in enumerate(rows):
        for corner in corners_in(row["corners"], piece.films[row["film"]], UNCLEAR) if row["corners"] else ():
            arrays[f"unclear/{corner}"][n] = True
    return piece, arrays | {
        "samples": samples,
        "landmarks": landmarks,
        "unusable": unusable,
        "paired": np.array(may_pair, bool) & ~unusable,
        "levels": np.array([_LEVEL_NUMBERS.get(row["level"], math.nan) for row in rows], np.float32),
        "doubts": np.array([row["doubt"] for row in rows], np.float32),
        "digests": np.array(digests, np.uint64),
        "disc digests": np.array(disc_digests, np.uint64),
    }


class _ColumnBuilder:
    """Gathers the attributes of one piece after another into category columns."""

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
        owners = {row["attributes"]: row["id"] for row in piece.rows}
        of_row = np.arange(len(piece.rows))
        layers: list[tuple[Sequence[Mapping[str, Value | None]], Array]] = [
            ([_film_attributes(piece.films[film]) for film in films], of_film),
            ([_own_names(attributes_of(text, owners[text])) for text in texts], of_text),
        ]
        if piece.grades:
            layers.append(([_own_names(piece.grades.get(row["id"], {})) for row in piece.rows], of_row))
        codes = {name: self._encode(name, (row[name] or None for row in piece.rows)) for name in _OWN_COLUMNS}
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


_OWN_COLUMNS = ("level", "source", "excluded", "review", "reason")


def _film_attributes(film: Film) -> dict[str, Value | None]:
    ours = {"film": film.id, "subject": film.subject, UNIT_COLUMN: film.unit, IMAGE_COLUMN: film.fingerprint}
    return {**_own_names(film.attributes), **ours}


def _own_names(attributes: Mapping[str, Value | None]) -> dict[str, Value | None]:
    """Rename the attributes whose names have become ours since an earlier version stored them."""
    return {own_name(name): value for name, value in attributes.items()}
