"""What a pack would send, to be looked over before it is written: every picture, and the attributes."""

import io
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any

from PySide6.QtCore import QAbstractListModel, QModelIndex, QPersistentModelIndex, QSize, Qt
from PySide6.QtGui import QIcon, QImage, QPixmap, QResizeEvent
from PySide6.QtWidgets import QLabel, QListView, QSizePolicy, QWidget

from spinegui.gui.files.coded_choice import KeepList
from spinegui.gui.shell.prompts import Form
from spinegui.gui.shell.widgets import row, tooltip
from spinegui.records import Array, counted

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
_THUMBNAIL = QSize(130, 210)
_LONGEST_SIDE = 1100


def compressed(pictures: Iterable[tuple[str, Array]]) -> dict[str, bytes]:
    """As JPEG of a screen's height, so that thousands fit in memory."""
    from PIL import Image

    kept = {}
    for film_id, pixels in pictures:
        (image := Image.fromarray(pixels)).thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
        image.save(data := io.BytesIO(), "JPEG", quality=80)
        kept[film_id] = data.getvalue()
    return kept


class Pictures(QAbstractListModel):
    def __init__(self, pictures: Mapping[str, bytes], parent: QWidget) -> None:
        super().__init__(parent)
        self._films, self._data = list(pictures), list(pictures.values())
        self._unticked: set[int] = set()
        self._icon = lru_cache(200)(lambda number: QIcon(self.picture(number, _THUMBNAIL * 2)))

    @property
    def unticked(self) -> list[str]:
        return [self._films[number] for number in sorted(self._unticked)]

    def picture(self, number: int, room: QSize) -> QPixmap:
        fit, smoothly = Qt.AspectRatioMode.KeepAspectRatio, Qt.TransformationMode.SmoothTransformation
        return QPixmap.fromImage(QImage.fromData(self._data[number]).scaled(room, fit, smoothly))

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self._films)

    def flags(self, index: Index) -> Qt.ItemFlag:
        return super().flags(index) | Qt.ItemFlag.ItemIsUserCheckable

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        number = index.row()
        if role == Role.DecorationRole:
            return self._icon(number)
        answers: dict[int, Any] = {
            Role.DisplayRole: self._films[number],
            Role.ToolTipRole: tooltip(self._films[number]),
            Role.SizeHintRole: _THUMBNAIL + QSize(34, 28),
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


class PackForm(Form):
    def __init__(self, parent: QWidget, pictures: Mapping[str, bytes], left_out: Sequence[str]) -> None:
        text = "A pack is a collection for a colleague, with codes in place of ids. " + (
            f"It holds no pixels but those below ({counted(len(pictures), 'picture')}). Look for burnt-in lettering, "
            "and untick such a picture: its film then goes as outlines alone."
            if pictures
            else "This one holds no pictures."
        )
        super().__init__(parent, "Pack for a colleague", text, {}, "Pack…")
        self.pictures, self.attributes = Pictures(pictures, self), KeepList(left_out)
        self.grid = QListView(viewMode=QListView.ViewMode.IconMode, uniformItemSizes=True)
        self.grid.setMovement(QListView.Movement.Static)
        self.grid.setResizeMode(QListView.ResizeMode.Adjust)
        self.grid.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.grid.setSpacing(5)
        self.grid.setStyleSheet("QListView::item { border: 1px solid gray; border-radius: 4px; }")
        self.grid.setIconSize(_THUMBNAIL)
        self.grid.setModel(self.pictures)
        self.enlarged = QLabel(alignment=Qt.AlignmentFlag.AlignCenter)
        self.enlarged.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        both = row(self.grid, self.enlarged)
        both.setStretch(0, 2)
        both.setStretch(1, 1)
        layout: Any = self.layout()
        layout.insertWidget(1, self.attributes)
        if pictures:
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
            (picture := self.pictures.picture(index.row(), self.enlarged.size() * ratio)).setDevicePixelRatio(
                ratio
            )
            self.enlarged.setPixmap(picture)
