"""Giving grades, and taking in a colleague's."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict

from spinegui.editing.history import History
from spinegui.errors import InputError
from spinegui.identity.bones import bones_of, is_same_bone
from spinegui.records import Note, Value
from spinegui.store.attribute_names import Spellings
from spinegui.store.grades import DECIDING, WITHOUT_SEVERITY, Grade, read_grades, timestamp
from spinegui.store.store import IN_LIST, Store, listed, put

_OTHER_BONE = "in this collection that id belongs to another bone than the one that was graded"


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
