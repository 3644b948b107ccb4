import numpy as np
import pytest
import shapely
from PIL import Image

from benchmarks.corrections import ratio, simulated
from benchmarks.tracing import boundary_error, clicks_near
from spinegui import Collection
from spinegui.demo.films import simulate_film
from spinegui.errors import Cancelled, InputError
from spinegui.outlining import doubts
from spinegui.outlining.tally import overlaps
from spinegui.records import DetectedBody, Detection, Doubt, Note
from tests.making import column, write_picture

FILMS = {
    f"f{n}": simulate_film(60 + n, "lumbar", ("right", "left")[n % 2], size=(500, 700)) for n in range(3)
}
L2, L3, L4 = FILMS["f0"].vertebrae[1:4]


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "films").mkdir()
    for name, film in FILMS.items():
        Image.fromarray(film.pixels).save(folder / f"{name}.png")
    return folder


@pytest.fixture
def study(tmp_path, folder):
    """One bare film, which faces right."""
    with Collection.create(tmp_path / "study.spine") as study:
        study.import_sources(folder / "f0.png", facing="right")
        yield study


def test_a_folder_of_bare_films_becomes_searchable(tmp_path, folder):
    grain = np.random.default_rng(0).normal(120, 20, (300, 200))
    Image.fromarray(grain.astype(np.uint8)).save(folder / "wall.png")
    with Collection.create(tmp_path / "a.spine") as study:
        report = study.import_sources(folder, outline=True)
        assert [str(note) for note in report.outlining.notes] == [f"wall: {Doubt.NO_SPINE}"]
        assert [study.film(name).facing for name in FILMS] == ["right", "left", "right"]
        shapes = [shape for shape in study.shapes() if shape.review != "doubtful"]
        assert len(shapes) == report.outlining.shapes >= 15
        assert {(shape.source, shape.review) for shape in shapes} == {("detected", "unchecked")}
        assert len(study.search(shapes[0].id, part="anterior", top=99)) == len(shapes) - 1
        assert sorted(study.films_to_review()) == [*FILMS] and study.films_to_outline() == []


def test_cancel_keeps_what_is_done_and_a_lost_image_stops_nothing(study, folder):
    def stop(stage, done, total):
        if done == 1:
            raise Cancelled

    study.import_sources(folder)
    with pytest.raises(Cancelled):
        study.outlining.run(progress=stop)
    assert study.shapes_on("f0") and study.films_to_outline() == ["f1", "f2"]
    (folder / "f1.png").unlink()
    report = study.outlining.run()
    assert (report.films, [(note.kind, note.subject) for note in report.notes]) == (1, [("refused", "f1")])
    assert study.films_to_outline() == ["f1"]


def test_outlining_is_one_step_of_undo_and_keeps_clear_of_a_persons_outline(study):
    generous = shapely.get_coordinates(shapely.Polygon(L3.outline).buffer(0.3 * L3.depth))[:-1]
    own = study.edit.add_shape("f0", generous, "L3")
    study.outlining.run(["f0"])
    shapes = study.shapes_on("f0")
    assert [shape.level for shape in shapes][-5:] == ["L1", "L2", "L3", "L4", "L5"]
    assert (study.shape(own).outline == generous).all()
    assert overlaps([generous], [shape.outline for shape in shapes if shape.id != own]).max() == 0
    study.history.undo()
    assert [shape.id for shape in study.shapes_on("f0")] == [own]


def test_one_click_outlines_a_body_with_or_without_neighbours(study):
    for vertebra in (L3, L4):
        body = study.outlining.body_at("f0", vertebra.outline.mean(axis=0) + 0.15 * vertebra.depth)
        assert body.reason is None and boundary_error(body.outline, vertebra) < 0.01
        study.edit.add_body("f0", body)
    middle = L3.outline.mean(axis=0)
    for point, cause in (
        (middle, "already"),
        (middle + np.array([2 * L3.depth, 0]), "No vertebral body"),
        ((-5, 9), "off the image"),
    ):
        with pytest.raises(InputError, match=cause):
            study.outlining.body_at("f0", point)


def test_four_clicks_follow_the_bone_and_pass_through_pins(study):
    clicks = clicks_near(L3, 0.04, np.random.default_rng(0))
    assert boundary_error(study.outlining.trace("f0", clicks), L3) < 0.01
    for inwards in (0.07, 0.25):
        pin = L3.corners[:2].mean(axis=0) + np.array([0, inwards * L3.depth])
        ring = shapely.LinearRing(study.outlining.trace("f0", clicks, [pin]))
        assert ring.is_simple and ring.distance(shapely.Point(pin)) < 0.01


def test_a_persons_outline_is_checked(study):
    def warnings(outline, **more):
        return study.outlining.warnings("f0", outline, **more)

    third = study.edit.add_shape("f0", L3.outline, "L3")
    assert warnings(L2.outline) == warnings(L3.outline, replacing=third) == []
    assert warnings(L3.outline + 2) == ["This body is outlined already, as f0 L3."]
    assert "The outline crosses into f0 L3." in warnings(L2.outline + np.array([0, 0.42 * L2.depth]))
    assert warnings(L2.outline + np.array([1.8 * L2.depth, 0])) == [Doubt.NO_BODY]
    study.edit.set_facing("f0", "left")
    assert warnings(L2.outline) == [doubts.other_facing("left")]


def test_what_else_the_networks_notice_is_in_the_report(empty, tmp_path, monkeypatch):
    found = Detection(tuple(map(DetectedBody, column().values())), "right", notes=(Doubt.SECOND_SPINE,))
    monkeypatch.setattr("spinegui.detecting.outlining.detect", lambda *given: found)
    empty.import_sources(write_picture(tmp_path / "a.png", column().values()))
    report = empty.outlining.run()
    assert (report.shapes, report.notes) == (4, [Note("remark", "a", Doubt.SECOND_SPINE)])


@pytest.mark.parametrize("by", ["clicks", "pin"])
def test_a_persons_points_behind_a_spur_take_it_away(tmp_path, by):
    with simulated(tmp_path, 2, seed=5) as study:
        shape = max(study.shapes_on("1"), key=lambda shape: ratio(shape, "superior"))
        study.edit.remove_spur(shape.id, "superior")
        plain = study.shape(shape.id).landmarks
        corners, pins = (plain, None) if by == "clicks" else (shape.landmarks, [plain[7]])
        study.edit.set_outline(shape.id, study.outlining.trace("1", corners[[0, 7, 8, 3]], pins))
        assert ratio(study.shape(shape.id), "superior") < 0.05 < 0.2 < ratio(shape, "superior")
