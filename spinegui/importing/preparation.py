"""The slow part of an import, done before the store is locked: tracing, judging and landmarks."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from spinegui.errors import InputError
from spinegui.identity.film_verdicts import judge_rings
from spinegui.importing.plan import PlannedFilm
from spinegui.importing.shape_changes import NewShape, Prepared
from spinegui.records import Note
from spinegui.records.doubts import WRONG_POSES
from spinegui.store.rows import pack
from spinegui.store.upright import landmarks_in_pixels, upright_rings

if TYPE_CHECKING:
    from spinegui.outlining.model import Model


def prepare_shapes(prepared: Prepared, tracer: Model | None) -> Prepared:
    """Trace if asked, judge, and find landmarks. An outline that cannot be used is taken out, with a note."""
    if tracer:
        for film in prepared.films:
            if corners := [new for new in prepared.new if new.film is film and new.source == "corners only"]:
                prepared.notes += _trace(film, corners, tracer)
        untraced = [
            new for new in prepared.new if new.replaces and new.replaces["outline"] == pack(new.outline)
        ]
        prepared.known += [new.found for new in untraced]
        prepared.new = [new for new in prepared.new if new not in untraced]
    _judge_and_measure(prepared)
    return prepared


def _judge_and_measure(prepared: Prepared) -> None:
    """Give the new shapes their doubts and landmarks, and take out those that are unusable or no vertebrae."""
    new, films = prepared.new, {film: film.film for film in prepared.films}
    # A film's other outlines help to judge the new ones, as they did when the film first came in.
    entering, gaining = {shape.found for shape in new}, dict.fromkeys(shape.film for shape in new)
    others = [(each, film) for film in gaining if film.stored for each in film.shapes if each not in entering]
    outlines = [*(shape.outline for shape in new), *(each.outline for each, _ in others)]
    levels = [*(shape.found.level for shape in new), *(each.level for each, _ in others)]
    owners = [*(films[shape.film] for shape in new), *(films[film] for _, film in others)]
    cleaned, matrices, numbers = upright_rings(outlines, owners)
    landmarks = landmarks_in_pixels(
        cleaned, matrices, numbers, levels, outlines, [each.found.given for each in new]
    )
    verdicts = judge_rings(cleaned, numbers, levels, [film.area for film in gaining])
    unwanted = set()
    for n in sorted(n for n in {*cleaned.repaired, *cleaned.refused, *verdicts.passed_over} if n < len(new)):
        shape, name = new[n], str(new[n].found.id)
        if n in cleaned.repaired:
            prepared.notes.append(Note("repaired", name, cleaned.repaired[n]))
        if n in cleaned.refused:
            prepared.notes.append(
                Note("refused", f"{name} in {shape.found.film.origin.name}", cleaned.refused[n])
            )
            unwanted.add(shape)
        elif n in verdicts.passed_over and _verdict_applies(shape, verdicts.passed_over[n]):
            prepared.notes.append(Note("passed over", name, verdicts.passed_over[n]))
            prepared.bare.add(shape.film)
            unwanted.add(shape)
    for n, cause in verdicts.doubtful.items():
        if n < len(new) and _verdict_applies(new[n], cause):
            new[n].doubt = cause
    for shape, points in zip(new, landmarks.astype("<f8"), strict=False):
        found = shape.found
        if found.doubt and not shape.is_accepted:
            shape.doubt = found.doubt
        for number, point in found.corrected.items():
            points[number - 1] = point
        shape.landmarks = points.tobytes()
    prepared.new = [shape for shape in new if shape not in unwanted]


def _verdict_applies(shape: NewShape, cause: str) -> bool:
    """Tell whether a verdict applies. A review, or a person's turning of the film, wins over it."""
    is_turned_by_hand = shape.found.film.turns is not None and cause in WRONG_POSES
    return not shape.is_reviewed and not is_turned_by_hand


def _trace(film: PlannedFilm, shapes: Sequence[NewShape], model: Model) -> list[Note]:
    """Give one film's four-cornered shapes their traced outlines. Returns a note for what is not traced."""
    from spinegui.outlining.clicks import trace_body
    from spinegui.outlining.picture import Picture

    try:
        radiograph = film.read_picture()
    except InputError as error:
        return [Note("remark", film.id, f"not traced. {error}")]
    if radiograph is None:
        return [Note("remark", film.id, "there is no image to trace on, so its shapes stay four corners")]
    notes = []
    picture = Picture(radiograph.pixels, film.film.spacing, film.turns)
    for shape in shapes:
        try:
            shape.outline = trace_body(model, picture, film.film, shape.outline)
            shape.source = "simulated" if radiograph.info.simulated else "traced"
        except InputError as error:
            notes.append(Note("remark", str(shape.found.id), f"not traced. {error}"))
    return notes
