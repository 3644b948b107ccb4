"""Runs the tests on the lowest version of each library that pyproject.toml allows.

python3 scripts/check_lower_bounds.py [ARGUMENTS FOR PYTEST]
"""

import os
import subprocess
import sys
import tempfile
import tomllib
import venv
from pathlib import Path

from run import IN_ENVIRONMENT, ROOT


def main() -> int:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    wanted = project["dependencies"] + project["optional-dependencies"]["test"]
    lowest = [requirement.replace(">=", "==") for requirement in wanted]
    with tempfile.TemporaryDirectory() as folder:
        venv.create(folder, with_pip=True)
        python = Path(folder, IN_ENVIRONMENT)
        subprocess.run([python, "-m", "pip", "install", "-q", "--editable", ROOT, *lowest], check=True)
        # An older numba would overwrite the checkout's compiled kernels.
        variables = os.environ | {"NUMBA_CACHE_DIR": str(Path(folder, "kernels"))}
        return subprocess.run([python, "-m", "pytest", *sys.argv[1:]], cwd=ROOT, env=variables).returncode


if __name__ == "__main__":
    sys.exit(main())
