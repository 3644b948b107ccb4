"""The slow part of an import, done before the store is locked: tracing, clean-up and landmarks."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from sqlite3 import Row

from spinegui.collection.bones import bones_of
from spinegui.collection.importing.plan import PlannedFilm
from spinegui.collection.places import pair_places, place_of
from spinegui.collection.review import is_judged
from spinegui.collection.rows import digest, name_digest, pack, unpack
from spinegui.collection.store import IN_LIST, Store, listed
from spinegui.collection.upright import landmarks_in_pixels, upright_rings
from spinegui.errors import InputError
from spinegui.formats.found import Found, FoundShape
from spinegui.geometry.frames import upright_matrix
from spinegui.geometry.judging import judge
from spinegui.geometry.poses import POSE_CAUSES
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
    bone: str | None = None
    """Of the shape that it replaces, if it is that body."""
    doubt: str | None = None

    @property
    def is_accepted(self) -> bool:
        """It is an outline that the collection has already taken for a vertebra, to be traced or put back."""
        old = self.replaces
        return old is not None and old["review"] == "checked" and old["imported"] == self.imported


@dataclass(slots=True)
class Prepared:
    """Some whole films of an import."""

    films: list[PlannedFilm] = field(default_factory=list)
    new: list[NewShape] = field(default_factory=list)
    known: list[FoundShape] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
    bare: set[PlannedFilm] = field(default_factory=set)
    """Those with an outline that is no vertebra. Their images come in even if nothing else does."""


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
    stored = {row["id"]: row for row in store.select(f"SELECT * FROM shapes WHERE id {IN_LIST}", listed(ids))}
    deleted = set() if options.replace else _deleted(store, [*ids, *(film.found.name for film in films)])
    prepared = Prepared()
    for film in films:
        notes, new, known = _sort_shapes(store, film, stored, deleted, options)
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


def _deleted(store: Store, names: Sequence[str]) -> set[tuple[str, ...]]:
    """The (kind, name, digest) of what has been deleted under these names."""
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
    options: Options,
) -> tuple[list[Note], list[NewShape], list[FoundShape]]:
    notes, new, known = [], [], []
    simulated = film.found.info is not None and film.found.info.simulated
    for shape in film.shapes:
        shape_id, imported = str(shape.id), digest(pack(shape.outline))
        old = stored.get(shape_id)
        unedited = old is not None and imported == digest(old["outline"])
        to_trace = options.trace and old is not None and old["source"] == "corners only" and unedited
        same = unedited or (old is not None and imported == old["imported"])
        source = "simulated" if simulated and shape.source == "imported" else shape.source
        made = NewShape(shape, film, imported, shape.outline, source, old)
        if ("shape", shape_id, imported) in deleted and not same:
            notes.append(Note("passed over", shape_id, _DELETED))
        elif same and not to_trace and (unedited or not options.replace):
            known.append(shape)
        elif old is not None and (cause := _replacing_trouble(store, made, old, same, options)):
            notes.append(Note("refused", shape_id, cause))
        else:
            new.append(made)
    return notes, new, known


def _replacing_trouble(store: Store, new: NewShape, old: Row, same: bool, options: Options) -> str | None:
    """If `new` may replace `old` and is the same body, it takes over the bone."""
    places = [place_of(new.outline)], [place_of(unpack(old["outline"]))]
    if same or (old["film"] == new.film.id and pair_places(*places)):
        new.bone = bones_of(store, [old["id"]])[old["id"]]
        if same or options.replace or (is_guess(old) and new.found.review in (None, "checked")):
            return None
        return "the collection has another outline of this body; import with replace to overwrite it"
    if is_judged(store, old["id"]):
        return "in the collection this id is another body, which has grades or marks; delete that, or use another id"
    return (
        None
        if options.replace
        else "the collection has another outline with this id; import with replace to overwrite it"
    )


def is_guess(row: Row) -> bool:
    """A detection that nobody has checked, which gives way to a person's outline."""
    return row["review"] != "checked" and row["imported"] is None


def _facing_trouble(film: PlannedFilm, options: Options) -> str | None:
    if film.unsure and film.facing is None:
        return "its outlines do not tell front from back surely enough; give its facing"
    if film.facing is None:
        return NO_FACING
    if film.stored and film.stored["facing"] not in (None, film.facing) and not options.replace:
        return f"it faces {film.stored['facing']} in the collection but {film.facing} here; replace would turn it"
    return None


def finish(prepared: Prepared, options: Options) -> Prepared:
    """Trace if asked, judge, and find landmarks. An outline that cannot be used is taken out, with a note."""
    if options.trace:
        for film in prepared.films:
            if corners := [new for new in prepared.new if new.film is film and new.source == "corners only"]:
                prepared.notes += _trace(film, corners)
        untraced = [
            new for new in prepared.new if new.replaces and new.replaces["outline"] == pack(new.outline)
        ]
        prepared.known += [new.found for new in untraced]
        prepared.new = [new for new in prepared.new if new not in untraced]
    _judge_and_measure(prepared)
    return prepared


def _judge_and_measure(prepared: Prepared) -> None:
    new, films = prepared.new, {film: film.film for film in prepared.films}
    # A film's other outlines help to judge the new ones, as they did when the film first came in.
    entering, gaining = {shape.found for shape in new}, dict.fromkeys(shape.film for shape in new)
    others = [(each, film) for film in gaining if film.stored for each in film.shapes if each not in entering]
    outlines = [*(shape.outline for shape in new), *(each.outline for each, _ in others)]
    levels = [*(shape.found.level for shape in new), *(each.level for each, _ in others)]
    owners = [*(films[shape.film] for shape in new), *(films[film] for _, film in others)]
    cleaned, matrices, numbers = upright_rings(outlines, owners)
    landmarks = landmarks_in_pixels(cleaned, matrices, numbers, levels)
    verdicts = judge(cleaned.rings, numbers, levels)
    prepared.new = []
    for n, shape in enumerate(new):
        found, is_open = shape.found, shape.found.review is None and not shape.is_accepted
        # Who states how a film is turned has seen it.
        is_open &= found.film.turns is None or verdicts.doubtful.get(n) not in POSE_CAUSES
        if n in cleaned.repaired:
            prepared.notes.append(Note("repaired", str(found.id), cleaned.repaired[n]))
        if n in cleaned.refused:
            prepared.notes.append(
                Note("refused", f"{found.id} in {found.film.origin.name}", cleaned.refused[n])
            )
        elif is_open and n in verdicts.passed_over:
            prepared.notes.append(Note("passed over", str(found.id), verdicts.passed_over[n]))
            prepared.bare.add(shape.film)
        else:
            for number, point in found.corrected.items():
                landmarks[n, number - 1] = point
            shape.landmarks = pack(landmarks[n])
            shape.doubt = (
                None if shape.is_accepted else found.doubt or (verdicts.doubtful.get(n) if is_open else None)
            )
            prepared.new.append(shape)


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
