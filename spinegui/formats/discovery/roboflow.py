"""Roboflow's exports, which hold resized and augmented copies of each film, in any of its formats."""

import re
from collections import defaultdict
from contextlib import suppress
from functools import cache
from pathlib import Path

from spinegui.errors import InputError
from spinegui.formats.found import Found, FoundFilm, FoundShape
from spinegui.formats.names import copied_film
from spinegui.formats.text import TextFile
from spinegui.formats.vertices import signed_area
from spinegui.records import Note

README = "README.roboflow.txt"

_CHANGES = {
    "stretched": r"\(stretch\)",
    "flipped left to right": r"horizontal flip",
    "flipped upside down": r"vertical flip",
    "turned by quarters": r"90.degree rotation",
    "sheared": r"random shear",
}
_SPOILING = ("flipped upside down", "turned by quarters", "sheared")


def mark_copies(found: Found) -> None:
    """Mark the copies that Roboflow may have mirrored, and doubt the shapes of those that it may have spoilt."""
    originals = {film: original for film in found.films if (original := copied_film(film.name))}
    if not originals:
        return
    shapes: dict[FoundFilm, list[FoundShape]] = defaultdict(list)
    for shape in found.shapes:
        shapes[shape.film].append(shape)
    first: dict[str, FoundFilm] = {}
    readme_of, changes_in = cache(_readme), cache(_changes)
    readmes, augmented, any_mirrored = {}, [], False
    for film, original in originals.items():
        readme = readme_of(film.origin.parent)
        changes = readmes[readme] = changes_in(readme)
        if _is_held_out(film):
            continue
        augmented.append(film)
        film.maybe_mirrored = "flipped left to right" in changes
        if spoiling := [change for change in changes if change in _SPOILING]:
            for shape in shapes[film]:
                shape.doubt = (
                    shape.doubt or f"Roboflow may have {' or '.join(spoiling)} this copy of its film."
                )
        if shapes[film] and _mirrors(shapes[first.setdefault(original, film)][0], shapes[film][0]):
            any_mirrored = True
    # One mirrored copy shows that any other may be one, also when the export's README is gone.
    for film in augmented if any_mirrored else ():
        film.maybe_mirrored = True
    for readme, changes in readmes.items():
        if changes:
            cause = (
                f"Pictures of this export were {' and '.join(changes)}, which changes their outlines' "
                "proportions or facing. Export a version without resizing and augmentation if you can."
            )
            found.notes.append(Note("remark", str(readme), cause))


def _is_held_out(film: FoundFilm) -> bool:
    """Whether a film is in `valid` or `test`, which Roboflow does not augment."""
    folder = film.origin.parent
    split = folder.parent if folder.name == "labels" else folder
    return split.name in ("valid", "test") and (split.parent / "train").is_dir()


def _readme(folder: Path) -> Path | None:
    return next(
        (above / README for above in [folder, *folder.parents][:3] if (above / README).is_file()), None
    )


def _changes(readme: Path | None) -> list[str]:
    text = ""
    with suppress(InputError):
        text = TextFile(readme).read().lower() if readme else ""
    return [change for change, sign in _CHANGES.items() if re.search(sign, text)]


def _mirrors(one: FoundShape, other: FoundShape) -> bool:
    """Whether one outline is a mirrored copy of the other.

    A copy keeps the order of the vertices, so in a mirror they run the other way round.
    """
    alike = (one.level, len(one.outline)) == (other.level, len(other.outline))
    return alike and signed_area(one.outline) * signed_area(other.outline) < 0
