"""A film's and a shape's own fields as text, shared by the outline table and our LabelMe files."""

import re
from collections.abc import Mapping
from typing import Any, cast, get_args

import numpy as np
import orjson

from spinegui.errors import InputError
from spinegui.formats.cells import is_missing, parse_facing, parse_number
from spinegui.formats.found import FoundFilm, FoundShape
from spinegui.records import Array, Film, Review, Shape, Source, Unit, Value

FILM_FIELDS = ("subject", "facing", "pixel_width", "pixel_height", "pixel_unit", "turns")
REVIEW_FIELDS = ("review", "reason", "excluded", "corrected_landmarks")
GIVEN_FIELD = "given_landmarks"
SOURCES: dict[str, Source] = {source.lower(): source for source in get_args(Source)}
VERTEX_NUMBERS = ("vertex", "vertex_index", "vertex_id", "point", "point_index", "point_id")

_FURTHEST_GIVEN, _FURTHEST_PLACED = 0.03, 0.05
"""How far a landmark may lie from its outline, as a share of the outline's length."""

ATTRIBUTE_PREFIX = "attribute:"
"""Before the name of an attribute that would be taken for one of the outline table's own columns."""


def film_fields(film: Film) -> dict[str, Value | None]:
    """Give the values of `FILM_FIELDS`, None where they are the default."""
    scaled = film.spacing != (1.0, 1.0) or film.unit != "px"
    scale = (*film.spacing, film.unit) if scaled else (None, None, None)
    return dict(zip(FILM_FIELDS, (film.subject, film.facing, *scale, film.turns or None), strict=True))


def apply_film_fields(film: FoundFilm, fields: Mapping[str, str], decimal: str | None = ".") -> None:
    """Set what `fields` says of the film. Raises InputError if that contradicts what is known."""
    given = {name: fields[name] for name in FILM_FIELDS if not is_missing(fields.get(name, ""))}
    stated: dict[str, Any] = {
        "subject": given.get("subject"),
        "facing": parse_facing(given.get("facing", "")),
    }
    if "pixel_width" in given or "pixel_height" in given:
        width, height = (
            parse_number(given.get(name, ""), decimal) for name in ("pixel_width", "pixel_height")
        )
        if not (width and height and width > 0 and height > 0):
            raise InputError("pixel_width and pixel_height must both be numbers above 0.")
        unit = given.get("pixel_unit", "px").lower()
        if unit not in get_args(Unit):
            raise InputError(f"the pixel_unit is {unit!r}, not one of {', '.join(get_args(Unit))}.")
        stated["spacing"] = (1.0, height / width) if unit == "px" else (width, height)
        stated["unit"] = cast(Unit, unit)
    if "turns" in given:
        if (turns := parse_number(given["turns"])) not in (0, 1, 2, 3):
            raise InputError(f"turns is {given['turns']!r}, not 0, 1, 2 or 3.")
        stated["turns"] = int(turns or 0)
    fill_in(film, stated)


def review_fields(shape: Shape) -> tuple[str | None, ...]:
    """Give the values of `REVIEW_FIELDS`."""
    placed = {number: shape.landmarks[number - 1] for number in shape.corrected}
    return shape.review, shape.reason, shape.excluded, landmarks_text(placed)


def landmarks_text(placed: Mapping[int, Array]) -> str | None:
    """Write the landmarks that a person placed, as `3:120.5:88 6:121:170`."""
    if not placed:
        return None
    return " ".join("{}:{!r}:{!r}".format(n, *placed[n].tolist()) for n in sorted(placed))


def given_text(given: Array | None) -> str | None:
    """Write the six landmarks that a file gave as `120.5:88 170:93`, with `nan:nan` for one that no longer counts."""
    if given is None:
        return None
    pairs = orjson.dumps(given.tolist()).decode()[2:-2]  # It spells numbers many times as fast as `repr`.
    return pairs.replace("],[", " ").replace(",", ":").replace("null", "nan")


def apply_given_field(shape: FoundShape, text: str) -> None:
    """Give the shape the landmarks that `given_text` wrote, but for those that its outline has since left behind."""
    if is_missing(text):
        return
    try:
        given = np.array(text.replace(":", " ").split(), float).reshape(6, 2)
    except ValueError:
        raise InputError(f"{GIVEN_FIELD} must be six points, each written as x:y.") from None
    is_near = _is_near(shape, np.nan_to_num(given), _FURTHEST_GIVEN)
    shape.given = np.where(is_near[:, None], given, np.nan)


def apply_review_fields(shape: FoundShape, fields: Mapping[str, str]) -> None:
    """Set what `fields` says of the shape, if it has a `review` as our exports do."""
    if (review := fields.get("review", "").lower()) not in get_args(Review):
        return
    reason, excluded, placed = (fields.get(name, "") for name in REVIEW_FIELDS[1:])
    shape.review = cast(Review, review)
    shape.doubt = (reason or "It was doubtful where it was exported.") if review == "doubtful" else None
    # R writes NA for an empty cell.
    shape.excluded = None if excluded in ("", "NA") else excluded
    for number, *texts in re.findall(r"\b([1-9]):([^:\s]+):([^:\s]+)", placed):
        x, y = map(parse_number, texts)
        if x is not None and y is not None and _is_near(shape, np.array([x, y]), _FURTHEST_PLACED):
            shape.corrected = {**shape.corrected, int(number): (x, y)}


def _is_near(shape: FoundShape, points: Array, share: float) -> Array:
    """Tell of each point whether it lies close to the shape's outline.

    A landmark is left behind when its outline is moved in another program.
    """
    import shapely

    ring = shapely.LinearRing(shape.outline)
    return shapely.distance(ring, shapely.points(points)) <= share * ring.length


def fill_in(film: FoundFilm, stated: Mapping[str, Any]) -> None:
    """Set the film's attributes that are not yet known. Raises InputError if a known one differs."""
    for name, value in stated.items():
        if value is not None and getattr(film, name) not in (None, value):
            raise InputError(
                f"the {name.replace('_', ' ')} is {value}, but {getattr(film, name)} for another outline of "
                f"the film {film.name}."
            )
    for name, value in stated.items():
        if value is not None:
            setattr(film, name, value)


def fill_in_from(film: FoundFilm, other: FoundFilm) -> None:
    """Give a film what another record of it states. Raises InputError if the two disagree."""
    fill_in(film, {name: getattr(other, name) for name in ("subject", "facing", "spacing", "unit", "turns")})
