"""Giving a facing to the films of a plan whose data states none."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from spinegui.errors import InputError
from spinegui.geometry.facing import guess_facing
from spinegui.importing.plan import Plan, PlannedFilm, in_pieces
from spinegui.records import Facing, Note, Progress, no_progress, opposite
from spinegui.store.upright import upright_rings

FacingChoice = Facing | Literal["auto"] | None


def fill_facing(plan: Plan, choice: FacingChoice, progress: Progress = no_progress) -> None:
    """Give the user's facing to the films that have none; with `auto`, the one that their outlines show."""
    if choice not in (None, "left", "right", "auto"):
        raise InputError(f"The facing is left, right or auto, not {choice!r}.")
    if choice == "auto":
        films, done = plan.without_facing, 0
        for piece in in_pieces(films):
            progress("Telling front from back", done, len(films))
            _guess(piece)
            done += len(piece)
    elif choice:
        plan.notes += _overruled(plan.films, choice)
        _face_mirrored([film for film in plan.without_facing if film.found.maybe_mirrored], choice)
        for film in plan.films:
            if film.facing is None:
                film.facing, film.facing_from = choice, "user"
            elif film.facing_from == "collection" and not _faces_its_own_way(film):
                film.asked = film.as_turned(choice)


def _overruled(films: Sequence[PlannedFilm], choice: Facing) -> list[Note]:
    """Report the films whose files or tables give them another facing than the user does."""
    ids = [film.id for film in films if film.facing_from == "data" and film.facing != film.as_turned(choice)]
    if not ids:
        return []
    more = f" and {len(ids) - 3:,} more" if len(ids) > 3 else ""
    cause = (
        f"Facing {opposite(choice)}, and not {choice} as you said: a header, a facing column or the names of the "
        "points overrule --facing. If they are wrong, give the facing in a --metadata table."
    )
    return [Note("remark", f"{', '.join(ids[:3])}{more}", cause)]


def _faces_its_own_way(film: PlannedFilm) -> bool:
    return film.found.maybe_mirrored or bool(film.found.info and film.found.info.facing)


def _face_mirrored(films: Sequence[PlannedFilm], choice: Facing) -> None:
    """Give a facing to films that may be mirrored copies.

    The user's word is for the originals, so their outlines are asked first.
    """
    for piece in in_pieces(films):
        _guess(piece)
    unsure = [film for film in films if film.unsure]
    for piece in in_pieces(unsure):
        _guess(piece, sure=0.0)
    for film in unsure:
        film.facing, film.facing_from, film.unsure = film.facing or choice, "user", False
        for shape in film.shapes:
            shape.doubt = shape.doubt or "Its film may be a mirrored copy. Check the facing."


def _guess(films: Sequence[PlannedFilm], **threshold: float) -> None:
    """Give each film the facing that its outlines show, or mark it `unsure`."""
    shapes = [shape for film in films for shape in film.shapes]
    unmirrored = [each for film in films for each in [replace(film.film, facing="right")] * len(film.shapes)]
    cleaned, _, numbers = upright_rings([shape.outline for shape in shapes], unmirrored)
    guesses = guess_facing(cleaned.rings, numbers, [shape.level for shape in shapes], **threshold)
    for number, film in enumerate(films):
        film.facing = guesses.get(number)
        film.facing_from, film.unsure = film.facing and "outlines", film.facing is None
