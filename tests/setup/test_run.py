import errno
import json
import os
import runpy
import signal
import socket
import sys
import time
from pathlib import Path

import pytest

from tests.setup.checkouts import ROOT, Checkout

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    """Every test leaves it installed."""
    made = Checkout(tmp_path_factory.mktemp("set-up") / "my spine [copy]")
    made.first_start = made.run("--version")
    return made


def test_the_first_start_installs_and_compiles_and_keeps_standard_output_for_the_program(checkout):
    status, output, errors = checkout.first_start
    assert (status, json.loads(output)[0]) == (0, ["--version"])
    assert errors.index("Installing spinegui") < errors.index("Compiling") < errors.index("warmed up")


def test_a_later_start_only_passes_on_the_arguments_the_folder_and_the_status(checkout, tmp_path):
    (tmp_path / "json.py").write_text("raise SystemExit('a file of the user was imported')")
    builds, arguments = checkout.builds, ["fail", "../a film.dcm", "", "*"]
    status, output, errors = checkout.run(*arguments, cwd=tmp_path)
    assert (status, errors, checkout.builds) == (7, "", builds)
    assert json.loads(output)[:2] == [arguments, str(tmp_path)]


@posix_only
def test_ctrl_c_reaches_the_program(checkout):
    with checkout.start("wait") as process:
        assert process.stdout.readline() == "waiting\n"
        process.send_signal(signal.SIGINT)
        assert (process.wait(60), process.stderr.read()) == (42, "")


def test_tests_run_offscreen_in_the_checkout_unless_a_relative_path_is_given(checkout, tmp_path):
    (tmp_path / "test_it.py").touch()
    for argument, folder in (("-x", checkout.root), ("test_it.py::test_one", tmp_path)):
        _, output, _ = checkout.run("test", argument, cwd=tmp_path, QT_QPA_PLATFORM="xcb")
        arguments, cwd, platform = json.loads(output)
        assert (arguments[-1], cwd, platform) == (argument, str(folder), "offscreen")


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux lacks Qt's libraries")
def test_tests_without_a_library_give_the_install_command(checkout, tmp_path):
    (tmp_path / "libEGL.so.1").touch()
    status, output, errors = checkout.run("test", LD_LIBRARY_PATH=str(tmp_path))
    assert (status, output) == (1, "")
    assert "libEGL.so.1" in errors and "sudo " in errors and "Traceback" not in errors


def test_a_moved_checkout_is_installed_again(checkout):
    checkout.move("moved")
    assert checkout.run()[0] == 0


def test_without_a_network_new_requirements_get_a_message_and_the_old_install_stays(checkout):
    project = checkout.root / "pyproject.toml"
    before = project.read_text()
    project.write_text(before.replace("requires = []", 'requires = ["setuptools"]'))
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        index = f"http://127.0.0.1:{deaf.getsockname()[1]}"
        status, _, errors = checkout.run(PIP_NO_INDEX="0", PIP_INDEX_URL=index, no_proxy="*")
    project.write_text(before)
    assert status == 1 and "Connect to the network" in errors
    assert checkout.run()[::2] == (0, "")


@posix_only
def test_a_running_install_is_left_alone_and_a_killed_one_is_made_afresh(checkout):
    project, hold, builds = checkout.root / "pyproject.toml", checkout.root / "hold", checkout.builds
    before = project.read_text()
    project.write_text(before + "# changed\n")
    hold.touch()
    with checkout.start() as process:
        while checkout.builds == builds:
            assert process.poll() is None, process.stderr.read()
            time.sleep(0.05)
        second = checkout.run()
        os.killpg(process.pid, signal.SIGKILL)
    assert second[0] == 1 and "Another start" in second[2]

    hold.unlink()
    project.write_text(before)
    (half_written := checkout.root / ".venv/lib/half-written").touch()
    assert checkout.run()[0] == 0
    assert not half_written.exists()


def test_a_python_without_ensurepip_gets_the_install_command(tmp_path):
    (tmp_path / "ensurepip.py").write_text("raise ModuleNotFoundError('ensurepip')")
    status, _, errors = Checkout(tmp_path / "checkout").run(PYTHONPATH=str(tmp_path))
    assert status == 1 and errors.endswith(f"sudo apt install python3.{sys.version_info.minor}-venv\n")


def test_an_old_python_is_turned_away(monkeypatch):
    with monkeypatch.context() as patched, pytest.raises(SystemExit, match=r"needs Python 3\.11 to 3\.14"):
        patched.setattr(sys, "version_info", (3, 10, 13))
        runpy.run_path(str(ROOT / "scripts/run.py"))


def test_a_read_only_checkout_gets_a_message(tmp_path, monkeypatch):
    def refuse(*arguments, **keywords):  # Permissions would not stop root.
        raise OSError(errno.EROFS, "Read-only file system")

    script = runpy.run_path(str(Checkout(tmp_path).root / "scripts/run.py"))
    monkeypatch.setattr(Path, "mkdir", refuse)
    with pytest.raises(SystemExit, match=r"Read-only file system\. Copy this checkout"):
        script["prepare"]()


@pytest.mark.parametrize(
    ("system", "release", "machine", "python", "told"),
    [
        ("linux", "", "x86_64", 15, "Python 3.11, 3.12, 3.13 or 3.14"),
        ("darwin", "15.1", "x86_64", 14, "Intel Macs.*3.11, 3.12 or 3.13"),
        ("darwin", "13.6", "arm64", 14, "macOS 13.*3.11, 3.12 or 3.13"),
        ("darwin", "12.7", "arm64", 12, "needs macOS 13 or newer"),
    ],
)
def test_a_machine_without_builds_is_told_what_works(
    tmp_path, monkeypatch, system, release, machine, python, told
):
    script = runpy.run_path(str(Checkout(tmp_path).root / "scripts/run.py"))
    with monkeypatch.context() as patched, pytest.raises(SystemExit, match=told):
        patched.setattr(sys, "platform", system)
        patched.setattr(sys, "version_info", (3, python, 0))
        patched.setattr("platform.machine", lambda: machine)
        patched.setattr("platform.mac_ver", lambda: (release, ("", "", ""), machine))
        script["prepare"]()
    assert not (tmp_path / ".venv").exists()
