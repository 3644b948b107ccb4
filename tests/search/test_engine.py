from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spinegui import Collection
from spinegui.errors import LimitError, QueryError
from spinegui.formats.found import Found, FoundFilm, FoundShape
from spinegui.geometry.outlines import Outlines
from spinegui.matching import describe
from spinegui.records import PARTS, Span
from spinegui.store.upright import contour_of, sketch_of
from tests.contents import ids, ranking
from tests.making import body, make_collection
from tests.matching import reference

METHODS = ["combined", "dp", "procrustes"]
MODES = ["exact", "indexed"]


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    """Edited after its index was built, so that searches cover both the saved rows and the changed ones."""
    with make_collection(tmp_path_factory.mktemp("large"), films=40) as collection:
        collection.edit.set_outline("F007_L2", body(70, (120, 180), "left", spur=9))
        collection.edit.delete_film("F008")
        collection.edit.exclude("F009_L1", "blurred")
        yield collection


def add(collection, outlines, facing="right"):
    """Each outline, by id, on a film of its own."""
    films = {name: FoundFilm(name, Path("simulated"), facing=facing) for name in outlines}
    shapes = [FoundShape(films[name], outline, name) for name, outline in outlines.items()]
    assert collection.add(Found(list(films.values()), shapes)).shapes == len(shapes)


FILTERS = {
    (): lambda shape: True,
    ("level=L1,L2",): lambda shape: shape.level in ("L1", "L2"),
    ("sex=female", "age>=60"): lambda s: s.attributes["sex"] == "female" and s.attributes.get("age", 0) >= 60,
}
SPANS = st.builds(
    lambda start, length, weight: Span(start, (start + length) % 4, weight),
    *(st.floats(0, 3.99), st.floats(0.21, 2.5), st.floats(0.1, 5)),
)


@pytest.mark.parametrize("method", METHODS)
@settings(max_examples=25)
@given(
    marked=st.lists(st.integers(0, 155), min_size=1, max_size=6, unique=True),
    spans=st.lists(SPANS, min_size=1, max_size=3),
    where=st.sampled_from(list(FILTERS)),
    other_subjects=st.booleans(),
    anywhere=st.sampled_from([False, False, False, True]),
)
def test_exact_equals_the_plain_reference(large, method, marked, spans, where, other_subjects, anywhere):
    shapes = list(large.shapes())
    names, contours = [shape.id for shape in shapes], list(map(contour_of, shapes))
    samples = describe(Outlines.of(c.ring for c in contours), np.array([c.landmarks for c in contours]))
    query, right, wrong = marked[0], marked[1::2], marked[2::2]
    allowed = np.array([FILTERS[where](shape) and not shape.excluded for shape in shapes])
    allowed[[query, *wrong]] = False
    if other_subjects:
        allowed &= [shape.film.subject != shapes[query].film.subject for shape in shapes]
    result = large.search(
        names[query],
        spans=spans,
        top=10,
        method=method,
        anywhere=anywhere,
        where=where,
        other_subjects=other_subjects,
        relevant=[names[n] for n in right],
        irrelevant=[names[n] for n in wrong],
    )
    expected = reference.distances(
        samples[query], samples, spans, method, anywhere, samples[right], samples[wrong]
    )
    rows, found = list(map(names.index, ids(result))), [match.distance for match in result]
    reference.assert_ranked_alike(rows, found, expected, allowed, 10)


@pytest.mark.parametrize("mode", MODES)
def test_filters_apply_before_ranking(large, mode):
    everything = ranking(large, "F000_L1", part="anterior-superior")
    shapes = {shape.id: shape for shape in large.shapes()}
    subset = [
        m for m in everything if shapes[m[0]].level == "L2" and shapes[m[0]].attributes.get("age", 0) > 60
    ]
    assert 10 < len(subset) <= 50  # So the trees' pre-retrieval holds them all.
    found = ranking(
        large, "F000_L1", part="anterior-superior", top=10, mode=mode, where=["level=L2", "age>60"]
    )
    assert found == subset[:10]


@pytest.mark.parametrize("mode", MODES)
def test_other_subjects_one_a_subject_and_the_cut_off(large, mode):
    def found(**settings):
        return ranking(large, "F000_L1", part="anterior", mode=mode, **settings)

    everything, subject = found(), {shape.id: shape.film.subject for shape in large.shapes()}
    assert len(everything) == 154 and "F000_L1" not in dict(everything)
    assert found(other_subjects=True) == [match for match in everything if subject[match[0]] != "FS000"]
    best = {}
    for match in everything:
        best.setdefault(subject[match[0]], match)
    assert found(one_per_subject=True) == list(best.values())
    assert len({subject[name] for name, _ in found(one_per_subject=True, top=15)}) == 15
    assert found(max_distance=everything[6][1] + 1e-8) == everything[:7]
    assert found(skip=[name for name, _ in everything[:20]]) == everything[20:]


@pytest.mark.parametrize("mode", MODES)
def test_ties_go_by_id_across_the_index_and_later_additions(study, mode):
    for names in (["twin d", "twin b"], ["twin c", "twin a", "query"]):
        add(study, dict.fromkeys(names, body(77, spur=15)))
    assert ids(study.search("query", part="anterior", top=3, mode=mode)) == ["twin a", "twin b", "twin c"]


@settings(max_examples=60)
@given(
    original=st.integers(10, 39),
    shift=st.tuples(st.floats(-3000, 3000), st.floats(-3000, 3000)),
    scale=st.floats(0.05, 20),
    degrees=st.floats(-30, 30),
    mirrored=st.booleans(),
    step=st.sampled_from([1, -1]),
    start=st.integers(0, 47),
    part=st.sampled_from(sorted(PARTS)),
    mode=st.sampled_from(MODES),
    method=st.sampled_from(METHODS),
)
def test_a_moved_outline_is_its_originals_best_match(
    large, tmp_path_factory, original, shift, scale, degrees, mirrored, step, start, part, mode, method
):
    shape = large.shape(f"F{original:03}_L3")
    z = shape.outline @ [1, 1j] * scale * np.exp(1j * np.radians(degrees)) + complex(*shift)
    outline = np.roll(np.stack([-z.real if mirrored else z.real, z.imag], axis=1)[::step], start, axis=0)
    path = tmp_path_factory.mktemp("moved") / "copy.spine"
    path.write_bytes(large.path.read_bytes())
    with Collection.open(path) as copy:
        add(copy, {"moved": outline}, "right" if (shape.film.facing == "right") != mirrored else "left")
        assert ids(copy.search(shape.id, part=part, top=1, mode=mode, method=method)) == ["moved"]
        assert ids(copy.search("moved", part=part, top=1, mode=mode, method=method)) == [shape.id]


def test_a_sketch_searches_without_changing_anything(large):
    state, sketch = large.state, sketch_of(contour_of(large.shape("F003_L2")))
    best = large.search("elsewhere", part="anterior", sketch=sketch)[0]
    assert (best.shape_id, best.distance, large.state) == ("F003_L2", pytest.approx(0, abs=1e-3), state)


def test_a_result_describes_itself_and_its_matches(large):
    result = large.search("F000_L1", part="posterior-wall", mode="indexed", top=5)
    assert (result.mode, result.simulated, result.total, result.searched) == ("exact", True, 156, 154)
    assert "searched exactly" in result.remarks[0]
    assert [match.rank for match in result] == [1, 2, 3, 4, 5]
    assert result.values("level") == [name[-2:] for name in ids(result)]
    assert result[0].span.length == pytest.approx(1, abs=0.2) and result[0].correspondences.shape[1] == 2
    last, distance = ranking(large, "F000_L1", part="posterior-wall")[-1]
    (unranked,) = result.unranked([last, result[0].shape_id, "absent"])
    assert unranked.distance == pytest.approx(distance) == result.background().max()


def test_a_result_outlives_later_edits(study):
    result = study.search("F000_L1", part="whole")
    levels = result.values("level")
    study.edit.delete_shape(result[0].shape_id)
    assert result[0].shape_id not in ids(study.search("F000_L1", part="whole"))
    assert result.values("level") == levels and result[0].spans


def test_bad_queries_say_what_is_wrong(study):
    with pytest.raises(QueryError, match="look like F000_L1"):
        study.search("F000_L9", part="whole")
    with pytest.raises(QueryError, match="no shape 'absent'"):
        study.search("F000_L1", part="whole", relevant=["absent"])
    with pytest.raises(LimitError):
        study.search("F000_L1", part="whole", top=10_001)
