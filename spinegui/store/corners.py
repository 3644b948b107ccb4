"""Which corners of a shape are unclear, as the bits of its row's `corners`.

A bit names a corner by where it lies in the image, and not by what it is called. So the mark stays with the same
piece of bone when its film is turned, or is given the other facing.
"""

from collections.abc import Iterable
from functools import cache

from spinegui.geometry.frames import upright_matrix
from spinegui.records import CORNER_POSITIONS, Corner, Facing, Film

UNCLEAR, SETTLED = 0x0F, 0xF0
"""Four bits each: the film does not show the corner, and a person has corrected it or answered for it."""


def corner_bits(film: Film, corners: Iterable[Corner], kind: int) -> int:
    """Give the bits of these corners, of the kind `UNCLEAR` or `SETTLED`, or of both."""
    return kind & sum(_bits(film.facing, film.turns)[corner] for corner in set(corners))


def corners_in(bits: int, film: Film, kind: int) -> frozenset[Corner]:
    """Give the corners that have their bit of this kind set."""
    return _corners_in(bits & kind, film.facing, film.turns)


def with_settled(bits: int, film: Film, corner: Corner, readable: bool) -> int:
    """Give the bits once a person has said whether a corner can be read."""
    bits |= corner_bits(film, [corner], UNCLEAR | SETTLED)
    return bits & ~corner_bits(film, [corner], UNCLEAR) if readable else bits


def with_answers_of(bits: int, other: int) -> int:
    """Give the bits once the corners that only another record of the body has settled are settled as there."""
    settled = other & ~bits & SETTLED
    taken = settled | settled >> 4
    return bits & ~taken | other & taken


@cache
def _corners_in(bits: int, facing: Facing | None, turns: int) -> frozenset[Corner]:
    return frozenset(corner for corner, both in _bits(facing, turns).items() if bits & both)


@cache
def _bits(facing: Facing | None, turns: int) -> dict[Corner, int]:
    """Give both bits of each corner. They count the image's top left, top right, bottom left and bottom right."""
    to_image = upright_matrix(Film("", "", facing, turns=turns)).T
    bits = {}
    for corner, down in zip(CORNER_POSITIONS, (-1, 1), strict=True):
        x, y = (to_image @ (1, down)).tolist()
        bits[corner] = 0x11 << (x > 0) + 2 * (y > 0)
    return bits
