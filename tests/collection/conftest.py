import shutil

import pytest

from spinegui import Collection
from tests.making import make_collection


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
