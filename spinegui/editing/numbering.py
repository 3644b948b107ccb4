"""The levels and ids that bodies get from their places in a film's column."""

from collections.abc import Callable, Mapping, Sequence
from itertools import count

import numpy as np

from spinegui.geometry.frames import upright_matrix
from spinegui.geometry.outline_edits import propose_level
from spinegui.identity.places import place_of
from spinegui.records import Array, Film, Shape
from spinegui.store.rows import name_digest
from spinegui.store.store import Store
from spinegui.store.upright import upright_rings


def free_id(stem: str, taken: Callable[[str], bool]) -> str:
    """Return the first of `stem`, `stem-2`, `stem-3` and so on that is not taken."""
    return next(name for n in count(1) if not taken(name := stem if n == 1 else f"{stem}-{n}"))


def is_used(store: Store, shape_id: str) -> bool:
    """Tell whether a shape has or has had this id.

    A deleted shape's id is not used again, since grades and marks kept elsewhere may still name it.
    """
    statement = (
        "SELECT 1 FROM shapes WHERE id = ? UNION ALL SELECT 1 FROM deleted WHERE id = ? AND kind = 'shape'"
    )
    return bool(store.select(statement, (shape_id, name_digest(shape_id))))


def _centres(outlines: Sequence[Array]) -> Array:
    return np.array([place_of(outline)[:2] for outline in outlines]).reshape(-1, 2)


def levels_by_place(film: Film, outlines: Sequence[Array], known: Mapping[int, str]) -> list[str | None]:
    """Give the level of each outline, counted outwards from those whose index is in `known`."""
    rings = upright_rings(outlines, [film] * len(outlines))[0].rings
    levels = [known.get(n) for n in range(len(outlines))]
    centres = _centres(outlines)
    away = np.linalg.norm(centres[:, None] - centres[list(known)], axis=-1).min(1)
    for n in away.argsort().tolist():
        if n not in known:
            levels[n] = propose_level(rings[n], [(rings[k], levels[k]) for k in range(len(rings)) if k != n])
    return levels


def new_shape_ids(
    store: Store, film: Film, outlines: Sequence[Array], others: Sequence[Shape], given: Mapping[int, str]
) -> list[str]:
    """Make the id `<film>_<n>`, counted from the top, for each outline whose index is not in `given`."""
    down = upright_matrix(film)[1]
    heights = _centres([*outlines, *(other.outline for other in others)]) @ down
    ids = dict(given)
    for rank, n in enumerate(heights.argsort().tolist(), 1):
        if n < len(outlines) and n not in ids:
            names = (f"{film.id}_{number}" for number in count(rank))
            ids[n] = next(name for name in names if name not in ids.values() and not is_used(store, name))
    return [ids[n] for n in range(len(outlines))]
