"""Drawing one card: a picture bare, and beside it the same with the outline and what is said of its corners."""

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QPainter

from spinegui.editing.review_order import SPUR
from spinegui.gui.film.corrections import tip_of
from spinegui.gui.review.cards import Card, Entry
from spinegui.gui.shell import drawing, theme
from spinegui.gui.shell.drawing import Align
from spinegui.records import Array, Corner


def on_screen(card: Card, area: QRectF, pixels: Array) -> Array:
    """Find where points of the film's image lie in one of a card's two pictures."""
    return card.close_up.from_pixels(pixels) * _scale(card, area) + (area.x(), area.y())


def on_film(card: Card, area: QRectF, screen: Array) -> Array:
    return card.close_up.to_pixels((screen - (area.x(), area.y())) / _scale(card, area))


def paint_card(
    painter: QPainter,
    areas: tuple[QRectF, QRectF],
    entry: Entry,
    card: Card,
    name: str,
    aimed: Corner | None,
    chosen: bool,
) -> None:
    """Draw a card in its two areas. The keys are about the `aimed` corner, and Delete about a `chosen` body."""
    bare, outlined = areas
    shape, greys = card.body.shape, card.close_up.greys
    if greys is None:
        drawing.badge(painter, bare, Align.AlignCenter, card.trouble or "No image", theme.DIM_ON_FILM)
    else:
        picture = drawing.grey_image(greys)
        for area in areas:
            painter.drawImage(area, picture)
    state = card.body.state
    facing_left = entry.corner is None and shape.film.shown_facing == "left"
    behind, ahead = (
        (Align.AlignRight, Align.AlignLeft) if facing_left else (Align.AlignLeft, Align.AlignRight)
    )
    painter.save()
    painter.setClipRect(outlined)
    ring, landmarks = (on_screen(card, outlined, each) for each in (shape.outline, shape.landmarks))
    drawing.ring(painter, ring, theme.faded(theme.FILM, 0.6), 3.4)
    drawing.body_ring(
        painter, ring, theme.STATE_COLOURS[state], 2 if shape.unclear else 1.5, None, landmarks, shape.unclear
    )
    if aimed:
        radius = 0.27 * _scale(card, outlined)
        centre = on_screen(card, outlined, tip_of(card.body, aimed))
        drawing.circles(painter, centre, radius, theme.MATCH, 1.6)
    painter.restore()
    for target in entry.targets:
        text, colour = _mark(card, target.corner)
        if text:
            edge = Align.AlignTop if target.corner == "superior" else Align.AlignBottom
            drawing.badge(painter, outlined, behind | edge, text, colour)
    edge = Align.AlignBottom if entry.corner == "superior" else Align.AlignTop
    drawing.badge(painter, bare, behind | edge, name, *((theme.FILM, theme.ON_FILM) if chosen else ()))
    if reason := shape.excluded or shape.reason:
        drawing.badge(painter, outlined, Align.AlignCenter, state.capitalize(), theme.STATE_COLOURS[state])
        drawing.badge(
            painter, bare.united(outlined), ahead | Align.AlignBottom, reason, theme.STATE_COLOURS[state]
        )
    if aimed:
        whole = bare.united(outlined)
        corners = np.array([(whole.left(), whole.top()), (whole.right(), whole.bottom())])
        drawing.ring(painter, corners[[[0, 0], [1, 0], [1, 1], [0, 1]], [0, 1]], theme.MATCH, 2)


def _mark(card: Card, corner: Corner) -> tuple[str, QColor]:
    shape, ratio = card.body.shape, card.ratios[corner]
    if corner in shape.unreadable:
        return "Cannot be read", theme.DIM_ON_FILM
    if corner in shape.unclear:
        return "Unclear", theme.WRONG
    spur = f"Spur {ratio:.2f}" if ratio >= SPUR else ""
    return (f"✓ {spur or 'Plain'}", theme.RIGHT) if corner in shape.answered else (spur, theme.SPAN)


def _scale(card: Card, area: QRectF) -> float:
    return area.width() / float(card.close_up.extent[0])
