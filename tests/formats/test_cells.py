import pytest

from spinegui.errors import InputError
from spinegui.formats.cells import parse_facing, parse_number, parse_time, parse_value
from spinegui.formats.levels import normalise_level


@pytest.mark.parametrize(
    ("text", "level"),
    [
        ("l3", "L3"),
        ("L 3", "L3"),
        ("Th12", "T12"),
        (" c-07", "C7"),
        ("Disc", "Disc"),
        ("L3-L4", "L3-L4"),
        (" ", None),
    ],
)
def test_levels(text, level):
    assert normalise_level(text) == level


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("7", 7),
        ("12.0", 12),
        (" -1.5 ", -1.5),
        ("−2", -2),
        ("0,5", 0.5),
        ("1e-05", 1e-5),
        ("1,234.5", 1234.5),
        ("1\xa0234,567", 1234.567),
        ("007", "007"),
        ("1E3", "1E3"),
        ("90+", "90+"),
        ("12345678901234567890", "12345678901234567890"),
        ("1_000", "1_000"),
        ("1.2.840", "1.2.840"),
        ("10²", "10²"),
        ("inf", "inf"),
        ("none", "none"),
        ("TRUE", "true"),
        ("", None),
        ("NA", None),
        ("#DIV/0!", None),
    ],
)
def test_values(text, value):
    assert parse_value(text) == value
    assert type(parse_value(text)) is type(value)


def test_a_number_that_reads_two_ways_needs_the_decimal_mark():
    assert (parse_number("1,234", ","), parse_number("1,234", ".")) == (1.234, 1234)
    with pytest.raises(InputError, match=r"1\.234 or 1234"):
        parse_number("1,234", None)


def test_facing_is_never_guessed():
    assert [parse_facing(text) for text in (" Left.", "R", "", "unknown")] == ["left", "right", None, None]
    with pytest.raises(InputError, match="anterior"):
        parse_facing("anterior")


@pytest.mark.parametrize(
    "text",
    [
        *("2026-11-25T16:45", "2026/11/25 16:45", "25.11.2026 16:45", "25 Nov 2026 16:45", "25/11/26 16:45"),
        *("11/25/2026 4:45 PM", "25-Nov-26 16:45:00", "2026年11月25日 16:45", "46351.69791667"),
    ],
)
def test_times_as_spreadsheets_write_them(text):
    assert parse_time(text).isoformat() == "2026-11-25T16:45:00"


def test_a_date_that_reads_two_ways_or_is_incomplete_is_refused():
    assert {parse_time(text).month for text in ("2026-03-04", "04.03.2026", "3/3/2026")} == {3}
    with pytest.raises(InputError, match="4 March or 3 April"):
        parse_time("03/04/2026 10:00")
    for text in ("16:45", "Nov 2026", "soon", "9" * 30):
        with pytest.raises(InputError, match="not a date"):
            parse_time(text)
