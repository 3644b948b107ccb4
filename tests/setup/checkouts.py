"""A checkout with the real scripts and a stand-in package, which installs without a network."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

_PROJECT = '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n'
_BACKEND = """
import pathlib, time, zipfile

def build_editable(folder, config_settings=None, metadata_directory=None):
    here, name = pathlib.Path.cwd(), "spinegui-1-py3-none-any.whl"
    with open("builds", "a") as builds:
        builds.write("+")
    deadline = time.monotonic() + 120
    while (here / "hold").exists() and time.monotonic() < deadline:
        time.sleep(0.05)
    with zipfile.ZipFile(pathlib.Path(folder, name), "w") as wheel:
        wheel.writestr("spinegui.pth", str(here))
        about = "Metadata-Version: 2.1\\nName: spinegui\\nVersion: 1\\nProvides-Extra: test\\n"
        wheel.writestr("spinegui-1.dist-info/METADATA", about)
        wheel.writestr("spinegui-1.dist-info/WHEEL", "Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\n")
        wheel.writestr("spinegui-1.dist-info/RECORD", "")
    return name
"""
_REPORT = (
    "import json, os, sys\nprint(json.dumps([sys.argv[1:], os.getcwd(), os.environ['QT_QPA_PLATFORM']]))\n"
)
_PROGRAM = f"""
import sys, time
if sys.argv[1:] == ["wait"]:
    try:
        print("waiting", flush=True)
        time.sleep(120)
    except KeyboardInterrupt:
        sys.exit(42)
{_REPORT}
sys.exit(7 if "fail" in sys.argv else 0)
"""
_FILES = {
    "pyproject.toml": _PROJECT,
    "backend.py": _BACKEND,
    "builds": "",
    "pytest.py": _REPORT,
    "spinegui/__init__.py": "",
    "spinegui/__main__.py": _PROGRAM,
    "spinegui/demo.py": "def write_demo(folder, films): pass",
    "spinegui/matching.py": "def warm_up(): print('warmed up')",
}
_REAL = (
    *("scripts/run.py", "scripts/install_desktop_entry.py", "resources/spinegui.desktop"),
    *("spinegui/errors.py", "spinegui/gui/system_check.py", "spinegui/gui/shell/icon.svg"),
)


class Checkout:
    def __init__(self, root):
        self.root = root
        for name, text in (_FILES | {name: (ROOT / name).read_text("utf-8") for name in _REAL}).items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_text(text, "utf-8")

    @property
    def builds(self):
        """How often pip has installed the package."""
        return len((self.root / "builds").read_text())

    def start(self, *arguments, script="run.py", cwd=None, **variables):
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("PIP_")}
        return subprocess.Popen(
            [sys.executable, self.root / "scripts" / script, *arguments],
            cwd=cwd or self.root.parent,
            env=inherited | {"PIP_CONFIG_FILE": os.devnull, "PIP_NO_INDEX": "1"} | variables,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )

    def run(self, *arguments, **how):
        """(exit status, standard output, standard error)"""
        process = self.start(*arguments, **how)
        output, errors = process.communicate(timeout=300)
        return process.returncode, output, errors

    def move(self, name):
        self.root = Path(shutil.move(self.root, self.root.with_name(name)))
