import threading

import pytest
from PySide6.QtCore import QEvent, Qt
from PySide6.QtWidgets import QApplication

from spinegui import Collection
from tests.gui.driver import Driver
from tests.making import make_collection


@pytest.fixture
def start(qtbot, tmp_path):
    """Opens a window. Afterwards no window, and none of its threads, may be left."""
    QApplication.setAttribute(Qt.ApplicationAttribute.AA_DontUseNativeDialogs)
    drivers = []

    def start(*paths):
        drivers.append(driver := Driver(tmp_path / "home"))
        for path in paths:
            driver.open(path)
        return driver

    yield start
    for driver in drivers:
        driver.close()
        driver.window.deleteLater()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    assert not [widget for widget in QApplication.topLevelWidgets() if widget.isVisible()]
    assert not [t.name for t in threading.enumerate() if t.name.startswith("spinegui-queue")]


@pytest.fixture
def study(tmp_path):
    """16 films with pictures and 64 simulated shapes."""
    with make_collection(tmp_path, films=16, images=True) as collection:
        yield collection


@pytest.fixture
def app(start, study):
    """A window on the first film of `study`."""
    return start(study.path)


@pytest.fixture(scope="session")
def real_study(shared_data, tmp_path_factory):
    """The NHANES outlines and the three real films."""
    path = tmp_path_factory.mktemp("real") / "study.spine"
    with Collection.create(path) as collection:
        collection.import_sources(shared_data / "nhanes-2013")
        collection.import_sources(shared_data / "films", metadata=shared_data / "films" / "films.csv")
    return path
