import numpy as np
import pytest

from spinegui.errors import Cancelled
from spinegui.matching import Probe, ShapeIndex, clustering, score, search
from spinegui.matching.agglomeration import agglomerate
from spinegui.matching.index import INDEXED_CORNERS
from spinegui.matching.metric_tree import POINTS
from spinegui.records import Span
from tests.matching import reference
from tests.matching.shapes import bodies, everything

SAMPLES = bodies(5000)
QUERIES = bodies(10, seed=1)


@pytest.fixture(scope="module")
def index():
    return ShapeIndex.build(SAMPLES)


def corner_distances(corner, query, samples):
    positions = {"superior": 0.5, "inferior": 0.875}[corner] + np.arange(POINTS) / 8
    return reference.procrustes(
        *(reference.points_at(reference.ring_of(s), positions) for s in (query, samples))
    )


def as_points(vectors):
    return vectors[..., :POINTS].astype(float) + 1j * vectors[..., POINTS:]


@pytest.mark.parametrize("corner", ["superior", "inferior"])
@pytest.mark.parametrize(("k", "share"), [(1, 1), (100, 1), (100, 0.1), (6000, 0.5)])
def test_the_trees_nearest_equal_a_flat_scan(index, corner, k, share):
    allowed = np.random.default_rng(0).random(len(index)) < share
    for query in (*QUERIES, SAMPLES[7]):
        rows, found = index.nearest(corner, query, k, allowed)
        flat = corner_distances(corner, query, SAMPLES)
        expected = np.flatnonzero(allowed)[np.argsort(flat[allowed])][:k]
        assert set(rows) == set(expected)
        np.testing.assert_allclose(found, flat[expected], atol=1e-6)


def test_copies_come_from_the_tree_by_row():
    samples = np.repeat(SAMPLES[:3], 700, axis=0)
    index = ShapeIndex.build(samples)
    assert index.nearest("superior", SAMPLES[1], 50, everything(index))[0].tolist() == list(range(700, 750))


def test_a_nodes_radius_reaches_its_farthest_member(index):
    tree = index.shards[0].trees["superior"]
    assert sorted(tree.rows) == list(range(5000)) and len(tree.nodes) > 50
    for (first, stop, left, right), centre, radius in zip(
        tree.nodes, tree.representatives, tree.radii, strict=True
    ):
        farthest = reference.procrustes(as_points(centre), as_points(tree.vectors[first:stop])).max()
        assert radius == pytest.approx(farthest, abs=1e-6)
        if left:
            assert (*tree.nodes[left, :2], tree.nodes[right, 1]) == (first, tree.nodes[right, 0], stop)
        else:
            assert stop - first <= clustering.LEAF


@pytest.mark.parametrize("seed", range(4))
def test_clustering_follows_the_paper(seed):
    vectors = INDEXED_CORNERS[0].vectors(bodies(60, seed))
    distance = reference.procrustes(as_points(vectors)[:, None], as_points(vectors))
    clusters = {row: (row, [row]) for row in range(60)}  # A representative and the members.
    for name, (left, right, chosen) in enumerate(agglomerate(vectors), 60):
        least = min(distance[a, b] for a, _ in clusters.values() for b, _ in clusters.values() if a < b)
        (a, some), (b, others) = clusters.pop(left), clusters.pop(right)
        assert distance[a, b] == pytest.approx(least, abs=1e-4)
        members, rest = some + others, [representative for representative, _ in clusters.values()]
        merit = distance[:, rest].sum(axis=1) if len(members) == 2 else -distance[:, members].sum(axis=1)
        assert chosen in members and merit[chosen] == pytest.approx(merit[members].max(), abs=1e-3)
        clusters[name] = (chosen, members)
    assert len(clusters) == 1


@pytest.mark.parametrize("count", [0, 1, 16, 17, 129, 1025])
def test_any_number_of_shapes_survives_saving_and_mapping(count, tmp_path):
    mapped = {}
    for name, array in ShapeIndex.build(SAMPLES[:count]).arrays().items():
        np.save(tmp_path / name, array)
        mapped[name] = np.load(tmp_path / f"{name}.npy", mmap_mode="r" if array.size else None)
    index = ShapeIndex.from_arrays(mapped)
    assert len(index) == count
    assert np.array_equal(index.samples(np.arange(count)), SAMPLES[:count])
    for mode in ("exact", "indexed"):
        found = search(index, Probe.make(SAMPLES[0], [Span(0.5, 1.5)]), 3, mode, everything(index))
        assert len(found.rows) == min(count, 3) and found.rows[:1].tolist() == [0][:count]


@pytest.mark.parametrize("built", [0, 4321])
@pytest.mark.parametrize("mode", ["exact", "indexed"])
def test_appended_rows_are_found_as_if_built(index, built, mode):
    base = ShapeIndex.build(SAMPLES[:built])
    longer = ShapeIndex.from_arrays(base.extended(SAMPLES[built:4800]).extended(SAMPLES[4800:]).arrays())
    assert len(base) == built and np.array_equal(longer.samples(np.array([4999, 0])), SAMPLES[[4999, 0]])
    allowed = np.arange(5000) % 5 > 0
    for query in QUERIES:
        ours, theirs = (
            search(i, Probe.make(query, [Span(0.5, 2.5)]), 20, mode, allowed) for i in (longer, index)
        )
        assert (ours.rows.tolist(), ours.distances.tolist()) == (
            theirs.rows.tolist(),
            theirs.distances.tolist(),
        )


def test_appending_copies_nothing(index):
    longer = index.extended(QUERIES).arrays()
    assert all(np.shares_memory(array, longer[name]) for name, array in index.arrays().items())


def test_rows_that_do_not_exist_never_reach_a_kernel(index):
    probe = Probe.make(QUERIES[0], [Span(0.5, 1.5)])
    for row in (-1, 5000):
        with pytest.raises(IndexError):
            score(index, probe, np.array([row]))
    with pytest.raises(IndexError):
        search(index, probe, 5, "indexed", np.ones(4999, bool))


def test_building_reports_progress_and_can_be_cancelled():
    def progress(stage, done, total):
        if 0 < done < total:
            raise Cancelled

    with pytest.raises(Cancelled):
        ShapeIndex.build(SAMPLES, progress)
