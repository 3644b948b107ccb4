"""Runs spinegui from this checkout, with nothing but Python 3.11 to 3.14.

    python3 scripts/run.py [ARGUMENTS]         the window, or whatever `spinegui ARGUMENTS` does
    python3 scripts/run.py test [ARGUMENTS]    the tests, without a screen; ARGUMENTS go to pytest

The first start installs into .venv, which is made afresh whenever it is found unfinished or broken.
"""

# Python 3.6 must be able to parse this file, in order to say that it is too old: no `:=`, no `match`.
import hashlib
import os
import platform
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

OLDEST_PYTHON, NEWEST_PYTHON = (3, 11), (3, 14)
if sys.version_info < OLDEST_PYTHON:
    sys.exit(
        f"spinegui needs Python 3.11 to 3.14, and this is {platform.python_version()}. "
        "Install one of those (https://www.python.org/downloads/) and run this script with it."
    )

ROOT = Path(__file__).resolve().parents[1]
ENVIRONMENT = ROOT / ".venv"
IN_ENVIRONMENT = "Scripts/python.exe" if sys.platform == "win32" else "bin/python"
PYTHON = ENVIRONMENT / IN_ENVIRONMENT

_STATE = ENVIRONMENT / "spinegui-set-up"
_UNFINISHED = _STATE / "unfinished"
_NO_NETWORK = re.compile(
    "NewConnectionError|NameResolutionError|ConnectTimeout|ReadTimeout|ProxyError|SSLError|connection broken"
)
# Importing a tiny demo reaches the geometry's kernels with the types that real work gives them.
_WARM_UP = """
import tempfile
from spinegui import demo, matching
matching.warm_up()
with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
    demo.write_demo(folder, films=2)
"""
_CHECK_SYSTEM = """
import sys
from spinegui.errors import SpineError
from spinegui.gui.system_check import check_system
try:
    check_system()
except SpineError as error:
    sys.exit(str(error))
"""


def main(arguments: list[str]) -> None:
    if arguments[:1] == ["test"]:
        prepare(for_tests=True)
        _test(arguments[1:])
    else:
        prepare()
        _become(_python("-m", "spinegui", *arguments))


def prepare(for_tests: bool = False) -> None:
    """Brings the environment up to date. One that already is costs no process and no write."""
    stamp = _STATE / ("tests" if for_tests else "program")
    try:
        if _is_current(stamp):
            return
        _check_machine()
        _STATE.mkdir(parents=True, exist_ok=True)
        with (_STATE / "lock").open("w") as lock:
            _take(lock.fileno())
            compiled = _is_current(_STATE / "program")
            _install(".[test]" if for_tests else ".")
            for each in (stamp, _STATE / "program"):
                each.write_text(_fingerprint())
            _UNFINISHED.unlink()
            if not compiled:
                _compile_kernels()
    except OSError as error:
        sys.exit(
            f"Cannot set up {ENVIRONMENT}: {error.strerror or error}. Copy this checkout to a folder that "
            "you can write to and that has 1.5 GB free, and run the script there."
        )
    except KeyboardInterrupt:
        _say("\nThe set-up was interrupted. The next start finishes it.")
        sys.exit(130)


def _check_machine() -> None:
    """Stops where a library has no build, since pip would fail with no word of the remedy."""
    newest, machine = NEWEST_PYTHON, "this system"
    if sys.platform == "darwin":
        release = int(platform.mac_ver()[0].partition(".")[0] or 0)
        if release in (11, 12):  # A Python that was built for an older macOS calls every later one 10.16.
            sys.exit(f"spinegui needs macOS 13 or newer, as ONNX Runtime does, and this is macOS {release}.")
        if platform.machine() == "x86_64":
            newest, machine = (3, 13), "Intel Macs"
        elif release == 13:
            newest, machine = (3, 13), "macOS 13"
    if sys.version_info[:2] > newest:
        working = [f"3.{minor}" for minor in range(OLDEST_PYTHON[1], newest[1] + 1)]
        sys.exit(
            f"This is Python {platform.python_version()}, for which ONNX Runtime, a library that spinegui needs, "
            f"has no build for {machine}. Run this script with Python {', '.join(working[:-1])} or {working[-1]}."
        )


def _is_current(stamp: Path) -> bool:
    whole = PYTHON.exists() and stamp.exists() and not _UNFINISHED.exists()
    return whole and stamp.read_text() == _fingerprint()


def _fingerprint() -> str:
    """Changes with the requirements, and when the checkout moves or the system's Python is replaced."""
    places = os.fsencode(f"{ROOT}\n{PYTHON.resolve()}\n")
    return hashlib.sha256(places + (ROOT / "pyproject.toml").read_bytes()).hexdigest()


def _take(lock: int) -> None:
    """Without it, a second start would take a running install for an interrupted one."""
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(lock, msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.lockf(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        sys.exit("Another start is setting spinegui up right now. Try again when it has finished.")


def _install(requirement: str) -> None:
    new_enough = f"import sys; sys.exit(sys.version_info < {OLDEST_PYTHON})"
    reusable = not _UNFINISHED.exists() and _succeeds(_python("-c", new_enough))
    _UNFINISHED.touch()
    if not reusable:
        _make_environment()
    if not _succeeds(_python("-c", "import pip")) and not _succeeds(_python("-m", "ensurepip")):
        sys.exit(_without_venv())

    _say(f"Installing spinegui and its libraries into {ENVIRONMENT}. The first time takes a few minutes...")
    options = ("--disable-pip-version-check", "--no-input", "--prefer-binary", "--retries=2")
    command = _python("-m", "pip", "install", *options, "--editable", requirement)
    log = ""
    with subprocess.Popen(
        command, cwd=ROOT, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, errors="replace"
    ) as pip:
        for line in pip.stdout:
            log += line
            if line.startswith(("Collecting", "Installing collected")):
                _say(f"  {line.partition(' (from')[0].partition(':')[0].strip()}")
    if not pip.returncode:
        return
    _say("\n".join(log.splitlines()[-25:]))
    if _NO_NETWORK.search(log) and "Installing collected packages" not in log:
        _UNFINISHED.unlink()  # pip changes nothing until it has every download.
        sys.exit(
            "\nThe libraries could not be downloaded. Connect to the network (behind a proxy, set "
            "HTTPS_PROXY) and start again. Once installed, spinegui needs no network."
        )
    sys.exit(
        "\nThe install failed; pip's last words are above. If a library has no build for Python "
        f"{platform.python_version()} yet, run this script with an earlier Python, 3.11 or newer."
    )


def _make_environment() -> None:
    import venv

    _say(f"Making a Python environment in {ENVIRONMENT}...")
    # Not venv's own `clear`, which would take the lock and the mark of an unfinished install with it.
    for entry in set(ENVIRONMENT.iterdir()) - {_STATE}:
        if entry.is_dir() and not entry.is_symlink():
            shutil.rmtree(entry)
        else:
            entry.unlink()
    for stamp in ("program", "tests"):
        (_STATE / stamp).unlink(missing_ok=True)
    venv.create(ENVIRONMENT, symlinks=sys.platform != "win32")


def _compile_kernels() -> None:
    _say("Compiling the search kernels, once, so that the window starts quickly...")
    if subprocess.run(_python("-c", _WARM_UP), stdout=sys.stderr).returncode:
        _say("That failed. They will be compiled when they are first needed.")


def _without_venv() -> str:
    return (
        f"This Python cannot put pip into an environment: `{PYTHON} -m ensurepip` failed. "
        "Debian and Ubuntu ship that part separately. Install it, and start again:\n\n"
        f"    sudo apt install python3.{sys.version_info.minor}-venv"
    )


def _test(arguments: list[str]) -> None:
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    if sys.platform == "win32":  # There, Qt's offscreen platform does not look for the system's fonts.
        os.environ.setdefault("QT_QPA_FONTDIR", str(Path(os.environ["SYSTEMROOT"], "Fonts")))
    for threads in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):  # Every core already has a worker.
        os.environ.setdefault(threads, "1")
    if subprocess.run(_python("-c", _CHECK_SYSTEM)).returncode:
        sys.exit(1)
    paths = filter(None, (argument.partition("::")[0] for argument in arguments))
    if not any(map(os.path.exists, paths)):
        os.chdir(ROOT)
    order = ["--no-loadscope-reorder"]  # Or the longest test, alone in its file, would start last.
    _become(_python("-m", "pytest", "-n", "auto", "--maxprocesses=8", "--dist=loadfile", *order, *arguments))


def _become(command: list[str]) -> None:
    """Hands over the terminal, Ctrl-C and the exit status."""
    if sys.platform != "win32":
        os.execv(command[0], command)
    # Windows has no real exec, and sends Ctrl-C to both processes.
    signal.signal(signal.SIGINT, lambda *_: None)
    sys.exit(subprocess.run(command).returncode)


def _python(*arguments: str) -> list[str]:
    """-P: a numpy.py or a spinegui folder where the user happens to stand is not imported."""
    return [str(PYTHON), "-P", *arguments]


def _succeeds(command: list[str]) -> bool:
    try:
        return not subprocess.run(command, cwd=ENVIRONMENT, capture_output=True).returncode
    except OSError:
        return False


def _say(text: str) -> None:
    """On standard error, so that a search's results can go into a pipe even on the first start."""
    print(text, file=sys.stderr, flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
