"""Small widgets that the panels share. Users' text is plain text in all of them."""

import html
from collections.abc import Callable, Mapping, Sequence

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QCheckBox,
    QComboBox,
    QFrame,
    QHBoxLayout,
    QHeaderView,
    QLabel,
    QLayout,
    QMenu,
    QPushButton,
    QSizePolicy,
    QTableView,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from spinegui.gui.shell import theme
from spinegui.store.attribute_names import title_of

Choice = tuple[str, Callable[[], object]]
Part = QWidget | QLayout | None
CLICK_SLACK = 4
"""A press that moves by no more than so many pixels is a click."""


def tooltip(text: str) -> str:
    """Escape a text for a tooltip, which Qt reads as HTML whenever it looks like some."""
    return f"<p style='white-space:pre-wrap'>{html.escape(text)}</p>"


def caption(text: str) -> str:
    """Escape a text for a button or a menu, where `&` would mark a shortcut."""
    return text.replace("&", "&&")


def capitalised(text: str) -> str:
    """Put the first letter in capitals. `str.capitalize` would also turn L3 into l3."""
    return text[:1].upper() + text[1:]


def label(text: str = "", role: str = "", wrap: bool = False) -> QLabel:
    widget = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    widget.setProperty("role", role)
    return widget


def button(text: str, clicked: Callable[[], object]) -> QPushButton:
    widget = QPushButton(caption(text), autoDefault=False)
    widget.clicked.connect(lambda: clicked())
    return widget


def tick_box(text: str, checked: bool) -> QCheckBox:
    widget = QCheckBox(text)
    widget.setChecked(checked)
    return widget


def action_button(action: QAction, text: bool = True, role: str = "") -> QToolButton:
    widget = QToolButton()
    widget.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    widget.setDefaultAction(action)
    widget.setIconSize(QSize(18, 18))
    widget.setProperty("role", role)
    if text:
        widget.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    return widget


def tool_button(text: str, clicked: Callable[[], object]) -> QToolButton:
    """A flat button for what only its own panel can do, and so is in no menu."""
    widget = QToolButton()
    widget.setText(text)
    widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    widget.clicked.connect(lambda: clicked())
    return widget


def menu_button(menu: QMenu) -> QToolButton:
    widget = action_button(menu.menuAction())
    widget.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
    return widget


def switch(text: str, on: bool, toggled: Callable[[bool], object]) -> QToolButton:
    widget = QToolButton()
    widget.setText(text)
    widget.setCheckable(True)
    widget.setChecked(on)
    widget.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    widget.setProperty("role", "small")
    widget.toggled.connect(toggled)
    return widget


def row(*parts: Part, margin: int = 0, spacing: int = 6) -> QBoxLayout:
    """Lay parts out side by side. None is a stretch."""
    return _filled(QHBoxLayout(), parts, margin, spacing)


def column(*parts: Part, margin: int = 0, spacing: int = 6) -> QBoxLayout:
    return _filled(QVBoxLayout(), parts, margin, spacing)


def _filled(layout: QBoxLayout, parts: Sequence[Part], margin: int, spacing: int) -> QBoxLayout:
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(spacing)
    for part in parts:
        if part is None:
            layout.addStretch()
        elif isinstance(part, QWidget):
            layout.addWidget(part)
        else:
            layout.addLayout(part)
    return layout


def refill(layout: QLayout, widgets: Sequence[QWidget]) -> None:
    while item := layout.takeAt(0):
        if widget := item.widget():
            widget.hide()
            widget.deleteLater()
    for widget in widgets:
        layout.addWidget(widget)


class OneLine(QLabel):
    """A label that shortens its text rather than widen its panel."""

    def __init__(self, role: str = "") -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText)
        self.setProperty("role", role)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def setText(self, text: str) -> None:
        super().setText(text)
        self.setToolTip(tooltip(text))

    def paintEvent(self, event: QPaintEvent) -> None:
        text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideMiddle, self.width())
        with QPainter(self) as painter:
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignVCenter, text)


class NameBox(QComboBox):
    """A choice among names. It reports what the user picks, never what the program sets."""

    def __init__(self, title: str, picked: Callable[[str], object]) -> None:
        super().__init__(maxVisibleItems=30, minimumContentsLength=14)
        self.setAccessibleName(title)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        # With the keyboard in it, the next letter would pick a name and be no command.
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._texts: Mapping[str, str] = {}
        self.activated.connect(lambda number: picked(self.itemData(number)))

    def offer(self, texts: Mapping[str, str]) -> None:
        """List these names, each under the text that stands for it."""
        if texts != self._texts:
            self._texts = texts
            self.clear()
            for name, text in texts.items():
                self.addItem(text, name)
            self.view().setMinimumWidth(min(self.view().sizeHintForColumn(0) + 30, 500))

    def choose(self, name: str) -> None:
        self.setCurrentIndex(self.findData(name))


def column_box(title: str, names: Sequence[str], chosen: str | None) -> NameBox:
    """Make a form's choice among the columns of a table of shapes, each under its plain title."""
    box = NameBox(title, lambda name: None)
    box.offer({name: title_of(name) for name in names})
    if chosen and chosen in names:
        box.choose(chosen)
    return box


class PlainTable(QTableView):
    """A table with rows of one line, and without a grid or row numbers."""

    def __init__(self, title: str) -> None:
        super().__init__()
        self.setAccessibleName(title)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setProperty("role", "plain")
        self.verticalHeader().hide()
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 7)

    def keyboardSearch(self, search: str) -> None:
        """Do nothing: letters are commands here, and Qt would read every row for them."""


class Message(QFrame):
    """A text with buttons that is rebuilt only when it changes."""

    def __init__(self, role: str) -> None:
        super().__init__()
        self.setProperty("role", role)
        self.text = label(wrap=True)
        self._buttons = row()
        self._names: list[str] = []
        self._choices: Sequence[Choice] = ()

    def say(self, text: str, choices: Sequence[Choice] = ()) -> None:
        self.text.setText(text)
        self._choices = choices
        if (names := [name for name, _ in choices]) != self._names:
            self._names = names
            refill(self._buttons, [self._button(n, name) for n, name in enumerate(names)])

    def _button(self, number: int, name: str) -> QPushButton:
        widget = button(name, lambda: self._choices[number][1]())
        # It goes once it is pressed, and the keyboard would pass to the find box and take the shortcuts as text.
        widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        return widget


class Banner(Message):
    """A strip across a panel. It hides while it has nothing to say."""

    def __init__(self) -> None:
        super().__init__("banner")
        layout = row(self.text, self._buttons)
        layout.setContentsMargins(10, 5, 8, 5)
        layout.setStretch(0, 1)
        self.setLayout(layout)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        self.hide()

    def say(self, text: str, choices: Sequence[Choice] = ()) -> None:
        super().say(text, choices)
        self.setVisible(bool(text))


class EmptyState(Message):
    """Stands in for a panel that has nothing to show, and says what to do next."""

    def __init__(self, icon: str) -> None:
        super().__init__("empty")
        picture = QLabel(alignment=Qt.AlignmentFlag.AlignCenter)
        picture.setPixmap(theme.icon(icon, theme.DIM_ON_FILM).pixmap(QSize(56, 56), 2))
        self.text.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.text.setProperty("role", "dim")
        self.setLayout(
            column(None, picture, self.text, row(None, self._buttons, None), None, margin=28, spacing=14)
        )
