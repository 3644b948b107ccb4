import numpy as np
import pytest

from tests.study.cohorts import collection_of, film

CRUSHED = [f"f{n}_L2" for n in range(8)]


@pytest.fixture
def study(tmp_path):
    """On 8 of 16 films, L2 is smaller than its neighbours but has a normal shape."""
    films = [film(f"f{n}", f"p{n}", seed=n, labels={}) for n in range(16)]
    for rows in films[:8]:
        rows[2]["outline"] = (rows[2]["outline"] - (120, 280)) * 0.7 + (120, 280)
    with collection_of(tmp_path, *films) as collection:
        yield collection


def test_marks_learn_what_only_the_neighbours_show_and_the_search_stays_exact(study):
    wrong = [f"f{n}_{level}" for n in range(8, 16) for level in ("L1", "L3")]
    result = study.search(CRUSHED[0], part="anterior", top=7, relevant=CRUSHED[1:3], irrelevant=wrong)
    assert {match.shape_id for match in result} == set(CRUSHED[1:])
    everything = np.sort(result.scorer.score(np.flatnonzero(result.allowed)))
    assert [match.distance for match in result] == pytest.approx(everything[:7])
    assert all(sum(match.terms.values()) == pytest.approx(match.distance, abs=1e-6) for match in result)


def test_marks_that_do_not_follow_height_loss_teach_nothing_of_it(study):
    wrong = [*CRUSHED[2:], *(f"f{n}_L1" for n in range(8, 16))]
    result = study.search(CRUSHED[0], part="anterior", relevant=["f8_L3"], irrelevant=wrong)
    assert result.scorer.added is None
