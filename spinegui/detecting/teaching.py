"""Teaching the networks on a collection's checked shapes, and testing them on subjects set aside."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from spinegui.errors import ExportError, InputError
from spinegui.formats.atomic import replacing
from spinegui.outlining.checks import seen_facing
from spinegui.outlining.detection import detect
from spinegui.outlining.doubts import other_facing
from spinegui.outlining.model import Model
from spinegui.outlining.picture import Picture
from spinegui.outlining.tally import Tally, tally
from spinegui.progress import watched
from spinegui.records import Film, Note, Progress, Shape, counted
from spinegui.simulation.scenes import Truth
from spinegui.table.indexed_contents import IndexedContents

_MOST_TAUGHT, _MOST_TESTED = 300, 60
"""Films. Five minutes cannot make use of more."""
_ANSWERED_WEIGHT = 4
"""A corner that a person corrected or answered for counts so many times as much as one that was only accepted."""
_NEEDS_TORCH = (
    "Teaching needs PyTorch, which is an optional part of spinegui. In the folder of spinegui's source, and in the "
    'environment that it runs in (.venv, if scripts/run.py made it), type: python -m pip install ".[teach]"\n'
    "On Linux, first install PyTorch's CPU build (https://pytorch.org/get-started/locally/), which spares 3 GB."
)


@dataclass(frozen=True, slots=True)
class TeachingReport:
    """How the earlier model and the new one do on the subjects that were set aside."""

    taught: int
    tested: int
    """Both count films."""
    old: Tally
    new: Tally
    notes: tuple[Note, ...] = ()

    @property
    def kept(self) -> bool:
        return self.new.beats(self.old)

    def __str__(self) -> str:
        lines = [
            f"Taught on {counted(self.taught, 'film')}, and tested on {self.tested:,} of other subjects.",
            f"Before: {self.old}.",
            f"After: {self.new}.",
            "The new model is better, and this collection uses it from now on."
            if self.kept
            else "The new model is no better, so this collection keeps the one that it had.",
        ]
        return "\n".join([*lines, *(f"Left out {note}" for note in self.notes)])


def teach(
    collection: IndexedContents,
    picture_of: Callable[[Film], Picture],
    model: Model,
    output: Path | None,
    minutes: float,
    steps: int | None,
    progress: Progress,
) -> TeachingReport:
    if not (find_spec("torch") and find_spec("onnx")):
        raise InputError(_NEEDS_TORCH)
    if not minutes > 0 or (steps is not None and steps < 1):
        raise InputError("Teaching takes more than 0 minutes, or at least one step.")
    if output:
        _check_output(output)
    # A read-only collection is refused now, and not at the end.
    collection.set_model_data(collection.model_data())
    taught, tested = _divided(collection.films_to_teach())
    progress("Loading PyTorch", 0, 0)
    from spinegui.outlining.training.tuner import Examples, tune

    notes: list[Note] = []

    def films(chosen: list[Film], stage: str) -> Iterator[tuple[Film, Picture, list[Shape]]]:
        for film in watched(chosen, stage, progress, every=1):
            shapes = [
                each
                for each in collection.shapes_on(film.id)
                if each.review == "checked" and not each.excluded
            ]
            try:
                picture = picture_of(film)
            except InputError as error:
                notes.append(Note("left out", film.id, str(error)))
                continue
            seen = seen_facing(model, picture, [shape.outline for shape in shapes])
            if film.facing and seen not in (None, film.facing):
                notes.append(Note("left out", film.id, other_facing(film.facing)))
            else:
                yield film, picture, shapes

    examples, read = Examples(model), 0
    for film, picture, shapes in films(taught, "Reading films"):
        examples.add(picture, film.facing == "right", [_truth(shape) for shape in shapes])
        read += 1
    if not read:
        raise InputError(f"No film is left to teach on. {notes[0]}")
    tuned = tune(model, examples, 60 * minutes, steps, progress)
    old = new = Tally()
    for film, picture, shapes in films(tested, "Comparing the new model with the old"):
        old += tally(shapes, film.facing, detect(model, picture))
        new += tally(shapes, film.facing, detect(tuned, picture))
    report = TeachingReport(read, old.films, old, new, tuple(notes))
    if report.kept:
        collection.set_model_data(tuned.to_bytes())
    if output:
        with replacing(output) as draft:
            draft.write_bytes((tuned if report.kept else model).to_bytes())
    return report


def _check_output(path: Path) -> None:
    if not path.parent.is_dir():
        raise ExportError(f"There is no folder {path.parent} for the model.")
    if path.exists():
        try:
            Model.load(path)
        except InputError:
            raise ExportError(
                f"{path} is not a model, and would be overwritten. Choose another name."
            ) from None


def _divided(films: list[Film]) -> tuple[list[Film], list[Film]]:
    """Sets a fifth of the subjects aside, by a hash, so that a later teaching sets nearly the same aside."""

    def lot(subject: str) -> bytes:
        return hashlib.sha256(subject.encode()).digest()

    subjects = sorted({film.subject for film in films}, key=lot)
    if len(subjects) < 2:
        raise InputError(
            "Teaching needs checked shapes on the images of at least two subjects, and works best with twenty. "
            "Accept or correct some outlines first; four corners a body are enough."
        )
    aside = set(subjects[: max(1, round(len(subjects) / 5))])
    films = sorted(films, key=lambda film: lot(film.subject))
    taught = [film for film in films if film.subject not in aside]
    tested = [film for film in films if film.subject in aside]
    return taught[:_MOST_TAUGHT], tested[:_MOST_TESTED]


def _truth(shape: Shape) -> Truth:
    one, _, three, four, _, six, _, eight, nine = shape.landmarks
    if shape.source == "corners only":
        return Truth(shape.level, np.array([one, eight, nine, four]), None)
    # A plain corner lies 7% of the depth before the landmark at which heights are measured.
    box = np.array([one, three + 0.07 * (three - one), six + 0.07 * (six - four), four])
    depth, height = np.hypot(*(box[2] - box[3])), np.hypot(*(one - four))
    if shape.level == "C2" and height > 1.5 * depth:  # Its box leaves out the dens.
        box[:2] = box[[3, 2]] + (one - four) * depth / height
    upper, lower = (
        0 if corner in shape.unclear else _ANSWERED_WEIGHT if corner in shape.answered else 1
        for corner in ("superior", "inferior")
    )
    return Truth(shape.level, box, shape.outline, (upper, lower))
