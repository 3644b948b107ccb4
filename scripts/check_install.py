"""Installs the last commit into a clean environment outside the checkout, and uses it there.

It checks that every file of the package is installed, that a first start of the window reaches the demo, and
that `spinegui demo` and a search run.
"""

import argparse
import csv
import os
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

from run import IN_ENVIRONMENT, ROOT


def _run(*command: str | Path) -> str:
    done = subprocess.run(command, stdout=subprocess.PIPE, encoding="utf-8")
    if done.returncode:
        sys.exit(f"{done.stdout}Exit status {done.returncode}: {' '.join(map(str, command))}")
    return done.stdout


def _install(python: Path, source: str) -> None:
    pip, requirement = (python, "-m", "pip", "--quiet"), f"git+{ROOT.as_uri()}"
    if source == "wheel":
        # From a clone: what an earlier build left in the checkout could make up for a missing setting.
        _run("git", "clone", "--quiet", ROOT, "clone")
        _run(*pip, "wheel", "--no-deps", "--wheel-dir", "wheels", "./clone")
        (requirement,) = map(str, Path("wheels").glob("*.whl"))
    _run(*pip, "install", "--no-compile", requirement)


def _check_files(python: Path) -> None:
    libraries = Path(_run(python, "-c", "import sysconfig; print(sysconfig.get_path('purelib'))").strip())
    committed = _run("git", "-C", ROOT, "ls-tree", "-r", "--name-only", "HEAD", "spinegui").splitlines()
    if missing := [name for name in committed if not (libraries / name).is_file()]:
        sys.exit(f"Not installed (see package-data in pyproject.toml): {', '.join(missing)}")
    guide = _run(python, "-c", "from spinegui.gui.shell.help_dialogs import guide_path; print(guide_path())")
    if not (Path(guide.strip()).parent / "../resources/screenshots/demo.jpg").is_file():
        sys.exit("The guide's pictures are not installed (see data-files in pyproject.toml).")
    print(f"All {len(committed)} files of the package are installed.", flush=True)


def _check_search(python: Path) -> None:
    program = python.with_name("spinegui")
    _run(program, "demo", "demo")
    shape = _run(python, "-c", "from spinegui.demo import FIRST_QUERY; print(FIRST_QUERY.shape_id)").strip()
    table = _run(program, "search", "demo/demo.spine", shape, "--part", "anterior-superior", "--top", "20")
    distances = [float(row["distance"]) for row in csv.DictReader(table.splitlines())]
    if len(distances) != 20 or distances != sorted(distances):
        sys.exit(f"The search did not give 20 ranked matches:\n{table}")
    print("`spinegui demo` and `spinegui search` gave 20 ranked matches.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", choices=["wheel", "git"], help="a built wheel, or the checkout's git URL")
    parser.add_argument("--platform", default="offscreen", help="Qt's platform: xcb for an X server")
    options = parser.parse_args()
    os.environ["QT_QPA_PLATFORM"] = options.platform
    os.environ.pop("PYTHONPATH", None)
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        try:
            venv.create("environment", with_pip=True)
            python = Path("environment", IN_ENVIRONMENT).absolute()
            _install(python, options.source)
            _check_files(python)
            print(_run(python, ROOT / "scripts/check_first_start.py", options.platform), end="", flush=True)
            _check_search(python)
        finally:
            os.chdir(ROOT)  # Windows cannot delete the current folder.


if __name__ == "__main__":
    main()
