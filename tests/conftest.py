import os
import shutil
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from spinegui import Collection
from tests.making import make_collection

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared_data():
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the real test data is not at ../shared/data")
    return folder


@pytest.fixture(scope="session")
def study_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    make_collection(folder, films=6).close()
    return folder


@pytest.fixture
def study(study_folder, tmp_path):
    """24 simulated shapes on 6 films without images, with its outlines.csv beside it."""
    shutil.copytree(study_folder, tmp_path, dirs_exist_ok=True)
    with Collection.open(tmp_path / "study.spine") as collection:
        yield collection


@pytest.fixture
def empty(tmp_path):
    with Collection.create(tmp_path / "empty.spine") as collection:
        yield collection
