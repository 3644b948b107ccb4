import pytest
from PIL import Image

from spinegui import Collection
from spinegui.demo.films import simulate_film
from spinegui.detecting import teaching
from spinegui.errors import Cancelled, ExportError, InputError
from spinegui.outlining.model import Model
from spinegui.outlining.tally import Tally

needs_torch = pytest.mark.skipif(not teaching.find_spec("torch"), reason="needs the extra `teach`")


@pytest.fixture
def study(tmp_path):
    """Two subjects, each with one body outlined and two given as corners."""
    with Collection.create(tmp_path / "study.spine") as study:
        for name, facing in (("a", "left"), ("b", "right")):
            film = simulate_film(ord(name), facing=facing, size=(330, 460))
            Image.fromarray(film.pixels).save(tmp_path / f"{name}.png")
            study.import_sources(tmp_path / f"{name}.png", facing=facing)
            for outline in (film.vertebrae[1].outline, *(each.corners for each in film.vertebrae[2:4])):
                study.edit.add_shape(name, outline)
        yield study


@needs_torch
@pytest.mark.parametrize("better", [True, False])
def test_the_new_model_is_kept_only_if_it_is_better(study, tmp_path, monkeypatch, better):
    monkeypatch.setattr(Tally, "beats", lambda new, old: better)
    report = study.outlining.teach(tmp_path / "lab.model", steps=2)
    assert (report.taught, report.tested, report.old.found, report.new.found) == (1, 1, 3, 3)
    assert "3 of 3 bodies found" in str(report) and report.kept == better
    shipped, used = Model.shipped().graphs, study.outlining.model().graphs
    assert Model.load(tmp_path / "lab.model").graphs == used
    assert [used[name] != shipped[name] for name in shipped] == 3 * [better]
    assert (study.model_data() is not None) == better


@needs_torch
def test_a_film_whose_facing_the_picture_contradicts_is_not_taught(study, monkeypatch):
    monkeypatch.setattr(teaching, "seen_facing", lambda model, picture, outlines: "left")
    monkeypatch.setattr(teaching, "_divided", lambda films: ([study.film("b")], [study.film("a")]))
    with pytest.raises(InputError, match=r"No film is left to teach on\. b: The film is set to face right"):
        study.outlining.teach(steps=1)


@needs_torch
def test_what_would_fail_is_refused_before_any_learning(study, tmp_path):
    def stop(stage, done, total):
        if stage.startswith("Teaching"):
            raise Cancelled

    with pytest.raises(ExportError, match="not a model"):
        study.outlining.teach(tmp_path / "a.png", stop)
    with pytest.raises(Cancelled):
        study.outlining.teach(tmp_path / "lab.model", stop)
    assert study.model_data() is None and not (tmp_path / "lab.model").exists()
    study.edit.exclude([shape.id for shape in study.shapes_on("b")], "blurred")
    with pytest.raises(InputError, match="at least two subjects"):
        study.outlining.teach(progress=stop)


def test_without_pytorch_the_message_says_how_to_get_it(study, monkeypatch):
    monkeypatch.setattr(teaching, "find_spec", lambda name: None)
    with pytest.raises(InputError, match=r'pip install "\.\[teach\]"'):
        study.outlining.teach()
