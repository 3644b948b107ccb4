"""The measurements, attributes and grades of the body on which the pointer rests."""

from textwrap import wrap

from PySide6.QtCore import QObject, QRectF, QTimer
from PySide6.QtGui import QPainter

from spinegui.geometry.measurements import MEASUREMENTS
from spinegui.gui.film.view import FilmView
from spinegui.gui.shell import drawing, theme
from spinegui.gui.shell.drawing import Align
from spinegui.gui.state.open_film import OpenShape
from spinegui.records import CORNER_COLUMNS, Progress, Value
from spinegui.store.attribute_names import MEASURED, title_of

_REST_MILLISECONDS = 450
_WIDEST = 270
Fact = tuple[str, str]


class HoverCard(QObject):
    """The card that appears over the film when the pointer rests on a body."""

    def __init__(self, view: FilmView) -> None:
        super().__init__(view)
        self._view, self._queue = view, view.queues["facts"]
        self._body: OpenShape | None = None
        self.sections: list[list[Fact]] = []
        self._rest = QTimer(self, singleShot=True, interval=_REST_MILLISECONDS)
        self._rest.timeout.connect(self._read)
        view.workspace.film_changed.connect(self._follow)
        view.look_changed.connect(lambda: self.point_at(None))

    def point_at(self, body: OpenShape | None) -> None:
        if body is not self._body:
            self._body = body
            self._queue.drop()
            self._show([])
        if body and not self.sections and not self._view.look.blind:
            self._rest.start()

    def _follow(self) -> None:
        """Stay on the same body when the film has been read again."""
        open_film = self._view.workspace.open_film
        self.point_at(
            next((body for body in open_film.bodies if body.same_as(self._body)), None) if open_film else None
        )

    def _read(self) -> None:
        if body := self._body:
            until_closed = self._view.queues.until_closed
            self._queue.replace(lambda: facts_of(body, until_closed), self._show, lambda error: None)

    def _show(self, sections: list[list[Fact]]) -> None:
        if sections or self.sections:
            self.sections = sections
            self._view.update()

    def paint(self, painter: QPainter) -> None:
        """Draw the card, at the side of the view that is farther from the body."""
        if not (self._body and self.sections):
            return
        camera = self._view.camera
        painter.save()
        painter.setFont(drawing.scaled(self._view.font(), 0.88))
        metrics, (room_x, room_y) = painter.fontMetrics(), camera.size.tolist()
        lines = [line for section in self.sections for line in (("", ""), *section)][1:]
        if len(lines) > (most := max(int((room_y - 56) // metrics.height()), 2)):
            lines[most - 1 :] = [(f"and {len(lines) - most + 1} more", "")]
        steps = [metrics.height() * (1 if any(line) else 0.4) for line in lines]
        width = min(max(metrics.horizontalAdvance(f"{name}    {value}") for name, value in lines), _WIDEST)
        on_left = camera.from_upright(self._body.contour.landmarks).mean(0)[0] > room_x / 2
        line = QRectF(16 if on_left else room_x - 16 - width, 40, width, sum(steps))
        painter.fillRect(line.adjusted(-8, -6, 8, 6), theme.faded(theme.FILM, 0.88))
        for number, ((name, value), step) in enumerate(zip(lines, steps, strict=True)):
            line.setHeight(step)
            taken = min(metrics.horizontalAdvance(value) + 2, width * 0.6) if value else 0
            drawing.write(
                painter, line.adjusted(0, 0, -taken, 0), name, theme.DIM_ON_FILM if number else theme.SPAN
            )
            drawing.write(
                painter, line.adjusted(width - taken, 0, 0, 0), value, theme.ON_FILM, Align.AlignRight
            )
            line.translate(0, step)
        painter.restore()


def facts_of(body: OpenShape, progress: Progress) -> list[list[Fact]]:
    """The lines of a body's card, in sections: what it is, its grades, its measurements, its attributes."""
    shape, collection = body.shape, body.collection
    if collection is None:
        return []
    table = collection.table(progress=progress)
    values = {name: table.values(name, table.rows([shape.id]))[0] for name in table.measurement_names}
    grades: dict[str, list[str]] = {}
    for grade in collection.grades.of([shape.id]):
        if grade.value is not None:
            said = str(grade.value) if grade.corner else f"{grade.name} {grade.value}"
            grades.setdefault(
                f"{grade.corner} corner, {grade.rater}" if grade.corner else grade.rater, []
            ).append(said)
    sections = [
        [
            (shape.label, ""),
            (shape.source, shape.review),
            *((line, "") for line in wrap(shape.reason or "", 40)),
            *(
                (title_of(name), "unclear")
                for name, corner in CORNER_COLUMNS.items()
                if corner in shape.unclear
            ),
        ],
        [(name, ", ".join(said)) for name, said in grades.items()],
        [_measurement(name, value) for name, value in values.items() if value is not None],
        [(name, str(value)) for name, value in shape.attributes.items()],
    ]
    return list(filter(None, sections))


def _measurement(name: str, value: Value) -> Fact:
    measurement, unit = MEASURED[name]
    forms = {"length": f"{{:.1f}} {unit}", "degrees": "{:.0f}°", "ratio": "{:.2f}"}
    return MEASUREMENTS[measurement].title, forms[MEASUREMENTS[measurement].unit].format(value)
