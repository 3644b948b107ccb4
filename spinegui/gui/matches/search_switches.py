"""The switches above the grid that narrow or steer a search in one click."""

from functools import partial

from spinegui.gui.matches.panel import ResultsPanel
from spinegui.gui.shell.actions import Actions
from spinegui.gui.shell.preferences import Preferences
from spinegui.gui.state.search import LIKENESSES, Search, rule_like

_CHECKED = "review=checked"


class SearchSwitches:
    """Binds the switches above the grid."""

    def __init__(
        self, actions: Actions, preferences: Preferences, search: Search, results: ResultsPanel
    ) -> None:
        self._preferences, self._search, self._results = preferences, search, results
        self._marked = False
        bind = actions.bind
        bind("checked_only", partial(self._toggle, _CHECKED), checked=lambda: _CHECKED in search.query.where)
        for name in LIKENESSES:
            bind(
                f"same_{name}",
                partial(self._toggle_same, name),
                partial(self._rule, name),
                partial(self._is_same, name),
            )
        search.follows_marks = preferences.get("follow_marks", False)
        bind("follow_marks", self._toggle_following, checked=lambda: search.follows_marks)
        search.followed.connect(self._note_mark)
        search.answered.connect(self._go_to_unmarked)

    def _rule(self, name: str) -> str | None:
        return rule_like(self._search.origin, name)

    def _is_same(self, name: str) -> bool:
        return self._rule(name) in self._search.query.where

    def _toggle(self, rule: str) -> None:
        where = self._search.query.where
        self._search.ask(where=tuple(r for r in where if r != rule) if rule in where else (*where, rule))

    def _toggle_same(self, name: str) -> None:
        if rule := self._rule(name):
            self._search.alike.add(name)
            self._toggle(rule)

    def _toggle_following(self) -> None:
        search = self._search
        search.follows_marks = not search.follows_marks
        self._preferences.set("follow_marks", search.follows_marks)
        search.follow_marks()

    def _note_mark(self) -> None:
        self._marked = True

    def _go_to_unmarked(self) -> None:
        """Select the best match that has no mark, once a mark has moved the ranking."""
        if self._marked:
            self._marked, grid, marks = False, self._results.active_grid, self._search.marks
            unmarked = (n for n, tile in enumerate(grid.tiles) if tile.match and tile.key not in marks)
            grid.selection.go_to(next(unmarked, -1))
