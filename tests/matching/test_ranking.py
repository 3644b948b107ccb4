from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spinegui.matching import Probe, ShapeIndex, align, ranking, score, scoring, search
from spinegui.records import PARTS, Span
from tests.matching import reference
from tests.matching.shapes import CORNERS, as_samples, bodies, everything, quadrilaterals, spur

METHODS = ["combined", "dp", "procrustes"]
CORNER = Span(0.5, 1.5)
SAMPLES = bodies(3000)
QUERIES = bodies(20, seed=1)

spans = st.builds(
    lambda start, length, weight: Span(start, (start + length) % 4, weight),
    st.floats(0, 4),
    st.floats(0.2, 0.5) | st.floats(0.2, 3.99),
    st.floats(0.1, 10),
)


@pytest.fixture(scope="module")
def index():
    return ShapeIndex.build(SAMPLES)


@pytest.fixture(scope="module")
def small():
    return ShapeIndex.build(SAMPLES[:100])


@pytest.fixture(scope="module", autouse=True)
def short_rounds():
    """With a short first round, it is the bounds that decide even in a small collection."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(ranking, "FIRST_ROUND", 1)
        yield


def check(index, query, spans, method, anywhere=False, top=10, allowed=None, **marks):
    allowed = everything(index) if allowed is None else allowed
    found = search(index, Probe.make(query, spans, method, anywhere, **marks), top, "exact", allowed)
    candidates = index.samples(np.arange(len(index)))
    expected = reference.distances(query, candidates, spans, method, anywhere, **marks)
    reference.assert_ranked_alike(found.rows, found.distances, expected, allowed, top)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("span", [*PARTS, "3.5:0.5", "3.9:0.1", "0.9:1.1", "4:0.2", "1.3:1.29", "0.6:1.5"])
def test_exact_equals_the_reference(index, method, span):
    check(index, QUERIES[0], [Span.parse(span)], method)


@pytest.mark.parametrize("method", METHODS)
@settings(max_examples=12)
@given(
    st.lists(spans, min_size=1, max_size=3),
    st.integers(0, 19),
    st.integers(0, 3),
    st.sampled_from([0, 2, 9, 40]),
)
def test_exact_equals_the_reference_with_filters_spans_and_feedback(index, method, spans, seed, right, wrong):
    allowed = np.random.default_rng(seed).random(len(index)) < 0.6
    marks = {"relevant": SAMPLES[:right], "irrelevant": SAMPLES[10 : 10 + wrong]}
    check(index, QUERIES[seed], spans, method, allowed=allowed, **marks)


@pytest.mark.parametrize("method", METHODS)
@settings(max_examples=6)
@given(st.lists(spans, min_size=1, max_size=2), st.integers(0, 19), st.integers(0, 2))
def test_anywhere_equals_the_reference(small, method, spans, seed, marked):
    marks = {"relevant": SAMPLES[200 : 200 + marked], "irrelevant": SAMPLES[210 : 210 + marked**3]}
    check(small, QUERIES[seed], spans, method, anywhere=True, top=5, **marks)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("anywhere", [False, True])
@pytest.mark.parametrize("span", ["0.5:1.5", "0:4", "3.9:0.1", "0.2:0.8"])
def test_every_distance_equals_the_reference(small, method, anywhere, span):
    """Far shapes too, whose paths merge often, and those of a query that turns the wrong way."""
    query, rows = QUERIES[2] * [1, -1], np.arange(20)
    found = score(small, Probe.make(query, [Span.parse(span)], method, anywhere), rows)
    expected = reference.distances(query, SAMPLES[rows], [Span.parse(span)], method, anywhere)
    np.testing.assert_allclose(found, expected, rtol=0, atol=reference.TOLERANCE)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("anywhere", [False, True])
@settings(max_examples=6)
@given(st.lists(spans, min_size=1, max_size=2), st.integers(0, 19), st.sampled_from([1, 20, 300]))
def test_exact_is_bit_for_bit_what_scoring_everything_gives(index, method, anywhere, spans, seed, top):
    probe = Probe.make(QUERIES[seed], spans, method, anywhere)
    found, every = search(index, probe, top, "exact", everything(index)), score(index, probe, np.arange(3000))
    assert found.rows[:top].tolist() == np.argsort(every, kind="stable")[:top].tolist()
    assert found.distances.tolist() == every[found.rows].tolist()


@pytest.mark.parametrize("method", METHODS)
def test_nearly_straight_stretches_are_ranked_in_full_precision(method):
    random = np.random.default_rng(0)
    rings = quadrilaterals(np.tile(CORNERS, (500, 1)))
    rings[1:] += 1j * random.normal(size=(499, 64)) * random.uniform(1e-5, 1e-3, (499, 1))
    samples, span = as_samples(rings), [Span(0.25, 0.75)]
    index = ShapeIndex.build(samples)
    found = search(index, Probe.make(samples[0], span, method), 20, "exact", everything(index))
    assert (
        found.rows.tolist()
        == np.argsort(reference.distances(samples[0], samples, span, method))[:20].tolist()
    )


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("mode", ["exact", "indexed"])
def test_a_side_with_no_length_gives_numbers(method, mode):
    triangle = as_samples(quadrilaterals(CORNERS[None, [0, 1, 1, 3]]))
    index = ShapeIndex.build(np.concatenate([SAMPLES[:200], triangle]))
    for query in (triangle[0], QUERIES[0]):
        probe = Probe.make(query, [Span(1, 2)], method, irrelevant=triangle)
        found = search(index, probe, 201, mode, everything(index))
        assert len(found.rows) == 201 and np.isfinite(found.distances).all()


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("anywhere", [False, True])
def test_all_copies_of_the_last_match_are_returned_with_one_distance(method, anywhere):
    samples = SAMPLES[:600].copy()
    samples[3::13] = samples[3]
    index = ShapeIndex.build(samples[:500]).extended(samples[500:])
    query = samples[3] + QUERIES[0] * 0.01
    found = search(index, Probe.make(query, [CORNER], method, anywhere), 2, "exact", everything(index))
    assert found.rows.tolist() == list(range(3, 600, 13))
    assert len(set(found.distances.tolist())) == 1


@pytest.mark.parametrize("method", ["combined", "procrustes"])
@given(spans, st.integers(0, 2999))
def test_no_bound_exceeds_its_distance(index, method, span, row):
    probe = Probe.make(SAMPLES[row], [span], method)
    assert (scoring.form_bounds(index, probe) <= score(index, probe, np.arange(3000))).all()


@pytest.mark.parametrize("method", METHODS)
def test_a_part_finds_its_original_whatever_the_rest_looks_like(index, method):
    for row, ring in enumerate(reference.ring_of(SAMPLES[:30])):
        changed = ring + spur(3.5, ring[0] - ring[16]) / 3 + spur(2.5, ring[16] - ring[32]) / 3
        probe = Probe.make(as_samples(changed), [CORNER], method)
        assert search(index, probe, 1, "exact", everything(index)).rows.tolist() == [row]


def test_the_bound_spares_most_shapes_the_dp(index):
    assert (
        20
        <= search(index, Probe.make(QUERIES[0], [CORNER]), 20, "exact", everything(index)).scored
        < len(index) * 2 / 3
    )


@pytest.mark.parametrize("method", METHODS)
def test_one_match_a_group_is_the_true_top(index, method):
    probe = Probe.make(QUERIES[3], [CORNER], method)
    order = np.argsort(score(index, probe, np.arange(3000)))
    groups = np.empty(3000, np.int32)
    groups[order] = np.arange(3000) // 100  # The worst case: the best shapes share their groups.
    found = search(index, probe, 8, "exact", everything(index), groups)
    assert found.rows.tolist() == order[:701].tolist()
    assert len(set(groups[search(index, probe, 8, "indexed", everything(index), groups).rows])) == 8


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("mode", ["exact", "indexed"])
def test_the_cut_off_keeps_a_match_that_lies_on_it(index, method, mode):
    probe = Probe.make(QUERIES[4], [CORNER], method)
    full = search(index, probe, 20, mode, everything(index))
    for cut_off, kept in ((full.distances[6], 7), (0, 0), (np.inf, 20)):
        found = search(index, probe, 20, mode, everything(index), max_distance=cut_off)
        assert found.rows.tolist() == full.rows[:kept].tolist()


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("mode", ["exact", "indexed"])
@pytest.mark.parametrize("count", [0, 1, 7])
def test_fewer_allowed_than_wanted(index, method, mode, count):
    allowed = np.isin(np.arange(3000), np.arange(count) * 401 + 5)
    found = search(index, Probe.make(QUERIES[0], [CORNER], method), 10_000, mode, allowed)
    assert sorted(found.rows) == np.flatnonzero(allowed).tolist()


@pytest.mark.parametrize(
    ("span", "corners"),
    [("0.6:1.5", ["superior"]), ("1.5:2.2", ["inferior"]), ("anterior", ["superior", "inferior"])],
)
def test_indexed_reranks_the_trees_nearest(index, span, corners):
    allowed = np.arange(3000) % 3 > 0
    probe = Probe.make(QUERIES[5], [Span.parse(span)], "dp")
    nearest = np.unique([index.nearest(corner, QUERIES[5], 100, allowed)[0] for corner in corners])
    found = search(index, probe, 20, "indexed", allowed)
    assert (found.mode, found.scored) == ("indexed", len(nearest))
    assert found.rows.tolist() == nearest[np.argsort(score(index, probe, nearest))][:20].tolist()


def test_a_span_without_an_anterior_corner_is_searched_exactly(index):
    probe = Probe.make(QUERIES[5], [Span(2.5, 0.5)])
    asked, exact = (search(index, probe, 20, mode, everything(index)) for mode in ("indexed", "exact"))
    assert asked.mode == "exact" and asked.rows.tolist() == exact.rows.tolist()


@pytest.mark.parametrize("method", METHODS)
def test_threads_and_chunks_change_nothing(index, method, monkeypatch):
    def run(query):
        found = search(index, Probe.make(query, [CORNER], method), 200, "exact", everything(index))
        return found.rows.tolist(), found.distances.tolist()

    alone = list(map(run, QUERIES))
    monkeypatch.setattr(scoring, "CHUNK", 64)
    monkeypatch.setattr(scoring, "THREADED_WORK", 0)
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(run, QUERIES)) == alone


def test_feedback_draws_right_shapes_in_and_pushes_wrong_ones_away(index):
    def rank(row, **marks):
        distances = score(index, Probe.make(QUERIES[6], [CORNER], **marks), np.arange(3000))
        return int((distances < distances[row]).sum())

    order = np.argsort(score(index, Probe.make(QUERIES[6], [CORNER]), np.arange(3000)))
    assert rank(order[200], relevant=SAMPLES[order[200:201]]) < 50
    assert rank(order[10], irrelevant=SAMPLES[order[10:11]]) > 15


@pytest.mark.parametrize("method", ["combined", "procrustes"])
@pytest.mark.parametrize("anywhere", [False, True])
@pytest.mark.parametrize("closeness", [1, 1e-3, 0], ids=["any shapes", "near copies", "copies"])
def test_a_lesson_is_searched_exactly_and_explained(index, method, anywhere, closeness):
    query = QUERIES[3]
    marked = query + closeness * (SAMPLES[:20] - query)
    probe = Probe.make(query, [CORNER, Span(3, 0.2, 2)], method, anywhere, marked[:2], marked[2:])
    found, every = search(index, probe, 20, "exact", everything(index)), score(index, probe, np.arange(3000))
    assert found.rows[:20].tolist() == np.argsort(every, kind="stable")[:20].tolist()
    terms = [each.terms for each in align(probe, SAMPLES[found.rows[0]])]
    assert all("marks" in each for each in terms)
    assert sum(sum(each.values()) for each in terms) == pytest.approx(found.distances[0], abs=1e-6)


def test_mostly_wrong_marks_teach_what_the_right_ones_share(index):
    """The user wants a low anterior wall, which few of the query's neighbours have."""
    wall = np.linalg.norm(SAMPLES[:, 16] - SAMPLES[:, 32], axis=1)
    wanted, span = wall < np.quantile(wall, 0.03), Span.parse("anterior")
    found = {"plain": 0, "marked": 0}
    for query in np.flatnonzero(wanted & (wall > np.quantile(wall, 0.02))):
        allowed = np.arange(3000) != query
        rows = search(index, Probe.make(SAMPLES[query], [span]), 40, "exact", allowed).rows
        seen, allowed[rows[:20]] = rows[:20], False
        marks = {"relevant": SAMPLES[seen[wanted[seen]]], "irrelevant": SAMPLES[seen[~wanted[seen]]]}
        probe = Probe.make(SAMPLES[query], [span], **marks)
        found["plain"] += wanted[rows[20:]].sum()
        found["marked"] += wanted[search(index, probe, 20, "exact", allowed).rows].sum()
    assert found["marked"] > 3 * found["plain"] > 0
