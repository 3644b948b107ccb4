"""The program as a whole: which words open the window, what it loads, and odd terminals."""

import errno
import os
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace

import pytest

from spinegui import Collection, __version__
from spinegui.errors import SpineError
from tests.making import shape_rows, write_outlines, write_rows

PROGRAM = [sys.executable, "-m", "spinegui"]
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal or POSIX signals")


@pytest.fixture
def window(monkeypatch):
    """Stands in for the window, and notes what it was opened on."""
    module = SimpleNamespace(opened=[], launch=lambda path: module.opened.append(path) or 0)
    monkeypatch.setitem(sys.modules, "spinegui.gui.launch", module)
    return module


def test_no_command_opens_the_window(run, window, tmp_path):
    (tmp_path / "films").mkdir()
    run("")
    run("films")
    assert window.opened == [None, Path("films")]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("serach", "No such command"),
        ("serach a.spine b", "No such command"),
        ("a.spine", "no file or folder"),
    ],
)
def test_a_misspelt_command_gives_usage(run, window, line, cause):
    stderr = run(line, status=2).stderr
    assert cause in stderr
    assert "Usage:" in stderr
    assert window.opened == []


def test_a_window_that_cannot_start_says_why(run, window):
    def fail(path, **keywords):
        raise SpineError("Install libEGL.")

    window.launch = fail
    assert run("", status=1).stderr == "Error: Install libEGL.\n"


def test_version(run):
    assert run("--version").stdout == f"spinegui {__version__}\n"


def test_an_unexpected_system_error_is_a_message(run, monkeypatch):
    def fail(path, **keywords):
        raise OSError(errno.EIO, "Input/output error", "study.spine")

    monkeypatch.setattr(Collection, "open", fail)
    assert run("info study.spine", status=1).stderr == "Error: study.spine: Input/output error.\n"


def loaded_by(lines, folder):
    script = (
        "import sys; from spinegui.cli import main\n"
        "for line in sys.argv[1:]: assert not main(line.split(), standalone_mode=False), line\n"
        "print(*sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", script, *lines], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return set(done.stdout.splitlines()[-1].split())


def test_help_loads_nothing_heavy(tmp_path):
    assert not loaded_by(["--help", "search --help"], tmp_path) & {"numpy", "rich", "PySide6"}


def test_a_search_loads_only_what_it_needs(study, tmp_path):
    loaded = loaded_by(["search study.spine F000_L1 --part anterior -o a.csv"], tmp_path)
    assert "numpy" in loaded
    assert not loaded & {"matplotlib", "polars", "pydicom", "shapely", "PySide6"}


def test_no_command_loads_qt(study, tmp_path):
    lines = [
        "import new.spine outlines.csv",
        "search study.spine F000_L1 --part anterior --top 2 -o a.png --save kept",
        "batch study.spine kept",
        "info study.spine",
        "export study.spine grades.csv --as grades",
        "grades study.spine new.spine",
        "evaluate study.spine --part anterior --label sex --max-queries 4 -o b.png",
        "locate study.spine images",
    ]
    loaded = loaded_by(lines, tmp_path)
    assert "matplotlib" in loaded
    assert not loaded & {"PySide6", "matplotlib.pyplot", "spinegui.gui"}


@pytest.fixture
def odd_ids(run, tmp_path):
    ids = ["q", "腰椎 à", "[/bold]", "\x1b]0;title\x07"]
    rows = [{**row, "shape_id": text, "年齢": 1} for row, text in zip(shape_rows(1), ids, strict=True)]
    write_outlines(tmp_path / "a.csv", rows)
    run("import study.spine a.csv")


def test_a_standard_output_that_is_not_utf_8(odd_ids):
    def output(line):
        environment = {**os.environ, "PYTHONIOENCODING": "cp1252"}
        return subprocess.run(
            [*PROGRAM, *line.split()], env=environment, capture_output=True, check=True
        ).stdout

    assert "腰椎 à" in output("search study.spine q --part whole").decode("utf-8")
    assert rb"\u5e74\u9f62" in output("info study.spine")


def test_a_closed_pipe_ends_quietly(study, tmp_path):
    reader, writer = os.pipe()
    os.close(reader)
    line = ["search", "study.spine", "F000_L1", "--part", "whole"]
    done = subprocess.run([*PROGRAM, *line], cwd=tmp_path, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (1, b"")


def on_a_terminal(line, folder, interrupt_at=None):
    """The exit status and all that was shown. Ctrl-C is sent once `interrupt_at` has been."""
    ours, theirs = os.openpty()
    environment = {**os.environ, "TERM": "xterm", "PYTHONIOENCODING": "utf-8"}
    shown = b""
    with subprocess.Popen(
        [*PROGRAM, *line.split()], cwd=folder, env=environment, stdout=theirs, stderr=theirs
    ) as child:
        os.close(theirs)
        with suppress(OSError):  # Linux ends a terminal's output with an error.
            while piece := os.read(ours, 4096):
                shown += piece
                if interrupt_at and interrupt_at.encode() in shown:
                    child.send_signal(signal.SIGINT)
                    interrupt_at = None
    os.close(ours)
    return child.returncode, shown.decode()


@posix_only
def test_a_terminal_shows_users_text_as_text(odd_ids, tmp_path):
    status, shown = on_a_terminal("search study.spine q --part whole", tmp_path)
    assert status == 0
    assert all(text in shown for text in ("rank  shape_id", "腰椎 à", "[/bold]", r"\x1b]0;title\x07"))


@posix_only
def test_ctrl_c_stops_a_batch(study, tmp_path):
    write_rows(tmp_path / "q.csv", [{"shape_id": "F000_L1", "part": "whole"}] * 5000)
    (tmp_path / "a.csv").write_text("earlier")
    status, shown = on_a_terminal("batch study.spine q.csv -o a.csv", tmp_path, interrupt_at="Searching")
    assert (status, "Cancelled." in shown, "Traceback" in shown) == (1, True, False)
    assert (tmp_path / "a.csv").read_text() == "earlier"


def test_ctrl_c_while_indexing_keeps_the_import_and_its_refusals(run, tmp_path, monkeypatch):
    write_outlines(tmp_path / "a.csv", shape_rows(2))
    monkeypatch.setattr(Collection, "prepare_index", lambda *_: signal.raise_signal(signal.SIGINT))
    (tmp_path / "broken.json").write_text('{"shapes": [{"points": [[1,')
    stderr = run("import new.spine a.csv broken.json", status=1).stderr
    assert "The import is saved" in stderr
    assert "broken.json" in stderr
    assert "Shapes: 8" in run("info new.spine").stdout


def test_ctrl_c_in_a_first_import_leaves_nothing_even_if_a_library_swallows_it(run, tmp_path, monkeypatch):
    write_outlines(tmp_path / "a.csv", shape_rows(2))
    run_import = Collection.run_import

    def interrupted(*arguments, **keywords):
        with suppress(KeyboardInterrupt):
            signal.raise_signal(signal.SIGINT)
        return run_import(*arguments, **keywords)

    monkeypatch.setattr(Collection, "run_import", interrupted)
    assert run("import new.spine a.csv", status=1).stderr == "Cancelled.\n"
    assert [path.name for path in tmp_path.iterdir()] == ["a.csv"]
