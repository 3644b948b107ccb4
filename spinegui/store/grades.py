"""Grades: what each rater has said of a shape or of one of its anterior corners."""

import json
import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from spinegui.errors import DamageError, InputError
from spinegui.records import Value
from spinegui.store.attribute_names import own_name
from spinegui.store.store import IN_LIST, Store, listed, plain

GRADED_CORNERS = ("superior", "inferior")
SCALES = {
    "type": ("none", "claw", "traction", "both", "bridging", "unreadable"),
    "severity": ("slight", "moderate", "severe"),
}
CORNER_GRADES = {f"{corner}_{name}": (corner, name) for corner in GRADED_CORNERS for name in SCALES}
"""The corner and the scale of each attribute such as `superior_type`."""
DISPUTED = "disputed"
DECIDING = " (deciding)"
"""Ends the rater's name on a deciding read, which so stands beside that rater's own and travels in any table."""
WITHOUT_SEVERITY = ("none", "unreadable")


@dataclass(frozen=True)
class Grade:
    """What one rater said of one shape or corner, and when."""

    shape: str
    corner: str
    """One of `GRADED_CORNERS`, or empty for the whole shape."""
    rater: str
    name: str
    value: Value | None
    """None once withdrawn."""
    time: str
    """ISO 8601 in UTC, as `timestamp` gives it, so that later sorts after earlier."""

    def __post_init__(self) -> None:
        if not (self.value is None or type(self.value) is str):
            object.__setattr__(self, "value", _storable(self.value))
        if not self.rater.strip() or not self.name.strip():
            raise InputError("A grade needs the name of its rater and of what is graded.")
        if self.corner not in ("", *GRADED_CORNERS):
            raise InputError(f"The corner is superior or inferior, not {self.corner!r}.")
        if self.corner and self.name in SCALES and self.value not in (None, *SCALES[self.name]):
            raise InputError(f"The {self.name} is one of {', '.join(SCALES[self.name])}, not {self.value!r}.")

    @property
    def deciding(self) -> bool:
        """True for a deciding read, which wins over the raters' votes and is no part of their agreement."""
        return self.rater.endswith(DECIDING)

    @property
    def attribute(self) -> str:
        return own_name(f"{self.corner}_{self.name}" if self.corner else self.name)


def _storable(given: object) -> Value | None:
    """Convert a value to one that can be stored. NaN, the missing value of NumPy and pandas, becomes None."""
    value = plain(given)
    if isinstance(value, float) and not math.isinf(value):
        return None if math.isnan(value) else float(str(given))  # A float32's 0.1 stays 0.1.
    if isinstance(value, int) and abs(value) < 1 << 63:
        return int(value)
    if isinstance(value, str):
        return str(value)
    raise InputError(f"A grade is text or a finite number, not {given!r}.")


def timestamp(moment: datetime | None = None) -> str:
    return (moment or datetime.now(UTC)).astimezone(UTC).isoformat(timespec="milliseconds")


def read_grades(store: Store, shape_ids: Iterable[str] | None = None) -> list[Grade]:
    only, parameters = ("", ()) if shape_ids is None else (f"WHERE shape {IN_LIST}", listed(shape_ids))
    rows = store.select(f"SELECT * FROM grades {only}", parameters)
    try:
        return [Grade(*row) for row in rows]
    except InputError as error:
        raise DamageError(f"A stored grade is damaged. {error} Run spinegui check to see which.") from None


def graded_attributes(
    store: Store, ids: Sequence[str], by_rater: bool = False
) -> dict[str, dict[str, Value | None]]:
    """Give attributes such as `superior_type`, by shape id: what most raters said, or `disputed` on a tie.

    With `by_rater`, each rater's own word is there too, as `superior_type@name`. None hides an imported value.
    """
    said: dict[tuple[str, str], list[Grade]] = defaultdict(list)
    attributes: dict[str, dict[str, Value | None]] = defaultdict(dict)
    for grade in read_grades(store, ids):
        if grade.value is not None:
            said[grade.shape, grade.attribute].append(grade)
            if by_rater:
                attributes[grade.shape][f"{grade.attribute}@{grade.rater}"] = grade.value
    for (shape_id, name), grades in said.items():
        attributes[shape_id][name] = _verdict(grades)
    for (shape_id, _), types in said.items():
        if types[0].name == "type" and (corner := types[0].corner):
            name, graded = f"{corner}_severity", attributes[shape_id]
            if graded[f"{corner}_type"] in WITHOUT_SEVERITY:
                graded[name] = None
            elif severities := said.get((shape_id, name)):
                # Who sees no spur has voted on its severity too.
                nil = [replace(grade, value=None) for grade in types if grade.value == "none"]
                graded[name] = _verdict([*severities, *nil])
    return attributes


def _verdict(grades: Sequence[Grade]) -> Value | None:
    """Give the latest deciding read, else what most raters said."""
    if deciding := [grade for grade in grades if grade.deciding]:
        return max(deciding, key=lambda grade: grade.time).value
    (word, most), *others = Counter(vote_of(grade.value) for grade in grades).most_common(2)
    if others and others[0][1] == most:
        return DISPUTED
    return next(grade.value for grade in grades if vote_of(grade.value) == word)


def vote_of(value: Value | None) -> Value | None:
    """Give what a grade counts as among raters, to whom `Yes` and `yes` are one word."""
    return " ".join(value.casefold().split()) if isinstance(value, str) else value


def on_its_corner(grade: Grade) -> Grade:
    """Move a grade of the whole shape that is named like `superior_type` to the corner that it votes on."""
    corner, name = CORNER_GRADES.get(grade.name, ("", ""))
    if corner and not grade.corner and (vote := vote_of(grade.value)) in SCALES[name]:
        return replace(grade, corner=corner, name=name, value=vote)
    return grade


def is_judged(store: Store, shape_id: str) -> bool:
    """True if the shape has a grade, even one set aside, or is the query or a mark of a saved query."""
    statement = """SELECT 1 FROM grades WHERE shape = ?1
        UNION ALL SELECT 1 FROM shapes WHERE id = ?1 AND set_aside NOT NULL
        UNION ALL SELECT 1 FROM queries WHERE instr(query || marks || other_marks, ?2)"""
    return bool(store.select(statement, (shape_id, json.dumps(shape_id))))
