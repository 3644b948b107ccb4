import shutil
import subprocess
import sys

import pytest

from tests.setup.checkouts import ROOT, Checkout

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="desktop entries are for Linux")


@pytest.fixture
def install(tmp_path):
    (folder := tmp_path / "100% of $HOME").mkdir()
    (folder / "spinegui").touch(0o755)
    checkout, variables = Checkout(tmp_path / "checkout"), {"XDG_DATA_HOME": str(tmp_path / "data")}
    return lambda *given: checkout.run(
        *given, script="install_desktop_entry.py", PATH=str(folder), **variables
    )


def test_the_entry_and_its_icon_come_and_go(install, tmp_path):
    assert install()[0] == 0
    entry = (tmp_path / "data/applications/spinegui.desktop").read_text()
    assert rf'Exec="{tmp_path}/100%% of \\$HOME/spinegui" %f' in entry.splitlines()
    icon = tmp_path / "data/icons/hicolor/scalable/apps/spinegui.svg"
    assert icon.read_text() == (ROOT / "spinegui/gui/shell/icon.svg").read_text()

    assert install("--remove")[0] == 0
    assert not [path for path in (tmp_path / "data").rglob("*") if path.is_file()]


@pytest.mark.skipif(not shutil.which("desktop-file-validate"), reason="needs desktop-file-utils")
def test_the_entry_is_valid(install, tmp_path):
    install()
    subprocess.run(["desktop-file-validate", tmp_path / "data/applications/spinegui.desktop"], check=True)
