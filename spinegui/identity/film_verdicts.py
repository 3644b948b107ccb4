"""Judging whether the outlines of whole films are lateral vertebral bodies."""

from collections.abc import Sequence

from spinegui.formats.levels import split_level
from spinegui.geometry.clean_up import Cleaned
from spinegui.geometry.verdicts import Verdicts, judge
from spinegui.records import Array, Shape
from spinegui.store.upright import upright_rings


def judge_rings(cleaned: Cleaned, numbers: Array, labels: Sequence[str | None]) -> Verdicts:
    """From what `upright_rings` gives. A label such as `vertebra_L4` tells up from down as well as `L4` does."""
    return judge(cleaned.rings, numbers, [label and (split_level(label)[0] or label) for label in labels])


def judge_shapes(shapes: Sequence[Shape]) -> dict[int, str]:
    """By their index, why some of these films' shapes may be no vertebral body."""
    cleaned, _, numbers = upright_rings([shape.outline for shape in shapes], [shape.film for shape in shapes])
    verdicts = judge_rings(cleaned, numbers, [shape.level for shape in shapes])
    return verdicts.passed_over | verdicts.doubtful
