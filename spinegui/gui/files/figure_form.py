"""A figure's settings, beside a preview that follows them."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QImage, QPixmap
from PySide6.QtWidgets import (
    QAbstractItemView,
    QCheckBox,
    QComboBox,
    QLineEdit,
    QScrollArea,
    QSpinBox,
    QWidget,
)

from spinegui.errors import Cancelled, SpineError
from spinegui.gui.shell.preferences import Preferences
from spinegui.gui.shell.prompts import Form
from spinegui.gui.shell.task_queues import TaskQueue
from spinegui.gui.shell.widgets import column, label, row, tick_box
from spinegui.records import Progress

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Drawing = Callable[[Progress], "Figure"]
_PREVIEW_WIDTH = 760
_WIDTH_MM, _DPI = 180, 300


def width_box(value: int = _WIDTH_MM) -> QSpinBox:
    return QSpinBox(minimum=40, maximum=400, suffix=" mm", value=value)


def dpi_box(value: int = _DPI) -> QSpinBox:
    return QSpinBox(minimum=72, maximum=1200, singleStep=150, suffix=" dpi", value=value)


class FigureSettings:
    """The fields that every figure has. All but the title's text are remembered."""

    def __init__(self, preferences: Preferences) -> None:
        self._width = width_box(preferences.get("width", _WIDTH_MM))
        self._dpi = dpi_box(preferences.get("dpi", _DPI))
        self._titled = tick_box("Title", preferences.get("titled", True))
        self._title = QLineEdit(placeholderText="Automatic, or type your own")
        self._title.setEnabled(self._titled.isChecked())
        self._width.valueChanged.connect(lambda value: preferences.set("width", value))
        self._dpi.valueChanged.connect(lambda value: preferences.set("dpi", value))
        self._titled.toggled.connect(lambda checked: preferences.set("titled", checked))
        self._titled.toggled.connect(self._title.setEnabled)
        (title := QWidget()).setLayout(row(self._titled, self._title))
        self.fields: dict[str, QWidget] = {"Width": self._width, "Resolution": self._dpi, "  ": title}

    @property
    def dpi(self) -> int:
        return self._dpi.value()

    @property
    def look(self) -> dict[str, Any]:
        """The settings, as keywords of the function that draws."""
        title = self._titled.isChecked() and (self._title.text().strip() or True)
        return {"width_mm": self._width.value(), "title": title}


class FigureForm(Form):
    """A form with a preview, which is drawn again whenever a field changes."""

    def __init__(
        self,
        parent: QWidget,
        title: str,
        fields: Mapping[str, QWidget],
        queue: TaskQueue,
        drawing: Callable[[], Drawing],
    ) -> None:
        """Lay out the form. `drawing` reads the fields, and gives the work that draws them on a worker thread."""
        super().__init__(parent, title, "", fields)
        self._queue, self._drawing, self._wanted = queue, drawing, 0
        self.preview = label("Drawing the preview…", "dim", wrap=True)
        self.preview.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._width = min(_PREVIEW_WIDTH, parent.window().width() - 480)
        (area := QScrollArea(widgetResizable=True)).setWidget(self.preview)
        area.setFixedWidth(self._width + area.verticalScrollBar().sizeHint().width() + 8)
        area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        (settings := QWidget()).setLayout(self.layout())  # type: ignore[arg-type]
        settings.layout().insertStretch(3, 1)  # type: ignore[union-attr]
        self.setLayout(row(settings, column(area, margin=12), spacing=0))
        self.resize(self.sizeHint().width(), min(parent.window().height() - 60, 640))
        for field in settings.findChildren(QWidget):
            if isinstance(field, QSpinBox):
                field.valueChanged.connect(self._redraw)
            elif isinstance(field, QComboBox):
                field.currentIndexChanged.connect(self._redraw)
            elif isinstance(field, QCheckBox):
                field.toggled.connect(self._redraw)
            elif isinstance(field, QLineEdit):
                field.textEdited.connect(self._redraw)
            elif isinstance(field, QAbstractItemView):
                field.model().dataChanged.connect(self._redraw)
        self.finished.connect(self._stop)
        self._redraw()

    def _stop(self) -> None:
        self._wanted += 1
        self._queue.drop()

    def _redraw(self) -> None:
        self._wanted += 1
        mine, draw, ratio = self._wanted, self._drawing(), self.devicePixelRatioF()

        def progress(stage: str, done: int, total: int) -> None:
            if mine != self._wanted:
                raise Cancelled

        def work() -> QImage:
            from spinegui.reports.figure_page import page_picture

            figure = draw(progress)
            picture = page_picture(figure, ratio * self._width / figure.get_figwidth())
            return QImage(
                picture.tobytes(), *picture.size, 3 * picture.width, QImage.Format.Format_RGB888
            ).copy()

        def show(image: QImage) -> None:
            image.setDevicePixelRatio(ratio)
            self.preview.setPixmap(QPixmap.fromImage(image))

        def failed(error: SpineError) -> None:
            self.preview.setText(str(error))

        self._queue.replace(work, show, failed)
