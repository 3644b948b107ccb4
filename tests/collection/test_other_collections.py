import shutil

import numpy as np
import pytest

from spinegui import Collection, Query
from spinegui.errors import CollectionError, QueryError
from spinegui.search.engine import UNSURE, run_query
from spinegui.table.index.index_file import index_folder
from tests.identity.test_bones import visit
from tests.making import column, make_collection, shape_rows, write_labelme, write_outlines, write_picture
from tests.safekeeping.test_format_1 import KEPT


def collection_of(path, rows):
    collection = Collection.create(path)
    collection.import_sources(write_outlines(path.with_suffix(".csv"), rows))
    return collection


@pytest.fixture(scope="module")
def halves(tmp_path_factory):
    """Two collections that share a subject, and their union. One spells `Age` with a capital."""
    folder, rows = tmp_path_factory.mktemp("halves"), shape_rows(40)
    later = [{("Age" if name == "age" else name): value for name, value in row.items()} for row in rows[4:]]
    with (
        collection_of(folder / "a.spine", rows[:4] + rows[80:]) as a,
        collection_of(folder / "b.spine", later[:76]) as b,
        collection_of(folder / "union.spine", rows) as union,
    ):
        yield a, b, union


@pytest.fixture
def other(tmp_path):
    """Other outlines under the very ids of `study`, in a file of the same name."""
    with make_collection(tmp_path / "other", seed=1) as collection:
        yield collection


def files_in(folder):
    return {
        path: (path.read_bytes(), path.stat().st_mtime_ns) for path in folder.rglob("*") if path.is_file()
    }


@pytest.mark.parametrize(
    "settings",
    [
        {"part": "anterior"},
        {"part": "anterior-superior", "mode": "indexed", "method": "dp", "top": 4},
        {"part": "disc-below", "other_subjects": True, "top": 200},
        {"part": "whole", "one_per_subject": True, "where": ["age>=47", "disc_height_ratio>0.3"]},
        {"span": (0.6, 1.5), "anywhere": True, "relevant": ["F003_L1", "F030_L1"], "irrelevant": "F004_L2"},
    ],
)
def test_the_result_is_that_of_the_union(halves, settings):
    a, b, union = halves
    found, expected = a.search("F000_L2", within=[a, b], **settings), union.search("F000_L2", **settings)
    assert [m.shape_id for m in found] == [m.shape_id for m in expected]
    assert [m.distance for m in found] == pytest.approx([m.distance for m in expected], abs=1e-6)
    assert (found.searched, found.total, found.missing) == (expected.searched, 160, expected.missing)
    assert found.values("age") == expected.values("age") and found.closeness() == expected.closeness()
    assert [m.collection for m in found] == [
        "b.spine" if 0 < int(m.shape_id[1:4]) < 20 else "a.spine" for m in found
    ]


def test_only_the_named_collections_are_searched(halves):
    a, b, _ = halves
    result = a.search("F000_L2", part="whole", top=200, within=b.path)
    assert ({match.collection for match in result}, len(result), result.total) == ({"b.spine"}, 76, 76)
    assert a.search("F000_L2", part="whole", within=[a, a.path]).query.within == ()
    assert len(a.search("F000_L2", part="whole", top=200, within=[a, b], where="collection=b.spine")) == 76
    with pytest.raises(QueryError, match="at least one"):
        a.search("F000_L2", part="whole", within=[])
    with pytest.raises(CollectionError, match="no collection at"):
        a.search("F000_L2", part="whole", within="absent.spine")


def test_equal_ids_do_not_collide(study, other):
    result = study.search("F000_L1", part="whole", top=100, within=[study, other])
    assert len({match.key for match in result}) == len(result) == 47
    twins = [match for match in result if match.shape_id == "F003_L2"]
    assert {match.collection for match in twins} == {"study.spine", "study.spine (2)"}
    for match, shape in zip(twins, result.table.shapes([m.row for m in twins]), strict=True):
        owner = study if match.collection == "study.spine" else other
        assert np.array_equal(shape.outline, owner.shape("F003_L2").outline)
        rest = study.search("F000_L1", part="whole", top=100, within=[study, other], skip=match)
        assert {m.key for m in result} - {m.key for m in rest} == {match.key}
    with pytest.raises(QueryError, match=r"study.spine:F003_L2 or study.spine \(2\):F003_L2"):
        study.search("F000_L1", part="whole", within=[study, other], relevant="F003_L2")


@pytest.mark.parametrize("kind", ["indexed", "without an index", "format 1"])
def test_nothing_is_written_to_the_other(study, tmp_path, kind):
    make_collection(folder := tmp_path / "other", films=2, seed=1, images=True).close()
    if kind != "indexed":
        shutil.rmtree(index_folder(folder / "study.spine"))
    if kind == "format 1":
        shutil.copy(KEPT, folder / "study.spine")
    before = files_in(folder)
    result = study.search("F000_L1", part="whole", within=folder / "study.spine")
    crops = result.table.crops(result.rows)
    assert len(result) and (kind == "format 1" or all(crop is not None for crop in crops))
    study.close()
    assert files_in(folder) == before


def test_a_change_to_the_other_shows_and_a_saved_query_follows_it(study, other):
    first = study.search("F000_L1", part="whole", within=other)
    refined = study.search("F000_L1", part="whole", within=other, relevant=first[:2])
    study.queries.save("elsewhere", refined.query)
    with Collection.open(study.path) as again:
        assert list(again.run(again.queries.get("elsewhere").query)) == list(refined)
    other.edit.delete_shape(first[0].shape_id)
    saved = study.queries.get("elsewhere")
    assert saved.query.relevant == (first[1].key,) and first[0].key in saved.remarks[0]
    assert first[0].shape_id not in [match.shape_id for match in study.run(saved.query)]


def films_in(path, seeds):
    """A collection of films with pictures, by name."""
    for name, seed in seeds.items():
        write_picture(path.with_suffix("") / f"{name}.png", column(seed).values(), seed=seed)
        write_labelme(path.with_suffix("") / f"{name}.json", column(seed))
    collection = Collection.create(path)
    collection.import_sources(path.with_suffix(""), facing="right")
    return collection


def test_a_film_is_known_by_its_image_and_not_by_its_name(tmp_path):
    with (
        films_in(tmp_path / "loose.spine", {"IM0001": 1}) as loose,
        films_in(tmp_path / "lab.spine", {"IM0001": 2, "renamed": 1}) as lab,
    ):
        table = lab.table([loose])
        query = Query.of(table.key(loose, "IM0001_L2"), part="disc-below")
        found = run_query(table, query)
        assert {m.shape_id for m in found} == {
            "IM0001_L1",
            "IM0001_L2",
            "IM0001_L3",
            "renamed_L1",
            "renamed_L3",
        }
        others = run_query(table, Query.of(query.shape_id, part="whole", other_subjects=True))
        assert set(others.values("film")) == {"IM0001"} and len(others) == 4
        lab.queries.save("loose", table.portable(query))
        again = lab.run(lab.queries.get("loose").query)
        assert {m.key: m.distance for m in again} == pytest.approx(
            {m.key: m.distance for m in found}, abs=1e-6
        )


@pytest.mark.parametrize("images", [False, True])
def test_ones_own_pack_has_the_same_bodies_and_people(tmp_path, images):
    with make_collection(tmp_path, films=4, images=images) as study:
        study.pack(tmp_path / "pack.spine")
        with Collection.open(tmp_path / "pack.spine") as pack:
            for one, shape_id, other in ((study, "F000_L2", pack), (pack, study.coded("F000_L2"), study)):
                found = one.search(shape_id, part="whole", within=other)
                assert len(found) == 15 and found[0].distance > 1e-4
                found = one.search(shape_id, part="whole", within=other, other_subjects=True)
                assert (len(found), found.remarks) == (8, ())


def test_one_dicom_patient_is_one_person_in_two_collections(empty, tmp_path):
    empty.import_sources(visit(tmp_path, "v1", 1), facing="right")
    with Collection.create(tmp_path / "b.spine") as other:
        visits = [visit(tmp_path, "v2", 2), visit(tmp_path, "stranger", 3, PatientID="815")]
        other.import_sources(visits, facing="right")
        found = empty.search("v1_L1", part="whole", within=other, other_subjects=True)
        assert (set(found.values("film")), found.remarks) == ({"stranger"}, ())
    (tmp_path / "v1" / "v1.dcm").unlink()
    with Collection.open(empty.path) as again:
        found = again.search("v1_L1", part="whole", within=tmp_path / "b.spine", other_subjects=True)
        assert (len(found), found.remarks) == (8, (UNSURE,))


def test_a_result_says_when_only_a_name_makes_two_subjects_one(study, other):
    found = study.search("F000_L1", part="whole", top=99, within=other, other_subjects=True)
    assert len(found) == 16 and "may be someone else: 8." in found.remarks[0]
