import numpy as np
import pytest
from PIL import Image

from spinegui.errors import QueryError
from spinegui.reports.evaluation import evaluate
from spinegui.reports.evaluation_report import export_evaluation
from spinegui.reports.intervals import estimate
from tests.making import body, shape_rows
from tests.reports.outputs import collection_of, read_csv

PART = "anterior-superior"
GRADES = (0, 0, 0, 0, 1, 2, None, "unreadable")


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    """Simulated spurs that grow with their grade, on six subjects."""
    shapes = shape_rows(12)
    for number, shape in enumerate(shapes):
        grade = shape["grade"] = GRADES[number % 8]
        centre, spur = (120, 80 + 100 * (number % 4)), {1: 12, 2: 18}.get(grade, 0)
        shape["outline"] = body(number, centre, shape["facing"], spur)
    with collection_of(tmp_path_factory.mktemp("graded"), shapes) as study:
        yield study


def counted_by_hand(study, grade, **settings):
    grades = {shape.id: shape.attributes.get("grade") for shape in study.shapes()}
    results = [study.search(i, top=5, other_subjects=True, **settings) for i in grades if grades[i] == grade]
    return np.mean([[grades[match.shape_id] == grade for match in result] for result in results])


def test_the_figures_equal_a_count_by_hand(graded):
    evaluation = evaluate(graded, PART, "Grade", top=5, method="dp")
    assert [(s.name, s.queries, s.subjects) for s in evaluation.scores] == [
        *(("0", 24, 6), ("1", 6, 6), ("2", 6, 6), ("All queries", 36, 6))
    ]
    approaches = {
        "exact": {"part": PART},
        "indexed": {"part": PART, "mode": "indexed"},
        "whole": {"part": "whole"},
    }
    for approach, settings in approaches.items():
        wanted = [counted_by_hand(graded, grade, method="dp", **settings) for grade in (0, 1, 2)]
        found = [score.precision[approach].value for score in evaluation.scores]
        assert found == pytest.approx([*wanted, np.average(wanted, weights=[24, 6, 6])])
    assert evaluation.scores[0].chance == pytest.approx(20 / 40)


def test_missing_labels_count_as_wrong_unless_left_out(graded):
    among_all = evaluate(graded, PART, "grade", top=5, classes=[0])
    among_labelled = evaluate(graded, PART, "grade", top=5, classes=[0], labelled_only=True)
    assert (among_all.missing, among_all.unsettled) == (6, 6)
    assert among_all.overall.precision["exact"].value == pytest.approx(1 - among_all.unlabelled_matches)
    assert among_all.unlabelled_matches > 0.1
    assert (among_labelled.unlabelled_matches, among_labelled.overall.precision["exact"].value) == (0, 1)
    assert "count as wrong" in " ".join(among_all.notes())
    assert "left out of the search" in " ".join(among_labelled.notes())


def test_pooled_classes(graded):
    evaluation = evaluate(graded, PART, "grade", top=5, pools={"spur": [1, "2"]}, classes=["Spur"])
    assert [(score.name, score.queries) for score in evaluation.scores] == [("spur", 12), ("All queries", 12)]
    assert evaluation.overall.precision["exact"].value > 0.9
    assert evaluation.overall.chance == pytest.approx(10 / 40)


def test_a_cap_keeps_small_classes_and_their_weight(graded):
    evaluation = evaluate(graded, PART, "grade", top=5, max_queries=20)
    *classes, overall = (score.precision["exact"].value for score in evaluation.scores)
    assert [score.queries for score in evaluation.scores] == [8, 6, 6, 20]
    assert overall == pytest.approx(np.average(classes, weights=[24, 6, 6]))
    assert "20 of 36 possible queries" in evaluation.text()


def test_what_pre_indexing_keeps(graded):
    shares = []
    for shape in graded.shapes():
        if shape.attributes.get("grade") == 0:
            exact, indexed = (
                graded.search(shape.id, span="0.9:1.9", top=1, other_subjects=True, mode=mode)[0].shape_id
                for mode in ("exact", "indexed")
            )
            shares.append(exact == indexed)
    assert evaluate(graded, "0.9:1.9", "grade", top=1, classes=[0]).overall.kept.value == np.mean(shares) < 1


@pytest.mark.parametrize(
    ("label", "settings", "cause"),
    [
        ("grdae", {}, "Did you mean grade"),
        ("wedge_ratio", {}, "measurement"),
        ("grade", {"classes": [7]}, "The classes are 0, 1, 2"),
        ("grade", {"pools": {"a": [1], "b": [1, 2]}}, "shares a value"),
        ("grade", {"pools": {"a": [9]}}, "No shape is in the pool"),
        ("grade", {"where": ["age>200"]}, "nothing to evaluate"),
        ("grade", {"where": ["subject=FS000"]}, "another subject"),
    ],
)
def test_refusals(graded, label, settings, cause):
    with pytest.raises(QueryError, match=cause):
        evaluate(graded, PART, label, **settings)


def test_text_table_and_plot(graded, out):
    evaluation = evaluate(graded, "posterior-wall", "grade", top=50, pools={"$x^$": [1, 2]}, max_queries=6)
    text = " ".join(evaluation.text().split())
    for words in ("simulated data", "context only", "55% 61% 81% 69%", "searched exactly", "fewer than 50"):
        assert words in text
    export_evaluation(graded, evaluation, out / "a.csv")
    rows = read_csv(out / "a.csv")
    assert [float(row["precision"]) for row in rows] == [
        figure.value for score in evaluation.scores for figure in score.precision.values()
    ]
    assert {(row["mode"], row["data"], row["collection"]) for row in rows} == {
        ("exact", "simulated", "study.spine")
    }
    export_evaluation(graded, evaluation, out / "a.png", 85, 300)
    with Image.open(out / "a.png") as image:
        assert image.width == 1004


def test_intervals_cover_the_truth_when_a_subjects_queries_are_alike():
    random, subjects = np.random.default_rng(0), np.repeat(np.arange(30), 10)
    clustered, naive = [], []
    for _ in range(500):
        shares = random.binomial(20, random.beta(6, 2, 30)[subjects]) / 20
        for covered, groups in ((clustered, subjects), (naive, np.arange(300))):
            _, low, high = estimate(shares, groups, np.ones(300), 20)
            covered.append(low <= 0.75 <= high)
    assert 0.92 <= np.mean(clustered) <= 0.98
    assert np.mean(naive) < 0.7


def test_an_interval_never_shrinks_to_nothing():
    assert estimate(np.ones(5), np.arange(5), np.ones(5), 20).low < 0.6
    assert estimate(np.array([0.2, 0.4]), np.zeros(2), np.ones(2), 20)[1:] == (0, 1)


def test_only_the_shapes_that_have_the_disc_are_its_queries(graded):
    assert evaluate(graded, "disc-below", "sex", top=5).overall.queries == 12 * 3
