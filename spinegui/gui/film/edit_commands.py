"""The commands that change a film or one of its shapes, and the menu of a right click on the film."""

from collections.abc import Callable
from functools import partial
from itertools import product

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QComboBox, QLineEdit, QMenu, QWidget

from spinegui.collection import Collection
from spinegui.formats.levels import normalise_level
from spinegui.gui.film.corrections import Target
from spinegui.gui.film.panel import FilmPanel
from spinegui.gui.film.tools.edit_tool import EditTool
from spinegui.gui.film.tools.tool import Pointer
from spinegui.gui.shell.actions import Actions
from spinegui.gui.shell.dialogs import Dialogs
from spinegui.gui.shell.prompts import ask, ask_form, required_text
from spinegui.gui.shell.task_queues import TaskQueues
from spinegui.gui.shell.widgets import tick_box
from spinegui.gui.state.networks import reorient
from spinegui.gui.state.open_film import OpenFilm, OpenShape
from spinegui.gui.state.workspace import Workspace
from spinegui.records import CORNER_POSITIONS, LEVELS, Corner, counted, opposite

_FOR_SHAPE = ("accept_shape", "tool_correct", "level", "snap", "reset_landmarks", "exclude", "delete_shape")
_FOR_FILM = ("facing", "flip", "turn_right", "fit")


def ask_exclusion(parent: QWidget, text: str, exclude: Callable[[str], object]) -> None:
    """Ask why shapes are to be excluded from searches, and give `exclude` the reason."""
    field = QLineEdit(placeholderText="Implant, poor contrast, fused…")

    def accept() -> None:
        exclude(required_text(field, "Give a reason; it is kept with the shape."))

    ask_form(parent, "Exclude from searches", text, {"Reason": field}, accept)


class EditCommands:
    """Binds the commands that change the film on show or its chosen body."""

    def __init__(
        self, actions: Actions, dialogs: Dialogs, queues: TaskQueues, workspace: Workspace, film: FilmPanel
    ) -> None:
        self._actions, self._dialogs, self._queues = actions, dialogs, queues
        self._workspace, self._panel = workspace, film
        bind = actions.bind
        for name in ("undo", "redo"):
            bind(name, partial(workspace.undo_or_redo, redo=name == "redo"), partial(self._name_step, name))
        bind("level", self._on_film(self._ask_level), lambda: (film := self._film()) and film.bodies)
        for name, by in (("levels_up", -1), ("levels_down", 1)):
            bind(
                name,
                self._on_film(partial(self._renumber, by)),
                lambda: (film := self._film()) and any(body.shape.level in LEVELS for body in film.bodies),
            )
        bind(
            "snap",
            self._on_body(self._snap),
            lambda: self._body() and workspace.open_film and workspace.open_film.picture,
        )
        bind(
            "reset_landmarks",
            self._on_body(self._reset_landmarks),
            lambda: (b := self._body()) and b.shape.corrected,
        )
        bind(
            "exclude",
            self._on_body(self._exclude),
            self._body,
            lambda: (b := self._body()) and b.shape.excluded,
        )
        for corner, readable in product(CORNER_POSITIONS, (True, False)):
            bind(
                f"{corner}_{'readable' if readable else 'unreadable'}",
                self._on_body(partial(self._settle, corner, readable)),
                partial(self._would_settle, corner, readable),
            )
        bind("delete_shape", self._on_body(self._delete_shape), self._body)
        bind("facing", self._on_film(self._swap_facing), lambda: (film := self._film()) and film.film.facing)
        bind(
            "flip",
            self._on_film(self._flip),
            self._film,
            lambda: (film := self._film()) and film.film.flipped,
        )
        bind("turn_right", self._on_film(partial(self._turn, 1)), self._film)
        bind("turn_left", self._on_film(partial(self._turn, -1)), self._film)
        bind("delete_film", self._on_film(self._delete_film), self._film)
        film.view.addAction(actions["delete_shape"])
        film.mouse.menu_wanted.connect(self._show_menu)

    def _film(self) -> OpenFilm | None:
        return self._workspace.editable

    def _body(self) -> OpenShape | None:
        return self._workspace.chosen if self._film() else None

    def _on_body(self, do: Callable[[OpenShape], object]) -> Callable[[], object]:
        return lambda: (body := self._body()) and do(body)

    def _on_film(self, do: Callable[[OpenFilm], object]) -> Callable[[], object]:
        return lambda: (film := self._film()) and do(film)

    def _editor(self) -> Callable[[Callable[[Collection], object]], None]:
        """Give a function that edits the film that is on show now, however long its dialog stays open."""
        return partial(self._workspace.edit, collection=film.collection if (film := self._film()) else None)

    def _name_step(self, name: str) -> bool:
        """Put the next step into the text of Undo or Redo, and tell whether the command applies."""
        label = self._workspace.timeline.label(redo=name == "redo")
        self._actions[name].setText(f"{name.capitalize()} {(label or '').lower()}".strip())
        # What is still being saved may leave a step, and the key may be pressed before it has.
        return label is not None or self._queues["edit"].pending > 0

    def _ask_level(self, film: OpenFilm) -> None:
        """Ask for the level of the chosen body, or else of the lowest, from which a lumbar film is counted."""
        body, edit = self._workspace.chosen or film.bodies[-1], self._editor()
        self._workspace.choose(body.id)
        field = QComboBox(editable=True, maxVisibleItems=len(LEVELS))
        field.addItems(LEVELS)
        # Enter takes the entry that is current, whatever text the field shows.
        field.setCurrentIndex(field.findText(body.shape.level or ""))
        field.setCurrentText(body.shape.level or "")
        if typed := field.lineEdit():
            typed.selectAll()
        others = tick_box("Number the film's other bodies from it", checked=True)

        def change() -> None:
            level = field.currentText()
            counting = others.isChecked() and normalise_level(level) in LEVELS
            edit(
                lambda collection: (collection.edit.renumber if counting else collection.edit.set_level)(
                    body.id, level
                )
            )

        which = "the lowest body" if body is film.bodies[-1] else "the chosen body"
        ask_form(
            self._dialogs.window,
            "Change level",
            f"The level of {which}.",
            {"Level": field, "": others},
            change,
        )

    def _renumber(self, by: int, film: OpenFilm) -> None:
        def renumber(collection: Collection) -> None:
            shapes = [shape for shape in collection.shapes_on(film.film.id) if shape.level in LEVELS]
            # A doubtful shape may be no vertebra to count from.
            for shape in sorted(shapes, key=lambda shape: shape.review == "doubtful"):
                if 0 <= (number := LEVELS.index(str(shape.level)) + by) < len(LEVELS):
                    return collection.edit.renumber(shape.id, LEVELS[number])

        self._workspace.edit(renumber)

    def _snap(self, body: OpenShape) -> None:
        if isinstance(tool := self._panel.mouse.tools["edit"], EditTool):
            tool.snap(body)

    def _reset_landmarks(self, body: OpenShape) -> None:
        self._workspace.edit(lambda collection: collection.edit.reset_landmarks(body.id))

    def _would_settle(self, corner: Corner, readable: bool) -> bool:
        """Whether this answer would be news about that corner of the chosen body."""
        if (body := self._body()) is None:
            return False
        return corner in body.shape.unclear if readable else corner not in body.shape.unreadable

    def _settle(self, corner: Corner, readable: bool, body: OpenShape) -> None:
        self._panel.view.corrections.settle(Target(body.collection, body.id, corner), readable)

    def _exclude(self, body: OpenShape) -> None:
        edit = self._editor()

        def exclude(reason: str | None) -> None:
            edit(lambda collection: collection.edit.exclude(body.id, reason))

        if body.shape.excluded:
            exclude(None)
        else:
            ask_exclusion(self._dialogs.window, "The body stays, but is never a match.", exclude)

    def _delete_shape(self, body: OpenShape) -> None:
        said = f"Deleted {body.shape.level or 'the body'}. Undo brings it back."
        self._workspace.edit(
            lambda collection: collection.edit.delete_shape(body.id), lambda _: self._workspace.say(said)
        )

    def _swap_facing(self, film: OpenFilm) -> None:
        film_id = film.film.id
        reorient(
            self._workspace,
            film,
            lambda collection: collection.edit.set_facing(
                film_id, opposite(collection.film(film_id).facing or "left")
            ),
        )

    def _flip(self, film: OpenFilm) -> None:
        self._workspace.edit(lambda collection: collection.edit.flip(film.film.id))

    def _turn(self, quarters: int, film: OpenFilm) -> None:
        """Turn the film clockwise as it is seen, which on a mirrored film is the other way."""
        reorient(
            self._workspace,
            film,
            lambda collection: collection.edit.turn(
                film.film.id, -quarters if film.film.flipped else quarters
            ),
        )

    def _delete_film(self, film: OpenFilm) -> None:
        edit = self._editor()
        text = (
            f"Delete this film with its {counted(len(film.bodies), 'shape')}? Its image file is not touched."
        )
        ask(
            self._dialogs.window,
            text,
            [("Delete", lambda: edit(lambda collection: collection.edit.delete_film(film.film.id)))],
        )

    def _show_menu(self, pointer: Pointer, at: QPoint) -> None:
        tool, actions = self._panel.mouse.tool, self._actions
        if body := tool.body_at(pointer):
            self._workspace.choose(body.id)
        menu = QMenu(self._dialogs.window)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for text, do in tool.menu(pointer):
            menu.addAction(text, do)
        if body:
            menu.addSeparator()
            menu.addActions([actions[name] for name in _FOR_SHAPE])
            menu.addMenu(actions.menu("Corners"))
        menu.addSeparator()
        menu.addActions([actions[name] for name in _FOR_FILM])
        menu.popup(at)
