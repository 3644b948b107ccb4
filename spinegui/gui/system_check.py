"""Checking on Linux for the libraries and the display without which Qt would abort, and naming the remedy."""

import ctypes
import os
import platform
import re
import sys
from contextlib import suppress

from spinegui.errors import SpineError

# Library: its package on Debian and Ubuntu, on Fedora, and on Arch.
_ALWAYS = {
    "libEGL.so.1": ("libegl1", "libglvnd-egl", "libglvnd"),
    "libGL.so.1": ("libgl1", "libglvnd-glx", "libglvnd"),
    "libX11.so.6": ("libx11-6", "libX11", "libx11"),
    "libdbus-1.so.3": ("libdbus-1-3", "dbus-libs", "dbus"),
    "libfontconfig.so.1": ("libfontconfig1", "fontconfig", "fontconfig"),
    "libfreetype.so.6": ("libfreetype6", "freetype", "freetype2"),
    "libglib-2.0.so.0": ("libglib2.0-0", "glib2", "glib2"),
    "libgthread-2.0.so.0": ("libglib2.0-0", "glib2", "glib2"),
    "libxkbcommon.so.0": ("libxkbcommon0", "libxkbcommon", "libxkbcommon"),
    "libzstd.so.1": ("libzstd1", "libzstd", "zstd"),
}
_FOR_PLATFORM = {
    "xcb": {
        "libX11-xcb.so.1": ("libx11-xcb1", "libX11-xcb", "libx11"),
        "libxcb.so.1": ("libxcb1", "libxcb", "libxcb"),
        "libxcb-cursor.so.0": ("libxcb-cursor0", "xcb-util-cursor", "xcb-util-cursor"),
        "libxcb-icccm.so.4": ("libxcb-icccm4", "xcb-util-wm", "xcb-util-wm"),
        "libxcb-image.so.0": ("libxcb-image0", "xcb-util-image", "xcb-util-image"),
        "libxcb-keysyms.so.1": ("libxcb-keysyms1", "xcb-util-keysyms", "xcb-util-keysyms"),
        "libxcb-randr.so.0": ("libxcb-randr0", "libxcb", "libxcb"),
        "libxcb-render.so.0": ("libxcb-render0", "libxcb", "libxcb"),
        "libxcb-render-util.so.0": ("libxcb-render-util0", "xcb-util-renderutil", "xcb-util-renderutil"),
        "libxcb-shape.so.0": ("libxcb-shape0", "libxcb", "libxcb"),
        "libxcb-shm.so.0": ("libxcb-shm0", "libxcb", "libxcb"),
        "libxcb-sync.so.1": ("libxcb-sync1", "libxcb", "libxcb"),
        "libxcb-util.so.1": ("libxcb-util1", "xcb-util", "xcb-util"),
        "libxcb-xfixes.so.0": ("libxcb-xfixes0", "libxcb", "libxcb"),
        "libxcb-xkb.so.1": ("libxcb-xkb1", "libxcb", "libxcb"),
        "libxkbcommon-x11.so.0": ("libxkbcommon-x11-0", "libxkbcommon-x11", "libxkbcommon-x11"),
    },
    "wayland": {
        "libwayland-client.so.0": ("libwayland-client0", "libwayland-client", "wayland"),
        "libwayland-cursor.so.0": ("libwayland-cursor0", "libwayland-cursor", "wayland"),
    },
}
_FONT = ("fonts-dejavu-core", "dejavu-sans-fonts", "ttf-dejavu")
_INSTALLERS = {"debian": "sudo apt install", "fedora": "sudo dnf install", "arch": "sudo pacman -S"}


def check_system() -> None:
    """Raise SpineError, with the remedy, if the window cannot open."""
    if sys.platform != "linux":
        return
    troubles = []
    for name in _platforms():
        if not (trouble := _trouble(name)):
            return
        troubles.append(trouble)
    raise SpineError(troubles[0])


def libraries_for(platform_name: str) -> dict[str, tuple[str, str, str]]:
    """The system libraries that Qt links on one of its platforms, with their packages."""
    return _ALWAYS | _FOR_PLATFORM.get(platform_name, {})


def _platforms() -> list[str]:
    """The platform plugins that Qt will try, in its order."""
    on_wayland = os.environ.get("WAYLAND_DISPLAY") or os.environ.get("XDG_SESSION_TYPE") == "wayland"
    chosen = os.environ.get("QT_QPA_PLATFORM") or ("wayland;xcb" if on_wayland else "xcb")
    return [re.split("[-:]", name)[0].lower() for name in chosen.split(";")]  # As in wayland-egl, xcb:option.


def _trouble(platform_name: str) -> str:
    missing = {name: packages for name, packages in libraries_for(platform_name).items() if not _loads(name)}
    if "libfontconfig.so.1" in missing or not _has_a_font():
        missing["a font"] = _FONT
    if missing:
        return f"The window needs parts of the system that are missing: {', '.join(missing)}.\n{_remedy(missing)}"
    if not _display_answers(platform_name):
        return (
            "There is no display to open the window on. Over SSH, connect with `ssh -X`; "
            "or use the commands that need none: see `spinegui --help`."
        )
    return ""


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def _has_a_font() -> bool:
    fontconfig = ctypes.CDLL("libfontconfig.so.1")
    fontconfig.FcConfigGetFonts.restype = ctypes.POINTER(ctypes.c_int)  # A font set starts with its count.
    system_fonts = fontconfig.FcConfigGetFonts(None, 0)
    return bool(system_fonts and system_fonts[0])


def _display_answers(platform_name: str) -> bool:
    # The connection is left open: an X server resets when its only client leaves, and would turn Qt away.
    if platform_name == "xcb":
        xcb = ctypes.CDLL("libxcb.so.1")
        xcb.xcb_connect.restype = ctypes.c_void_p
        return not xcb.xcb_connection_has_error(ctypes.c_void_p(xcb.xcb_connect(None, None)))
    if platform_name == "wayland":
        wayland = ctypes.CDLL("libwayland-client.so.0")
        wayland.wl_display_connect.restype = ctypes.c_void_p
        return bool(wayland.wl_display_connect(None))
    return True


def _remedy(missing: dict[str, tuple[str, str, str]]) -> str:
    family: list[str] = []
    with suppress(OSError):
        release = platform.freedesktop_os_release()
        family = [release["ID"], *release.get("ID_LIKE", "").split()]
    known = next((name for name in _INSTALLERS if name in family), None)
    column = list(_INSTALLERS).index(known or "debian")
    packages = " ".join(sorted({names[column] for names in missing.values()}))
    opening = "Install" if known else "On Debian or Ubuntu, install"
    return f"{opening} them with:\n\n    {_INSTALLERS[known or 'debian']} {packages}"
