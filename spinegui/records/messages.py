"""What long work tells its caller: progress while it runs, and notes at its end."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

Progress = Callable[[str, int, int], None]
"""Called with (what is being done, done, total or 0 if unknown). It raises `Cancelled` to stop the work."""


def no_progress(stage: str, done: int, total: int) -> None:
    """Do nothing, as the `Progress` of a caller that does not watch."""


@dataclass(frozen=True, slots=True)
class Note:
    """One line of an import's report."""

    kind: Literal["repaired", "passed over", "left out", "doubtful", "refused", "remark"]
    """Only `refused` makes an import count as failed in part."""
    subject: str
    """The file, film or shape concerned."""
    cause: str

    def __str__(self) -> str:
        return f"{self.subject}: {self.cause}"


def counted(count: int, noun: str) -> str:
    """Write a count with its noun, as in "1 film" or "1,200 films"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
