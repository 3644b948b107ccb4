"""The main window. It only puts the panels together and hands them to the commands."""

from pathlib import Path

from PySide6.QtCore import QByteArray, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QMainWindow, QSplitter, QWidget

from spinegui.gui import theme
from spinegui.gui.commands.actions import Actions
from spinegui.gui.commands.editing import Editing
from spinegui.gui.commands.exporting import Exporting
from spinegui.gui.commands.files import Files
from spinegui.gui.commands.going import Going
from spinegui.gui.commands.grading import GradingCommands
from spinegui.gui.commands.searching import Searching
from spinegui.gui.commands.studies import Studies
from spinegui.gui.commands.viewing import Viewing
from spinegui.gui.desk import Desk
from spinegui.gui.dialogs.chooser import Chooser
from spinegui.gui.dialogs.prompts import tell
from spinegui.gui.film.panel import FilmPanel
from spinegui.gui.film_list import FilmList
from spinegui.gui.lanes import Lanes
from spinegui.gui.results.panel import ResultsPanel
from spinegui.gui.state.home import Home
from spinegui.gui.state.search import Search
from spinegui.gui.state.workspace import Workspace
from spinegui.gui.widgets import Banner, OneLine, column

_MESSAGE_MILLISECONDS = 8000


class MainWindow(QMainWindow):
    def __init__(self, home_folder: Path) -> None:
        super().__init__()
        self.setAcceptDrops(True)
        self.setWindowIcon(theme.application_icon())
        home, lanes = Home(home_folder), Lanes(self)
        theme.apply_theme(home.get("light", False))
        workspace, actions = Workspace(lanes), Actions(self, lanes)
        search = Search(workspace, lanes)
        self.desk = desk = Desk(
            window=self,
            home=home,
            chooser=Chooser(self, next((path.parent for path in home.recent), Path.home())),
            lanes=lanes,
            actions=actions,
            workspace=workspace,
            search=search,
            films=FilmList(workspace, lanes),
            film=FilmPanel(workspace, search, lanes, actions),
            results=ResultsPanel(workspace, search, lanes, actions),
        )
        self.demo_banner, self.hint = Banner(), OneLine("dim")
        self._lay_out()
        going = Going(desk)
        self.files = Files(desk, going)
        self._commands = (
            Viewing(desk),
            Editing(desk),
            Searching(desk),
            GradingCommands(desk, going),
            Exporting(desk),
            Studies(desk, going),
        )
        self._leaving = False
        for changed in (
            workspace.opened,
            workspace.changed,
            workspace.film_changed,
            workspace.steps_changed,
            search.asked,
            search.answered,
            search.marked,
            desk.results.chosen,
            desk.film.mouse.tool_changed,
            desk.film.view.look_changed,
        ):
            changed.connect(actions.refresh)
        lanes.failed.connect(lambda text: tell(self, text))
        workspace.said.connect(lambda text: self.statusBar().showMessage(text, _MESSAGE_MILLISECONDS))
        workspace.opened.connect(self._name_collection)
        desk.film.mouse.tool_changed.connect(self._show_hint)
        self._name_collection()
        self._show_hint()
        actions.refresh()

    def _lay_out(self) -> None:
        desk = self.desk
        self._splitter = splitter = QSplitter(handleWidth=1, childrenCollapsible=False)
        for stretch, panel in ((0, desk.films), (1, desk.film), (1, desk.results)):
            splitter.addWidget(panel)
            splitter.setStretchFactor(splitter.count() - 1, stretch)
        splitter.setCollapsible(0, True)
        self.setCentralWidget(centre := QWidget())
        centre.setLayout(column(self.demo_banner, splitter, spacing=0))
        self.statusBar().addWidget(self.hint, 1)
        self.statusBar().setContentsMargins(6, 0, 0, 0)
        screen = self.screen().availableGeometry()
        self.resize(min(screen.width(), 1600), min(screen.height(), 960))
        if screen.height() < 1020:  # The frame would push the status bar off the screen.
            self.setWindowState(Qt.WindowState.WindowMaximized)
        rest = self.width() - 160
        splitter.setSizes([160, round(0.5 * rest), round(0.5 * rest)])
        self.restoreGeometry(desk.home.get("geometry", QByteArray()))
        splitter.restoreState(desk.home.get("panels", QByteArray()))
        desk.film.setFocus()

    def _name_collection(self) -> None:
        workspace, choice = self.desk.workspace, self.desk.actions.choice
        if workspace.collection is None:
            self.setWindowTitle("spinegui")
        else:
            name = "Demo (simulated)" if workspace.is_demo else workspace.collection.path.name
            self.setWindowTitle(f"{name} – spinegui")
        text = "You are searching the demo: simulated films, not patients." if workspace.is_demo else ""
        self.demo_banner.say(text, [choice("open", "Open your own…"), choice("new", "New collection…")])

    def _show_hint(self) -> None:
        self.statusBar().clearMessage()
        self.hint.setText(self.desk.film.mouse.tool.hint)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if not self.desk.lanes.occupied and any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        # Later, or the file manager would wait for whatever dialog this opens.
        QTimer.singleShot(0, self, lambda: self.files.open_paths(paths))

    def closeEvent(self, event: QCloseEvent) -> None:
        desk = self.desk
        if desk.lanes.closed:
            return
        if not self._leaving:
            event.ignore()
            if not (event.spontaneous() and desk.lanes.occupied):  # Ctrl-C in the terminal still stops it.
                self.files.when_safe_to_quit(self._leave)
            return
        desk.home.set("geometry", self.saveGeometry())
        desk.home.set("panels", self._splitter.saveState())
        self.hide()
        desk.lanes.close()
        desk.workspace.close()
        self.files.loose.tidy()
        desk.home.close()

    def _leave(self) -> None:
        self._leaving = True
        QTimer.singleShot(0, self, self.close)
