import pytest

from spinegui.errors import LimitError, QueryError
from spinegui.records import Query, Span


@pytest.mark.parametrize(
    ("text", "expected"),
    [("0.6:1.5", (0.6, 1.5, 1)), ("3,5:0,5@2", (3.5, 0.5, 2)), (" Anterior@0.5", (0.5, 2.5, 0.5))],
)
def test_spans_as_people_type_them(text, expected):
    span = Span.parse(text)
    assert (span.start, span.end, span.weight) == expected
    assert Span.parse(str(span)) == span


@pytest.mark.parametrize("text", ["1:1.1", "3.95:0.05", "0:5", "1", "front", "0:1@0", "nan:1"])
def test_what_is_no_span(text):
    with pytest.raises(QueryError):
        Span.parse(text)


@pytest.mark.parametrize(("top", "error"), [(0, QueryError), (2.5, QueryError), (10_001, LimitError)])
def test_how_many_matches_can_be_asked_for(top, error):
    with pytest.raises(error):
        Query.of("a", part="whole", top=top)
