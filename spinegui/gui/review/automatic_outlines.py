"""Automatic outlining: of the film on show, of all that wait for it, and teaching the networks."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

from spinegui.collection import Collection
from spinegui.gui.shell.actions import Actions
from spinegui.gui.shell.dialogs import Dialogs
from spinegui.gui.shell.preferences import Preferences
from spinegui.gui.shell.prompts import ask, inform, present
from spinegui.gui.shell.report import ReportDialog
from spinegui.gui.shell.task_queues import Failure
from spinegui.gui.state.networks import outline_film
from spinegui.gui.state.review import Review
from spinegui.gui.state.workspace import Workspace
from spinegui.importing.plan import TableJoin
from spinegui.records import Note, Progress

if TYPE_CHECKING:
    from spinegui.detecting.outlining import OutliningReport

OUTLINING_STOPPED = (
    "Outlining was stopped. What was done is kept, and the button under the list of films resumes it."
)
_TEACH = (
    "Teach the outlining from this collection's checked shapes? It takes about five minutes, on this computer.\n\n"
    "Some subjects are set aside to compare the new networks with the present ones. The new ones are kept, in the "
    "collection, only if they do better. No stored outline changes."
)


class AutomaticOutlines:
    """Binds the commands that run and teach the networks, and outlines a bare film when it is shown."""

    def __init__(
        self,
        actions: Actions,
        dialogs: Dialogs,
        preferences: Preferences,
        workspace: Workspace,
        review: Review,
    ) -> None:
        self._actions, self._dialogs, self._preferences = actions, dialogs, preferences
        self._workspace, self._review = workspace, review
        self._left_alone: set[tuple[Collection | None, str]] = set()
        """Films that are not outlined merely by being shown: the user declined, or may have undone it."""
        bind = actions.bind
        bind(
            "outline_film",
            self._outline_shown,
            lambda: (open_film := workspace.editable) and open_film.picture,
        )
        bind("outline_films", lambda: self._outline(review.to_outline), lambda: review.to_outline)
        bind(
            "outline_at_once",
            lambda: preferences.set("outline_at_once", not self._at_once()),
            checked=self._at_once,
        )
        bind("teach", self._offer_teaching, workspace.has_own_collection)
        workspace.film_changed.connect(self._outline_if_bare)
        workspace.opened.connect(self._left_alone.clear)

    def leave_alone(self, film_ids: Sequence[str]) -> None:
        """Keep these films from being outlined merely because they are shown."""
        self._left_alone |= {(self._workspace.collection, film_id) for film_id in film_ids}

    def _outline(self, film_ids: Sequence[str]) -> None:
        """Outline films behind a progress bar. A report comes after Cancel too."""
        collection = self._workspace.required

        def work(progress: Progress) -> "OutliningReport":
            report = collection.outlining.run(collection.outlining.waiting(film_ids), progress=progress)
            collection.prepare_index(progress)
            return report

        def finish(report: "OutliningReport") -> None:
            self.report(report.summary, report.notes)

        self.leave_alone(film_ids)
        self._dialogs.run("Outlining", work, finish, partial(self.report, OUTLINING_STOPPED))

    def report(self, summary: str, notes: Sequence[Note] = (), joins: Sequence[TableJoin] = ()) -> None:
        """Show how an import or an outlining ended, with a button to review whatever waits for that."""

        def show() -> None:
            review = self._actions.choice("review", "Review them") if self._review.to_check else None
            present(ReportDialog(self._dialogs.window, summary, notes, joins, review))

        self._workspace.refresh()
        self._review.when_read(show)

    def _at_once(self) -> bool:
        return self._preferences.get("outline_at_once", True)

    def _outline_if_bare(self) -> None:
        open_film = self._workspace.editable
        if (
            not (open_film and open_film.picture and self._at_once())
            or open_film.bodies
            or open_film.film.outlined
        ):
            return
        if (open_film.collection, open_film.film.id) not in self._left_alone:
            self._outline_shown(lambda error: self._workspace.say(str(error)))

    def _outline_shown(self, failed: Failure | None = None) -> None:
        workspace, open_film = self._workspace, self._workspace.editable
        assert open_film is not None
        key = (open_film.collection, open_film.film.id)

        def work(collection: Collection) -> str | None:
            if not workspace.shows(*key):
                return None  # The user only passed it on the way through the list.
            return outline_film(workspace, open_film, collection)

        def done(outcome: str | None) -> None:
            if outcome is None:
                self._left_alone.discard(key)
            else:
                workspace.say(outcome)

        self._left_alone.add(key)
        workspace.edit(work, done, failed=failed)
        workspace.note_outlining(open_film)

    def _offer_teaching(self) -> None:
        collection = self._workspace.required
        choices = [
            (
                "Teach",
                lambda: self._change_model(lambda progress: collection.outlining.teach(progress=progress)),
            )
        ]
        if collection.model_data():
            reset = partial(self._change_model, lambda progress: collection.outlining.reset_model())
            choices.append(("Go back to the shipped model", reset))
        ask(self._dialogs.window, _TEACH, choices)

    def _change_model(self, work: Callable[[Progress], object]) -> None:
        self._dialogs.run(
            "Teaching",
            lambda progress: str(work(progress)),
            lambda report: inform(self._dialogs.window, report),
        )
