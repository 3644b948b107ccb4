import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest
from PIL import Image

from spinegui.editing.images import Images
from spinegui.errors import Cancelled, ExportError, LimitError
from spinegui.imaging.image_file import probe_image
from spinegui.records import DetectedBody, Detection
from spinegui.reports import methods_sentence
from spinegui.reports.figure import export_figure
from spinegui.reports.results import ExportOptions
from spinegui.store.upright import contour_of, sketch_of
from tests.making import body, make_collection, shape_rows
from tests.reports.outputs import collection_of


def texts_of(path):
    return [element.text for element in ElementTree.parse(path).iter("{http://www.w3.org/2000/svg}text")]


@pytest.fixture
def result(study):
    return study.search("F000_L3", part="anterior-superior", top=5)


@pytest.mark.parametrize(
    ("name", "width", "dpi"), [("a.png", 180, 300), ("a.tif", 85, 600), ("a.TIFF", 127, 150)]
)
def test_a_picture_has_exactly_its_width_on_white(study, result, out, name, width, dpi):
    with matplotlib.rc_context({"savefig.bbox": "tight", "figure.facecolor": "black", "text.usetex": True}):
        export_figure(study, result, out / name, width, dpi)
    with Image.open(out / name) as image:
        assert (image.mode, image.width) == ("RGB", round(width / 25.4 * dpi))
        assert image.info["dpi"] == pytest.approx((dpi, dpi), abs=0.1)
        assert image.getpixel((image.width - 1, 0)) == (255, 255, 255)


def test_a_pdf_has_exactly_its_width_and_no_type_3_font(study, result, out):
    export_figure(study, result, out / "a.pdf", 85)
    content = (out / "a.pdf").read_bytes()
    assert float(re.search(rb"/MediaBox \[ 0 0 ([\d.]+)", content)[1]) == pytest.approx(85 / 25.4 * 72)
    assert b"/Type3" not in content


def test_the_labels(study, result, out):
    options = ExportOptions({result[0].shape_id: True})
    export_figure(study, result, out / "a.svg", options=options, attribute="SEX", count=4)
    texts, shapes = texts_of(out / "a.svg"), [study.shape(match.shape_id) for match in result[:4]]
    assert [text for text in texts if re.fullmatch(r"F\d+ L\d", text)] == [
        "F000 L3",
        *(s.label for s in shapes),
    ]
    assert [text for text in texts if text.endswith("male")] == [
        "female",
        *(s.attributes["sex"] for s in shapes),
    ]
    assert [float(text[4:]) for text in texts if text.startswith("d = ")] == pytest.approx(
        [match.distance for match in result[:4]], rel=0.01
    )
    assert texts.count("⇄") == sum(shape.film.facing == "left" for shape in shapes) > 0
    assert (texts.count("A"), texts.count("marked right")) == (5, 1)
    assert "simulated" in texts[0]
    assert all(word in texts[1] for word in ("study.spine", "mode exact", "method combined"))


@pytest.mark.parametrize(("shape_id", "side"), [("F000_L3", 1), ("F001_L3", -1)])
def test_every_panel_faces_as_the_query(study, out, shape_id, side):
    export_figure(study, study.search(shape_id, part="anterior-wall", top=6), out / "a.png", 180, 150)
    red, green, blue = np.asarray(Image.open(out / "a.png"), int).transpose(2, 0, 1)
    columns = np.nonzero((red > 200) & (green < 120) & (blue < 60))[1] * 7 / red.shape[1]
    assert set(columns.astype(int)) == set(range(7))
    assert (side * (columns % 1 - 0.5) > 0.1).all()


def test_a_sketch_needs_no_stored_shape(study, out):
    sketch = sketch_of(contour_of(study.shape("F001_L1")))
    export_figure(study, study.search("outside", part="anterior", sketch=sketch, top=2), out / "a.svg")
    assert "sketch" in texts_of(out / "a.svg")
    assert (out / "a.svg").read_text("utf-8").count("<image") == 2


def test_unchecked_shapes_and_the_grade_of_each_match_are_named(study, out):
    bodies = (DetectedBody(body(7, (120, 560)), "L5"),)
    (new,) = study.edit.add_detected("F002", Detection(bodies))
    result = study.search("F000_L3", span=(1.47, 2.42), top=40)
    result = replace(result, matches=(result[0], next(m for m in result if m.shape_id == new)))
    export_figure(study, result, out / "a.svg")
    texts, grades = texts_of(out / "a.svg"), result.closeness()
    assert texts[0] == "Matches for F000 L3: anterior-inferior corner (simulated data)"
    assert texts[texts.index(study.shape(new).label) + 1] == f"{grades[1]} · unchecked"
    assert texts.count(grades[0]) == 1
    assert (out / "a.svg").read_text("utf-8").count("stroke-dasharray") > 0
    assert "1 of those eligible had been outlined automatically" in methods_sentence(result)


def test_a_scale_bar_is_as_long_as_it_says_and_the_title_may_go(study):
    study.edit.calibrate("F000", np.zeros(2), np.array([100.0, 0]), 40)
    result = study.search("F000_L3", part="whole", where=["film=F002"], top=1)
    (axes,) = result.figure(title=False).axes
    texts = [text.get_text() for text in axes.texts]
    assert texts.count("20 mm") == 1 and not any("Matches" in text for text in texts)
    assert any(text.startswith("Simulated data") for text in texts)
    outline, bar = (np.ptp(line.get_xdata()) for line in axes.lines[:2])
    assert bar / outline == pytest.approx(20 / (0.4 * np.ptp(study.shape("F000_L3").outline[:, 0])), rel=0.02)
    texts = [text.get_text() for text in result.figure(title="Ours", scale_bar=False).axes[0].texts]
    assert texts[0] == "Ours (simulated data)" and "20 mm" not in texts


def test_discs_of_two_collections_come_from_the_kept_crops(study, out, monkeypatch):
    with make_collection(out / "other", films=1, seed=1, images=True, name="other.spine") as other:
        for each in (study, other):
            each.prepare_crops()
    monkeypatch.setattr(Images, "read", None)
    result = study.search("F000_L3", part="disc-above", within=[study, other.path], where=["film=F000"])
    (axes,) = result.figure().axes
    texts = [text.get_text() for text in axes.texts]
    assert (len(result), len(axes.images), len(axes.lines)) == (5, 6, 12)
    assert (texts.count("F000 L2–L3"), texts.count("other.spine")) == (2, 3)


@pytest.mark.parametrize("name", ["a.png", "a.tif"])
def test_a_figure_is_known_as_ours(study, result, out, name):
    export_figure(study, result, out / name, 85, 60, count=1)
    assert probe_image(out / name).exported


def test_a_lost_image_gives_the_outline_alone(study, result, out):
    study.film("F000").image.unlink()
    export_figure(study, result, out / "a.svg")
    assert "1 film whose image could not be read" in " ".join(texts_of(out / "a.svg"))


def test_no_match_shows_the_query_alone(study, out):
    export_figure(study, study.search("F000_L3", part="whole", where=["age>200"]), out / "a.svg")
    assert "F000 L3" in texts_of(out / "a.svg")


def test_users_text_stays_text_on_any_thread(tmp_path, out):
    ids = ["$x^$", "腰椎_L3", "<img src=x>", r"\frac{", "=1+1", "1.2.840." + "113619.2." * 12 + "77_L3"]
    shapes = [{**row, "shape_id": text, "level": None} for row, text in zip(shape_rows(2), ids, strict=False)]
    with collection_of(tmp_path, shapes) as study, ThreadPoolExecutor(3) as pool:
        result = study.search("$x^$", part="whole")
        list(pool.map(lambda name: export_figure(study, result, out / name), ["a.svg", "a.pdf", "a.png"]))
    texts = texts_of(out / "a.svg")
    assert set(ids[:-1]) <= set(texts)
    assert any(text.endswith("77_L3") for text in texts)


def test_a_films_image_is_never_replaced(study, result):
    image = study.film("F009").image
    before = image.read_bytes()
    with pytest.raises(ExportError, match="image of the film F009"):
        export_figure(study, result, image.parent / ".." / "images" / image.name)
    assert image.read_bytes() == before


def test_a_failure_leaves_the_earlier_figure(study, result, out):
    def cancel(stage, done, total):
        if stage.startswith("Writing") and done:
            raise Cancelled

    (out / "a.png").write_bytes(b"earlier")
    for error, settings in (
        (Cancelled, {"progress": cancel}),
        (LimitError, {"width_mm": 1200, "dpi": 2400}),
        (ExportError, {"width_mm": float("nan")}),
        (ExportError, {"count": 0}),
    ):
        with pytest.raises(error):
            export_figure(study, result, out / "a.png", **settings)
    assert {path.name: path.read_bytes() for path in out.iterdir()} == {"a.png": b"earlier"}
