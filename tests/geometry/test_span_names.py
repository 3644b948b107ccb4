import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spinegui.geometry.span_names import span_words, spans_words
from spinegui.records import Span


@pytest.mark.parametrize(
    ("span", "words"),
    [
        ("1.47:2.42", "anterior-inferior corner"),
        ("anterior-superior", "anterior-superior corner"),
        ("0.2:1.6", "anterior-superior corner"),
        ("3.5:0.5", "posterior-superior corner"),
        ("0.9:1.1", "anterior-superior corner"),
        ("anterior", "anterior wall with both corners"),
        ("superior-endplate", "superior endplate"),
        ("3.96:1.05", "superior endplate"),
        ("posterior-wall", "posterior wall"),
        ("0:2", "superior endplate and anterior wall"),
        ("0:1.3", "superior endplate and anterior-superior corner"),
        ("0.5:3", "anterior-superior corner, anterior wall and inferior endplate"),
        ("0.55:1", "front of the superior endplate"),
        ("2.3:2.7", "middle of the inferior endplate"),
        ("3.6:0.03", "upper part of the posterior wall"),
        ("whole", "whole outline"),
        ("1.05:1", "whole outline"),
    ],
)
def test_a_span_in_words(span, words):
    assert span_words(Span.parse(span)) == words


@given(st.floats(0, 4), st.floats(0.21, 3.99))
def test_every_span_has_words_and_no_number(start, length):
    assert re.fullmatch(
        r"[a-z, -]*(corners?|wall|endplate|outline)", span_words(Span(start, (start + length) % 4))
    )


def test_several_spans_with_a_weight():
    spans = [Span(0.6, 1.5), Span(2, 3, 2)]
    assert spans_words(spans) == "anterior-superior corner and inferior endplate (weight 2)"
