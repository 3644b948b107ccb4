"""The figures of the README and of docs/accuracy.md, through the import and the search that users have."""

import pytest

from benchmarks.feedback import found_by_page, fracture_tasks, spur_tasks
from benchmarks.relevance import Study, precisions
from spinegui import Collection


def imported(folder, *sources, **options):
    with Collection.create(folder / "study.spine") as collection:
        collection.import_sources(sources, **options)
        yield Study.of(collection)


@pytest.fixture(scope="module")
def nhanes(shared_data, tmp_path_factory):
    yield from imported(tmp_path_factory.mktemp("nhanes"), shared_data / "nhanes-2013")


@pytest.fixture(scope="module")
def spurs(shared_data, tmp_path_factory):
    folder = shared_data / "spurs"
    yield from imported(
        tmp_path_factory.mktemp("spurs"), folder / "outlines.csv", metadata=[folder / "labels.csv"]
    )


def test_the_default_search_is_as_relevant_as_the_readme_says(spurs, nhanes):
    severity, kind, fractured = precisions(spurs, spurs.ranker(), nhanes, nhanes.ranker())
    assert (len(severity), len(fractured)) == (1239, 279)
    assert round(severity.mean(), 3) >= 0.892
    assert round(kind.mean(), 3) >= 0.988
    assert round(fractured.mean(), 3) >= 0.213


def test_feedback_finds_two_and_a_half_times_the_fractures(nhanes):
    tasks = fracture_tasks(nhanes)[::3]
    without, helped = (found_by_page(nhanes.collection, tasks, marking).sum() for marking in (False, True))
    assert helped >= 2.5 * without


def test_feedback_keeps_its_gain_on_spurs(spurs):
    """This fifth of the queries is a little harder than the rest."""
    assert found_by_page(spurs.collection, list(spur_tasks(spurs))[::5], marking=True).sum(1).mean() >= 54.5
