import numpy as np
import pytest
from statsmodels.stats.inter_rater import cohens_kappa

from spinegui.errors import QueryError
from spinegui.reports.intervals import kappa
from spinegui.reports.raters import Dispute, agreement, disputes, export_agreement
from tests.reports.outputs import read_csv


@pytest.mark.parametrize("places", [None, np.arange(4), np.array([0, 1, 2.5, 7])])
@pytest.mark.parametrize("seed", range(3))
def test_kappa_and_its_interval_are_those_of_statsmodels(places, seed):
    counts = np.random.default_rng(seed).integers(0, 9, (4, 4)) + 12 * seed * np.eye(4, dtype=int)
    theirs = cohens_kappa(counts, weights=places)
    assert kappa(counts, places) == pytest.approx((theirs.kappa, theirs.kappa_low, theirs.kappa_upp))


@pytest.fixture
def read(study):
    """Five corners read by A and B."""
    readings = [
        ("claw slight", "claw slight"),
        ("claw slight", "claw severe"),
        ("none", "claw slight"),
        ("none", "none"),
        ("unreadable", "traction moderate"),
    ]
    for film, pair in enumerate(readings):
        for rater, words in zip("AB", pair, strict=True):
            values = dict(zip(("type", "severity"), words.split(), strict=False))
            study.grades.set([f"F00{film}_L1"], "superior", rater, **values)
    return study


def test_no_spur_is_the_lowest_severity_and_unreadable_is_left_out(read, out):
    severity, kind = pairs = agreement(read)
    assert severity.categories == ("none", "slight", "moderate", "severe")
    assert severity.counts.tolist() == [[1, 1, 0, 0], [0, 1, 0, 1], [0] * 4, [0] * 4]
    assert severity.kappa.value == pytest.approx(cohens_kappa(severity.counts, wt="linear").kappa)
    assert (severity.weighted, severity.unreadable, severity.observed) == (True, 1, 0.5)
    assert (kind.weighted, kind.counts.tolist(), kind.kappa.value) == (False, [[1, 1], [0, 2]], 0.5)
    export_agreement(read, pairs, out / "a.csv")
    cells = [(row["grade_1"], row["grade_2"], row["count"]) for row in read_csv(out / "a.csv")[-4:]]
    assert cells == [
        ("none", "none", "1"),
        ("none", "claw", "1"),
        ("claw", "none", "0"),
        ("claw", "claw", "2"),
    ]


def test_corners_pool_and_one_grade_throughout_has_no_kappa(read):
    for rater in "AB":
        read.grades.set(["F000_L1"], "inferior", rater, type="none")
    assert agreement(read, "Type")[0].shapes == 5
    assert "not defined" in agreement(read, "inferior_type")[0].text()
    for rater in "AB":
        read.grades.set(["F001_L1"], "inferior", rater, type="claw")
    assert "Kappa 1.00 (these grades give no interval)" in agreement(read, "inferior_type")[0].summary()
    for wrong in ({"attribute": "age"}, {"raters": ["A", "C"]}):
        with pytest.raises(QueryError):
            agreement(read, **wrong)


def test_a_deciding_read_ends_a_dispute_and_leaves_the_agreement(read):
    assert disputes(read, "severity") == [
        Dispute("F001_L1", "superior", "severity", {"A": "slight", "B": "severe"}),
        Dispute("F002_L1", "superior", "severity", {"A": "none", "B": "slight"}),
    ]
    before = [pair.text() for pair in agreement(read)]
    read.grades.set_values(["F001_L1", "F002_L1"], "superior", "A", {"type": "none"}, deciding=True)
    assert [(each.shape_id, each.name) for each in disputes(read)] == [("F004_L1", "type")]
    assert [pair.text() for pair in agreement(read)] == before
