import shutil
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from spinegui import Collection
from spinegui.errors import Cancelled, ExportError
from spinegui.formats.atomic import Stage
from spinegui.reports.figure import result_figure
from spinegui.reports.grades import import_grades
from spinegui.reports.results import ExportOptions
from spinegui.reports.shapes import export_shapes
from tests.contents import ranking
from tests.imaging.dicom_files import write_dicom
from tests.making import body, column, make_collection, pixels_of, write_labelme, write_rows

LETTERING = 4000


@pytest.fixture
def study(tmp_path):
    """24 simulated shapes on 6 films without images."""
    with make_collection(tmp_path, films=6) as collection:
        yield collection


@pytest.fixture
def lab(study, tmp_path):
    """With a 12-bit film that has lettering far from the spine, and a name wherever one can be."""
    outlines = {level: outline + 200 for level, outline in column(8).items()}
    pixels = pixels_of(outlines.values(), (700, 800)).astype("u2") * 8
    pixels[20:60, 20:300] = pixels[400:420, 520:600] = LETTERING
    write_dicom(tmp_path / "Example" / "Example.dcm", pixels, PatientName="Example^Ann", PatientID="4711")
    write_labelme(tmp_path / "Example" / "Example.json", outlines, "Example.dcm")
    table = write_rows(tmp_path / "m.csv", [{"film": "Example", "name": "Example", "bmi": 27}])
    study.import_sources(tmp_path / "Example", facing="right", metadata=table)
    study.edit.set_landmark("Example_L2", 8, (360, 340))
    study.edit.exclude("F001_L1", "Example withdrew")
    study.grades.set(["Example_L1"], "superior", "AB", type="claw")
    study.grades.set(["Example_L1"], "", "AB", remark="Example's hip")
    study.edit.delete_film("F002")
    return study


def test_a_pack_names_nobody_stands_alone_and_ranks_as_the_original(lab, tmp_path):
    report = lab.pack(output := tmp_path / "out.spine", keep=["bmi"])
    assert (report.films, report.shapes, report.pictures) == (6, 24, 1) and "name" in report.notice
    secrets = [b"Example", b"F00", b"FS00", b"4711", lab._store.secret, tmp_path.name.encode()]
    assert [secret for secret in secrets if secret in output.read_bytes()] == []
    [(film_id, shown)] = lab.pack_pictures()
    original = lab.images.read(film_id).pixels
    shutil.rmtree(tmp_path / "Example")
    with Collection.open(output) as pack:
        assert ranking(pack, lab.coded("Example_L2")) == [
            (lab.coded(i), d) for i, d in ranking(lab, "Example_L2")
        ]
        shape, pixels = pack.shape(lab.coded("Example_L1")), pack.images.read(lab.coded("Example")).pixels
        assert shape.attributes == {"bmi": 27, "superior_type": "claw"}
        assert pack.check() == []
    assert pixels.shape == shown.shape and pixels.max() < LETTERING == original.max()
    for point in (0, 20):
        (x, y), (u, v) = (each.outline[point].astype(int) for each in (shape, lab.shape("Example_L1")))
        np.testing.assert_array_equal(
            pixels[y - 15 : y + 15, x - 15 : x + 15], original[v - 15 : v + 15, u - 15 : u + 15]
        )


@pytest.mark.parametrize("way", ["out.spine", "grades.csv"])
def test_grades_made_in_a_pack_come_back(lab, tmp_path, way):
    lab.pack(tmp_path / "out.spine")
    with Collection.open(tmp_path / "out.spine") as pack:
        pack.grades.set([lab.coded("Example_L3"), lab.coded("F000_L1")], "superior", "CD", type="bridging")
        export_shapes(pack, tmp_path / "grades.csv", "grades")
    assert import_grades(lab, tmp_path / way) == (2, [])
    assert lab.values("superior_type@CD", ["Example_L3", "F000_L1"]) == ["bridging"] * 2


def test_a_picture_can_be_left_out_and_a_lost_one_is_named(lab, tmp_path):
    assert lab.pack(tmp_path / "a.spine", without_pictures=["Example"]).pictures == 0
    shutil.rmtree(tmp_path / "Example")
    assert [note.subject for note in lab.pack(tmp_path / "b.spine").notes] == ["Example"]


def test_a_pack_replaces_nothing_and_a_cancelled_one_leaves_nothing(study, tmp_path):
    def cancel(stage, done, total):
        if stage == "Packing" and done == 2:
            raise Cancelled

    before = sorted(tmp_path.iterdir())
    for output in (study.path, tmp_path / "outlines.csv"):
        with pytest.raises(ExportError):
            study.pack(output, replace=True)
    with pytest.raises(Cancelled):
        study.pack(tmp_path / "out.spine", progress=cancel)
    assert sorted(tmp_path.iterdir()) == before


def box(left, top, right, bottom):
    return np.array([(left, top), (right, top + 1), (right, bottom), (left + 1, bottom)], float)


def lettered_film(study, folder, outlines, **header):
    """Imports a film with lettering at its top left, and accepts whatever shapes it has."""
    pixels = pixels_of(size=(700, 800)).astype("u2")
    pixels[20:60, 20:260] = LETTERING
    write_dicom(folder / "film" / "named.dcm", pixels, **header)
    write_labelme(folder / "film" / "named.json", outlines, "named.dcm")
    study.import_sources(folder / "film", facing="right")
    study.edit.accept([shape.id for shape in study.shapes_on("named")])


BODIES = {level: outline + 250 for level, outline in column(8).items()}
NO_BODIES = {
    "the film": {"ROI": box(10, 10, 690, 790)},
    "a column": {"lumbar": box(80, 30, 300, 700)},
    "a line of text": {"patient name": box(15, 15, 265, 65)},
    "a block of text": {"patient name": box(15, 15, 265, 150)},
    "a large outline with a level": {"L3": (body() - (120, 80)) * 5 + (300, 230)},
}


@pytest.mark.parametrize("bodies", [{}, {"L5": body() + 400}], ids=["alone", "beside a body"])
@pytest.mark.parametrize("others", NO_BODIES.values(), ids=NO_BODIES)
def test_a_pack_holds_no_pixels_round_what_is_no_body(empty, tmp_path, others, bodies):
    lettered_film(empty, tmp_path, others | bodies)
    report = empty.pack(tmp_path / "out.spine")
    assert report.pictures == len(bodies) and len(report.notes) == report.shapes - len(bodies) == 1
    with Collection.open(tmp_path / "out.spine") as pack:
        radiograph = pack.images.read(empty.coded("named"))
    assert radiograph.pixels.max() < LETTERING if bodies else radiograph is None


def test_a_column_of_four_corner_shapes_without_levels_keeps_its_pixels(empty, tmp_path):
    lettered_film(
        empty, tmp_path, {f"bone {'abcd'[n]}": ring[::12] for n, ring in enumerate(BODIES.values())}
    )
    report = empty.pack(tmp_path / "out.spine")
    assert (report.shapes, report.pictures, report.notes) == (4, 1, [])


def test_a_picture_whose_header_warns_of_lettering_goes_only_on_request(empty, tmp_path):
    lettered_film(empty, tmp_path, BODIES, BurnedInAnnotation="YES")
    report = empty.pack(tmp_path / "a.spine")
    assert (report.pictures, [note.subject for note in report.notes]) == (0, ["named"])
    assert list(empty.pack_pictures()) == []
    assert empty.pack(tmp_path / "b.spine", with_burnt_in=True).pictures == 1
    result = empty.search("named_L1", part="anterior")
    for wanted in (False, True):
        notice = export_shapes(empty, tmp_path / f"{wanted}", "labelme", with_burnt_in=wanted)
        with Image.open(tmp_path / f"{wanted}" / "named.png") as picture:
            assert (picture.getbbox() is not None, "named" not in notice) == (wanted, wanted)
        figure = result_figure(result, options=ExportOptions(coded=True, with_burnt_in=wanted))
        assert len(figure.axes[0].images) == (4 if wanted else 0)


def test_a_picture_is_left_out_by_its_code(lab, tmp_path):
    assert lab.pack(tmp_path / "a.spine", without_pictures=[lab.coded("Example")]).pictures == 0


def test_a_killed_pack_leaves_nothing(study, tmp_path):
    (folder := tmp_path / "sent").mkdir()
    Stage()(folder / "out.spine").write_text("what a kill during the last copy leaves")
    program = f"""
import os, spinegui
kill = lambda stage, done, total: (stage, done) == ("Packing", 3) and os._exit(9)
spinegui.Collection.open({str(study.path)!r}).pack({str(folder / "out.spine")!r}, progress=kill)
"""
    assert subprocess.run([sys.executable, "-c", program]).returncode == 9
    assert list(folder.iterdir()) == []
