"""Giving grades, and taking in a colleague's."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict

from spinegui.editing.history import History
from spinegui.editing.kept_work import (
    Fingerprinted,
    fingerprinted_grades,
    merge_grades,
    placed,
    set_aside_grades,
    set_aside_notes,
)
from spinegui.errors import InputError
from spinegui.identity.fingerprints import BodyFingerprint, body_fingerprints
from spinegui.records import Note, Value
from spinegui.store.attribute_names import Spellings
from spinegui.store.grades import DECIDING, WITHOUT_SEVERITY, Grade, read_grades, timestamp
from spinegui.store.store import IN_LIST, Store, listed, put

_OTHER_BONE = "in this collection that id belongs to another bone than the one that was graded"


class Grades:
    """A collection's grades. Each rater's are kept apart."""

    def __init__(self, store: Store, history: History) -> None:
        self._store = store
        self._history = history

    def of(self, shape_ids: Iterable[str] | None = None) -> list[Grade]:
        """Read the grades of the given shapes, or of all; withdrawn ones too."""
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
        """Grade shapes as `set` does, under any names. A `deciding` read settles what the raters dispute."""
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

    def set_aside(self) -> list[Note]:
        """List the grades that count nowhere, since their shape now lacks the corner or the bone that was read.

        They count again as soon as it has it, as when a film's facing is changed back.
        """
        with self._store.reading():
            grades = set_aside_grades(self._store)
            return set_aside_notes(grades, self.fingerprints({grade.shape for grade in grades}))

    def fingerprints(self, shape_ids: Iterable[str]) -> dict[str, BodyFingerprint]:
        """Give what tells another collection the bone and the corners of each shape that exists."""
        return body_fingerprints(self._store, shape_ids)

    def fingerprinted(self, shape_ids: Iterable[str] | None = None) -> dict[Grade, BodyFingerprint]:
        """Give the grades, those set aside too, each with the body that was read, for `merge` elsewhere."""
        return fingerprinted_grades(self._store, None if shape_ids is None else list(shape_ids))

    def merge(
        self, grades: Iterable[Grade], fingerprints: Fingerprinted | None = None
    ) -> tuple[int, list[Note]]:
        """Take in a colleague's grades. Of two by one rater, the later stands. Returns how many were new.

        With its fingerprint, a grade goes to the corner that was read, or aside, and is refused for another bone.
        """
        grades, fingerprints = list(grades), fingerprints or {}
        ids = sorted({grade.shape for grade in grades})
        with self._history.recording(
            "Import grades", {("grades", "shape"): ids, ("shapes", "id"): ids}
        ) as db:
            ours, before = self.fingerprints(ids), {_key(grade): grade.value for grade in self.of(ids)}
            refused = {i: "no such shape in this collection" for i in ids if i not in ours}
            taken = {}
            for grade in grades:
                if grade.shape in ours:
                    read = fingerprints.get(grade, ours[grade.shape])
                    if ours[grade.shape].is_same_body(read):
                        taken[grade] = read
                    else:
                        refused[grade.shape] = _OTHER_BONE
            set_aside = merge_grades(self._store, db, taken)
            held = {_key(grade): grade for grade in self.of(ids)}
        notes = [Note("refused", shape_id, cause) for shape_id, cause in refused.items()]
        for new in filter(None, (placed(grade, read, ours[grade.shape]) for grade, read in taken.items())):
            if (old := held.get(_key(new))) and old.time == new.time and old.value != new.value:
                cause = f"{new.rater}'s {new.attribute} stays {old.value!r}: {new.value!r} has the same time"
                notes.append(Note("refused", new.shape, cause))
        return sum(grade.value != before.get(key) for key, grade in held.items()), notes + set_aside

    def _unknown(self, ids: Sequence[str]) -> list[str]:
        known = {
            row[0] for row in self._store.select(f"SELECT id FROM shapes WHERE id {IN_LIST}", listed(ids))
        }
        return [shape_id for shape_id in ids if shape_id not in known]


def _key(grade: Grade) -> tuple[str, str, str, str]:
    return grade.shape, grade.corner, grade.rater, grade.name
