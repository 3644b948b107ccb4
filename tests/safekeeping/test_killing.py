import os
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.skipif(not hasattr(os, "fork"), reason="this system has no fork")
def test_a_hundred_kills_lose_nothing(tmp_path):
    command = [sys.executable, "-m", "tests.safekeeping.killing", tmp_path, "100"]
    struck = subprocess.check_output(command, text=True, cwd=Path(__file__).parents[2]).split()
    assert set(struck) >= {"import", "edit", "index", "journal"}
