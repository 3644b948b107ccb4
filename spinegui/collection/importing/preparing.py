"""The slow part of an import, done before the store is locked: tracing, judging and landmarks."""

from collections.abc import Sequence

from spinegui.collection.importing.plan import PlannedFilm
from spinegui.collection.importing.sorting import NewShape, Options, Prepared
from spinegui.collection.rows import pack
from spinegui.collection.upright import landmarks_in_pixels, upright_rings
from spinegui.errors import InputError
from spinegui.geometry.frames import upright_matrix
from spinegui.geometry.judging import judge
from spinegui.geometry.poses import POSE_CAUSES
from spinegui.records import Note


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
