import pytest

from tests.making import make_collection


@pytest.fixture
def study(tmp_path):
    with make_collection(tmp_path / "study", films=10, images=True) as collection:
        yield collection


@pytest.fixture
def out(tmp_path):
    (folder := tmp_path / "out").mkdir()
    return folder
