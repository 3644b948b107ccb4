"""`Collection`: what the window, the command line and Python programs all call."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Self

from spinegui.collection import backups
from spinegui.collection.crop_file import CropFile
from spinegui.collection.edits import Editor
from spinegui.collection.film_list import FilmEntry, FilmList
from spinegui.collection.grading import Grades
from spinegui.collection.history import History
from spinegui.collection.keys import FIRST
from spinegui.collection.matches import Match
from spinegui.collection.migrations import create_store, open_store
from spinegui.collection.results import Result
from spinegui.collection.review import films_to_outline, films_to_review, films_to_teach
from spinegui.collection.rows import code_of, film_of, film_row, read_shape, read_shapes
from spinegui.collection.saved_queries import SavedQueries
from spinegui.collection.source_files import is_known, marks_of, note_sources
from spinegui.collection.store import State, Store, put
from spinegui.collection.table import ShapeTable
from spinegui.collection.tables import Tables
from spinegui.errors import Cancelled, SpineError
from spinegui.geometry.frames import upright_matrix
from spinegui.records import (
    Array,
    Film,
    Method,
    Mode,
    Note,
    Progress,
    Query,
    Shape,
    Sketch,
    SpanLike,
    Value,
    as_list,
    no_progress,
)

if TYPE_CHECKING:
    import pandas as pd
    import polars as pl

    from spinegui.collection.crops import Crops
    from spinegui.collection.images import Images
    from spinegui.collection.importing.facing import FacingChoice
    from spinegui.collection.importing.plan import ImportReport, Plan
    from spinegui.collection.outlining import Outlining
    from spinegui.collection.packing import PackReport
    from spinegui.formats.found import Found

AnyPath = str | PathLike[str]
Marked = str | Match | Iterable[str | Match]
_FILMS_AT_ONCE = 200


class Collection:
    """One `.spine` file of films, shapes and attributes. Any thread may use it."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self.tables = Tables(store)
        self._films = FilmList(store)
        self.path = store.path
        self.history = History(store)
        self.edit = Editor(store, self.history)
        self.grades = Grades(store, self.history)
        self.queries = SavedQueries(store, self.history, self.table_for)

    @classmethod
    def open(cls, path: AnyPath, *, read_only: bool = False, progress: Progress = no_progress) -> Self:
        """One that an earlier spinegui saved is brought up to date; with `read_only`, a temporary copy is."""
        return cls(open_store(Path(path), read_only, progress))

    @classmethod
    def create(cls, path: AnyPath) -> Self:
        """A new, empty collection. An existing file is never overwritten."""
        return cls(create_store(Path(path)))

    def close(self) -> None:
        if self.history.done or self.history.undone:
            with suppress(SpineError):
                CropFile(self._store).remove_deleted_films()
        self._store.close()
        self.tables.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __len__(self) -> int:
        return self._store.select("SELECT count(*) FROM shapes")[0][0]

    def __repr__(self) -> str:
        with suppress(SpineError):
            return f"<Collection {self.path.name}: {len(self):,} shapes on {self.film_count():,} films>"
        return f"<Collection {self.path.name}: closed or out of reach>"

    @cached_property
    def crops(self) -> Crops:
        from spinegui.collection.crops import Crops

        return Crops(self, self._store)

    @cached_property
    def images(self) -> Images:
        from spinegui.collection.images import Images

        return Images(self._store, self.history)

    @cached_property
    def outlining(self) -> Outlining:
        """Finding and outlining the bodies on films, and teaching the networks that do it."""
        from spinegui.collection.outlining import Outlining

        return Outlining(self)

    @property
    def state(self) -> State:
        """Differs after every change, by any program."""
        return self._store.state()

    @property
    def is_demo(self) -> bool:
        return bool(self._store.setting("demo"))

    def mark_as_demo(self) -> None:
        """From now on nothing can be imported."""
        with self._store.writing() as db:
            put(db, "settings", [{"name": "demo", "value": "yes"}])

    def coded(self, text: str) -> str:
        """A code for an id: always the same in this collection and its copies, and meaningless without it."""
        return code_of(self._secret, text)

    @cached_property
    def _secret(self) -> bytes:
        return self._store.secret

    def shape(self, shape_id: str) -> Shape:
        return read_shape(self._store, shape_id)

    def shapes(self, shape_ids: Iterable[str] | None = None) -> Iterator[Shape]:
        """Those of the given shapes that exist, in that order; or all, film by film."""
        if shape_ids is not None:
            ids = list(shape_ids)
            found = {shape.id: shape for shape in read_shapes(self._store, "id", ids)}
            yield from (found[shape_id] for shape_id in ids if shape_id in found)
            return
        films = [row[0] for row in self._store.select("SELECT id FROM films ORDER BY id")]
        for start in range(0, len(films), _FILMS_AT_ONCE):
            shapes = read_shapes(self._store, "film", films[start : start + _FILMS_AT_ONCE])
            yield from sorted(shapes, key=lambda shape: (shape.film.id, shape.id))

    def shapes_on(self, film_id: str) -> list[Shape]:
        """From the top down."""
        shapes = read_shapes(self._store, "film", [film_id])
        return sorted(shapes, key=lambda shape: shape.landmarks.mean(0) @ upright_matrix(shape.film)[1])

    def film(self, film_id: str) -> Film:
        return film_of(film_row(self._store, film_id), self.path.parent)

    def films(self, containing: str = "") -> list[FilmEntry]:
        """All, or those with this text in their id, their subject, or a shape's id or label, in any case."""
        return self._films.containing(containing)

    def films_to_outline(self, again: bool = False) -> list[str]:
        """The ids of the films with an image and no shapes, on which the networks have not been run.

        With `again`, also of those whose outlining nobody has accepted yet.
        """
        return films_to_outline(self._store, again)

    def films_to_teach(self) -> list[Film]:
        """Those with an image and a checked shape."""
        return films_to_teach(self._store)

    def films_to_review(self) -> list[str]:
        """The ids of the films that have something for a person to accept, the most doubtful first."""
        return films_to_review(self._store)

    def model_data(self) -> bytes | None:
        """The networks that were taught on this collection, if any."""
        rows = self._store.select("SELECT data FROM models WHERE name = 'outlining'")
        return rows[0][0] if rows else None

    def set_model_data(self, data: bytes | None) -> None:
        """With None, the collection goes back to the networks that come with spinegui."""
        with self._store.writing() as db:
            db.execute("DELETE FROM models WHERE name = 'outlining'")
            put(db, "models", [{"name": "outlining", "data": data}] if data else [])

    def came_from(self, path: AnyPath) -> bool:
        """Whether this is one of the files that were imported, under whatever name it has now."""
        return is_known(self._store, marks_of(Path(path)))

    def note_source(self, path: AnyPath) -> None:
        """Remember a file that something was taken from, so that no export takes its place."""
        with self._store.writing() as db:
            note_sources(db, marks_of(Path(path)))

    def check(self, progress: Progress = no_progress) -> list[Note]:
        """What is damaged, by the id of its shape or film. Empty if the collection is sound."""
        with self._store.watched(progress):
            return backups.find_damage(self._store, progress)

    def back_up(self, output: AnyPath, progress: Progress = no_progress, *, replace: bool = False) -> None:
        """Check the collection and copy it, without its images. With `replace`, over an earlier backup."""
        with self._store.watched(progress):
            backups.back_up(self._store, Path(output), replace, progress)

    def restore(self, backup: AnyPath, progress: Progress = no_progress) -> Path | None:
        """Become what a backup holds. Returns the file in which all that was here until now is kept."""
        kept = self.restore_file(self.path, backup, progress)
        self._store.reconnect()
        self.history.done, self.history.undone = [], []
        vars(self).pop("_secret", None)
        return kept

    @staticmethod
    def restore_file(path: AnyPath, backup: AnyPath, progress: Progress = no_progress) -> Path | None:
        """`restore`, for a collection that is not open, cannot be opened or is gone."""
        return backups.restore(Path(backup), Path(path), progress)

    def pack(
        self,
        output: AnyPath,
        keep: Iterable[str] = (),
        progress: Progress = no_progress,
        *,
        without_pictures: Iterable[str] = (),
        replace: bool = False,
    ) -> PackReport:
        """Write a collection to send out: coded ids, safe attributes and the pixels around the bodies.

        `keep` names further attributes, and `without_pictures` the films that go as outlines alone.
        """
        from spinegui.collection.packing import pack_collection

        return pack_collection(self, self._store, Path(output), keep, without_pictures, replace, progress)

    def pack_pictures(self, progress: Progress = no_progress) -> Iterator[tuple[str, Array]]:
        """Each film's id with the picture that `pack` would send, as (h, w) uint8, to look for lettering."""
        from spinegui.collection.packing import pack_pictures

        return pack_pictures(self, self._store, progress)

    def film_with_image(self, path: AnyPath) -> str | None:
        """The id of the film that this image file already is, by its content or else by its place."""
        return self.images.film_with(Path(path))

    def adopt(self, other: Collection, film_id: str) -> str:
        """Copy a film with all the work on it from `other`, as one step of undo. Returns its id here.

        If this collection has the film already, the two are merged.
        """
        from spinegui.collection.adopting import adopt_film

        return adopt_film(self._store, self.history, other._store, film_id)

    def film_count(self) -> int:
        return self._store.select("SELECT count(*) FROM films")[0][0]

    def table(self, others: Iterable[Collection] = (), progress: Progress = no_progress) -> ShapeTable:
        """Its shapes as they are now, then those of any `others`. Builds the index if there is no sound one."""
        return self.tables.of(self, others, progress)

    def table_for(self, within: Iterable[str], progress: Progress = no_progress) -> ShapeTable:
        """The table that holds the collections of a `Query.within`."""
        return self.table([self.other(self.path_of(path), progress) for path in within], progress)

    def path_of(self, within: str) -> Path:
        """Of an entry of `Query.within`. A bare name is a file beside this one."""
        return self.path if within == FIRST else (self.path.parent / within).resolve()

    def other(self, path: AnyPath, progress: Progress = no_progress) -> Collection:
        """Another collection, to search from this one. Nothing is written to it, and it closes with this one."""
        return self.tables.other(self, Path(path).resolve(), progress)

    def values(self, name: str, shape_ids: Iterable[str]) -> list[Value | None]:
        """An attribute or a measurement of each of the given shapes."""
        table = self.table()
        return table.values(name, table.rows(map(str, shape_ids)))

    def to_polars(self) -> pl.DataFrame:
        """One row a shape, with its attributes and measurements."""
        return self.table().to_polars()

    def to_pandas(self) -> pd.DataFrame:
        """As `to_polars`. It needs pandas to be installed."""
        return self.table().to_pandas()

    def search(
        self,
        shape_id: str,
        *,
        part: str | None = None,
        span: SpanLike | None = None,
        spans: Iterable[SpanLike] = (),
        top: int = 20,
        mode: Mode = "exact",
        method: Method = "combined",
        anywhere: bool = False,
        where: str | Iterable[str] = (),
        within: Collection | AnyPath | Iterable[Collection | AnyPath] | None = None,
        other_subjects: bool = False,
        one_per_subject: bool = False,
        max_distance: float | None = None,
        corners_only: bool = False,
        relevant: Marked = (),
        irrelevant: Marked = (),
        skip: Marked = (),
        sketch: Sketch | None = None,
        progress: Progress = no_progress,
    ) -> Result:
        """The `top` shapes whose same part is most like that of `shape_id`.

        Say what to match with `part="anterior"` or `"disc-below"`, `span=(0.6, 1.5)`, or several `spans`, each
        with an optional weight. `where` takes filters such as `"age>=60"`. `within` names the collections to
        search instead of this one. `relevant` and `irrelevant` refine the search, and `skip` leaves shapes
        out; each takes ids or matches. docs/python.md describes the rest.
        """
        searched = () if within is None else self.within(within, progress)
        table = self.table_for(searched, progress)

        def keys(marked: Marked) -> list[str]:
            return [table.key_meant(each, searched) for each in as_list(marked)]

        query = Query.of(
            shape_id,
            part=part,
            span=span,
            spans=spans,
            top=top,
            mode=mode,
            method=method,
            anywhere=anywhere,
            where=where,
            within=searched,
            other_subjects=other_subjects,
            one_per_subject=one_per_subject,
            max_distance=max_distance,
            corners_only=corners_only,
            relevant=keys(relevant),
            irrelevant=keys(irrelevant),
            skip=keys(skip),
            sketch=sketch,
        )
        return table.search(query)

    def within(
        self,
        collections: Collection | AnyPath | Iterable[Collection | AnyPath],
        progress: Progress = no_progress,
    ) -> tuple[str, ...]:
        """The `Query.within` that searches these collections."""
        paths = [each.path if isinstance(each, Collection) else each for each in as_list(collections)]
        opened = [self.other(path, progress) for path in paths]
        return self.table(opened, progress).within(opened)

    def run(self, query: Query, progress: Progress = no_progress) -> Result:
        """Search with a query that has been saved or made beforehand."""
        return self.table_for(query.within, progress).search(query)

    def import_sources(
        self,
        sources: AnyPath | Iterable[AnyPath],
        *,
        facing: FacingChoice = None,
        metadata: AnyPath | Iterable[AnyPath] = (),
        trace: bool = False,
        replace: bool = False,
        encoding: str | None = None,
        outline: bool = False,
        model: AnyPath | None = None,
        progress: Progress = no_progress,
    ) -> ImportReport:
        """Import files and folders. What cannot be used is listed in the report, and the rest comes in.

        With `outline`, the films that come without outlines are then outlined, by `model` if one is named.
        """
        networks = self.outlining.model(model) if outline else None
        report = self.carry_out(
            self.plan_import(sources, facing, metadata, progress, encoding), trace, replace, progress
        )
        if outline:
            report.outlining = self.outlining.run(self.outlining.waiting(report.film_ids), networks, progress)
            report.notes += report.outlining.notes
        self.prepare_index(progress)
        return report

    def add(
        self, found: Found, facing: FacingChoice = None, progress: Progress = no_progress
    ) -> ImportReport:
        """Import films and shapes that a program has made."""
        report = self.carry_out(self.plan_import(found, facing, (), progress), progress=progress)
        self.prepare_index(progress)
        return report

    def plan_import(
        self,
        sources: Found | AnyPath | Iterable[AnyPath],
        facing: FacingChoice = None,
        metadata: AnyPath | Iterable[AnyPath] = (),
        progress: Progress = no_progress,
        encoding: str | None = None,
    ) -> Plan:
        """Read the sources and say what importing them would do. The films' facings may then be changed."""
        from spinegui.collection.importing.facing import fill_facing
        from spinegui.collection.importing.importer import make_plan
        from spinegui.formats.discovery.file_list import expand
        from spinegui.formats.found import Found
        from spinegui.formats.layouts.metadata import read_metadata
        from spinegui.formats.sources import read_sources

        tables = [read_metadata(path, progress, encoding) for path in expand(_paths(metadata))]
        found = sources if isinstance(sources, Found) else read_sources(_paths(sources), progress, encoding)
        with self._store.watched(progress):
            plan = make_plan(self._store, found, tables, progress)
        fill_facing(plan, facing, progress)
        return plan

    def carry_out(
        self, plan: Plan, trace: bool = False, replace: bool = False, progress: Progress = no_progress
    ) -> ImportReport:
        from spinegui.collection.importing.importer import carry_out
        from spinegui.collection.importing.sorting import Options

        options = Options(trace, replace, self.outlining.model() if trace else None)
        with self._store.watched(progress):
            return carry_out(self._store, plan, options, progress)

    def prepare_index(self, progress: Progress = no_progress) -> None:
        """Spare the next search the wait. Stopping this loses nothing: that search then builds the index."""
        with suppress(Cancelled):
            self.table(progress=progress)


def _paths(paths: AnyPath | Iterable[AnyPath]) -> list[Path]:
    return [Path(paths)] if isinstance(paths, str | PathLike) else [Path(path) for path in paths]
