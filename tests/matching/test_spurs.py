import numpy as np
import pytest

from spinegui.matching import Probe, ShapeIndex, align, describe, score
from spinegui.matching.spurs import spur_traits
from spinegui.records import Span
from tests.geometry.bodies import body, landmarks_of, rings_of
from tests.matching.shapes import bodies

CLAW, TRACTION = 11 - 11j, 15 + 1j
OUTLINES = [
    body(spur=CLAW),
    body((-50 - 44j, 52 - 22j, 48 + 26j, -50 + 44j), (3, 6, 2, 2), spur=CLAW),
    body(spur=TRACTION),
    body(spur=6 - 6j),
]
SAMPLES = describe(rings_of(OUTLINES), landmarks_of(OUTLINES, films=np.arange(4)))


def test_the_same_spur_on_another_body_is_nearer_than_another_spur_on_the_same_body():
    index, probe = ShapeIndex.build(SAMPLES), Probe.make(SAMPLES[0], [Span.parse("anterior-superior")])
    itself, same_spur, *others = score(index, probe, np.arange(4))
    assert itself < 1e-6 and same_spur < min(others)
    assert score(index, probe.without_spurs(), np.arange(1, 4)).argmin() != 0, "the curves alone would do"


@pytest.mark.parametrize(
    ("span", "method", "anywhere", "compared"),
    [
        ("0.8:1.3", "combined", False, True),
        ("0.8:1.3", "combined", True, False),
        ("0.8:1.3", "dp", False, False),
        ("0.8:1.3", "procrustes", False, False),
        ("superior-endplate", "combined", False, False),
        ("2.5:0.5", "combined", False, False),
        ("anterior", "combined", False, False),
    ],
)
def test_only_the_default_search_by_a_corner_has_a_term_for_the_spur(span, method, anywhere, compared):
    (found,) = align(Probe.make(SAMPLES[0], [Span.parse(span)], method, anywhere), SAMPLES[2])
    assert found.terms["spur"] > 0 if compared else "spur" not in found.terms


def test_a_shapes_traits_do_not_depend_on_the_batch_that_it_came_in():
    samples = bodies(50)
    np.testing.assert_array_equal(
        spur_traits(samples), np.hstack([spur_traits(each[None]) for each in samples])
    )
