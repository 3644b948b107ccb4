import json

import pytest

from spinegui import Collection
from spinegui.reports.privacy import Disclosure
from spinegui.reports.results import ExportOptions
from tests.imaging.dicom_files import write_dicom
from tests.making import column, pixels_of, shape_rows, write_labelme, write_rows
from tests.reports.outputs import collection_of, export_everything, read_csv

HEADER = {"PatientName": "Headername^Test", "PatientID": "HEADERID77", "PatientBirthDate": "19430217"}
FILMS = ("Filename One", "Filename Two", "Filename Three")


@pytest.fixture
def clinic(tmp_path):
    """Made-up names in headers, file names, folders, subjects and attributes."""
    folder = tmp_path / "Foldername"
    for number, film in enumerate(FILMS):
        outlines = column(number)
        write_dicom(folder / f"{film}.dcm", pixels_of(outlines.values(), seed=number), **HEADER)
        write_labelme(folder / f"{film}.json", outlines, f"{film}.dcm")
    rows = [
        {
            "film": film,
            "subject": f"Subjectname{number}",
            "original": str(folder / f"{film}.dcm"),
            "archive": rf"D:\Foldername\Scanname{number}.tif",
            "note": f"compare with {FILMS[number - 1]}_L2 in /data/Foldername/ok",
        }
        for number, film in enumerate(FILMS)
    ]
    table = write_rows(tmp_path / "metadata.csv", rows)
    with Collection.create(folder / "Studyname.spine") as study:
        assert (
            study.import_sources(sorted(folder.glob("*.json")), facing="right", metadata=table).shapes == 12
        )
        study.grades.set(["Filename Two_L1"], "superior", "reader 1", type="claw")
        study.edit.exclude("Filename Two_L4", "same as Filename One")
        yield study


def search(study, where):
    return study.search(
        "Filename One_L1",
        part="anterior",
        where=where,
        relevant=["Filename Two_L1"],
        irrelevant=["Filename Two_L2"],
        skip=["Filename Two_L3"],
    )


def holding(texts, secrets):
    return {(name, secret) for name, text in texts.items() for secret in secrets if secret.lower() in text}


def test_no_export_holds_a_header_detail_or_a_folder(clinic, out, tmp_path):
    texts = export_everything(clinic, search(clinic, []), out, ExportOptions(), "original")
    assert not holding(texts, ["Headername", "HEADERID77", "19430217", "Foldername", tmp_path.name])
    assert len(holding(texts, ["Filename"])) == len(texts)


@pytest.mark.parametrize(
    "where",
    [
        ["Subject=Subjectname0,subjectname1", "film!=Filename Three"],
        ["subject=Subjectname9"],
        ["film=Filename"],
    ],
)
def test_a_coded_export_holds_no_id_or_file_name(clinic, out, where):
    options = ExportOptions({"Filename Three_L1": True}, coded=True)
    texts = export_everything(clinic, search(clinic, where), out, options, "note")
    assert not holding(texts, ["Filename", "Subjectname", "Studyname", "Scanname", "Foldername", ".dcm"])
    code = clinic.coded("Filename Two_L1")
    assert code in {row["shape_id"] for row in read_csv(out / "result.csv")}
    assert read_csv(out / "grades.csv")[0]["shape_id"] == code
    assert json.loads((out / "result.query.json").read_text())["query"]["relevant"] == [code]


def test_a_column_that_repeats_short_ids_is_coded_and_a_grade_is_not(tmp_path):
    shapes = [
        {**row, "subject": n // 4 + 1, "participant": n // 4 + 1, "genant": n % 4}
        for n, row in enumerate(shape_rows(3))
    ]
    with collection_of(tmp_path, shapes) as study:
        shown = Disclosure(study, coded=True)
        assert shown.value("participant", 2) == shown.value("subject", "2") == study.coded("2")
        assert shown.value("genant", 2) == 2


@pytest.mark.parametrize("text", ["L4/L5", "mg/dl", "3/4/2021", "and / or", "n/a", r"A\F", "grade 1.5"])
def test_text_that_is_no_path_is_kept(study, text):
    assert Disclosure(study, coded=True).value("sex", text) == text
