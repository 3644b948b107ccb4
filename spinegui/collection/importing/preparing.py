"""The slow part of an import, done before the store is locked: tracing, clean-up and landmarks."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from sqlite3 import Row

from spinegui.collection.importing.plan import PlannedFilm
from spinegui.collection.rows import digest, pack
from spinegui.collection.store import IN_LIST, Store, listed
from spinegui.collection.upright import landmarks_in_pixels
from spinegui.errors import InputError
from spinegui.formats.found import Found, FoundShape
from spinegui.geometry.frames import upright_matrix
from spinegui.progress import watched
from spinegui.records import Array, Note, Progress, Source

NO_FACING = "nothing says on which side the patient's front lies"
_DELETED = "it was deleted from this collection; import with replace to bring it back"
_UNDECODED = re.compile("[\ud800-\udfff]")


@dataclass(frozen=True)
class Options:
    trace: bool = False
    replace: bool = False


@dataclass(slots=True, eq=False)
class NewShape:
    found: FoundShape
    film: PlannedFilm
    imported: str
    outline: Array
    source: Source
    replaces: Row | None
    landmarks: bytes = b""


@dataclass(slots=True)
class Prepared:
    """Some whole films of an import."""

    films: list[PlannedFilm] = field(default_factory=list)
    new: list[NewShape] = field(default_factory=list)
    known: list[FoundShape] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)


def storable(found: Found) -> Found:
    """Without the films whose file or folder name is not Unicode, as unpacking an old archive can leave it."""
    bad = {film for film in found.films if _UNDECODED.search(f"{film.name}{film.image}{film.image_name}")}
    cause = "its name or its folder's has bytes that are no text; rename it"
    notes = [
        Note("refused", ascii(str(film.image or film.origin)), cause) for film in found.films if film in bad
    ]
    films = [film for film in found.films if film not in bad]
    shapes = [shape for shape in found.shapes if shape.film not in bad]
    return Found(films, shapes, found.metadata, found.notes + notes, found.files)


def drop_repeats(films: Sequence[PlannedFilm], progress: Progress) -> list[Note]:
    """Of shapes with one id, the first stays. Another with the same outline is the same shape met twice."""
    seen: dict[str | None, FoundShape] = {}
    notes = []
    for film in watched(films, "Looking for repeated ids", progress):
        repeats = [shape for shape in film.shapes if seen.setdefault(shape.id, shape) is not shape]
        for shape in repeats:
            first = seen[shape.id]
            if pack(first.outline) != pack(shape.outline):
                files = " and ".join(dict.fromkeys(each.film.origin.name for each in (first, shape)))
                cause = f"different outlines have this id (see {files}); the first was taken"
                notes.append(Note("refused", str(shape.id), cause))
        if repeats:
            film.shapes = [shape for shape in film.shapes if seen[shape.id] is shape]
    return notes


def sort_out(store: Store, films: Sequence[PlannedFilm], options: Options) -> Prepared:
    """Tell the shapes that are new from those that the collection has, or has had."""
    ids = [str(shape.id) for film in films for shape in film.shapes]
    columns = "id, film, source, imported, outline, attributes, level, excluded"
    stored = {
        row["id"]: row
        for row in store.select(f"SELECT {columns} FROM shapes WHERE id {IN_LIST}", listed(ids))
    }
    names = listed([*ids, *(film.found.name for film in films)])
    rows = store.select(f"SELECT kind, id, imported FROM deleted WHERE id {IN_LIST}", names)
    deleted = set() if options.replace else {tuple(row) for row in rows}
    prepared = Prepared()
    for film in films:
        notes, new, known = _sort_shapes(film, stored, deleted, options)
        picture = film.found.info.fingerprint if film.found.info else ""
        if not film.stored and (picture or not new) and ("film", film.found.name, picture) in deleted:
            prepared.notes.append(Note("passed over", film.id, _DELETED))
        elif new and (cause := _facing_trouble(film, options)):
            prepared.notes.append(Note("refused", film.id, cause))
        else:
            prepared.notes += notes
            prepared.new += new
            prepared.known += known
            prepared.films.append(film)
    return prepared


def _sort_shapes(
    film: PlannedFilm, stored: Mapping[str, Row], deleted: set[tuple[str, ...]], options: Options
) -> tuple[list[Note], list[NewShape], list[FoundShape]]:
    notes, new, known = [], [], []
    simulated = film.found.info is not None and film.found.info.simulated
    for shape in film.shapes:
        shape_id, imported = str(shape.id), digest(pack(shape.outline))
        old = stored.get(shape_id)
        unedited = old is not None and imported == digest(old["outline"])
        to_trace = options.trace and old is not None and old["source"] == "corners only" and unedited
        same = unedited or (old is not None and imported == old["imported"])
        if ("shape", shape_id, imported) in deleted and not same:
            notes.append(Note("passed over", shape_id, _DELETED))
        elif old is None or to_trace or (options.replace and not unedited):
            source = "simulated" if simulated and shape.source == "imported" else shape.source
            new.append(NewShape(shape, film, imported, shape.outline, source, old))
        elif same:
            known.append(shape)
        else:
            cause = "the collection has another outline with this id; import with replace to overwrite it"
            notes.append(Note("refused", shape_id, cause))
    return notes, new, known


def _facing_trouble(film: PlannedFilm, options: Options) -> str | None:
    if film.unsure and film.facing is None:
        return "its outlines do not tell front from back surely enough; give its facing"
    if film.facing is None:
        return NO_FACING
    if film.stored and film.stored["facing"] not in (None, film.facing) and not options.replace:
        return f"it faces {film.stored['facing']} in the collection but {film.facing} here; replace would turn it"
    return None


def finish(prepared: Prepared, options: Options) -> Prepared:
    """Trace if asked, and find landmarks. An outline that cannot be used is taken out, with a note."""
    if options.trace:
        for film in prepared.films:
            if corners := [new for new in prepared.new if new.film is film and new.source == "corners only"]:
                prepared.notes += _trace(film, corners)
        untraced = [
            new for new in prepared.new if new.replaces and new.replaces["outline"] == pack(new.outline)
        ]
        prepared.known += [new.found for new in untraced]
        prepared.new = [new for new in prepared.new if new not in untraced]
    films = {film: film.film for film in prepared.films}
    new = prepared.new
    landmarks, cleaned = landmarks_in_pixels(
        [shape.outline for shape in new],
        [films[shape.film] for shape in new],
        [shape.found.level for shape in new],
    )
    for shape, points in zip(new, landmarks, strict=True):
        shape.landmarks = pack(points)
    prepared.notes += [Note("repaired", str(new[n].found.id), cause) for n, cause in cleaned.repaired.items()]
    prepared.notes += [
        Note("refused", f"{new[n].found.id} in {new[n].film.found.origin.name}", cause)
        for n, cause in cleaned.refused.items()
    ]
    prepared.new = [shape for n, shape in enumerate(new) if n not in cleaned.refused]
    return prepared


def _trace(film: PlannedFilm, shapes: Sequence[NewShape]) -> list[Note]:
    from spinegui.imaging.reading import read_radiograph
    from spinegui.imaging.tracing import trace_outline

    if film.picture is None:
        return [Note("remark", film.id, "there is no image to trace on, so its shapes stay four corners")]
    notes = []
    try:
        pixels = read_radiograph(film.picture).pixels
    except InputError as error:
        return [Note("remark", film.id, f"not traced. {error}")]
    for shape in shapes:
        try:
            shape.outline, shape.source = (
                trace_outline(pixels, shape.outline, upright_matrix(film.film)),
                "traced",
            )
        except InputError as error:
            notes.append(Note("remark", str(shape.found.id), f"not traced. {error}"))
    return notes
