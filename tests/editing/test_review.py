import numpy as np
import pytest
from PIL import Image

from spinegui import Collection
from spinegui.errors import FacingError, InputError
from spinegui.imaging.info import SIMULATED_MARK
from spinegui.records import DetectedBody, Detection, Doubt, Query
from spinegui.reports.provenance import methods_sentence
from tests.contents import contents, ids
from tests.making import body, column, pixels_of, write_picture, write_rows

BODIES = list(column(7).values())


def detection(shift=0, reasons=(None,) * 4, doubt=0.1, facing="right"):
    bodies = (DetectedBody(each + shift, None, doubt, why) for each, why in zip(BODIES, reasons, strict=True))
    return Detection(tuple(bodies), facing)


@pytest.fixture
def bare(study, tmp_path):
    study.import_sources([write_picture(tmp_path / f"{name}.png", seed=n) for n, name in enumerate("abc")])
    return study


def test_a_detection_is_one_step_and_doubtful_bodies_wait_for_a_person(bare):
    before = contents(bare)
    assert bare.films_to_outline() == ["a", "b", "c"]
    made = bare.edit.add_detected("a", detection(reasons=(None, None, None, "It is cut off.")))
    assert made == ["a_1", "a_2", "a_3", "a_4"]
    assert bare.film("a").facing == "right"
    assert bare.values("review", ["F000_L1", "a_1", "a_4"]) == ["checked", "unchecked", "doubtful"]
    assert (bare.shape("a_4").source, bare.shape("a_4").reason) == ("detected", "It is cut off.")
    assert set(ids(bare.search("F000_L1", part="whole", where="film=a"))) == set(made[:3])
    assert (bare.films_to_outline(), bare.films_to_review()) == (["b", "c"], ["a"])
    bare.edit.accept_film("a")
    assert set(ids(bare.search("F000_L1", part="whole", where="film=a"))) == set(made)
    assert bare.films_to_review() == []
    bare.history.undo()
    bare.history.undo()
    assert contents(bare) == before


def test_a_film_that_gave_nothing_waits_last_until_it_is_accepted(bare):
    bare.edit.add_detected("a", detection(doubt=0.1))
    bare.edit.add_detected("b", detection(doubt=0.4))
    bare.edit.add_detected("c", Detection(reason="It lies askew."))
    assert (bare.films_to_review(), bare.films_to_outline()) == (["b", "a", "c"], [])
    assert bare.film("c").reason == "It lies askew."
    bare.edit.accept_film("c")
    assert (bare.films_to_review(), bare.films_to_outline()) == (["b", "a"], [])


@pytest.mark.parametrize(
    "work",
    [
        lambda study: study.edit.accept(["a_2"]),
        lambda study: study.edit.set_outline("a_2", body(3, (120, 180))),
        lambda study: study.edit.set_landmark("a_2", 2, (120, 140)),
        lambda study: study.edit.exclude("a_2", "blurred"),
        lambda study: study.grades.set(["a_2"], "superior", "AB", type="claw"),
        lambda study: study.queries.save("q", Query.of("F000_L1", part="whole"), {"a_2": True}),
    ],
)
def test_outlining_again_replaces_only_what_nobody_has_touched(bare, work):
    bare.edit.add_detected("a", detection())
    work(bare)
    bare.edit.delete_shape("a_3")
    kept = bare.shape("a_2").outline
    assert bare.edit.add_detected("a", detection(shift=4)) == ["a_1", "a_4"]
    assert [shape.id for shape in bare.shapes_on("a")] == ["a_1", "a_2", "a_4"]
    np.testing.assert_array_equal(bare.shape("a_2").outline, kept)
    np.testing.assert_array_equal(bare.shape("a_1").outline, BODIES[0] + 4)


def test_drawing_checks_a_shape_but_a_landmark_or_a_level_does_not(bare):
    bare.edit.add_detected("a", detection(reasons=["Faint."] * 4))
    bare.edit.set_outline("a_1", body(3))
    bare.edit.set_landmark("a_2", 2, (120, 140))
    bare.edit.set_level("a_3", "L3")
    assert [(shape.review, shape.reason) for shape in bare.shapes_on("a")] == [
        ("checked", None),
        *[("doubtful", "Faint.")] * 3,
    ]


def test_without_a_facing_nothing_is_searched_or_accepted(bare):
    made = bare.edit.add_detected("a", detection(facing=None))
    bare.edit.set_level("a_1", "L1")
    assert set(bare.values("review", made)) == {"doubtful"}
    for accept in (lambda: bare.edit.accept(made), lambda: bare.edit.accept_film("a")):
        with pytest.raises(FacingError):
            accept()


def test_a_known_facing_stands(bare):
    bare.edit.set_facing("a", "left")
    bare.edit.add_detected("a", detection())
    assert bare.film("a").facing == "left"


def test_one_level_numbers_the_film_across_a_gap_and_later_detections_follow(bare):
    found = detection()
    bare.edit.add_detected("a", Detection((*found.bodies[:2], found.bodies[3]), "right"))
    bare.edit.renumber("a_2", "l 1")
    assert [shape.label for shape in bare.shapes_on("a")] == ["a T12", "a L1", "a L3"]
    assert [film.id for film in bare.films("A l3")] == ["a"]
    bare.edit.add_detected("a", found)
    assert [shape.level for shape in bare.shapes_on("a")] == ["T12", "L1", "L2", "L3"]
    with pytest.raises(InputError, match="level such as"):
        bare.edit.renumber("a_2", "top")


def test_a_deleted_id_is_not_given_to_another_body(study):
    first = study.edit.add_shape("F000", body(50, (120, 480)))
    study.edit.delete_shape(first)
    assert study.edit.add_shape("F000", body(50, (120, 580))) != first


def test_a_model_is_kept(study):
    assert study.model_data() is None
    study.set_model_data(b"\x00weights")
    assert study.model_data() == b"\x00weights"
    study.set_model_data(None)
    assert study.model_data() is None


def test_a_body_that_a_person_points_at_comes_back_checked(bare):
    found = detection(reasons=("Faint.", None, None, None))
    bare.edit.add_detected("a", found)
    bare.edit.delete_shape("a_3")
    shape = bare.shape(bare.edit.add_body("a", found.bodies[2]))
    assert (shape.source, shape.review) == ("detected", "checked")
    assert [(film.unchecked, film.doubtful) for film in bare.films("a_1")] == [(2, 1)]


def test_whatever_is_outlined_on_a_simulated_image_is_called_simulated(tmp_path):
    with Collection.create(tmp_path / "own.spine") as own:
        for seed, name in enumerate("abc"):
            Image.fromarray(pixels_of((), seed=seed)).save(tmp_path / f"{name}.jpg", comment=SIMULATED_MARK)
            own.import_sources(tmp_path / f"{name}.jpg", facing="right")
        own.edit.add_detected("a", detection())
        own.edit.add_body("b", DetectedBody(BODIES[0]))
        own.edit.add_shape("c", BODIES[0])
        assert all(shape.simulated for shape in own.shapes())
        assert [own.shapes_on(name)[0].source for name in "abc"] == ["detected", "detected", "simulated"]
        own.pack(tmp_path / "pack.spine")
        with Collection.open(tmp_path / "pack.spine") as pack:
            assert {shape.simulated for shape in pack.shapes()} == {True}
        assert "in the simulated collection" in methods_sentence(own.search("a_1", part="whole"))
        assert own.films_to_outline(again=True) == ["a"]

        own.import_sources(write_picture(tmp_path / "real.png", seed=9))
        own.edit.add_detected("real", detection())
        assert "partly simulated collection" in methods_sentence(own.search("a_1", part="whole"))
        sentence = methods_sentence(own.search("a_1", part="whole", where="film=real"))
        assert "in the collection" in sentence and "like simulated vertebra a_1" in sentence


def reviews(study):
    return [(shape.review, shape.level) for shape in study.shapes_on("a")]


def test_numbering_accepts_no_outline_and_outlasts_a_new_facing(bare):
    bare.edit.add_detected("a", detection())
    bare.edit.renumber("a_2", "L2")
    bare.edit.set_level("a_4", "L6")
    bare.grades.set(["a_1"], "", "AB", genant=1)
    levels = ["L1", "L2", "L3", "L6"]
    assert reviews(bare) == [("unchecked", level) for level in levels]
    bare.edit.set_facing("a", "left")
    assert reviews(bare) == [("doubtful", level) for level in levels]
    assert "a" in bare.films_to_outline()
    assert len(bare.edit.add_detected("a", detection(shift=3, facing="left"))) == 4
    assert reviews(bare) == [("unchecked", level) for level in levels]
    assert (bare.values("genant", ["a_1"]), bare.films_to_outline()) == ([1], ["b", "c"])


def test_a_facing_that_a_table_changes_doubts_the_unchecked_shapes(bare, tmp_path):
    bare.edit.add_detected("a", detection())
    bare.edit.accept("a_1")
    table = write_rows(tmp_path / "m.csv", [{"film": "a", "facing": "left"}])
    bare.import_sources([], metadata=table, replace=True)
    assert [shape.reason for shape in bare.shapes_on("a")] == [None, *[Doubt.REORIENTED] * 3]


def test_shapes_that_were_excluded_for_their_facing_are_renewed_once_it_is_mended(bare):
    bare.edit.set_facing("a", "left")
    made = bare.edit.add_detected("a", detection(reasons=[Doubt.FACES_RIGHT] * 4, facing="left"))
    bare.edit.exclude(made[:3], Doubt.FACES_RIGHT)
    bare.edit.exclude(made[3], "implant")
    bare.edit.accept_film("a")
    bare.edit.set_facing("a", "right")
    bare.edit.exclude(made[0], Doubt.REORIENTED)
    assert bare.edit.add_detected("a", detection()) == made
    assert [(s.review, s.excluded) for s in bare.shapes_on("a")] == [
        *[("unchecked", None)] * 3,
        ("unchecked", "implant"),
    ]
