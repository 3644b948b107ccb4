import numpy as np
import pytest

from spinegui import Collection
from spinegui.errors import CollectionError, FacingError, InputError, QueryError
from spinegui.records import Query
from tests.contents import contents, ids, ranking, rebuilt, searchable
from tests.making import body, column, write_labelme, write_picture

EDITS = {
    "add": lambda study: study.edit.add_shape("F000", body(50, (120, 480))),
    "outline": lambda study: study.edit.set_outline("F002_L1", body(51, spur=20)),
    "landmark": lambda study: study.edit.set_landmark("F002_L2", 8, (150, 145)),
    "level": lambda study: study.edit.set_level("F002_L3", "th 12"),
    "no level": lambda study: study.edit.set_level("F001_L3", None),
    "exclude": lambda study: study.edit.exclude("F003_L1", "blurred"),
    "delete shape": lambda study: study.edit.delete_shape("F003_L2"),
    "delete film": lambda study: study.edit.delete_film("F004"),
    "facing": lambda study: study.edit.set_facing("F005", "right"),
    "turn": lambda study: study.edit.turn("F005", 1),
    "calibrate": lambda study: study.edit.calibrate("F001", (0, 0), (30, 40), 10),
    "grade": lambda study: study.grades.set(["F003_L3", "F001_L1"], "superior", "AB", type="claw"),
}


@pytest.mark.parametrize("name", EDITS)
def test_an_edit_shows_at_once_as_after_a_rebuild_and_can_be_undone(study, tmp_path, name):
    before = contents(study), searchable(study), study.films()
    EDITS[name](study)
    after = contents(study), searchable(study), study.films()
    assert after[1] != before[1]
    assert after[1] == rebuilt(study, tmp_path / "copy")
    with Collection.open(study.path) as reopened:
        assert (searchable(reopened), reopened.films()) == after[1:]
    study.history.undo()
    assert (contents(study), searchable(study), study.films()) == before
    study.history.redo()
    assert (contents(study), searchable(study), study.films()) == after


def test_a_long_run_of_edits_is_undone_and_redone_in_order(study, tmp_path):
    others = [
        lambda study: study.edit.reset_landmarks("F002_L2"),
        lambda study: study.edit.flip("F000"),
        lambda study: study.edit.exclude("F003_L1", None),
        lambda study: study.edit.delete_shape("F003_L3"),
        lambda study: study.queries.save("q", Query.of("F000_L1", part="whole")),
        lambda study: study.queries.delete("q"),
    ]
    states = [contents(study)]
    for edit in [*EDITS.values(), *others]:
        edit(study)
        states.append(contents(study))
        study.table()
    assert searchable(study) == rebuilt(study, tmp_path / "copy")
    for move, order in ((study.history.undo, states[-2::-1]), (study.history.redo, states[1:])):
        for state in order:
            assert move() and contents(study) == state
            assert study.table().count == len(state["shapes"])
        assert searchable(study) == rebuilt(study, tmp_path / "copy")
        assert move() is None


def test_a_new_edit_ends_redo(study):
    study.edit.flip("F000")
    study.history.undo()
    study.edit.flip("F001")
    assert study.history.redo() is None


def test_new_shapes_get_a_proposed_level_and_ids_never_change(study):
    assert study.edit.add_shape("F000", body(50, (120, 480))) == "F000_5"
    assert study.shape("F000_5").label == "F000 L5"
    assert study.edit.add_shape("F000", body(51), "l1") == "F000_2"
    study.edit.set_level("F000_2", "T12")
    assert (study.shape("F000_2").level, study.shape("F000_2").source) == ("T12", "simulated")


def test_a_placed_landmark_wins_until_it_is_reset(study):
    automatic = study.shape("F000_L1").landmarks
    study.edit.set_landmark("F000_L1", 8, (150, 40))
    placed = study.shape("F000_L1").landmarks[7]
    study.edit.set_outline("F000_L1", study.shape("F000_L1").outline[::-1])
    study.edit.set_level("F000_L2", "L3")
    np.testing.assert_allclose(study.shape("F000_L1").landmarks[7], placed)
    assert np.linalg.norm(placed - automatic[7]) > 10
    study.edit.reset_landmarks("F000_L1")
    np.testing.assert_allclose(study.shape("F000_L1").landmarks, automatic, atol=0.5)


def test_an_excluded_shape_is_no_match_but_may_be_the_query(study):
    study.edit.exclude("F001_L1", "blurred")
    assert "F001_L1" not in ids(study.search("F000_L1", part="whole", top=100))
    assert len(ranking(study, "F001_L1")) == 23


@pytest.mark.parametrize(
    ("edit", "error"),
    [
        (lambda edit: edit.set_outline("F000_L1", [(0, 0), (1, 1)]), InputError),
        (lambda edit: edit.add_shape("F000", body() * np.nan), InputError),
        (lambda edit: edit.set_landmark("F000_L1", 8, (100, 115)), InputError),
        (lambda edit: edit.set_landmark("F000_L1", 10, (0, 0)), InputError),
        (lambda edit: edit.set_landmark("F000_L1", 2, (np.nan, 0)), InputError),
        (lambda edit: edit.exclude("F000_L1", " "), InputError),
        (lambda edit: edit.calibrate("F000", (1, 1), (1, 1), 5), InputError),
        (lambda edit: edit.set_facing("F000", "up"), InputError),
        (lambda edit: edit.delete_shape("absent"), QueryError),
        (lambda edit: edit.delete_film("absent"), QueryError),
    ],
)
def test_a_refused_edit_changes_nothing(study, edit, error):
    before = contents(study)
    with pytest.raises(error):
        edit(study.edit)
    assert (contents(study), study.history.timeline.done) == (before, [])


def test_outlining_needs_a_facing(empty, tmp_path):
    empty.import_sources(write_picture(tmp_path / "x.png"))
    with pytest.raises(FacingError):
        empty.edit.add_shape("x", body())


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (lambda c: c.edit.set_level("F000_L1", "T1"), lambda c: c.edit.set_level("F000_L1", "T2")),
        (EDITS["add"], lambda c: c.grades.set(["F000_5"], "", "CD", genant=1)),
        (lambda c: c.edit.delete_shape("F000_L1"), lambda c: c.edit.delete_film("F000")),
        (
            lambda c: c.edit.delete_shape("F000_L1"),
            lambda c: c.import_sources(c.path.with_name("outlines.csv"), replace=True),
        ),
    ],
)
def test_undo_never_destroys_what_another_program_did(study, ours, theirs):
    ours(study)
    with Collection.open(study.path) as other:
        theirs(other)
    before = contents(study)
    with pytest.raises(CollectionError, match="changed since"):
        study.history.undo()
    assert contents(study) == before


def test_a_facing_is_not_undone_under_outlines_imported_since(empty, tmp_path):
    empty.import_sources(write_picture(tmp_path / "x.png"), facing="left")
    empty.edit.set_facing("x", "right")
    empty.import_sources(write_labelme(tmp_path / "x.json", column()))
    with pytest.raises(CollectionError, match="changed since"):
        empty.history.undo()
    assert empty.film("x").facing == "right"


def test_two_collections_on_one_timeline_are_undone_in_order_and_a_group_as_one(study, empty):
    timeline = empty.history.timeline = study.history.timeline
    states = [(contents(study), contents(empty))]
    study.edit.flip("F000")
    states.append((contents(study), contents(empty)))
    with timeline.together():
        empty.adopt(study, "F000")
        study.edit.delete_film("F000")
    assert timeline.label(redo=False) == "Add film"
    for state in reversed(states):
        empty.history.undo()
        assert (contents(study), contents(empty)) == state
    assert [len(timeline.take(redo=True)) for _ in range(3)] == [1, 2, 0]
    empty.close()  # The flip lies behind a move that can no longer be taken back.
    assert study.history.undo() is None
