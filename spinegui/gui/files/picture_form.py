"""The pictures that a pack or a reading sheet would send, to be looked over before it is written."""

import io
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from PySide6.QtCore import QAbstractListModel, QModelIndex, QPersistentModelIndex, QSize, Qt
from PySide6.QtGui import QIcon, QImage, QPixmap, QResizeEvent
from PySide6.QtWidgets import QLabel, QListView, QSizePolicy, QWidget

from spinegui.gui.shell.prompts import Form
from spinegui.gui.shell.widgets import row, tooltip
from spinegui.records import Array, counted

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
_LONGEST_SIDE = 1100


class Preview(NamedTuple):
    """One picture that would be sent."""

    name: str
    data: bytes
    """A JPEG picture."""
    burnt_in: bool
    """Its header warns of lettering, so it starts unticked."""


def as_previews(pictures: Iterable[tuple[str, Array, bool]]) -> list[Preview]:
    """Shrink pictures to JPEG of a screen's height, so that thousands fit in memory."""
    from PIL import Image

    previews = []
    for name, pixels, burnt_in in pictures:
        (image := Image.fromarray(pixels)).thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
        image.save(data := io.BytesIO(), "JPEG", quality=80)
        previews.append(Preview(name, data.getvalue(), burnt_in))
    return previews


class TickedPictures(QAbstractListModel):
    """The previews as a list with ticks. Those that may hold lettering come first."""

    def __init__(self, previews: Sequence[Preview], size: QSize, parent: QWidget) -> None:
        super().__init__(parent)
        self._previews, self._size = sorted(previews, key=lambda each: not each.burnt_in), size
        self._unticked = {number for number, each in enumerate(self._previews) if each.burnt_in}
        self._icon = lru_cache(200)(lambda number: QIcon(self.picture(number, size * 2)))

    @property
    def unticked(self) -> list[str]:
        return [self._previews[number].name for number in sorted(self._unticked)]

    def picture(self, number: int, room: QSize) -> QPixmap:
        fit, smoothly = Qt.AspectRatioMode.KeepAspectRatio, Qt.TransformationMode.SmoothTransformation
        return QPixmap.fromImage(QImage.fromData(self._previews[number].data).scaled(room, fit, smoothly))

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self._previews)

    def flags(self, index: Index) -> Qt.ItemFlag:
        return super().flags(index) | Qt.ItemFlag.ItemIsUserCheckable

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        number = index.row()
        if role == Role.DecorationRole:
            return self._icon(number)
        answers: dict[int, Any] = {
            Role.DisplayRole: self._previews[number].name,
            Role.ToolTipRole: tooltip(self._previews[number].name),
            Role.SizeHintRole: self._size + QSize(34, 28),
            Role.CheckStateRole: Qt.CheckState.Unchecked
            if number in self._unticked
            else Qt.CheckState.Checked,
        }
        return answers.get(role)

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        ticked = Qt.CheckState(value) == Qt.CheckState.Checked
        (self._unticked.discard if ticked else self._unticked.add)(index.row())
        self.dataChanged.emit(index, index)
        return True


class PictureForm(Form):
    """Shows every picture with a tick, and the current one enlarged."""

    def __init__(
        self,
        parent: QWidget,
        title: str,
        text: str,
        fields: Mapping[str, QWidget],
        verb: str,
        previews: Sequence[Preview],
        size: QSize,
    ) -> None:
        """Lay out the form, with thumbnails of this `size`."""
        if previews:
            text += (
                f" It holds no pixels but those below ({counted(len(previews), 'picture')}). "
                "Untick any that has lettering in it."
            )
        else:
            text += " This one holds no pictures."
        if warned := sum(each.burnt_in for each in previews):
            text += f" Unticked already, since their DICOM header warns of lettering: {warned:,}."
        super().__init__(parent, title, text, fields, verb)
        self.pictures = TickedPictures(previews, size, self)
        self.grid = QListView(viewMode=QListView.ViewMode.IconMode, uniformItemSizes=True)
        self.grid.setMovement(QListView.Movement.Static)
        self.grid.setResizeMode(QListView.ResizeMode.Adjust)
        self.grid.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.grid.setSpacing(5)
        self.grid.setStyleSheet("QListView::item { border: 1px solid gray; border-radius: 4px; }")
        self.grid.setIconSize(size)
        self.grid.setModel(self.pictures)
        self.enlarged = QLabel(alignment=Qt.AlignmentFlag.AlignCenter)
        self.enlarged.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        both = row(self.grid, self.enlarged)
        both.setStretch(0, 2)
        both.setStretch(1, 1)
        layout: Any = self.layout()
        if previews:
            layout.insertLayout(1, both, 1)
            self.resize(parent.window().size() - QSize(120, 60))
            self.grid.selectionModel().currentChanged.connect(self._enlarge)
            self.grid.setCurrentIndex(self.pictures.index(0))
            self.grid.setFocus()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._enlarge()

    def _enlarge(self) -> None:
        if (index := self.grid.currentIndex()).isValid():
            ratio = self.devicePixelRatioF()
            picture = self.pictures.picture(index.row(), self.enlarged.size() * ratio)
            picture.setDevicePixelRatio(ratio)
            self.enlarged.setPixmap(picture)
