"""The middle panel: the tools, anything that the film needs the user to know, and the film."""

from PySide6.QtCore import QSize
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QSizePolicy, QStackedWidget, QToolBar, QWidget

from spinegui.gui.commands.actions import Actions
from spinegui.gui.film.mouse import Mouse
from spinegui.gui.film.view import FilmView
from spinegui.gui.lanes import Lanes
from spinegui.gui.state.search import Search
from spinegui.gui.state.workspace import Workspace
from spinegui.gui.tools.calibration_tool import CalibrationTool
from spinegui.gui.tools.edit_tool import EditTool
from spinegui.gui.tools.outline_tools import CornerTool, PolygonTool
from spinegui.gui.tools.sketch_tool import SketchTool
from spinegui.gui.tools.span_tool import SpanTool
from spinegui.gui.tools.tool import Tool
from spinegui.gui.widgets import Banner, Choice, EmptyState, action_button, column
from spinegui.records import Facing, opposite

_TOOLS = {
    "select": SpanTool,
    "outline": CornerTool,
    "polygon": PolygonTool,
    "edit": EditTool,
    "sketch": SketchTool,
    "window": Tool,
    "calibrate": CalibrationTool,
}
_ALWAYS_OFFERED = ("select", "outline", "edit", "window")
"""The other tools have a button only while they are in hand."""


class FilmPanel(QWidget):
    def __init__(self, workspace: Workspace, search: Search, lanes: Lanes, actions: Actions) -> None:
        super().__init__()
        self._workspace, self._actions = workspace, actions
        self.view = FilmView(workspace, search, lanes)
        self.mouse = Mouse(self.view, {name: tool(self.view) for name, tool in _TOOLS.items()})
        self.banner = Banner()
        self.empty = EmptyState("radiology-box-outline")
        self._tool_buttons: dict[str, QAction] = {}
        self._stack = QStackedWidget()
        self._stack.addWidget(self.empty)
        self._stack.addWidget(self.view)
        self.setLayout(column(self._toolbar(), self.banner, self._stack, spacing=0))
        workspace.film_changed.connect(self._refresh)
        workspace.opened.connect(self._refresh)
        self.mouse.tool_changed.connect(self._show_tools)
        self._show_tools()
        self._refresh()

    def _toolbar(self) -> QToolBar:
        bar = QToolBar(iconSize=QSize(18, 18))
        bar.addAction(self._actions["back"])
        bar.addSeparator()
        for name in dict.fromkeys([*_ALWAYS_OFFERED, *_TOOLS]):
            self._tool_buttons[name] = bar.addWidget(action_button(self._actions[f"tool_{name}"]))
        bar.addWidget(gap := QWidget())
        gap.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        bar.addActions([self._actions[name] for name in ("landmarks", "zoom_shape", "fit")])
        return bar

    def _show_tools(self) -> None:
        for name, button in self._tool_buttons.items():
            button.setVisible(name in (*_ALWAYS_OFFERED, self.mouse.tool_name))

    def _refresh(self) -> None:
        choice = self._actions.choice
        self._stack.setCurrentWidget(self.view if self._workspace.shown else self.empty)
        if self._workspace.shown and self.window().focusWidget() is self:
            self.view.setFocus()
        if self._workspace.collection is None:
            text = "Open a collection or an X-ray, or drop one here."
            self.empty.say(
                text, [choice("open", "Open…"), choice("new", "New collection…"), choice("demo", "Demo")]
            )
        else:
            text = "Drop X-rays, outline files or whole folders here."
            self.empty.say(
                text, [choice("import_files", "Import files…"), choice("import_folder", "Import a folder…")]
            )
        self.banner.say(*self._notice())

    def _notice(self) -> tuple[str, list[Choice]]:
        shown, choice = self._workspace.shown, self._actions.choice
        if shown is None:
            return "", []
        if shown.trouble:
            return shown.trouble, [
                choice("locate", "Locate images…"),
                choice("choose_image", "Choose image…"),
            ]
        if shown.film.facing is None:
            sides = [("◂ Left", lambda: self._face("left")), ("Right ▸", lambda: self._face("right"))]
            return "On which side is the patient's front?", list(sides)
        if levels := shown.repeated_levels:
            return f"Two shapes on this film are {', '.join(levels)}.", [choice("level", "Change level…")]
        if self._workspace.on_loose_film:
            return "This film is not in the collection.", [
                choice("adopt", "Add it"),
                choice("close_film", "Close it"),
            ]
        if (chosen := self._workspace.chosen) and chosen.shape.excluded:
            return f"{chosen.id} is excluded: {chosen.shape.excluded}", [choice("exclude", "Include it")]
        if chosen and chosen.shape.source == "corners only":
            text = f"{chosen.id} is only four corners, which say nothing about a spur."
            return text, [choice("snap", "Trace it")] if shown.picture else []
        return "", []

    def _face(self, side: Facing) -> None:
        if shown := self._workspace.shown:
            facing = opposite(side) if shown.film.flipped else side
            self._workspace.edit(lambda collection: collection.edit.set_facing(shown.film.id, facing))
            self.view.setFocus()
