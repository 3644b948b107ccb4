import shlex

import pytest
from click.testing import CliRunner

from spinegui.cli import main
from tests.making import make_collection


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Runs a command line in `tmp_path`, and checks its exit status."""
    monkeypatch.chdir(tmp_path)

    def invoke(line, status=0):
        outcome = CliRunner().invoke(main, shlex.split(line), prog_name="spinegui", catch_exceptions=False)
        assert outcome.exit_code == status, outcome.output
        return outcome

    return invoke


@pytest.fixture
def study(tmp_path):
    with make_collection(tmp_path, films=10, images=True) as collection:
        yield collection
