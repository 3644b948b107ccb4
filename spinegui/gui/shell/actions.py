"""The table of commands as Qt's actions and menus, each bound to what it does and to when it applies."""

from collections.abc import Callable

from PySide6.QtCore import QObject, Qt, QTimer
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu, QMenuBar

from spinegui.errors import SpineError
from spinegui.gui.shell import theme
from spinegui.gui.shell.command_table import MENUS, Command, Menu
from spinegui.gui.shell.prompts import tell
from spinegui.gui.shell.task_queues import TaskQueues
from spinegui.gui.shell.widgets import Choice

Test = Callable[[], object]
# These keys act only in the widgets that the action is added to, and mean something else elsewhere.
_LOCAL = ("open_match", "search_selected", "delete_shape", "accept_film", "accept_all")


class Actions(QObject):
    """The window's commands, by their names in the table."""

    def __init__(self, window: QMainWindow, queues: TaskQueues) -> None:
        super().__init__(window)
        self._window, self._queues = window, queues
        self._actions: dict[str, QAction] = {}
        self._menus: dict[str, QMenu] = {}
        self._icons: dict[QAction, str] = {}
        self._tests: dict[str, tuple[Test | None, Test | None]] = {}
        self._soon = QTimer(self, singleShot=True, interval=0)
        self._soon.timeout.connect(self._refresh)
        for menu in MENUS:
            self._add_menu(window.menuBar(), menu)
        self.paint_icons()

    def __getitem__(self, name: str) -> QAction:
        return self._actions[name]

    def menu(self, title: str) -> QMenu:
        return self._menus[title]

    def choice(self, name: str, text: str) -> Choice:
        """Offer a command as a button of a banner or a message, with its own text."""

        def trigger() -> None:
            self._refresh()  # The state may have changed in this very turn of the event loop.
            self[name].trigger()

        return text, trigger

    def bind(
        self, name: str, do: Callable[[], object], when: Test | None = None, checked: Test | None = None
    ) -> None:
        """Give a command its work. Whether it applies (`when`) and is ticked are read from the state, never set."""

        def run() -> None:
            try:
                if not self._queues.occupied and (when is None or when()):
                    do()
            except SpineError as error:
                tell(self._window, str(error))
            self._refresh()

        self[name].setCheckable(checked is not None)
        self[name].setIconVisibleInMenu(checked is None)  # Fusion shows a tick only where there is no icon.
        self[name].triggered.connect(run)
        self._tests[name] = (when, checked)

    def refresh(self) -> None:
        self._soon.start()

    def paint_icons(self) -> None:
        for action, name in self._icons.items():
            action.setIcon(theme.icon(name))

    def _refresh(self) -> None:
        for name, (when, checked) in self._tests.items():
            if when:
                self[name].setEnabled(bool(when()))
            if checked:
                self[name].setChecked(bool(checked()))

    def _add_menu(self, parent: QMenu | QMenuBar, menu: Menu) -> None:
        self._menus[menu.name] = widget = QMenu(menu.title, parent)
        parent.addMenu(widget)
        if menu.icon:
            self._icons[widget.menuAction()] = menu.icon
        for entry in menu.entries:
            if entry is None:
                widget.addSeparator()
            elif isinstance(entry, Menu):
                self._add_menu(widget, entry)
            else:
                widget.addAction(self._make(entry))

    def _make(self, command: Command) -> QAction:
        action = self._actions[command.name] = QAction(command.text, self._window)
        action.setObjectName(command.name)
        action.setShortcuts([QKeySequence(keys) for keys in command.keys.split()])
        action.setIconText(command.short or command.text)
        keys = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        action.setToolTip(f"{command.text} ({keys})" if keys else command.text)
        if command.name in _LOCAL:
            action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        if command.icon:
            self._icons[action] = command.icon
        return action
