"""The values that are known to name nobody. A column's name alone proves nothing: `age` may hold birth dates."""

import re
from collections.abc import Callable, Iterable
from typing import get_args

from spinegui.imaging.info import OLDEST
from spinegui.records import CLARITIES, CORNER_COLUMNS, REGIONS, Review, Source, Value
from spinegui.store.grades import DISPUTED, GRADED_CORNERS, SCALES
from spinegui.table.columns import as_number

Rule = Callable[[Value], bool]

_AGE = re.compile(
    r"[<>≤≥]?=? ?(1[01]\d|0?\d?\d)([.,]\d+)?( ?[-–] ?\d{1,3}|\+| ?(y|yrs?|years))?|\d{3}[mwd]", re.I
)
_SEXES = "female male f m w o u woman man women men other unknown diverse weiblich männlich 女 男 女性 男性 0 1 2 9"
_GRADE_WORDS = [word for scale in SCALES.values() for word in scale] + [DISPUTED]
_PLAIN_WORDS = "yes no true false present absent normal mild"


def _like(pattern: str) -> Rule:
    compiled = re.compile(pattern, re.IGNORECASE)
    return lambda value: compiled.fullmatch(str(value)) is not None


def _one_of(words: Iterable[str]) -> Rule:
    return _like("|".join(map(re.escape, words)))


is_number = _like(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?")
is_grade = _like("|".join([r"[+-]?\d{1,3}([.,]\d+)?", *_GRADE_WORDS, *_PLAIN_WORDS.split()]))
"""Passes a small number or a word of degree, but no comment."""

RULES: dict[str, Rule] = {
    "level": _like(r"[CTLS]\d\d?"),
    "region": _one_of(REGIONS.values()),
    "source": _one_of(get_args(Source)),
    "review": _one_of(get_args(Review)),
    "doubt": is_number,
    **dict.fromkeys(CORNER_COLUMNS, _one_of(CLARITIES)),
    "simulated": _one_of(["yes"]),
    "age": lambda value: _AGE.fullmatch(str(value)) is not None,
    "sex": _one_of(_SEXES.split()),
    "genant": is_grade,
    **{f"{corner}_{name}": is_grade for corner in GRADED_CORNERS for name in SCALES},
}
"""By the attribute's name, in lower case. Any other name is a user's own text, and may itself name somebody."""


def whole_years(age: Value) -> Value:
    """Cuts an age that the rule for `age` has passed to whole years, and to at most `OLDEST`.

    With the date of a film, an age to the day is a birth date.
    """
    text = str(age)
    found = _AGE.fullmatch(text)
    assert found is not None
    if found[1] is None:  # In days, weeks or months.
        return min(int(as_number(text)), OLDEST)
    if int(found[1]) > OLDEST:
        return OLDEST
    if found[2] is None:
        return age
    whole = text.replace(found[2], "", 1)
    return int(whole) if whole.isdigit() else whole
