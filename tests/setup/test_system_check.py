import os
import platform
import re
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

from spinegui.errors import SpineError
from spinegui.gui import system_check

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the check is for Linux")

# What Python, or any wheel built for Linux, needs already.
BASE = re.compile(r"ld-linux|lib(c|m|dl|rt|z|pthread|gcc_s|stdc\+\+)\.so")
ABOUT_DISPLAYS = ("DISPLAY", "WAYLAND_DISPLAY", "WAYLAND_SOCKET", "XDG_SESSION_TYPE", "QT_QPA_PLATFORM")


def refusal(folder, **variables):
    """What `spinegui` says instead of opening its window."""
    inherited = {name: value for name, value in os.environ.items() if name not in ABOUT_DISPLAYS}
    variables = inherited | {"XDG_DATA_HOME": str(folder)} | variables
    command = [sys.executable, "-m", "spinegui"]
    done = subprocess.run(command, env=variables, capture_output=True, text=True, timeout=120)
    assert done.returncode == 1 and "Traceback" not in done.stderr, done.stderr
    return done.stderr


def skip_without_libraries(qt_platform):
    if not all(map(system_check._loads, system_check.libraries_for(qt_platform))):
        pytest.skip(f"this system lacks Qt's libraries for {qt_platform}")


def linked(file, bundled):
    """The system libraries that `file` needs, itself or through the libraries in `bundled`."""
    found, waiting = set(), [file]
    while waiting:
        listing = subprocess.check_output(["readelf", "--dynamic", waiting.pop()], text=True)
        new = set(re.findall(r"\(NEEDED\).*\[(.+)\]", listing)) - found
        found |= new
        waiting += [bundled / name for name in new if (bundled / name).exists()]
    return {name for name in found if not (bundled / name).exists() and not BASE.match(name)}


@pytest.mark.skipif(not shutil.which("readelf"), reason="needs binutils")
@pytest.mark.skipif(platform.machine() != "x86_64", reason="the list is that of Qt's x86-64 build")
@pytest.mark.parametrize("qt_platform", ["offscreen", "xcb", "wayland"])
def test_every_library_that_qt_links_is_checked(qt_platform):
    qt = Path(find_spec("PySide6").origin).with_name("Qt")
    files = [*qt.glob(f"plugins/platforms/libq{qt_platform}*.so")]
    assert files
    files += [qt / f"lib/libQt6{module}.so.6" for module in ("Widgets", "Svg", "DBus")]
    needed = set().union(*(linked(file, qt / "lib") for file in files if "egl" not in file.name))
    assert "libEGL.so.1" in needed
    assert needed - set(system_check.libraries_for(qt_platform)) == set()


@pytest.mark.parametrize(
    ("qt_platform", "library"),
    [("offscreen", "libEGL.so.1"), ("xcb", "libxcb-cursor.so.0"), ("wayland", "libwayland-cursor.so.0")],
)
def test_a_library_that_does_not_load_gives_the_install_command(qt_platform, library, tmp_path):
    (tmp_path / library).touch()  # The loader finds this one first, and gives up.
    text = refusal(tmp_path, QT_QPA_PLATFORM=qt_platform, LD_LIBRARY_PATH=str(tmp_path))
    assert library in text
    assert set(text.partition("sudo ")[2].split()) & set(system_check.libraries_for(qt_platform)[library])


def test_a_system_without_a_font_gets_the_install_command(tmp_path):
    (tmp_path / "fonts.conf").write_text(f"<fontconfig><cachedir>{tmp_path}</cachedir></fontconfig>")
    text = refusal(tmp_path, QT_QPA_PLATFORM="offscreen", FONTCONFIG_FILE=str(tmp_path / "fonts.conf"))
    assert "a font" in text and "dejavu" in text


def test_no_x_display(tmp_path):
    skip_without_libraries("xcb")
    assert "There is no display" in refusal(tmp_path)


def test_a_wayland_display_that_has_gone(tmp_path):
    skip_without_libraries("wayland")
    assert "There is no display" in refusal(tmp_path, WAYLAND_DISPLAY=str(tmp_path / "gone"))


def test_one_platform_that_works_is_enough(monkeypatch, tmp_path):
    monkeypatch.delenv("WAYLAND_SOCKET", raising=False)
    monkeypatch.setenv("WAYLAND_DISPLAY", str(tmp_path / "gone"))
    monkeypatch.setenv("QT_QPA_PLATFORM", "wayland;offscreen")
    system_check.check_system()
    monkeypatch.setenv("QT_QPA_PLATFORM", "wayland")
    with pytest.raises(SpineError):
        system_check.check_system()


@pytest.mark.parametrize(
    ("release", "opening", "command"),
    [
        ({"ID": "linuxmint", "ID_LIKE": "ubuntu debian"}, "Install", "sudo apt install libegl1"),
        ({"ID": "rocky", "ID_LIKE": "rhel centos fedora"}, "Install", "sudo dnf install libglvnd-egl"),
        ({"ID": "arch"}, "Install", "sudo pacman -S libglvnd"),
        ({"ID": "gentoo"}, "On Debian or Ubuntu", "sudo apt install libegl1"),
    ],
)
def test_the_command_suits_the_distribution(release, opening, command, monkeypatch):
    monkeypatch.setenv("QT_QPA_PLATFORM", "offscreen")
    monkeypatch.setattr(platform, "freedesktop_os_release", lambda: release)
    monkeypatch.setattr(system_check, "_loads", lambda library: library != "libEGL.so.1")
    with pytest.raises(SpineError, match=f"\n{opening}.*\n\n    {command}$"):
        system_check.check_system()
