import numpy as np
import pytest

from spinegui.matching import Probe, ShapeIndex, align, score, superimpose
from spinegui.records import Span
from tests.matching import reference
from tests.matching.shapes import CORNERS, as_samples, bodies, quadrilaterals, spur

METHODS = ["combined", "dp", "procrustes"]
SAMPLES = bodies(12)
PLAIN = quadrilaterals(CORNERS[None])[0]


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("anywhere", [False, True])
@pytest.mark.parametrize("spans", ["0.6:1.5", "whole", "3.9:0.1 anterior@3", "3:4 1.5:2.5@2"])
def test_the_terms_add_up_to_the_distance(method, anywhere, spans):
    index, rows = ShapeIndex.build(SAMPLES), np.arange(1, 12)
    probe = Probe.make(SAMPLES[0], [Span.parse(text) for text in spans.split()], method, anywhere)
    for row, distance in zip(rows, score(index, probe, rows), strict=True):
        alignments = align(probe, SAMPLES[row])
        assert sum(sum(each.terms.values()) for each in alignments) == pytest.approx(distance, abs=1e-6)
        assert anywhere or [each.span for each in alignments] == [each.span for each in probe.stretches]
        for each in alignments:
            steps = np.diff(each.pairs, axis=0) % 4
            assert len(each.pairs) >= 6 and (steps > 0).all() and (steps <= 0.25).all()


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(("shift", "expected"), [(0, "0.6:1.5"), (20, "1.85:2.75"), (48, "3.6:0.5")])
def test_anywhere_finds_a_moved_part(method, shift, expected):
    probe = Probe.make(SAMPLES[0], [Span(0.6, 1.5)], method, anywhere=True)
    (found,) = align(probe, np.roll(SAMPLES[0], shift, axis=0))
    assert found.span == Span.parse(expected)
    assert sum(found.terms.values()) < 1e-6
    assert (np.diff(found.pairs) % 4 == shift / 16).all()


def test_merging_pairs_a_tip_with_a_tip_that_lies_further_on():
    query, candidate = (as_samples(PLAIN + spur(position, 0.25)) for position in (1.5, 1.5625))
    (found,) = align(Probe.make(query, [Span(1, 2)], "dp"), candidate)
    assert [1.5, 1.5625] in found.pairs.tolist() and found.terms["merging"] > 0


@pytest.mark.parametrize("method", METHODS)
def test_a_spur_is_nearer_to_one_half_its_size_than_to_a_notch(method):
    samples = as_samples(np.array([PLAIN + spur(1.5, height) for height in (0.2, 0.1, -0.2)]))
    probe = Probe.make(samples[0], [Span(1.2, 1.8)], method)
    same, smaller, notch = score(ShapeIndex.build(samples), probe, np.arange(3))
    assert same < 1e-6 < smaller < notch


def test_superimpose_undoes_a_similarity_but_no_reflection():
    points = SAMPLES[0].astype(float)
    moved = points @ [[0.6, 1.1], [-1.1, 0.6]] + [40, -7]
    np.testing.assert_allclose(superimpose(moved[:9], points[:9])(moved), points, atol=1e-9)
    mirrored = points * [-1, 1]
    laid = superimpose(mirrored, points)(mirrored)
    assert reference.procrustes(reference.ring_of(laid), reference.ring_of(mirrored)) < 1e-6
    assert np.abs(laid - points).max() > 0.5
