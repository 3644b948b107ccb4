"""The View and Help menus, and taking up a tool."""

from functools import partial

from spinegui.gui.browse.tabs import Tabs
from spinegui.gui.film.panel import FilmPanel
from spinegui.gui.film.tools.edit_tool import BendingTool
from spinegui.gui.shell import theme
from spinegui.gui.shell.actions import Actions
from spinegui.gui.shell.dialogs import Dialogs
from spinegui.gui.shell.help_dialogs import ManualDialog, ShortcutsDialog, guide_path
from spinegui.gui.shell.preferences import Preferences
from spinegui.gui.shell.prompts import inform, present
from spinegui.gui.shell.widgets import caption
from spinegui.gui.state.open_film import OpenImage
from spinegui.gui.state.workspace import Workspace
from spinegui.imaging.display import percentile_window
from spinegui.version import __version__

_ABOUT = (
    f"spinegui {__version__}\n\nFinds the vertebrae whose outline looks most like the part you drag along, after "
    "Xu, Lee, Antani and Long, “Pre-indexing for fast partial shape matching of vertebrae images”, CBMS 2006."
    "\n\nIt is a research tool and not a diagnostic device. It makes no network connection."
)


class ViewCommands:
    """Binds the commands that change how films are shown, take up a tool or open the help."""

    def __init__(
        self,
        actions: Actions,
        dialogs: Dialogs,
        preferences: Preferences,
        workspace: Workspace,
        film: FilmPanel,
        tabs: Tabs,
    ) -> None:
        self._actions, self._preferences, self._film = actions, preferences, film
        self._dialogs, self._tabs = dialogs, tabs
        bind, view, mouse = actions.bind, film.view, film.mouse
        bind("fit", view.fit, lambda: view.film)
        bind(
            "zoom_shape",
            lambda: view.frame_body(workspace.chosen) if workspace.chosen else None,
            lambda: workspace.chosen,
        )
        bind(
            "actual_size",
            lambda: view.zoom_by(1 / view.camera.zoom / view.devicePixelRatioF()),
            self._picture,
        )
        bind("zoom_in", lambda: view.zoom_by(1.25), lambda: view.film)
        bind("zoom_out", lambda: view.zoom_by(0.8), lambda: view.film)
        for number in range(10):
            bind(f"window_{number}", partial(self._use_window, number), partial(self._has_window, number))
        for name in ("invert", "enhance", "landmarks"):
            bind(name, partial(self._toggle, name), checked=partial(self._is_on, name))
        bind("hide_outlines", partial(self._toggle, "outlines"), checked=lambda: not view.look.outlines)
        bind("light", self._switch_theme, checked=lambda: preferences.get("light", False))
        for name in mouse.tools:
            # While grading, the key of the Correct tool is a grade.
            when = (lambda: not tabs.matches.grading.active) if name == "correct" else None
            bind(f"tool_{name}", partial(self._use_tool, name), when, partial(self._is_in_hand, name))
        bind("longer_reach", lambda: self._scale_reach(1.25), lambda: isinstance(mouse.tool, BendingTool))
        bind("shorter_reach", lambda: self._scale_reach(0.8), lambda: isinstance(mouse.tool, BendingTool))
        bind("cancel", mouse.cancel)
        bind("guide", self._show_guide)
        bind("shortcuts", lambda: present(ShortcutsDialog(dialogs.window)))
        bind("about", lambda: inform(dialogs.window, _ABOUT))
        actions.menu("Window").aboutToShow.connect(self._name_windows)

    def _show_guide(self) -> None:
        window = self._dialogs.window
        guide = window.findChild(ManualDialog) or ManualDialog(window, guide_path())
        guide.show()
        guide.activateWindow()

    def _picture(self) -> OpenImage | None:
        film = self._film.view.film
        return film.picture if film else None

    def _has_window(self, number: int) -> bool:
        # While grading, the digits are the severities.
        picture = self._picture()
        return bool(
            picture
            and number <= len(picture.radiograph.windows)
            and not (number and self._tabs.matches.grading.active)
        )

    def _use_window(self, number: int) -> None:
        if picture := self._picture():
            radiograph = picture.radiograph
            window = radiograph.windows[number - 1] if number else percentile_window(radiograph.pixels)
            self._film.view.set_window(window)

    def _name_windows(self) -> None:
        windows = picture.radiograph.windows if (picture := self._picture()) else ()
        for number in range(1, 10):
            name = windows[number - 1].name if number <= len(windows) else ""
            self._actions[f"window_{number}"].setText(caption(name) or f"The file's window {number}")

    def _is_on(self, name: str) -> bool:
        return getattr(self._film.view.look, name)

    def _toggle(self, name: str) -> None:
        self._film.view.set_look(**{name: not self._is_on(name)})

    def _is_in_hand(self, name: str) -> bool:
        return self._film.mouse.tool_name == name

    def _use_tool(self, name: str) -> None:
        self._film.mouse.use(name)
        self._film.view.setFocus()

    def _scale_reach(self, factor: float) -> None:
        if isinstance(tool := self._film.mouse.tool, BendingTool):
            tool.scale_reach(factor)

    def _switch_theme(self) -> None:
        self._preferences.set("light", light := not self._preferences.get("light", False))
        theme.apply_theme(light)
        self._actions.paint_icons()
        self._tabs.renew_icons()
