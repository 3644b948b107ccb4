"""Joining metadata tables to the films and shapes of an import, and to those of the collection."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import PureWindowsPath
from typing import TypeVar, cast

from spinegui.errors import InputError
from spinegui.formats.found import FoundShape, Metadata
from spinegui.formats.names import film_name
from spinegui.importing.plan import Plan, PlannedFilm, TableJoin
from spinegui.progress import watched
from spinegui.records import Facing, Note, Progress, Value, region_of
from spinegui.store.attribute_names import Spellings
from spinegui.store.store import IN_LIST, Store, listed

T = TypeVar("T")

_OF_FILM = ("facing", "subject")
_DETECTED = "SELECT DISTINCT film FROM shapes WHERE source = 'detected'"
_REMEDY = "Correct one of them; nothing was imported."


@dataclass(frozen=True, slots=True)
class _Keys:
    """What a table may call a film."""

    id: str
    name: str
    image: str | None
    subject: str


def respell(
    spellings: Spellings, shapes: Sequence[FoundShape], tables: Sequence[Metadata], progress: Progress
) -> list[Metadata]:
    """Give each attribute one spelling, so that `Age` in this year's table is last year's `age`.

    The shapes are changed in place, and the tables are returned.
    """
    settled: set[str] = set()

    def respelt(values: Mapping[str, Value]) -> Mapping[str, Value]:
        if values.keys() <= settled:
            return values
        spelt = {spellings.of(name): value for name, value in values.items()}
        if len(spelt) < len(values):  # One file has both spellings, so they are two attributes.
            return values
        settled.update(spelt)
        return spelt

    for shape in watched(shapes, "Reading attributes", progress):
        shape.attributes = respelt(shape.attributes)
    return [
        replace(
            table,
            rows={
                k: dict(respelt(table.rows[k])) for k in watched(table.rows, "Reading attributes", progress)
            },
        )
        for table in tables
    ]


def join_metadata(store: Store, plan: Plan, tables: Sequence[Metadata], progress: Progress) -> None:
    """Add the tables' rows to a plan.

    Tables that disagree with each other or with the outline files raise InputError.
    """
    if not tables:
        return
    joiner = _Joiner(store, plan, progress)
    # The more particular tables come first, since they may give the levels and subjects that others join on.
    for table in sorted(tables, key=lambda table: (table.key != "shape_id", table.key == "subject")):
        matched = joiner.join_shapes(table) if table.key == "shape_id" else joiner.join_films(table)
        rest = {key: row for key, row in table.rows.items() if key not in matched}
        plan.joins.append(TableJoin(replace(table, rows=rest), len(table.rows)))
    joiner.finish()


class _Joiner:
    """Hands the rows of metadata tables to a plan's shapes and films, and to the collection's."""

    def __init__(self, store: Store, plan: Plan, progress: Progress) -> None:
        self._store, self._plan, self._progress = store, plan, progress
        self._planned = {film.id: film for film in plan.films}
        self._of_films: dict[str, dict[str, Value]] = defaultdict(dict)
        for film in self._watched(plan.films):
            if film.found.facing:
                self._of_films[film.id]["facing"] = film.found.facing
            if film.found.subject:
                self._of_films[film.id]["subject"] = film.found.subject

    def join_shapes(self, table: Metadata) -> set[str]:
        matched = set()
        for film in self._watched(self._plan.films):
            for shape in film.shapes:
                key = film.file_ids.get(shape, shape.id) if table.key == "shape_id" else shape.id
                if key is not None and (row := table.rows.get(key)) is not None:
                    matched.add(key)
                    own: dict[str, Value] = {
                        **shape.attributes,
                        **({"level": shape.level} if shape.level else {}),
                    }
                    self._share_out(table, key, row, own, film.id)
                    shape.level = cast(str | None, own.pop("level", None))
                    shape.attributes = own
        others = listed(table.rows.keys() - matched)
        stored = self._store.select(f"SELECT id, film FROM shapes WHERE id {IN_LIST}", others)
        for shape_id, film_id in self._watched(stored):
            matched.add(shape_id)
            own = self._plan.stored_shapes.setdefault(shape_id, {})
            self._share_out(table, shape_id, table.rows[shape_id], own, film_id)
        return matched

    def join_films(self, table: Metadata) -> set[str]:
        planned = [_planned_keys(film) for film in self._watched(self._plan.films)]
        rows = self._store.select("SELECT id, name, coalesce(image, image_name), subject FROM films")
        stored = [_Keys(*row) for row in self._watched(rows) if row[0] not in self._planned]
        lookups = [self._lookup(table, films) for films in (planned, stored)]
        levels = self._levels() if any("level" in row for row in table.rows.values()) else {}
        detected = {row[0] for row in self._store.select(_DETECTED)} if levels else set()
        matched, of_vertebrae = set(), {}
        for key, row in self._watched(table.rows.items()):
            owner = table.owners.get(key, key)
            spelling = "/".join(_parts(owner)) if table.key == "image" else owner
            new, old = (lookup.get(spelling, []) for lookup in lookups)
            # A file name that this import has means its film, even if an earlier one had that name too.
            films = new + old if table.key == "subject" else new or old
            if len(films) > 1 and table.key != "subject":
                raise InputError(
                    f"{table.origin.name}: {owner!r} could be any of the films {', '.join(films[:5])}. "
                    "Use an image column that gives the folder too, such as visit1/IM0001."
                )
            level = str(row.get("level", ""))
            held = {shape: its for film_id in films for shape, its in levels.get(film_id, {}).items()}
            # A row that names a vertebra is about that one, unless its level is all that the film's shapes lack.
            gives_level = bool(held) and not any(held.values()) and detected.isdisjoint(films)
            if table.owners or (region_of(level) and not gives_level):
                of_vertebrae[key] = _shapes_at(
                    level, held, film_name(owner) if table.key == "image" else owner
                )
                own = {name: row[name] for name in row if name not in (*_OF_FILM, "level")}
                for film_id in films if level and own else ():
                    _merge(table, key, own, self._plan.by_level.setdefault(film_id, {}).setdefault(level, {}))
                row = {name: row[name] for name in _OF_FILM if name in row}
            elif films:
                matched.add(key)
            for film_id in films:
                _merge(table, key, row, self._of_films[film_id])
        return matched | self._join_vertebrae(table, of_vertebrae)

    def _join_vertebrae(self, table: Metadata, shapes_of_row: Mapping[str, Sequence[str]]) -> set[str]:
        rows: dict[str, dict[str, Value]] = {}
        for key, shape_ids in self._watched(shapes_of_row.items()):
            for shape_id in shape_ids:
                _merge(table, key, table.rows[key], rows.setdefault(shape_id, {}))
        joined = self.join_shapes(replace(table, rows=rows)) if rows else set()
        return {key for key, shape_ids in shapes_of_row.items() if not joined.isdisjoint(shape_ids)}

    def _levels(self) -> dict[str, dict[str, str | None]]:
        """Give the levels of the collection's shapes and of this import's, by film and shape id."""
        levels: dict[str, dict[str, str | None]] = defaultdict(dict)
        for film_id, shape_id, level in self._watched(
            self._store.select("SELECT film, id, level FROM shapes")
        ):
            levels[film_id][shape_id] = level
        for film in self._watched(self._plan.films):
            held = levels[film.id]
            held |= {shape.id: shape.level or held.get(shape.id) for shape in film.shapes if shape.id}
        return levels

    def finish(self) -> None:
        for film_id, values in self._watched(self._of_films.items()):
            if (film := self._planned.get(film_id)) is None:
                self._plan.stored_films[film_id] = values
                continue
            if facing := values.pop("facing", None):
                film.facing, film.facing_from = film.as_turned(cast(Facing, facing)), "data"
                if film.found.info and film.found.info.facing not in (None, facing):
                    cause = f"it faces {facing} as its table says, though its DICOM header says otherwise"
                    self._plan.notes.append(Note("remark", film_id, cause))
            film.subject = str(values.pop("subject", film.subject))
            if level := values.pop("level", None):
                for shape in film.shapes:
                    shape.level = shape.level or str(level)
            film.attributes = values
            for shape in film.shapes:
                for name in values.keys() & shape.attributes.keys():
                    if shape.attributes[name] != values[name]:
                        raise InputError(
                            f"A metadata table gives {film_id} the {name} {values[name]!r}, but its shape "
                            f"{shape.id} has {shape.attributes[name]!r}. {_REMEDY}"
                        )

    def _watched(self, items: Collection[T]) -> Iterator[T]:
        return watched(items, "Joining metadata", self._progress)

    def _share_out(
        self, table: Metadata, key: str, row: Mapping[str, Value], own: dict[str, Value], film_id: str
    ) -> None:
        """Give a row's facing and subject to the shape's film, and the rest to the shape's `own` values."""
        _merge(table, key, {name: row[name] for name in row if name not in _OF_FILM}, own)
        if shared := {name: row[name] for name in _OF_FILM if name in row}:
            _merge(table, key, shared, self._of_films[film_id])

    def _lookup(self, table: Metadata, films: Sequence[_Keys]) -> dict[str, list[str]]:
        """Map each key by which this table may name a film to the ids of the films that it fits."""
        lookup = defaultdict(list)
        for film in self._watched(films):
            if table.key == "subject":
                keys = {str(self._of_films.get(film.id, {}).get("subject", film.subject))}
            elif table.key == "film":
                keys = {film.id, film.name} if film.id not in table.rows else {film.id}
                keys |= {PureWindowsPath(film.image).name} if film.image else set()
            else:
                parts = _parts(film.image or film.name)
                keys = {"/".join(parts[start:]) for start in range(len(parts))} | {film.name.casefold()}
            for key in keys:
                lookup[key].append(film.id)
        return lookup


def _planned_keys(film: PlannedFilm) -> _Keys:
    image = str(film.found.image) if film.found.image else film.found.image_name
    return _Keys(film.id, film.found.name, image, film.subject)


def _shapes_at(level: str, levels: Mapping[str, str | None], film: str) -> list[str]:
    """List the ids that have this level; else `<film>_<level>`, unless that is known to have another."""
    named = f"{film}_{level}"
    return [shape for shape, its in levels.items() if its == level] or ([] if levels.get(named) else [named])


def _parts(path: str) -> list[str]:
    return [part for part in path.casefold().replace("\\", "/").split("/") if part not in ("", ".", "..")]


def _merge(table: Metadata, key: str, row: Mapping[str, Value], into: dict[str, Value]) -> None:
    for name, value in row.items():
        if into.setdefault(name, value) != value:
            raise InputError(
                f"{table.origin.name} gives {key} the {name} {value!r}, but another row or file of this import "
                f"gives {into[name]!r}. {_REMEDY}"
            )
