"""Judging whether the outlines of whole films are lateral vertebral bodies, as an import or an upgrade does."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from spinegui.formats.labels import doubt_of, names_something_else
from spinegui.formats.levels import split_level
from spinegui.geometry.clean_up import Cleaned
from spinegui.geometry.verdicts import Verdicts, judge
from spinegui.identity.places import Place, pair_places, place_of
from spinegui.records import Array, Doubt, Shape
from spinegui.store.upright import upright_rings


def judge_rings(cleaned: Cleaned, numbers: Array, labels: Sequence[str | None]) -> Verdicts:
    """From what `upright_rings` gives. A label such as `vertebra_L4` tells up from down as well as `L4` does."""
    return judge(cleaned.rings, numbers, [label and (split_level(label)[0] or label) for label in labels])


def judge_shapes(shapes: Sequence[Shape]) -> dict[int, str]:
    """By their index, why some of these films' shapes may be no vertebral body."""
    cleaned, _, numbers = upright_rings([shape.outline for shape in shapes], [shape.film for shape in shapes])
    verdicts = judge_rings(cleaned, numbers, [shape.level for shape in shapes])
    return verdicts.passed_over | verdicts.doubtful


def doubts_of(shapes: Sequence[Shape], unfit: Mapping[str, str]) -> dict[str, str]:
    """By id, all that an import would have against whole films' shapes. `unfit` has headers' causes, by film."""
    causes = dict.fromkeys(_doubles(shapes), Doubt.DOUBLE) | (judge_shapes(shapes) if shapes else {})
    doubts = {}
    for n, shape in enumerate(shapes):
        label = shape.level or ""
        named = f"Its label, {label}, names no vertebral body." if names_something_else(label) else None
        header = unfit.get(shape.film.id, "").replace("It is", "Its film is", 1)
        if cause := header or named or doubt_of(label) or causes.get(n):
            doubts[shape.id] = cause
    return doubts


def _doubles(shapes: Sequence[Shape]) -> Iterator[int]:
    """Of the searched outlines of one body on one image, all but the first."""
    places: dict[str, list[Place]] = defaultdict(list)
    for n, shape in enumerate(shapes):
        if shape.film.fingerprint and not shape.excluded and shape.source != "corners only":
            if pair_places([place := place_of(shape.outline)], places[shape.film.id]):
                yield n
            places[shape.film.id].append(place)
