"""Writing files so that a failure leaves the earlier ones of those names whole."""

import os
import re
import secrets
import shutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from spinegui.errors import ExportError


class Stage:
    """Drafts of files, each hidden beside the file that it is to become."""

    def __init__(self) -> None:
        self._drafts: dict[Path, Path | None] = {}
        self._hidden: set[Path] = set()
        self.current = Path()
        """The file being worked on, for an error's message."""

    def __call__(self, path: Path, content: bytes = b"") -> Path:
        """Make a file with this content, and with the same ending, that is to become `path`."""
        target = self._target(path)
        self._drafts[target] = draft = self._hide(target)
        with draft.open("xb") as file:
            file.write(content)
        return draft

    def remove(self, path: Path) -> None:
        """Have `path` deleted when the drafts take their places."""
        self._drafts[self._target(path)] = None

    def commit(self) -> None:
        """Move all the drafts into place, or none. Staging the largest file last spares it a safety copy."""
        done: dict[Path, Path | None] = {}
        try:
            for target, draft in self._drafts.items():
                self.current, earlier = target, None
                exists = target.exists()
                if exists and len(done) + 1 < len(self._drafts):
                    shutil.copy2(target, earlier := self._hide(target))
                if draft is None:
                    target.unlink(missing_ok=True)
                else:
                    # Flushing thousands of new files would take minutes, and none replaces anything.
                    if exists or len(self._drafts) <= 2:
                        with draft.open("r+b") as file:
                            os.fsync(file.fileno())
                    if exists:
                        shutil.copymode(target, draft)
                    draft.replace(target)
                    self._hidden.remove(draft)
                done[target] = earlier
        except BaseException:
            for target, earlier in done.items():
                with suppress(OSError):
                    if earlier:
                        earlier.replace(target)
                    else:
                        target.unlink()
            raise

    def clear(self) -> None:
        for path in self._hidden:
            with suppress(OSError):
                path.unlink()

    def _target(self, path: Path) -> Path:
        self.current = path
        if not os.path.lexists(path):
            return path
        target = Path(os.path.realpath(path)) if path.is_symlink() else path
        if target.exists() and not (target.is_file() and os.access(target, os.W_OK)):
            raise ExportError(
                f"{path} cannot be replaced: it is read-only or not a file. Choose another name."
            )
        return target

    def _hide(self, target: Path) -> Path:
        hidden = target.with_name(f".{_stem(target)}{secrets.token_hex(4)}.partial{target.suffix}")
        self._hidden.add(hidden)
        return hidden


@contextmanager
def replacing_together() -> Iterator[Stage]:
    """Stage files that all become their targets if the block succeeds. Otherwise none does."""
    stage = Stage()
    try:
        yield stage
        stage.commit()
    except OSError as error:
        raise unwritable(stage.current, error) from None
    finally:
        stage.clear()


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Give an empty temporary file, with the same ending, that becomes `path` if the block succeeds."""
    with replacing_together() as stage:
        yield stage(path)


def is_draft(path: Path) -> bool:
    """Whether this is a file that a `Stage` is writing, or that one left when its program was killed."""
    return re.fullmatch(r"\.[0-9a-f]{16}\.partial(\.\w+)?", path.name) is not None


def remove_drafts(path: Path) -> None:
    """Delete what killed programs have left of their attempts to write `path`."""
    with suppress(OSError):
        for draft in filter(is_draft, path.parent.glob(f".{_stem(path)}*")):
            draft.unlink()


def _stem(path: Path) -> str:
    """Begin the name of each draft of `path`, in eight characters whatever that name's length."""
    return f"{zlib.crc32(os.fsencode(path.name)):08x}"


def unwritable(path: Path, error: OSError) -> ExportError:
    remedy = (
        "Close it if another program has it open, or choose" if type(error) is PermissionError else "Choose"
    )
    return ExportError(f"{path} cannot be written: {error.strerror or error}. {remedy} another place.")
