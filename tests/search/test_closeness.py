import pytest

from tests.contents import ids
from tests.making import body, make_collection


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    """Plain corners, but for two large spurs that are alike and one that hangs from the other corner."""
    with make_collection(tmp_path_factory.mktemp("plain"), films=30) as collection:
        collection.edit.set_outline("F000_L1", body(1, spur=30))
        collection.edit.set_outline("F002_L1", body(1, spur=27))
        collection.edit.set_outline("F004_L1", body(3, spur=30) * (1, -1) + (0, 160))
        yield collection


def test_a_plain_corner_has_close_matches_and_the_furthest_are_distant(plain):
    grades = plain.search("F010_L2", part="anterior-superior", top=200).closeness()
    assert grades[0] == "close" and grades[-1] == "distant" and "fair" in grades
    assert grades == sorted(grades, key=["close", "fair", "distant"].index)


def test_only_its_own_kind_is_close_to_a_large_spur(plain):
    result = plain.search("F000_L1", part="anterior-superior")
    assert (ids(result)[0], result.closeness()) == ("F002_L1", ["close", *["distant"] * 19])
    assert set(plain.search("F004_L1", part="anterior-inferior").closeness()) == {"distant"}


def test_neither_filters_nor_marks_change_a_grade(plain):
    def grades(**settings):
        result = plain.search("F010_L2", part="anterior-superior", top=200, **settings)
        return dict(zip(ids(result), result.closeness(), strict=True)).items()

    assert grades(where="film=F000,F002") < grades()
    assert grades(relevant=["F000_L1", "F002_L1"]) == grades()
    assert plain.search("F010_L2", part="whole", where="level=C3").closeness() == []
