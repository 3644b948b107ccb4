import hashlib

from PIL import Image

from spinegui import Collection
from spinegui.demo.films import simulate_film
from spinegui.detecting.outlining import Outlining
from spinegui.outlining.model import SHIPPED, Model


def write_film(path, seed):
    Image.fromarray(simulate_film(seed, size=(330, 460)).pixels).save(path)


def test_import_with_outline_needs_no_facing(run, tmp_path):
    write_film(tmp_path / "a.png", 1)
    assert "Outlined 1 film: " in run("import s.spine a.png --outline").stdout
    assert run("search s.spine a_4 --part anterior --where review=unchecked").stdout.count("detected") >= 4


def test_outline_takes_up_what_waits_and_renews_only_what_is_unchecked(run, tmp_path):
    write_film(tmp_path / "a.png", 1)
    write_film(tmp_path / "b.png", 2)
    assert "spinegui outline" in run("import s.spine a.png b.png").stdout
    assert "Outlined 2 films" in run(f"outline s.spine --model '{SHIPPED}'").stdout
    assert "No film was waiting" in run("outline s.spine").stdout
    with Collection.open(tmp_path / "s.spine") as study:
        study.edit.accept_film("a")
    assert "Outlined 1 film" in run("outline s.spine --again").stdout


def test_a_bad_model_is_refused_before_anything_is_imported(run, tmp_path):
    write_film(tmp_path / "a.png", 1)
    assert "not a spinegui model" in run("import s.spine a.png --outline --model a.png", 1).stderr
    run("import s.spine a.png --model a.png", 2)
    assert not (tmp_path / "s.spine").exists()


def test_teach_passes_on_its_options_and_prints_the_report(run, study, monkeypatch):
    monkeypatch.setattr(Outlining, "teach", lambda self, output, progress, minutes: f"{output} {minutes}")
    assert run("teach study.spine --output lab.model --minutes 2").stdout == "lab.model 2.0\n"
    assert "--output" in run("teach study.spine --output lab.model --reset", 2).stderr


def test_info_names_a_taught_model_and_reset_saves_it_and_goes_back(run, tmp_path):
    shipped = Model.shipped()
    taught = Model(shipped.graphs | {"finder": shipped.graphs["finder"] + b"\x32\x01x"})  # With a doc string.
    name = hashlib.sha256(taught.to_bytes()).hexdigest()[:8]
    with Collection.create(tmp_path / "lab.spine") as study:
        study.set_model_data(taught.to_bytes())
    assert f"Outlining model: taught on this collection ({name})" in run("info lab.spine").stdout
    assert f"lab-{name}.model" in run("teach lab.spine --reset").stdout
    assert Model.load(tmp_path / f"lab-{name}.model").graphs == taught.graphs
    assert "Outlining model: the one that comes with spinegui" in run("info lab.spine").stdout
    assert "already uses" in run("teach lab.spine --reset", 1).stderr
