"""On Linux, Qt aborts when a system library or the display is missing. This says what to do instead."""

import ctypes
import os
import platform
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
    "libglib-2.0.so.0": ("libglib2.0-0", "glib2", "glib2"),
    "libxkbcommon.so.0": ("libxkbcommon0", "libxkbcommon", "libxkbcommon"),
}
_FOR_X11 = {
    "libX11-xcb.so.1": ("libx11-xcb1", "libX11-xcb", "libx11"),
    "libxcb-cursor.so.0": ("libxcb-cursor0", "xcb-util-cursor", "xcb-util-cursor"),
    "libxcb-icccm.so.4": ("libxcb-icccm4", "xcb-util-wm", "xcb-util-wm"),
    "libxcb-image.so.0": ("libxcb-image0", "xcb-util-image", "xcb-util-image"),
    "libxcb-keysyms.so.1": ("libxcb-keysyms1", "xcb-util-keysyms", "xcb-util-keysyms"),
    "libxcb-render-util.so.0": ("libxcb-render-util0", "xcb-util-renderutil", "xcb-util-renderutil"),
    "libxcb-randr.so.0": ("libxcb-randr0", "libxcb", "libxcb"),
    "libxcb-shape.so.0": ("libxcb-shape0", "libxcb", "libxcb"),
    "libxcb-sync.so.1": ("libxcb-sync1", "libxcb", "libxcb"),
    "libxcb-xfixes.so.0": ("libxcb-xfixes0", "libxcb", "libxcb"),
    "libxkbcommon-x11.so.0": ("libxkbcommon-x11-0", "libxkbcommon-x11", "libxkbcommon-x11"),
}
_INSTALLERS = {"debian": "sudo apt install", "fedora": "sudo dnf install", "arch": "sudo pacman -S"}


def check_system() -> None:
    """Raises SpineError, with the remedy, if the window cannot open."""
    if sys.platform != "linux":
        return
    default = "wayland" if os.environ.get("WAYLAND_DISPLAY") else "xcb"
    on_x11 = (os.environ.get("QT_QPA_PLATFORM") or default).startswith("xcb")
    needed = _ALWAYS | (_FOR_X11 if on_x11 else {})
    if missing := {library: packages for library, packages in needed.items() if not _loads(library)}:
        raise SpineError(
            f"The window needs system libraries that are missing: {', '.join(missing)}.\n{_remedy(missing)}"
        )
    if on_x11 and not _display_answers():
        raise SpineError(
            "There is no display to open the window on. Over SSH, connect with `ssh -X`; "
            "or use the commands that need none: see `spinegui --help`."
        )


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def _display_answers() -> bool:
    xcb = ctypes.CDLL("libxcb.so.1")
    xcb.xcb_connect.restype = ctypes.c_void_p
    # Left open: an X server resets when its only client leaves, and would turn Qt away meanwhile.
    return not xcb.xcb_connection_has_error(ctypes.c_void_p(xcb.xcb_connect(None, None)))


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
