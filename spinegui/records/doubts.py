"""The reasons why a film or a shape is doubtful, each with its code and its wording."""

from enum import StrEnum, unique

_TURN = "Turn the film upright, or accept its shapes if it is."
_CODE = "doubt:"


@unique
class Doubt(StrEnum):
    """A reason for doubt, which reads as its sentence.

    A collection stores the name, so a sentence may be reworded, but a name never changes.
    """

    # What the networks say of a film.
    NO_SPINE = "No spine was found on it."
    NO_RADIOGRAPH = "It does not look like a radiograph, and may be an MR or CT slice."
    FRONT_VIEW = "It looks like a front view, and only lateral views can be searched."
    FACING_UNSURE = "It is not clear on which side the patient's front lies."
    FACES_LEFT = "The film is set to face right, but the patient seems to face left."
    FACES_RIGHT = "The film is set to face left, but the patient seems to face right."
    NOT_UPRIGHT = "The film seems to be upside down or on its side. Turn it, and outline it again."
    ALL_DOUBTFUL = "None of its bodies is clear enough to be searched unchecked."
    SECOND_SPINE = "The picture seems to hold a second spine, which was not outlined."

    # What they say of one body.
    REORIENTED = "It was outlined before its film was turned or given this facing. Outline the film again."
    CUT_OFF = "The body is cut off by the edge of the film."
    FAINT = "Its edge is faint, so the outline is partly a guess."
    NO_BODY = "This may not be a vertebral body."
    IMPLANT = "This may be an implant rather than a vertebral body."
    PAST_THE_END = "This may be part of the sacrum, or lie above C2."

    # What a film's outlines say of how it lies.
    NO_FACING = "Nothing says on which side the patient's front lies."
    LEVELS_RISE = f"The film seems to be upside down, since its levels run upwards. {_TURN}"
    BODIES_SHRINK = f"The film seems to be upside down, since its bodies grow smaller downwards. {_TURN}"
    SIDEWAYS = f"The film seems to lie on its side, since its spine runs across it. {_TURN}"
    UPENDED = f"The film seems to lie on its side, since its one body is far taller than deep. {_TURN}"

    # What an outline's form, and its neighbours', say of it.
    DISC = "It is a disc: flat, and fitted between bodies with no room to spare."
    LIKE_A_DISC = "It is flat and touches the bodies beside it, so it may be a disc."
    ALL_LIKE_DISCS = "Every shape of its film is flat and rounded, so they may be discs."
    COLUMN = "It is far too tall for one vertebral body, and may be a whole column."
    TOO_TALL = "It is too tall for one vertebral body, and may be several."
    TOO_THIN = "It is too thin even for a collapsed body, and may be a screw or a line."
    ROUND = "It is round, with none of a vertebral body's corners."
    TRAILING = "It trails off backwards, so it may take in the pedicle and the spinous process."
    IRREGULAR = "It is too irregular for a vertebral body."
    TOO_SMALL = "It is far smaller than the bodies beside it, and may be a fragment."
    TOO_LARGE = "It is far larger than the bodies beside it."
    ON_A_BODY = "It lies on a larger body, and may be a part of it or an implant."
    BEHIND_A_BODY = "It lies behind a body, and may be a spinous process."
    SPLIT = "It seems to be only part of a body, of which the outline beside it is the rest."
    FILLS_THE_FILM = "It covers far more of its film than a vertebral body does."
    DOUBLE = "Another outline lies on the same body."


WRONG_POSES = (Doubt.LEVELS_RISE, Doubt.BODIES_SHRINK, Doubt.SIDEWAYS, Doubt.UPENDED)
"""The doubts that turning the film may lift."""

_CODES: dict[str, str] = {doubt.value: _CODE + doubt.name.lower() for doubt in Doubt}
_SENTENCES = {code: sentence for sentence, code in _CODES.items()}


def reason_code(reason: str | None) -> str | None:
    """Give a reason as a collection stores it. One that is no `Doubt`, such as a file's own words, stays text."""
    return reason and _CODES.get(reason, reason)


def reason_sentence(stored: str | None) -> str | None:
    """Give a stored reason as people read it."""
    return stored and _SENTENCES.get(stored, stored)
