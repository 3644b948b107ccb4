"""The grid of cards, on which a click places a tip, a drag draws a stretch, and the arrow keys choose a corner."""

import math
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QPoint, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractScrollArea, QFrame

from spinegui.gui.film.corrections import CORNER_REACH, Corrections, Target, corner_near
from spinegui.gui.review.card_painter import on_film, paint_card
from spinegui.gui.review.cards import Card, Cards, Entry, open_corners
from spinegui.gui.review.close_ups import BODY_EXTENT, CORNER_EXTENT
from spinegui.gui.shell import drawing, theme
from spinegui.gui.shell.widgets import CLICK_SLACK
from spinegui.records import Array, Corner

_SMALLEST, _LARGEST = 115, 260
"""Screen pixels to a body's depth. At the first, a slight spur is about 7 pixels long."""
_GAP = 4


@dataclass(frozen=True, eq=False)
class _Hit:
    """The picture under the pointer."""

    entry: Entry
    card: Card
    area: QRectF

    def corner(self, at: Array) -> Corner | None:
        away, corner = corner_near(self.card.body, on_film(self.card, self.area, at))
        return (
            self.entry.corner or corner if away < CORNER_REACH * (1.5 if self.entry.corner else 1) else None
        )


class CardGrid(QAbstractScrollArea):
    """Shows the cards as large as they all fit, or else as many as fit at the smallest size."""

    picked = Signal(object)
    """An `Entry` has been clicked away from its corners."""
    menu_wanted = Signal(QPoint)
    scrolled = Signal()

    def __init__(self, cards: Cards, corrections: Corrections) -> None:
        super().__init__()
        self.cards, self._corrections = cards, corrections
        self.names_films = False
        self.chosen_id: str | None = None
        self.seen: set[Entry] = set()
        """The entries that have been on screen."""
        self._targets: dict[Target, int] = {}
        """The place of each corner's entry, in the order of the arrow keys."""
        self._columns, self._rows, self._picture = 1, 1, np.ones(2)
        self._press: tuple[_Hit, list[Array]] | None = None
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.setAccessibleName("Close-ups")
        self.viewport().setMouseTracking(True)
        cards.listed.connect(self._take_list)
        cards.loaded.connect(self._take_cards)
        corrections.target_changed.connect(self.viewport().update)

    @property
    def places(self) -> range:
        """The places of the entries on screen."""
        first = self.verticalScrollBar().value() * self._columns
        return range(first, min(first + self._columns * self._rows, len(self.cards.entries)))

    @property
    def aimed_place(self) -> int | None:
        """The place of the entry whose corner the keys are about."""
        return self._targets.get(target) if (target := self._corrections.target) else None

    def areas(self, place: int) -> tuple[QRectF, QRectF]:
        """Give where an entry's bare and outlined pictures lie."""
        row, column = divmod(place - self.places.start, self._columns)
        width, height = self._picture.tolist()
        bare = QRectF(_GAP + column * (2 * width + 2 * _GAP), _GAP + row * (height + _GAP), width, height)
        return bare, bare.translated(width + 1, 0)

    def reveal(self, place: int) -> None:
        """Turn to the page that begins with an entry's row, unless that is on screen."""
        if place not in self.places:
            row = place // self._columns
            self.verticalScrollBar().setValue(row if place > self.places.start else row - self._rows + 1)

    def aim(self, target: Target | None) -> None:
        self._corrections.aim(target)
        if (place := self.aimed_place) is not None:
            self.reveal(place)

    def advance(self) -> bool:
        """Go on to the next corner that waits for an answer. False if there is none."""
        if (target := self._corrections.target) not in self._targets:
            return False
        targets = list(self._targets)
        for later in targets[targets.index(target) + 1 :]:
            entry = self.cards.entries[self._targets[later]]
            if entry.corner or ((card := self.cards[entry]) and later.corner in open_corners(card.body)):
                self.aim(later)
                return True
        return False

    def _take_list(self) -> None:
        self._press = None
        self._targets = {
            target: place for place, entry in enumerate(self.cards.entries) for target in entry.targets
        }
        self._lay_out()

    def _lay_out(self) -> None:
        entries, (width, height) = self.cards.entries, self.viewport().size().toTuple()
        extent = CORNER_EXTENT if entries and entries[0].corner else BODY_EXTENT

        def widest(columns: int) -> float:
            return min((width - _GAP) / columns / 2 - _GAP, _LARGEST * extent[0]) / extent[0]

        def tallest(rows: int) -> float:
            return ((height - _GAP) / max(rows, 1) - _GAP) / extent[1]

        counts = [count for count in range(1, 12) if widest(count) >= _SMALLEST] or [1]
        fitting = {count: min(widest(count), tallest(math.ceil(len(entries) / count))) for count in counts}
        self._columns = max(counts, key=lambda count: fitting[count])
        if fitting[self._columns] >= _SMALLEST:
            self._rows = max(1, math.ceil(len(entries) / self._columns))
        else:
            self._columns = counts[-1]
            self._rows = max(1, int((height - _GAP) // (_SMALLEST * extent[1] + _GAP)))
        self._picture = extent * max(min(widest(self._columns), tallest(self._rows)), 1)
        bar = self.verticalScrollBar()
        bar.setPageStep(self._rows)
        bar.setRange(0, max(0, math.ceil(len(entries) / self._columns) - self._rows))
        self._want()

    def _want(self) -> None:
        """Ask for the cards on screen, and then for those of the next page."""
        places = self.places
        self.cards.want(self.cards.entries[places.start : places.stop + len(places)])
        self._take_cards()

    def _take_cards(self) -> None:
        on_screen = (self.cards.entries[place] for place in self.places)
        self.seen |= {entry for entry in on_screen if self.cards[entry]}
        self.viewport().update()
        self.scrolled.emit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._lay_out()

    def scrollContentsBy(self, dx: int, dy: int) -> None:
        self._press = None
        self._want()

    def paintEvent(self, event: QPaintEvent) -> None:
        target = self._corrections.target
        with QPainter(self.viewport()) as painter:
            painter.fillRect(self.viewport().rect(), theme.FILM)
            drawing.smooth(painter)
            painter.setFont(drawing.scaled(self.font(), 0.9))
            for place in self.places:
                if card := self.cards[entry := self.cards.entries[place]]:
                    shape = card.body.shape
                    name = shape.label if self.names_films else shape.level or "No level"
                    aimed = target.corner if target and place == self.aimed_place else None
                    paint_card(
                        painter, self.areas(place), entry, card, name, aimed, shape.id == self.chosen_id
                    )
            if self._press:
                drawing.line(painter, np.array(self._press[1]), theme.MATCH, 1.6)

    def _hit(self, at: QPointF) -> _Hit | None:
        for place in self.places:
            for area in self.areas(place):
                if area.contains(at) and (card := self.cards[entry := self.cards.entries[place]]):
                    return _Hit(entry, card, area)
        return None

    def _hover(self, event: QMouseEvent) -> _Hit | None:
        hit = self._hit(event.position())
        corner = hit and hit.corner(drawing.at(event))
        self.viewport().setCursor(Qt.CursorShape.CrossCursor if corner else Qt.CursorShape.ArrowCursor)
        if hit and corner:
            self._corrections.aim(Target(hit.entry.collection, hit.entry.shape_id, corner))
        return hit

    def mousePressEvent(self, event: QMouseEvent) -> None:
        hit, self._press = self._hover(event), None
        if hit and event.button() == Qt.MouseButton.LeftButton:
            self._press = hit, [drawing.at(event)]
        elif hit and event.button() == Qt.MouseButton.RightButton and hit.corner(drawing.at(event)):
            self.menu_wanted.emit(event.globalPosition().toPoint())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._press:
            self._press[1].append(drawing.at(event))
            self.viewport().update()
        else:
            self._hover(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if not self._press:
            return
        (hit, points), self._press = self._press, None
        pixels = on_film(hit.card, hit.area, np.array([*points, drawing.at(event)]))
        if np.ptp([*points, drawing.at(event)], axis=0).max() > CLICK_SLACK:
            self._corrections.redraw(hit.card.body, pixels)
        elif corner := hit.corner(points[0]):
            self._corrections.place_tip(hit.card.body, corner, pixels[0])
        else:
            self.picked.emit(hit.entry)
        self.viewport().update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        targets = list(self._targets)
        row = self._columns * len(targets) // max(len(self.cards.entries), 1)
        steps = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1, Qt.Key.Key_Up: -row, Qt.Key.Key_Down: row}
        if not targets or (step := steps.get(Qt.Key(event.key()))) is None:
            super().keyPressEvent(event)
        elif (target := self._corrections.target) in self._targets:
            self.aim(targets[min(max(targets.index(target) + step, 0), len(targets) - 1)])
        else:
            self.aim(self.cards.entries[self.places.start].targets[0])
