"""Films and shapes as rows of the store, and back."""

import hmac
import json
import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from sqlite3 import Row
from typing import Any

import numpy as np
import xxhash

from spinegui.errors import DamageError, QueryError
from spinegui.records import Array, Film, Shape, Unit, Value
from spinegui.records.doubts import reason_code, reason_sentence
from spinegui.store.corners import SETTLED, UNCLEAR, corners_in
from spinegui.store.grades import graded_attributes
from spinegui.store.store import IN_LIST, Store, listed, to_json

SCALE_COLUMNS = ("pixel_width", "pixel_height", "unit")


def pack(points: Array) -> bytes:
    return np.ascontiguousarray(points, "<f8").tobytes()


def unpack(blob: bytes) -> Array:
    return np.frombuffer(blob, "<f8").reshape(-1, 2)


def digest(blob: bytes) -> str:
    return xxhash.xxh3_64_hexdigest(blob)


def corrected_bits(numbers: Iterable[int]) -> int:
    return sum(1 << number - 1 for number in numbers)


def name_digest(name: str) -> str:
    return digest(name.encode(errors="surrogatepass"))


def code_of(secret: bytes, text: str) -> str:
    return "X" + hmac.digest(secret, text.encode(), "sha256")[:7].hex()


def attributes_of(text: str | None, owner: str) -> dict[str, Value]:
    try:
        return {} if text is None or text == "{}" else {**json.loads(text)}
    except (ValueError, TypeError):
        raise DamageError(
            f"The attributes of {owner} are damaged. Restore a backup, or delete it; spinegui check lists all damage."
        ) from None


def attributes_text(attributes: Mapping[str, Value]) -> str:
    return to_json(dict(attributes)) if attributes else "{}"


def new_shape_row(
    shape_id: str, film_id: str, outline: Array, level: str | None, source: str
) -> dict[str, Any]:
    """Make the row of a shape that is made in the app, whose landmarks are still to be found."""
    return {
        "id": shape_id,
        "film": film_id,
        "level": level,
        "source": source,
        "attributes": "{}",
        "corrected": 0,
        "landmarks": pack(np.zeros((9, 2))),
        "outline": pack(outline),
    }


def doubt_columns(reason: str | None) -> dict[str, Any]:
    """Give the columns that make a shape doubtful for this reason; with None, checked."""
    if reason:
        return {"review": "doubtful", "reason": reason_code(reason), "doubt": 1.0}
    return {"review": "checked", "reason": None, "doubt": None}


def scale_columns(spacing: Sequence[float], unit: Unit) -> dict[str, Any]:
    return dict(zip(SCALE_COLUMNS, (*spacing, unit), strict=True))


def image_columns(store: Store, image: Path) -> dict[str, Any]:
    """Give the columns that say where an image lies.

    The collection's own path is resolved, so an image behind a link or a mapped drive is tried both ways.
    """
    ways = []
    for place in (image, Path(os.path.realpath(image.parent), image.name)):
        with suppress(ValueError):  # On another Windows drive.
            ways.append(Path(os.path.relpath(place, store.path.parent)))
    relative = min(ways, key=lambda way: way.parts.count("..")).as_posix() if ways else None
    return {"image": str(image), "relative_image": relative, "image_name": image.name}


def film_of(row: Row | Mapping[str, Any], folder: Path | None = None) -> Film:
    """Make a `Film` of its row. With the collection's `folder`, an image that has moved along with it is found."""
    image = Path(row["image"]) if row["image"] else None
    if folder and row["relative_image"]:
        beside = os.path.normpath(folder / row["relative_image"])
        if beside != row["image"] and os.path.isfile(beside):  # noqa: PTH113 (never raises)
            image = Path(beside)
    return Film(
        id=row["id"],
        subject=row["subject"],
        facing=row["facing"],
        image=image,
        embedded=bool(row["embedded"]),
        spacing=(row["pixel_width"], row["pixel_height"]),
        unit=row["unit"],
        turns=row["turns"],
        flipped=bool(row["flipped"]),
        attributes=attributes_of(row["header"], row["id"]) | attributes_of(row["attributes"], row["id"]),
        fingerprint=row["fingerprint"],
        outlined=bool(row["outlined"]),
        reason=reason_sentence(row["reason"]),
        negative=bool(row["negative"]),
    )


def film_row(store: Store, film_id: str) -> Row:
    for row in store.select("SELECT * FROM films WHERE id = ?", (film_id,)):
        return row
    raise QueryError(f"There is no film {film_id!r} in {store.path.name}.")


def read_films(store: Store, ids: Iterable[str]) -> dict[str, Film]:
    rows = store.select(f"SELECT * FROM films WHERE id {IN_LIST}", listed(ids))
    return {row["id"]: film_of(row, store.path.parent) for row in rows}


def read_shapes(store: Store, column: str, values: Iterable[str]) -> list[Shape]:
    """Read the shapes whose `id` or `film` is one of `values`, in no set order."""
    with store.reading():
        rows = store.select(f"SELECT * FROM shapes WHERE {column} {IN_LIST}", listed(values))
        films = read_films(store, {row["film"] for row in rows})
        grades = graded_attributes(store, [row["id"] for row in rows])
    return [_shape_of(row, films[row["film"]], grades.get(row["id"], {})) for row in rows]


def read_outlines(
    store: Store, ids: Iterable[str]
) -> dict[str, tuple[Film, Array, dict[int, Array], Array | None]]:
    """Read by id a shape's film, outline, and corrected and given landmarks, at less cost than a `Shape`."""
    with store.reading():
        rows = store.select(
            f"SELECT id, film, outline, corrected, landmarks, given FROM shapes WHERE id {IN_LIST}",
            listed(ids),
        )
        films = read_films(store, {row["film"] for row in rows})
    return {
        shape_id: (
            films[film],
            unpack(outline),
            {n: unpack(landmarks)[n - 1] for n in corrected_numbers(corrected)} if corrected else {},
            given_of(given),
        )
        for shape_id, film, outline, corrected, landmarks, given in rows
    }


def own_attributes(store: Store, film_id: str) -> dict[str, dict[str, Value]]:
    """Read the attributes of a film's shapes by id, without the film's and without grades."""
    rows = store.select("SELECT id, attributes FROM shapes WHERE film = ?", (film_id,))
    return {shape_id: attributes_of(text, shape_id) for shape_id, text in rows}


def outlined_films(store: Store, with_image: bool = False) -> list[str]:
    """List the ids of the films that have shapes."""
    condition = "AND (embedded OR image NOT NULL)" if with_image else ""
    select = f"SELECT id FROM films WHERE id IN (SELECT film FROM shapes) {condition} ORDER BY id"
    return [row[0] for row in store.select(select)]


def given_of(blob: bytes | None) -> Array | None:
    """Read a row's given landmarks. A damaged value counts as none, and the row's checksum shows the damage."""
    return unpack(blob) if isinstance(blob, bytes) and len(blob) == 6 * 16 else None


def corrected_numbers(bits: int) -> frozenset[int]:
    return frozenset(n + 1 for n in range(bits.bit_length()) if bits >> n & 1)


def _shape_of(row: Row, film: Film, grades: Mapping[str, Value | None]) -> Shape:
    attributes = {**film.attributes, **attributes_of(row["attributes"], row["id"]), **grades}
    unclear, answered = corners_in(row["corners"], film, UNCLEAR), corners_in(row["corners"], film, SETTLED)
    return Shape(
        id=row["id"],
        film=film,
        level=row["level"] or None,
        source=row["source"],
        outline=unpack(row["outline"]),
        landmarks=unpack(row["landmarks"]),
        attributes={name: value for name, value in attributes.items() if value is not None},
        corrected=corrected_numbers(row["corrected"]),
        excluded=row["excluded"],
        review=row["review"],
        reason=reason_sentence(row["reason"]),
        doubt=row["doubt"],
        given=given_of(row["given"]),
        unclear=unclear,
        unreadable=unclear and unclear & answered,
        answered=answered,
    )


def read_shape(store: Store, shape_id: str) -> Shape:
    for shape in read_shapes(store, "id", [shape_id]):
        return shape
    raise no_such_shape(store, shape_id)


def no_such_shape(store: Store, shape_id: str) -> QueryError:
    stem = shape_id.rpartition("_")[0] or shape_id
    near = [
        row[0] for row in store.select("SELECT id FROM shapes WHERE id >= ? ORDER BY id LIMIT 5", (stem,))
    ]
    near = near or [row[0] for row in store.select("SELECT id FROM shapes ORDER BY id LIMIT 5")]
    hint = f" Its ids look like {', '.join(near)}." if near else " It has no shapes yet."
    return QueryError(f"There is no shape {shape_id!r} in {store.path.name}.{hint}")


def outline_digest(shape: Shape) -> str:
    # Rounded, since landmarks are found again, to within rounding, on any edit of the film.
    return digest(pack(shape.outline) + pack(shape.landmarks.round(2)))
