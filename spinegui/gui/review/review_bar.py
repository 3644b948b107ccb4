"""Above the film during a review: what is left, and the keys."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from spinegui.gui.shell.actions import Actions
from spinegui.gui.shell.widgets import OneLine, action_button, button, row
from spinegui.gui.state.review import Review
from spinegui.records import counted


class ReviewBar(QWidget):
    """The count of films that are left, with buttons for the levels and for accepting."""

    def __init__(self, review: Review, actions: Actions) -> None:
        super().__init__()
        self._review = review
        self.counter = OneLine()
        levels = [action_button(actions[name], text=False) for name in ("level", "levels_up", "levels_down")]
        keys = [
            action_button(actions[name], role="key") for name in ("accept_film", "accept_all", "skip_film")
        ]
        done = button("Stop", review.stop)
        done.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setLayout(layout := row(self.counter, *levels, *keys, done, spacing=4))
        layout.setContentsMargins(10, 2, 6, 4)
        layout.setStretch(0, 1)
        review.changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        self.counter.setText(f"{counted(len(self._review.to_check), 'film')} left")
        self.setVisible(self._review.active)
