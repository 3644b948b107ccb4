"""Puts spinegui, with its icon, into this user's application menu on Linux."""

import argparse
import os
import re
import shutil
import sys
from pathlib import Path

import run


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--remove", action="store_true", help="take it out again")
    remove = parser.parse_args().remove
    if sys.platform in ("win32", "darwin"):
        sys.exit("Desktop entries are for Linux. Make a shortcut to the `spinegui` program instead.")
    data = Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share")
    entry, icon = data / "applications/spinegui.desktop", data / "icons/hicolor/scalable/apps/spinegui.svg"
    text = (run.ROOT / "resources/spinegui.desktop").read_text("utf-8")
    try:
        if remove:
            entry.unlink(missing_ok=True)
            icon.unlink(missing_ok=True)
        else:
            text = text.replace("Exec=spinegui", f"Exec={_quoted(_program())}")
            entry.parent.mkdir(parents=True, exist_ok=True)
            icon.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(run.ROOT / "spinegui/gui/shell/icon.svg", icon)
            entry.write_text(text, "utf-8")
    except OSError as error:
        sys.exit(f"Cannot change {error.filename}: {error.strerror}.")
    print(f"{'Removed' if remove else 'Wrote'} {entry} and {icon}.")


def _program() -> Path:
    """The `spinegui` on PATH, else this checkout's. A menu has a PATH of its own, so it needs the full name."""
    installed = shutil.which("spinegui")
    if not installed:
        run.prepare()
    return Path(installed or run.PYTHON.with_name("spinegui")).absolute()


def _quoted(program: Path) -> str:
    """A desktop entry escapes twice: once for the argument, and once for the value that holds it."""
    argument = re.sub(r'["`$\\]', r"\\\g<0>", str(program))
    return '"' + argument.replace("\\", "\\\\").replace("%", "%%") + '"'


if __name__ == "__main__":
    main()
