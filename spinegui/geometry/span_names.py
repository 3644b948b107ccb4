"""Spans in anatomical words, for titles, figures and a Methods section."""

from collections.abc import Iterable, Sequence

from spinegui.records import Span

_CORNER_NAMES = ("posterior-superior", "anterior-superior", "anterior-inferior", "posterior-inferior")
"""At the positions 0 to 3. Side n runs from corner n to the next."""
_SIDES = {
    "superior endplate": ("back", "middle", "front"),
    "anterior wall": ("upper part", "middle", "lower part"),
    "inferior endplate": ("front", "middle", "back"),
    "posterior wall": ("lower part", "middle", "upper part"),
}
_MOST_OF_A_SIDE = 0.75
_ROUND_A_CORNER = 0.1
"""A drag that overshoots a corner by less was not meant to take it in."""


def span_words(span: Span) -> str:
    """Names a span, as `anterior-inferior corner` for 1.47:2.42. The name reads well after `the`."""
    if span.disc:
        return f"disc {span.disc}"
    start, end = span.start, span.start + span.length
    if span.length > 4 - 2 * _ROUND_A_CORNER:
        return "whole outline"
    sides = list(_SIDES)
    covered = {n: min(end, n + 1) - max(start, n) for n in range(int(start), int(end) + 1)}
    whole = {n for n, share in covered.items() if share >= _MOST_OF_A_SIDE}
    corners = {n for n in covered if min(covered[n], covered.get(n - 1, 0)) >= _ROUND_A_CORNER - 1e-9}
    if len(corners) == 1 and len(whole) < 2 and min(covered[min(corners)], covered[min(corners) - 1]) > 0.5:
        whole = set()  # A generous drag round one corner.
    if not whole and not corners:
        side = max(covered, key=covered.__getitem__)
        middle = max(start - side, 0) + covered[side] / 2
        place = _SIDES[sides[side % 4]][(middle > 0.4) + (middle >= 0.6)]
        return f"{place} of the {sides[side % 4]}"
    if len(whole) == 1 and len(corners) == 2:
        return f"{sides[min(whole) % 4]} with both corners"
    names = []
    for n in covered:
        if n in corners and not {n - 1, n} <= whole:
            names.append(f"{_CORNER_NAMES[n % 4]} corner")
        if n in whole:
            names.append(sides[n % 4])
    return _listed(list(dict.fromkeys(names)))


def spans_words(spans: Iterable[Span]) -> str:
    """Names several spans, as `anterior-superior corner and inferior endplate (weight 2)`."""
    return _listed(
        [
            span_words(span) if span.weight == 1 else f"{span_words(span)} (weight {span.weight:g})"
            for span in spans
        ]
    )


def same_part(spans: Iterable[Span], others: Iterable[Span]) -> bool:
    """Whether two drags took in the same anatomy, so that marks made on one hold for the other."""
    return set(map(span_words, spans)) == set(map(span_words, others))


def _listed(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
