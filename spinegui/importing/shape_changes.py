"""Telling the shapes that an import adds or replaces from those that it leaves alone or refuses."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from sqlite3 import Row

from spinegui.formats.found import FoundShape
from spinegui.identity.fingerprints import body_fingerprints
from spinegui.identity.patients import PICTURE_ENDINGS
from spinegui.identity.places import is_copy, pair_outlines
from spinegui.importing.plan import ImportOptions, PlannedFilm
from spinegui.records import Array, Note, Source
from spinegui.store.grades import is_judged
from spinegui.store.rows import digest, name_digest, pack, unpack
from spinegui.store.store import IN_LIST, Store, listed

NO_FACING = "nothing says on which side the patient's front lies"
_DELETED = "it was deleted from this collection; import with replace to bring it back"


@dataclass(slots=True, eq=False)
class NewShape:
    """A shape that an import is to write: a new one, or one that `replaces` a row of the collection."""

    found: FoundShape
    film: PlannedFilm
    imported: str
    """The digest of its outline as it was read."""
    outline: Array
    source: Source
    replaces: Row | None
    landmarks: bytes = b""
    body_fingerprint: str | None = None
    """Of the shape that it replaces, if it is that body."""
    doubt: str | None = None

    @property
    def is_accepted(self) -> bool:
        """True if the collection has already taken this outline for a vertebra, and it is traced or put back."""
        old = self.replaces
        return old is not None and old["review"] == "checked" and old["imported"] == self.imported

    @property
    def is_reviewed(self) -> bool:
        """True if the collection, or the export of ours that it comes from, has judged it already."""
        return self.found.review is not None or self.is_accepted


@dataclass(slots=True)
class Prepared:
    """Some whole films of an import, with their shapes sorted into `new` ones and those that are `known`."""

    films: list[PlannedFilm] = field(default_factory=list)
    new: list[NewShape] = field(default_factory=list)
    known: list[FoundShape] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
    bare: set[PlannedFilm] = field(default_factory=set)
    """Those with an outline that is no vertebra. Their images come in even if nothing else does."""


def sort_out(store: Store, films: Sequence[PlannedFilm], options: ImportOptions) -> Prepared:
    """Tell the shapes that are new from those that the collection has, or has had."""
    ids = [str(shape.id) for film in films for shape in film.shapes]
    stored = _stored(store, ids)
    deleted = set() if options.replace else _deleted(store, [*ids, *(film.found.name for film in films)])
    prepared = Prepared()
    for film in films:
        own = _sort_shapes(store, film, stored, deleted, options)
        picture = film.found.info.fingerprint if film.found.info else ""
        if not film.stored and (picture or not own.new) and ("film", film.found.name, picture) in deleted:
            prepared.notes.append(Note("passed over", film.id, _DELETED))
        elif own.new and (cause := _facing_trouble(film, options)):
            prepared.notes.append(Note("refused", film.id, cause))
        else:
            prepared.notes += own.notes
            prepared.new += own.new
            prepared.known += own.known
            prepared.films.append(film)
    return prepared


def sort_shapes(store: Store, film: PlannedFilm, options: ImportOptions) -> Prepared:
    """Sort out the shapes of a film that is to come in even if it was deleted before, or has no facing yet."""
    return _sort_shapes(store, film, _stored(store, [str(shape.id) for shape in film.shapes]), set(), options)


def _stored(store: Store, ids: Sequence[str]) -> dict[str, Row]:
    return {row["id"]: row for row in store.select(f"SELECT * FROM shapes WHERE id {IN_LIST}", listed(ids))}


def _deleted(store: Store, names: Sequence[str]) -> set[tuple[str, ...]]:
    """Read the (kind, name, digest) of what has been deleted under these names."""
    if not store.select("SELECT 1 FROM deleted LIMIT 1"):
        return set()
    named = {name_digest(name): name for name in names}
    rows = store.select(f"SELECT kind, id, imported FROM deleted WHERE id {IN_LIST}", listed(named))
    return {(kind, named[name], mark) for kind, name, mark in rows}


def _sort_shapes(
    store: Store,
    film: PlannedFilm,
    stored: Mapping[str, Row],
    deleted: set[tuple[str, ...]],
    options: ImportOptions,
) -> Prepared:
    """Sort one film's shapes into new, known and refused. `stored` has the collection's rows of their ids."""
    notes, new, known = [], [], []
    simulated = film.found.info is not None and film.found.info.simulated
    for shape in film.shapes:
        shape_id, imported = str(shape.id), digest(pack(shape.outline))
        old = stored.get(shape_id)
        source = "simulated" if simulated and shape.source != "corners only" else shape.source
        made = NewShape(shape, film, imported, shape.outline, source, old)
        unedited = old is not None and imported == digest(old["outline"])
        to_trace = options.trace and old is not None and old["source"] == "corners only" and unedited
        same = unedited or (
            old is not None and (imported == old["imported"] or _is_read_anew(shape, film, old))
        )
        if ("shape", shape_id, imported) in deleted and not same:
            notes.append(Note("passed over", shape_id, _DELETED))
        elif same and not to_trace and (unedited or not options.replace):
            known.append(shape)
        elif old is not None and (cause := _replacing_trouble(store, made, old, same, options)):
            notes.append(Note("refused", shape_id, cause))
        else:
            new.append(made)
    return Prepared([film], new, known, notes)


def _is_read_anew(shape: FoundShape, film: PlannedFilm, old: Row) -> bool:
    """Tell whether a shape is one that format 1 read from the same mask.

    A mask's outlines differ by a pixel or so from those that format 1 has of it, which has no origins.
    """
    is_early = film.stored is not None and film.stored["origin"] is None
    is_mask = film.found.origin.suffix.lower() in PICTURE_ENDINGS
    return is_early and is_mask and is_copy(shape.outline, unpack(old["outline"]))


def _replacing_trouble(
    store: Store, new: NewShape, old: Row, same: bool, options: ImportOptions
) -> str | None:
    """Say why `new` may not replace `old`, if it may not. The same body takes over the fingerprint."""
    if same or (old["film"] == new.film.id and pair_outlines([new.outline], [unpack(old["outline"])])):
        new.body_fingerprint = str(body_fingerprints(store, [old["id"]])[old["id"]])
        if same or options.replace or _gives_way(old, new.found):
            return None
        return "the collection has another outline of this body; import with replace to overwrite it"
    if is_judged(store, old["id"]):
        return "in the collection this id is another body, which has grades or marks; delete that, or use another id"
    return (
        None
        if options.replace
        else "the collection has another outline with this id; import with replace to overwrite it"
    )


def _gives_way(old: Row, new: FoundShape) -> bool:
    """Tell whether a body's outline is replaced unasked: a guess by a person's, and any by an edit of itself."""
    return (is_guess(old) and new.review in (None, "checked")) or new.edited_from == digest(old["outline"])


def is_guess(row: Row) -> bool:
    """True for a detection that nobody has checked."""
    return row["review"] != "checked" and row["imported"] is None


def _facing_trouble(film: PlannedFilm, options: ImportOptions) -> str | None:
    if film.unsure and film.facing is None:
        return "its outlines do not tell front from back surely enough; give its facing"
    if film.facing is None:
        return NO_FACING
    if film.stored and film.stored["facing"] not in (None, film.facing) and not options.replace:
        return f"it faces {film.stored['facing']} in the collection but {film.facing} here; replace would turn it"
    return None
