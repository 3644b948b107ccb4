"""The main window. It only puts the panels together and hands them to the commands."""

from pathlib import Path

from PySide6.QtCore import QByteArray, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QMainWindow, QSplitter, QWidget

from spinegui.gui.browse.browse_commands import BrowseCommands
from spinegui.gui.browse.tabs import Tabs
from spinegui.gui.corner_commands import CornerCommands
from spinegui.gui.files.collection_exports import CollectionExports
from spinegui.gui.files.export_steps import ExportSteps
from spinegui.gui.files.file_commands import FileCommands
from spinegui.gui.files.last_work import note_work
from spinegui.gui.files.result_exports import ResultExports
from spinegui.gui.film.edit_commands import EditCommands
from spinegui.gui.film.film_list import FilmListPanel
from spinegui.gui.film.panel import FilmPanel
from spinegui.gui.grading.agreement import AgreementCommand
from spinegui.gui.grading.evaluation import EvaluationCommand
from spinegui.gui.grading.grade_commands import GradeCommands
from spinegui.gui.grading.grading_bar import GradingBar
from spinegui.gui.matches.collections_menu import CollectionsMenu
from spinegui.gui.matches.navigation import Navigation
from spinegui.gui.matches.saved_queries import SavedQueryCommands
from spinegui.gui.matches.search_commands import SearchCommands
from spinegui.gui.review.automatic_outlines import AutomaticOutlines
from spinegui.gui.review.panel import CornersPanel
from spinegui.gui.review.review_bar import ReviewBar
from spinegui.gui.review.review_commands import ReviewCommands
from spinegui.gui.shell import theme
from spinegui.gui.shell.actions import Actions
from spinegui.gui.shell.dialogs import Dialogs
from spinegui.gui.shell.preferences import Preferences
from spinegui.gui.shell.prompts import tell
from spinegui.gui.shell.task_queues import TaskQueues
from spinegui.gui.shell.widgets import Banner, OneLine, column
from spinegui.gui.state.grading import Grading
from spinegui.gui.state.review import Review
from spinegui.gui.state.search import Search
from spinegui.gui.state.workspace import Workspace
from spinegui.gui.study.summary_commands import SummaryCommands
from spinegui.gui.study.visit_commands import VisitCommands
from spinegui.gui.view_commands import ViewCommands

_MESSAGE_MILLISECONDS = 8000


class MainWindow(QMainWindow):
    """The list of films, the film and the tabs, side by side under the menus."""

    def __init__(self, user_folder: Path) -> None:
        super().__init__()
        self.setAcceptDrops(True)
        self.setWindowIcon(theme.application_icon())
        self.preferences, self.queues = preferences, queues = Preferences(user_folder), TaskQueues(self)
        theme.apply_theme(preferences.get("light", False))
        self.workspace = workspace = Workspace(queues)
        self.search = search = Search(workspace, queues)
        self.grading = grading = Grading(search)
        self.review = review = Review(workspace, queues)
        self.commands = actions = Actions(self, queues)
        self.dialogs = dialogs = Dialogs(
            self, queues, next((path.parent for path in preferences.recent), Path.home())
        )
        self.films = films = FilmListPanel(workspace, review, queues, actions)
        self.review_bar, self.grading_bar = ReviewBar(review, actions), GradingBar(actions)
        self.film = film = FilmPanel(workspace, search, grading, review, queues, actions, self.review_bar)
        self.tabs = tabs = Tabs(workspace, search, grading, queues, actions, self.grading_bar)
        self.results = results = tabs.matches
        self.demo_banner, self.hint = Banner(), OneLine("dim")
        self._lay_out()
        navigation = Navigation(actions, workspace, search, films, film, results)
        outlining = AutomaticOutlines(actions, dialogs, preferences, workspace, review)
        self.files = FileCommands(
            actions, dialogs, preferences, queues, workspace, search, films, film, navigation, outlining
        )
        export_steps = ExportSteps(dialogs, preferences, workspace, grading)
        exports = CollectionExports(actions, dialogs, preferences, queues, workspace, export_steps)
        self.summary = SummaryCommands(
            actions, dialogs, preferences, queues, workspace, search, grading, tabs, export_steps
        )
        self.visits = VisitCommands(actions, dialogs, queues, workspace, search, grading, tabs, export_steps)
        self.close_ups = close_ups = CornersPanel(workspace, review, film.view.corrections, queues)
        self._corners = CornerCommands(actions, queues, workspace, grading, film, tabs, close_ups, navigation)
        # Held here, since Qt's connections keep no Python object alive.
        self._bound = (
            ViewCommands(actions, dialogs, preferences, workspace, film, tabs),
            EditCommands(actions, dialogs, queues, workspace, film),
            ReviewCommands(actions, workspace, review, films, film, close_ups, navigation),
            CollectionsMenu(actions, dialogs, preferences, workspace, search),
            SearchCommands(actions, dialogs, preferences, queues, workspace, search, results),
            BrowseCommands(actions, dialogs, workspace, search, grading, tabs, navigation, exports),
            GradeCommands(actions, dialogs, preferences, workspace, grading, tabs, self.grading_bar),
            AgreementCommand(actions, dialogs, preferences, workspace, grading, tabs, export_steps),
            ResultExports(actions, dialogs, preferences, queues, workspace, search, export_steps),
            EvaluationCommand(actions, dialogs, workspace, search, grading, export_steps),
            SavedQueryCommands(actions, dialogs, workspace, search, results, navigation),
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
            review.changed,
            grading.changed,
            tabs.changed,
            self.film.mouse.tool_changed,
            self.film.view.look_changed,
        ):
            changed.connect(self._refresh_commands)
        queues.failed.connect(lambda text: tell(self, text))
        workspace.said.connect(lambda text: self.statusBar().showMessage(text, _MESSAGE_MILLISECONDS))
        workspace.opened.connect(self._name_collection)
        review.changed.connect(self._name_collection)
        grading.changed.connect(lambda: films.setHidden(grading.blind))
        self.film.mouse.tool_changed.connect(self._show_hint)
        self._name_collection()
        self._show_hint()
        actions.refresh()

    def _lay_out(self) -> None:
        self._splitter = splitter = QSplitter(handleWidth=1, childrenCollapsible=False)
        for stretch, panel in ((0, self.films), (1, self.film), (1, self.tabs)):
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
        self.restoreGeometry(self.preferences.get("geometry", QByteArray()))
        splitter.restoreState(self.preferences.get("panels", QByteArray()))
        self.film.setFocus()

    def _refresh_commands(self) -> None:
        if not self.search.dragging:  # It takes as long as a search, and nobody opens a menu in mid-drag.
            self.commands.refresh()

    def _name_collection(self) -> None:
        workspace, choice = self.workspace, self.commands.choice
        if workspace.collection is None:
            self.setWindowTitle("spinegui")
        else:
            name = "Demo (simulated)" if workspace.is_demo else workspace.collection.path.name
            self.setWindowTitle(f"{name} – spinegui")
        text = "You are searching the demo: simulated films, not patients." if workspace.is_demo else ""
        bare = [choice("next_bare", "Try a bare film")] if self.review.to_outline else []
        self.demo_banner.say(
            text, [*bare, choice("import_folder", "Your own folder…"), choice("open", "Open…")]
        )

    def _show_hint(self) -> None:
        self.statusBar().clearMessage()
        self.hint.setText(self.film.mouse.tool.hint)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if not self.queues.occupied and any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        # Later, or the file manager would wait for whatever dialog this opens.
        QTimer.singleShot(0, self, lambda: self.files.open_paths(paths))

    def closeEvent(self, event: QCloseEvent) -> None:
        if self.queues.closed:
            return
        if not self._leaving:
            event.ignore()
            if not (event.spontaneous() and self.queues.occupied):  # Ctrl-C in the terminal still stops it.
                self.files.when_safe_to_quit(self._leave)
            return
        self._corners.put_away()
        self.preferences.set("geometry", self.saveGeometry())
        self.preferences.set("panels", self._splitter.saveState())
        note_work(self.preferences, self.workspace, self.search)
        self.hide()
        self.queues.close()
        self.workspace.close()
        self.files.loose.tidy()
        self.preferences.close()

    def _leave(self) -> None:
        self._leaving = True
        QTimer.singleShot(0, self, self.close)
