"""Grades: what each rater has said of a shape or of one of its anterior corners."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime

from spinegui.editing.history import History
from spinegui.errors import DamageError, InputError
from spinegui.identity.bones import bones_of, is_same_bone
from spinegui.records import Note, Value
from spinegui.store.attribute_names import Spellings, own_name
from spinegui.store.store import IN_LIST, Store, listed, plain, put

GRADED_CORNERS = ("superior", "inferior")
SCALES = {
    "type": ("none", "claw", "traction", "both", "bridging", "unreadable"),
    "severity": ("slight", "moderate", "severe"),
}
DISPUTED = "disputed"
DECIDING = " (deciding)"
"""Ends the rater's name on a deciding read, which so stands beside that rater's own and travels in any table."""
WITHOUT_SEVERITY = ("none", "unreadable")
_OTHER_BONE = "in this collection that id belongs to another bone than the one that was graded"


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
        """It wins over the raters' votes, and is no part of their agreement."""
        return self.rater.endswith(DECIDING)

    @property
    def attribute(self) -> str:
        return own_name(f"{self.corner}_{self.name}" if self.corner else self.name)


def _storable(given: object) -> Value | None:
    """NaN, which is what NumPy and pandas have for a missing value, withdraws a grade as None does."""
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
    """Shape id to attributes such as `superior_type`: what most raters said, or `disputed` on a tie.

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
    """The latest deciding read, else what most raters said."""
    if deciding := [grade for grade in grades if grade.deciding]:
        return max(deciding, key=lambda grade: grade.time).value
    (value, most), *others = Counter(grade.value for grade in grades).most_common(2)
    return DISPUTED if others and others[0][1] == most else value


def merge_grades(store: Store, grades: Sequence[Grade]) -> int:
    """Of two grades by one rater, the later stands. Returns how many changed what a rater says."""
    with store.writing() as db:
        held = {_key(grade): grade for grade in read_grades(store, {grade.shape for grade in grades})}
        latest = dict(held)
        for grade in grades:
            if _key(grade) not in latest or latest[_key(grade)].time < grade.time:
                latest[_key(grade)] = grade
        # A later time, or a withdrawal, is kept even when nothing shows: it decides later merges.
        taken = [grade for key, grade in latest.items() if held.get(key) is not grade]
        put(db, "grades", map(asdict, taken))
    return sum(grade.value != (held[_key(grade)].value if _key(grade) in held else None) for grade in taken)


class Grades:
    """A collection's grades. Each rater's are kept apart."""

    def __init__(self, store: Store, history: History) -> None:
        self._store = store
        self._history = history

    def of(self, shape_ids: Iterable[str] | None = None) -> list[Grade]:
        """The grades of the given shapes, or of all; withdrawn ones too."""
        return read_grades(self._store, shape_ids)

    def set(self, shape_ids: Sequence[str], corner: str, rater: str, **values: Value | None) -> None:
        """Grade shapes, as in `set(ids, "superior", "AB", type="claw")`. None withdraws a grade."""
        self.set_values(shape_ids, corner, rater, values)

    def set_values(
        self,
        shape_ids: Sequence[str],
        corner: str,
        rater: str,
        values: Mapping[str, Value | None],
        deciding: bool = False,
    ) -> None:
        """`set`, for any names. A `deciding` read settles what the raters dispute."""
        shape_ids = [shape_ids] if isinstance(shape_ids, str) else list(shape_ids)
        if deciding and rater.strip():
            rater = rater.strip().removesuffix(DECIDING) + DECIDING
        if corner and values.get("type") in WITHOUT_SEVERITY:
            values = {**values, "severity": None}
        now, spellings = timestamp(), Spellings(self._store)
        named = {name.strip() if corner else spellings.of(name.strip()): v for name, v in values.items()}
        grades = [
            Grade(
                shape_id,
                corner,
                rater.strip(),
                name,
                None if isinstance(value, str) and not value else value,
                now,
            )
            for shape_id in shape_ids
            for name, value in named.items()
        ]
        with self._history.recording("Grade", {("grades", "shape"): shape_ids}) as db:
            if unknown := self._unknown(shape_ids):
                raise InputError(f"There is no shape {unknown[0]!r} to grade.")
            given = {_key(grade) for grade in self.of(shape_ids)}
            put(db, "grades", (asdict(g) for g in grades if g.value is not None or _key(g) in given))
            spellings.save(self._store, db)

    def bones(self, shape_ids: Iterable[str]) -> dict[str, str]:
        """For each shape that exists, a short text by which `merge` in another collection knows the bone."""
        return bones_of(self._store, shape_ids)

    def merge(
        self, grades: Sequence[Grade], bones: Mapping[str, str] | None = None
    ) -> tuple[int, list[Note]]:
        """Take in a colleague's grades. Of two by one rater, the later stands. Returns how many were new.

        `bones` says, by shape id, which bone was graded. A grade for another than ours is refused.
        """
        ids = sorted({grade.shape for grade in grades})
        with self._history.recording("Import grades", {("grades", "shape"): ids}):
            ours, theirs = self.bones(ids), bones or {}
            refused = {i: "no such shape in this collection" for i in ids if i not in ours}
            refused |= {
                i: _OTHER_BONE for i in ours if theirs.get(i) and not is_same_bone(ours[i], theirs[i])
            }
            grades = [grade for grade in grades if grade.shape not in refused]
            taken = merge_grades(self._store, grades)
            held = {_key(grade): grade for grade in self.of(ids)}
        notes = [Note("refused", shape_id, cause) for shape_id, cause in refused.items()]
        for grade in grades:
            if (old := held.get(_key(grade))) and old.time == grade.time and old.value != grade.value:
                cause = f"{grade.rater}'s {grade.attribute} stays {old.value!r}: {grade.value!r} has the same time"
                notes.append(Note("refused", grade.shape, cause))
        return taken, notes

    def _unknown(self, ids: Sequence[str]) -> list[str]:
        known = {
            row[0] for row in self._store.select(f"SELECT id FROM shapes WHERE id {IN_LIST}", listed(ids))
        }
        return [shape_id for shape_id in ids if shape_id not in known]


def _key(grade: Grade) -> tuple[str, str, str, str]:
    return grade.shape, grade.corner, grade.rater, grade.name
