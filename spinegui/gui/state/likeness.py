"""The filters "same level" and "same region", which change with the query's shape."""

from collections.abc import Set

from spinegui.gui.state.page import Origin
from spinegui.records import region_of
from spinegui.table.filters import Filter

LIKENESSES = ("region", "level")


def rule_like(origin: Origin | None, name: str) -> str | None:
    """The filter for the query's own level or region, such as `level=L3`. None if that is not known."""
    level = origin.body.shape.level if origin else None
    value = level if name == "level" else region_of(level)
    return str(Filter(name, "=", (value,))) if value else None


def rules_in_step(
    where: tuple[str, ...], alike: Set[str], old: Origin | None, new: Origin
) -> tuple[str, ...]:
    """The filters `where`, with those that were taken from `old` now taken from `new`."""
    swaps = {rule_like(old, name): rule_like(new, name) for name in alike}
    return tuple(dict.fromkeys(filter(None, (swaps.get(rule, rule) for rule in where))))
