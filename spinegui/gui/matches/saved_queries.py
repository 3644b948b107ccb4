"""Saving a query, and running it again."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QLineEdit, QListWidget

from spinegui.collection import Collection
from spinegui.collection.saved_queries import SavedQuery
from spinegui.errors import InputError, QueryError
from spinegui.gui.matches.navigation import Navigation
from spinegui.gui.matches.panel import ResultsPanel
from spinegui.gui.shell.actions import Actions
from spinegui.gui.shell.dialogs import Dialogs
from spinegui.gui.shell.prompts import Form, ask, ask_form, present, required_text
from spinegui.gui.shell.widgets import button
from spinegui.gui.state.members import collection_of
from spinegui.gui.state.open_film import OpenShape, unstored_body
from spinegui.gui.state.page import Origin
from spinegui.gui.state.search import Search
from spinegui.gui.state.workspace import Workspace
from spinegui.store.upright import sketched_contour


class SavedQueryCommands:
    """Binds the commands that save a query and list the saved ones."""

    def __init__(
        self,
        actions: Actions,
        dialogs: Dialogs,
        workspace: Workspace,
        search: Search,
        results: ResultsPanel,
        navigation: Navigation,
    ) -> None:
        self._dialogs, self._workspace, self._search = dialogs, workspace, search
        self._results, self._navigation = results, navigation
        self._name = ""
        bind = actions.bind
        bind("save_query", partial(self._with_saved, self._ask_name), lambda: search.page)
        bind("saved_queries", partial(self._with_saved, self._list_saved), workspace.has_collection)

    def _with_saved(self, then: Callable[[list[str]], object]) -> None:
        names = self._workspace.required.queries.names
        self._dialogs.run("Reading the saved queries", lambda progress: names(), then)

    def _ask_name(self, names: list[str]) -> None:
        if (page := self._search.page) is None:
            return
        if not self._workspace.may_hold(page.origin.body):
            raise InputError("Your own outlines never go into the demo. Add this film to a collection first.")
        query, collection, own = page.portable, self._workspace.required, self._search.mark_set
        marked = {held: dict(held.marks) for held in self._search.marks_on(page.origin.body)}
        marks = dict(self._search.marks)
        others = {held.query.spans: each for held, each in marked.items() if held is not own}
        field = QLineEdit(self._name if self._name in names else self._results.header.title.text())
        field.selectAll()

        def save(name: str) -> None:
            def saved(_: None) -> None:
                self._name = name
                for held, each in marked.items():
                    self._search.marks_kept(held, each)
                self._workspace.say(f"Saved the query “{name}”.")

            self._workspace.edit(
                lambda collection: collection.queries.save(name, query, marks, others), saved, collection
            )

        def accept() -> None:
            name = required_text(field, "Give the query a name.")
            if name in names:
                ask(
                    self._dialogs.window,
                    f"Replace the saved query “{name}”?",
                    [("Replace", partial(save, name))],
                )
            else:
                save(name)

        text = "It is kept in the collection, with its spans, filters and marks."
        ask_form(self._dialogs.window, "Save query", text, {"Name": field}, accept)

    def _list_saved(self, names: list[str]) -> None:
        if not names:
            raise QueryError("No query has been saved yet. Search > Save query keeps the search on show.")
        collection, listing = self._workspace.required, QListWidget()
        listing.addItems(names)
        listing.setCurrentRow(0)
        form = Form(self._dialogs.window, "Saved queries", "", {"": listing}, "Run")

        def run() -> None:
            if item := listing.currentItem():
                name = item.text()
                self._dialogs.run(
                    "Reading the query", lambda progress: _read_saved(collection, name), self._rerun
                )

        def delete() -> None:
            if item := listing.takeItem(listing.currentRow()):
                name = item.text()
                self._workspace.edit(
                    lambda collection: collection.queries.delete(name), collection=collection
                )

        form.on_accept = run
        form.buttons.addButton(button("Delete", delete), form.buttons.ButtonRole.ResetRole)
        listing.itemDoubleClicked.connect(form.accept)
        present(form)

    def _rerun(self, found: tuple[SavedQuery, Origin]) -> None:
        (saved, origin), search = found, self._search
        self._navigation.remember()
        self._name = saved.name
        search.restore(origin, replace(saved.query, sketch=None), saved.remarks)
        for spans, marks in ((saved.query.spans, saved.marks), *saved.other_marks.items()):
            search.take_saved_marks(spans, marks)
        self._navigation.to_query()


def _read_saved(collection: Collection, name: str) -> tuple[SavedQuery, Origin]:
    """Read a saved query with its origin. A sketch whose shape is not in the collection stands by itself."""
    saved = collection.queries.get(name)
    query, table = saved.query, collection.table_for(saved.query.within)
    sketched = sketched_contour(query.sketch) if query.sketch else None
    if (row := table.row(query.shape_id)) is not None and (shape := table.shapes([row])[0]):
        return saved, Origin(OpenShape.of(shape, collection_of(table, table.member_numbers[row])), sketched)
    if not (sketched and query.sketch):
        raise QueryError(f"{query.shape_id}, which this query searches from, has been deleted.")
    return saved, Origin(unstored_body(query.shape_id, sketched), neighbour=query.sketch.neighbour)
