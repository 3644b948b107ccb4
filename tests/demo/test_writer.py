import pytest

from spinegui import Collection
from spinegui.demo import FIRST_QUERY, write_demo, writer
from spinegui.demo.writer import OUTLINE_TABLE, SUBJECT_TABLE
from spinegui.errors import Cancelled, ExportError
from spinegui.imaging.image_file import probe_image


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_the_demo_is_a_whole_collection_that_says_it_is_simulated(tmp_path):
    path = write_demo(tmp_path / "démo 患者", films=6)
    assert path == tmp_path / "démo 患者" / "demo.spine"
    assert not list(path.parent.rglob("*partial*"))
    with Collection.open(path) as demo:
        assert demo.is_demo and len(demo.films()) == 6 and len(demo) == 26
        for shape in demo.shapes():
            assert (shape.source, shape.film.unit) == ("simulated", "mm")
            assert probe_image(shape.film.image).simulated
            assert shape.attributes["sex"] in ("female", "male") and shape.attributes["age"] >= 35
            assert (shape.attributes["inferior_type"] == "none") == (
                "inferior_severity" not in shape.attributes
            )
        first = demo.shape(FIRST_QUERY.shape_id).attributes
        assert (first["superior_type"], first["superior_severity"]) == ("claw", "severe")
        assert len(demo.search(FIRST_QUERY.shape_id, part=FIRST_QUERY.spans[0].part)) == 20


def test_running_it_again_changes_nothing(tmp_path):
    path = write_demo(tmp_path, films=2)
    before = contents(tmp_path)
    assert write_demo(tmp_path, films=3, seed=1) == path
    assert contents(tmp_path) == before


def test_a_run_that_is_stopped_at_any_stage_leaves_no_demo_and_can_be_repeated(tmp_path):
    stages = {}
    write_demo(tmp_path / "whole", lambda stage, done, total: stages.setdefault(stage), films=2)
    assert len(stages) > 2
    folder = tmp_path / "stopped"
    for last in range(len(stages)):
        later = list(stages)[last:]

        def stop(stage, done, total, later=later):
            if stage in later:
                raise Cancelled

        with pytest.raises(Cancelled):
            write_demo(folder, stop, films=2)
        assert not list(folder.glob("*.spine*"))
    with Collection.open(write_demo(folder, films=2)) as demo:
        assert len(demo.films()) == 2


@pytest.mark.parametrize("name", ["demo.spine", OUTLINE_TABLE, SUBJECT_TABLE, "simulated-films/sim-L001.jpg"])
def test_other_files_are_never_overwritten(tmp_path, name):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text("subject,age,sex\n17,61,female\n")
    before = contents(tmp_path)
    with pytest.raises(ExportError, match="another folder"):
        write_demo(tmp_path, films=2)
    assert contents(tmp_path) == before


def test_a_real_collection_called_demo_is_left_alone(tmp_path):
    Collection.create(tmp_path / "demo.spine").close()
    with pytest.raises(ExportError, match="not part of a demo"):
        write_demo(tmp_path, films=2)


def test_a_folder_that_cannot_be_made(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(ExportError, match="cannot be written"):
        write_demo(tmp_path / "file", films=2)


def test_the_demo_has_bare_films_and_a_reset_takes_edits_back(tmp_path, monkeypatch):
    monkeypatch.setattr(writer, "_FILMS_TO_A_BARE_ONE", 2)
    with Collection.open(write_demo(tmp_path, films=2)) as demo:
        assert demo.films_to_outline() == ["sim-bare-1"]
        assert probe_image(demo.film("sim-bare-1").image).simulated
        before = len(demo)
        assert demo.outlining.run().shapes >= 5
        demo.edit.delete_shape(FIRST_QUERY.shape_id)
    with Collection.open(write_demo(tmp_path, films=2, reset=True)) as demo:
        assert demo.is_demo and len(demo) == before and len(demo.run(FIRST_QUERY)) == before - 1


def test_a_few_people_come_back_with_one_spur_grown(tmp_path):
    with Collection.open(write_demo(tmp_path, films=12)) as demo:
        changes = demo.changes("visit").to_pandas()
    assert changes.subject.nunique() == 2 and (changes.level == changes.earlier_level).all()
    grown = changes[changes.superior_spur_ratio_change.abs() > 0.05]
    assert list(grown.level) == ["C4", "L2"] and grown.changed.str.contains("superior_spur_ratio").all()
