import importlib
import sys
import tempfile

import pytest

from spinegui import kernels

FILES = {
    "scale.py": "SCALE = 2",
    "inner.py": "from spinegui.kernels import kernel\n@kernel()\ndef offset(x): return x + 1",
    "teaching.py": "\nfrom numba.extending import register_jitable\n@register_jitable\ndef bonus(): return 0",
    "outer.py": "from spinegui.kernels import kernel\nfrom .inner import offset\nfrom .scale import SCALE\n"
    "from .teaching import bonus\n@kernel()\ndef total(x): return SCALE * offset(x) + bonus()",
}


@pytest.fixture
def package(tmp_path, monkeypatch):
    folder = tmp_path / "pulled"
    folder.mkdir()
    for name, text in FILES.items():
        (folder / name).write_text(text)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    return folder


def start_afresh():
    """The kernel's answer, and whether it came from the cache, as a new process would find them."""
    kernels._sources.cache_clear()
    try:
        total = importlib.import_module("pulled.outer").total
        return total(10), bool(total.stats.cache_hits)
    finally:
        for name in [name for name in sys.modules if name.partition(".")[0] == "pulled"]:
            del sys.modules[name]


def test_a_change_in_another_file_compiles_a_kernel_again(package):
    assert [start_afresh(), start_afresh()] == [(22, False), (22, True)]
    for name, old, new, answer in [
        ("inner.py", "+ 1", "+ 50", 120),
        ("scale.py", "2", "3", 180),
        ("teaching.py", "return 0", "return 7", 187),
    ]:
        (package / name).write_text(FILES[name].replace(old, new))
        assert start_afresh() == (answer, False)


def test_a_folder_is_tried_without_tempfile_which_never_gives_up_on_windows(package, monkeypatch):
    monkeypatch.setattr(tempfile, "TemporaryFile", lambda **_: pytest.fail("tempfile was used"))
    assert [start_afresh(), start_afresh()] == [(22, False), (22, True)]
