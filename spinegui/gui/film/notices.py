"""The one thing that the user most needs to know about the film on show, and what can be done about it."""

from functools import partial

from spinegui.gui.shell.actions import Actions
from spinegui.gui.shell.widgets import Choice, capitalised
from spinegui.gui.state.networks import reorient
from spinegui.gui.state.open_film import OpenFilm
from spinegui.gui.state.workspace import Workspace
from spinegui.records import Facing, Shape, opposite

Notice = tuple[str, list[Choice]]


def notice(workspace: Workspace, actions: Actions, reviewing: bool, blind: bool) -> Notice:
    """Choose the banner's text and buttons."""
    open_film, choice = workspace.open_film, actions.choice
    if open_film is None or open_film.collection is None:
        return "", []
    if open_film.trouble and blind:  # The cause names the file.
        return "This film's image cannot be shown.", []
    if workspace.editable is None:
        return (
            f"This film is in {open_film.collection.path.name}, which is only searched here. {open_film.trouble}",
            [],
        )
    if open_film.trouble:
        return open_film.trouble, [
            choice("locate", "Locate images…"),
            choice("choose_image", "Choose image…"),
        ]
    if question := _question(workspace, open_film, actions):
        return question
    text, choices = _progress(workspace, open_film, actions, reviewing)
    if workspace.on_loose_film:
        text = f"{text} Not added yet." if text else "This film is not in the collection."
        return text, [*choices, choice("adopt", "Add it"), choice("close_film", "Close it")]
    if (chosen := workspace.chosen) and chosen.shape.excluded:
        include = "accept_shape" if chosen.shape.review == "doubtful" else "exclude"
        return f"This body is excluded: {chosen.shape.excluded}", [choice(include, "Include it")]
    if chosen and chosen.shape.source == "corners only":
        text = "This body is only four corners, which say nothing about a spur."
        return text, [choice("snap", "Trace it")] if open_film.picture else []
    return (chosen and _unclear_corner(chosen.shape, actions)) or (text, choices)


def _unclear_corner(shape: Shape, actions: Actions) -> Notice | None:
    """Ask about a shape's first unclear corner that nobody has answered for."""
    for corner, word in (("superior", "upper"), ("inferior", "lower")):
        if corner in shape.unclear - shape.unreadable:
            return f"The {word} corner is unclear.", [
                actions.choice(f"{corner}_readable", "It is right as drawn"),
                actions.choice(f"{corner}_unreadable", "It cannot be read"),
            ]
    return None


def _question(workspace: Workspace, open_film: OpenFilm, actions: Actions) -> Notice | None:
    """Ask whatever needs an answer before the film's outlines can be relied on."""
    if workspace.warning:
        return workspace.warning, [actions.choice("undo", "Undo"), ("Keep it", partial(workspace.warn, []))]
    if open_film.film.facing is None and not workspace.is_being_outlined(open_film):
        text = "On which side is the patient's front?"
        if open_film.film.reason:
            text = f"{_film_reason(open_film)} To outline it all the same, say where the front is."
        return text, [
            *(
                []
                if open_film.film.outlined or open_film.bodies
                else [actions.choice("outline_film", "Outline it")]
            ),
            ("◂ Left", partial(_face, workspace, open_film, "left")),
            ("Right ▸", partial(_face, workspace, open_film, "right")),
        ]
    if levels := open_film.repeated_levels:
        return f"Two shapes on this film are {', '.join(levels)}.", [actions.choice("level", "Change level…")]
    return None


def _progress(workspace: Workspace, open_film: OpenFilm, actions: Actions, reviewing: bool) -> Notice:
    """Say how far the outlining of the film has got."""
    if workspace.is_being_outlined(open_film):
        return "Finding the vertebrae…", []
    if open_film.picture and not open_film.bodies:
        if not open_film.film.outlined:
            return "No outlines yet.", [actions.choice("outline_film", "Outline it")]
        return f"{_film_reason(open_film)} Click inside a body to outline it.".strip(), []
    counts = [
        f"{count} {state}" for state in ("unchecked", "doubtful") if (count := open_film.waiting(state))
    ]
    if counts and not reviewing:
        return f"Outlines: {', '.join(counts)}.", [actions.choice("accept_film", "Accept")]
    return _film_reason(open_film), []


def _film_reason(open_film: OpenFilm) -> str:
    """Say why the networks refused or doubted the film, as a sentence. Empty if they did not."""
    reason = open_film.film.reason
    return capitalised(reason).rstrip(".") + "." if reason else ""


def _face(workspace: Workspace, open_film: OpenFilm, side: Facing) -> None:
    facing = opposite(side) if open_film.film.flipped else side
    reorient(workspace, open_film, lambda collection: collection.edit.set_facing(open_film.film.id, facing))
