import pickle
from dataclasses import replace

import numpy as np
import pytest

from spinegui.errors import QueryError
from spinegui.geometry.roots import PLAIN_CORNERS
from spinegui.matching.discs import HEIGHT, SLIP
from spinegui.records import Query
from spinegui.store.upright import contour_of, sketch_of
from tests.contents import ids, ranking, rebuilt, searchable
from tests.making import LEVELS, body, make_collection


@pytest.fixture(scope="module")
def spines(tmp_path_factory):
    """Edited after its index was built, so that some discs are in the saved part and some are not."""
    with make_collection(tmp_path_factory.mktemp("spines"), films=30) as collection:
        collection.edit.set_outline("F007_L2", body(70, (128, 174), "left", spur=9))
        collection.edit.delete_shape("F008_L2")
        collection.edit.exclude("F009_L3", "blurred")
        collection.grades.set(["F010_L2"], "superior", "AB", type="claw")
        yield collection


def plain_form(upper, lower):
    """The distance between discs in docs/method.md, a point at a time."""
    contours = contour_of(upper), contour_of(lower)
    roof, floor = (contour.landmarks @ [1, 1j] for contour in contours)
    along = [roof[5] - roof[3], floor[2] - floor[0]]
    forward = np.exp(1j * np.angle(sum(each / abs(each) for each in along)))
    centre, depth = (roof[3] + roof[5] + floor[0] + floor[2]) / 4, contours[0].depth
    steps = np.array([-4, -2, -1, 0, 1, 2, 4, 8, 12, 16]) / 16
    points = np.vstack([contours[0].points_at(2 + steps), contours[1].points_at(1 - steps)]) @ [1, 1j]
    height = np.mean([((floor[n] - roof[n + 3]) / forward).imag for n in range(3)]) / depth
    to_corner = min(max(((floor[7] - floor[2]) / along[1]).real, 0), PLAIN_CORNERS["superior"])
    slip = ((roof[3] - floor[0]) / (along[1] * (1 + to_corner))).real
    return (points - centre) / forward / depth, height, slip


def plain_distances(collection, shape_id, disc):
    shapes = {shape.id: shape for shape in collection.shapes() if not shape.excluded}
    forms = {}
    for name, upper in shapes.items():
        if lower := shapes.get(f"{upper.film.id}_L{int(upper.level[1]) + 1}"):
            forms[name if disc == "below" else lower.id] = plain_form(upper, lower)
    points, height, slip = forms.pop(shape_id)
    return {
        name: np.sqrt(np.mean(abs(p - points) ** 2) + (HEIGHT * (h - height)) ** 2 + (SLIP * (s - slip)) ** 2)
        for name, (p, h, s) in forms.items()
    }


@pytest.mark.parametrize("disc", ["below", "above"])
@pytest.mark.parametrize("shape_id", ["F000_L2", "F007_L2", "F010_L2"])
def test_the_search_equals_the_plain_reference(spines, shape_id, disc):
    expected = plain_distances(spines, shape_id, disc)
    assert len(expected) == 30 * 3 - 2 - 2 - 1
    assert dict(ranking(spines, shape_id, part=f"disc-{disc}")) == pytest.approx(expected, abs=1e-6)
    assert ids(spines.search(shape_id, part=f"disc-{disc}")) == sorted(expected, key=expected.get)[:20]


def test_the_two_sides_name_the_same_discs(spines):
    below, above = spines.search("F000_L2", part="disc-below"), spines.search("F000_L3", part="disc-above")
    assert below.table.below[below.rows].tolist() == above.rows.tolist()
    assert sum(below[0].terms.values()) == pytest.approx(below[0].distance)
    assert pickle.loads(pickle.dumps(above[0])).span.part == "disc-above"


def test_filters_and_limits_apply_to_the_named_body(spines):
    def found(**settings):
        return ranking(spines, "F000_L2", part="disc-above", **settings)

    everything = found()
    assert found(where="level=L4") == [match for match in everything if match[0].endswith("L4")]
    assert found(other_subjects=True) == [m for m in everything if m[0][:4] not in ("F000", "F001")]
    assert found(max_distance=everything[4][1] + 1e-8) == everything[:5]
    assert len({int(name[1:4]) // 2 for name, _ in found(one_per_subject=True, top=12)}) == 12
    assert "searched exactly" in spines.search("F000_L2", part="disc-above", mode="indexed").remarks[0]


def test_marks_move_the_query_and_are_saved_with_it(spines):
    plain = ids(spines.search("F000_L2", part="disc-below", top=100))
    refined = spines.search("F000_L2", part="disc-below", top=100, relevant=plain[-1], irrelevant=plain[0])
    assert plain[0] not in ids(refined)
    assert ids(refined).index(plain[-1]) < 20
    spines.queries.save("narrow", refined.query)
    assert list(spines.run(spines.queries.get("narrow").query)) == list(refined)
    assert [match.shape_id for match in refined.unranked([plain[0], "F000_L4"])] == [plain[0]]


def test_a_sketch_takes_the_stored_neighbour_or_brings_its_own(spines):
    own, other = (sketch_of(contour_of(spines.shape(name))) for name in ("F003_L2", "F003_L1"))
    stored = dict(ranking(spines, "F003_L2", part="disc-above"))
    assert dict(ranking(spines, "F003_L2", part="disc-above", sketch=own)) == pytest.approx(stored, abs=1e-6)
    best = spines.search("elsewhere", part="disc-above", sketch=replace(own, neighbour=other))[0]
    assert (best.shape_id, best.distance) == ("F003_L2", pytest.approx(0, abs=1e-6))


@pytest.mark.parametrize(
    ("shape_id", "settings", "message"),
    [
        ("F000_L4", {}, "no disc below F000_L4"),
        ("F008_L1", {}, "no disc below F008_L1"),
        ("F009_L2", {}, "no disc below F009_L2"),
        ("F009_L3", {}, "F009_L3 is doubtful or excluded"),
        ("F000_L1", {"relevant": "F001_L4"}, "no disc below F001_L4"),
        ("F000_L1", {"span": (0, 1)}, "on its own"),
    ],
)
def test_a_disc_that_is_not_there_is_named(spines, shape_id, settings, message):
    with pytest.raises(QueryError, match=message):
        spines.search(shape_id, part="disc-below", **settings)


def test_a_disc_has_one_method():
    assert Query.of("a", part="disc-below", method="dp", anywhere=True) == Query.of("a", part="Disc-below")


def test_an_edit_changes_the_discs_of_its_neighbours_as_a_rebuild_would(study, tmp_path):
    def ratios():
        assert searchable(study) == rebuilt(study, tmp_path / "copy")
        return study.values("disc_height_ratio", [f"F002_{level}" for level in LEVELS if level != "L3"])

    before = ratios()
    assert before[:2] == pytest.approx([0.35, 0.35], abs=0.08) and before[2] is None
    study.grades.set(["F002_L2", "F002_L3"], "superior", "AB", type="claw")
    assert ratios() == before
    study.edit.set_outline("F002_L3", study.shape("F002_L3").outline - (0, 15))
    assert ratios()[1] == pytest.approx(before[1] - 0.16, abs=0.02)
    study.edit.delete_shape("F002_L3")
    assert ratios() == [before[0], None, None]
    for _ in range(2):
        study.history.undo()
    assert ratios() == before


def test_a_film_that_holds_too_many_shapes_has_no_discs(tmp_path):
    with make_collection(tmp_path, films=1, levels=[f"X{n}" for n in range(41)]) as study:
        assert (study.table().below < 0).all()
        study.edit.delete_shape("F000_X0")
        assert np.count_nonzero(study.table().below >= 0) == 39
        study.history.undo()
        assert (study.table().below < 0).all()
