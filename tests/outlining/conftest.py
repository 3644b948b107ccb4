import pytest

from spinegui.demo.films import simulate_film
from spinegui.outlining.model import Model


@pytest.fixture(scope="session")
def model():
    return Model.shipped()


@pytest.fixture(scope="session")
def lumbar():
    return simulate_film(41, "lumbar", "right", wear=0.6)
