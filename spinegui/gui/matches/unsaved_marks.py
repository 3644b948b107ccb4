"""Asking about marks before they would be lost."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from spinegui.collection import Collection
from spinegui.editing.numbering import free_id
from spinegui.gui.shell.prompts import ask
from spinegui.gui.state.members import Members
from spinegui.gui.state.search import Search
from spinegui.gui.state.workspace import Workspace
from spinegui.records import no_progress


def when_marks_are_safe(
    window: QWidget, workspace: Workspace, search: Search, then: Callable[[], object]
) -> None:
    """Call `then` once the user has saved or discarded any marks that would be lost."""
    if not (unsaved := search.unsaved_marks):
        then()
        return

    def save(collection: Collection) -> None:
        for held in unsaved:
            name = free_id(f"Marks on {held.title}", collection.queries.names().__contains__)
            table = Members(collection, held.query.within, None).table(
                no_progress, held.origin.body.collection
            )
            collection.queries.save(name, table.portable(held.origin.complete(held.query, table)), held.marks)

    def saved(_: None) -> None:
        for held in unsaved:
            held.kept = True
        then()

    text = f"Your marks on {'; '.join(held.title for held in unsaved[:5])} are neither saved nor exported."
    choices = [("Discard the marks", then)]
    if can_save := all(workspace.may_hold(held.origin.body) for held in unsaved):
        text += " Once saved, they are under Search > Saved queries."
        choices.insert(0, ("Save", lambda: workspace.edit(save, saved, workspace.required)))
    ask(window, text, choices, default=can_save)
