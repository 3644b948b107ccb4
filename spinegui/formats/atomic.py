"""Writing a file so that a failure leaves an earlier one of that name whole."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from spinegui.errors import ExportError


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """An empty temporary file, with the same ending, that becomes `path` if the block succeeds."""
    target = Path(os.path.realpath(path))
    temporary = target.parent / f".{secrets.token_hex(6)}.partial{path.suffix}"
    try:
        if target.exists() and not (target.is_file() and os.access(target, os.W_OK)):
            raise ExportError(
                f"{path} cannot be replaced: it is read-only or not a file. Choose another name."
            )
        temporary.touch(exist_ok=False)
        yield temporary
        with temporary.open("r+b") as file:
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, temporary)
        temporary.replace(target)
    except OSError as error:
        raise unwritable(path, error) from None
    finally:
        with suppress(OSError):
            temporary.unlink()


def unwritable(path: Path, error: OSError) -> ExportError:
    remedy = (
        "Close it if another program has it open, or choose" if type(error) is PermissionError else "Choose"
    )
    return ExportError(f"{path} cannot be written: {error.strerror or error}. {remedy} another place.")
