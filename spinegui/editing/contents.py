"""What a collection's file holds: opening it, reading and editing it, and keeping it safe."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

from spinegui.editing.detections import films_to_outline, films_to_teach
from spinegui.editing.editor import Editor
from spinegui.editing.grades import Grades
from spinegui.editing.history import History
from spinegui.editing.review_order import OpenCorner, corners_to_review, films_to_review
from spinegui.errors import SpineError
from spinegui.geometry.frames import upright_matrix
from spinegui.records import (
    AnyPath,
    Film,
    Note,
    Progress,
    Shape,
    no_progress,
)
from spinegui.records.queries import FIRST
from spinegui.safekeeping import backups
from spinegui.safekeeping.migrations import create_store, open_store
from spinegui.store.film_list import FilmEntry, FilmList
from spinegui.store.rows import code_of, film_of, film_row, read_shape, read_shapes
from spinegui.store.source_files import file_digests, is_known, note_sources
from spinegui.store.store import State, Store, put

if TYPE_CHECKING:
    from spinegui.editing.images import Images

_FILMS_AT_ONCE = 200


class Contents:
    """The films, shapes and grades in a collection's file, with their edits. It has no index, table or networks."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._films = FilmList(store)
        self.path, self.upgrade_notice = store.path, store.upgrade_notice
        self.history = History(store)
        self.edit = Editor(store, self.history)
        self.grades = Grades(store, self.history)

    @classmethod
    def open(cls, path: AnyPath, *, read_only: bool = False, progress: Progress = no_progress) -> Self:
        """Open a collection. One that an earlier spinegui saved is upgraded, and the earlier file kept beside it.

        With `read_only`, a temporary copy is upgraded instead.
        """
        return cls(open_store(Path(path), read_only, progress))

    @classmethod
    def create(cls, path: AnyPath) -> Self:
        """Create an empty collection. An existing file is never overwritten."""
        return cls(create_store(Path(path)))

    def close(self) -> None:
        self.history.forget()
        self._store.close()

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
    def images(self) -> Images:
        from spinegui.editing.images import Images

        return Images(self._store, self.history)

    def path_of(self, within: str) -> Path:
        """Find the file that an entry of `Query.within` names. A bare name is a file beside this one."""
        return self.path if within == FIRST else (self.path.parent / within).resolve()

    @property
    def state(self) -> State:
        """A name for the present contents, which differs after every change, by any program."""
        return self._store.state()

    @property
    def is_demo(self) -> bool:
        return bool(self._store.setting("demo"))

    def mark_as_demo(self) -> None:
        """Make this the demo, into which nothing can be imported."""
        with self._store.writing() as db:
            put(db, "settings", [{"name": "demo", "value": "yes"}])

    def coded(self, text: str) -> str:
        """Make a code for an id: always the same in this collection and its copies, and meaningless without it."""
        return code_of(self._secret, text)

    @cached_property
    def _secret(self) -> bytes:
        return self._store.secret

    def shape(self, shape_id: str) -> Shape:
        return read_shape(self._store, shape_id)

    def shapes(self, shape_ids: Iterable[str] | None = None) -> Iterator[Shape]:
        """Read those of the given shapes that exist, in that order; or all, film by film."""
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
        """Read a film's shapes, from the top down."""
        shapes = read_shapes(self._store, "film", [film_id])
        return sorted(shapes, key=lambda shape: shape.landmarks.mean(0) @ upright_matrix(shape.film)[1])

    def film(self, film_id: str) -> Film:
        return film_of(film_row(self._store, film_id), self.path.parent)

    def film_count(self) -> int:
        return self._store.select("SELECT count(*) FROM films")[0][0]

    def films(self, containing: str = "") -> list[FilmEntry]:
        """List all films, or those with this text in their id, their subject, or a shape's id or label, in any case."""
        return self._films.containing(containing)

    def films_to_outline(self, again: bool = False) -> list[str]:
        """List the films that wait for the networks: bare ones, and those turned or given another facing since.

        With `again`, also of those whose outlining nobody has accepted yet.
        """
        return films_to_outline(self._store, again)

    def films_to_teach(self) -> list[Film]:
        """List the films that have an image and a checked shape."""
        return films_to_teach(self._store)

    def films_to_review(self, in_order: bool = True) -> list[str]:
        """List the films that have something for a person to accept, first those on which a mistake costs most.

        Without `in_order` they come by id, which is quicker.
        """
        return films_to_review(self._store, in_order)

    def corners_to_review(self) -> list[OpenCorner]:
        """List the unclear corners, and then the detected spurs, that nobody has answered for."""
        return corners_to_review(self._store)

    def model_data(self) -> bytes | None:
        """Read the networks that were taught on this collection, if any."""
        rows = self._store.select("SELECT data FROM models WHERE name = 'outlining'")
        return rows[0][0] if rows else None

    def set_model_data(self, data: bytes | None) -> None:
        """Keep taught networks. With None, the collection goes back to those that come with spinegui."""
        with self._store.writing() as db:
            db.execute("DELETE FROM models WHERE name = 'outlining'")
            put(db, "models", [{"name": "outlining", "data": data}] if data else [])

    def came_from(self, path: AnyPath) -> bool:
        """Tell whether this is one of the files that were imported, under whatever name it has now."""
        return is_known(self._store, file_digests(Path(path)))

    def note_source(self, path: AnyPath) -> None:
        """Remember a file that something was taken from, so that no export takes its place."""
        with self._store.writing() as db:
            note_sources(db, file_digests(Path(path)))

    def check(self, progress: Progress = no_progress) -> list[Note]:
        """List what is damaged, by the id of its shape or film. The list is empty if the collection is sound."""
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
        self.history.forget()
        vars(self).pop("_secret", None)
        return kept

    @staticmethod
    def restore_file(path: AnyPath, backup: AnyPath, progress: Progress = no_progress) -> Path | None:
        """Restore a collection that is not open, cannot be opened or is gone."""
        return backups.restore(Path(backup), Path(path), progress)

    def film_with_image(self, path: AnyPath) -> str | None:
        """Find the id of the film that this image file already is, by its content or else by its place."""
        return self.images.film_with(Path(path))
