"""What a person should know of a film's levels before accepting it."""

from itertools import pairwise

from spinegui.gui.state.open_film import OpenFilm
from spinegui.records import LEVELS


def level_remarks(film: OpenFilm) -> list[str]:
    """Say which levels are missing, repeated or out of order among the bodies that accepting the film keeps."""
    kept = [body for body in film.bodies if not body.shape.excluded and body.shape.review != "doubtful"]
    remarks = [f"Two bodies are {level}." for level in film.repeated_levels]
    if without := sum(not body.shape.level for body in kept):
        remarks.append(f"No level on {without} of {len(kept)}: F2 gives one.")
    for number, (upper, lower) in enumerate(pairwise(kept), 1):
        above, below = upper.shape.level, lower.shape.level
        if above in LEVELS and below in LEVELS:
            first, last = LEVELS.index(str(above)), LEVELS.index(str(below))
            if last < first:
                remarks.append(f"{above} lies above {below}.")
            elif between := LEVELS[first + 1 : last]:
                remarks.append(f"Missing: {', '.join(between)}.")
            if last != first + 1:
                continue
        if film.across(upper, "below") is not lower:
            pair = (
                f"{above} and {below}"
                if above and below
                else f"bodies {number} and {number + 1} from the top"
            )
            remarks.append(f"A body may be missing between {pair}.")
    return remarks
