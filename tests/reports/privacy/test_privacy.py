import json

import pytest

from spinegui import Collection
from spinegui.errors import ExportError, SpineError
from spinegui.formats.atomic import Stage
from spinegui.reports.privacy.disclosure import Disclosure
from spinegui.reports.results import ExportOptions
from spinegui.reports.shape_map import map_figure
from spinegui.reports.shapes import export_shapes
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


@pytest.fixture
def people(tmp_path):
    """Made-up people. An income is also a film's id, and the last person's cells are in the wrong columns."""
    details = [
        {"Patient Name": "Testname A", "MRN": 4401234, "born": "1950-01-01", "Age": 60, "sex": "F"},
        {"Patient Name": "Testname B", "MRN": 4411234, "born": "1930-01-02", "Age": 97, "sex": "male"},
        {"Patient Name": "Testname C", "MRN": 4421234, "Age": "1950-01-03", "sex": "Testname C"},
    ]
    shapes = [
        {**row, "age": None, **details[n // 4], "film": 75000 + n // 4, "income": 75000, "genant": n % 4}
        for n, row in enumerate(shape_rows(3))
    ]
    shapes[-1]["level"] = "Testname"
    with collection_of(tmp_path, [{k: v for k, v in row.items() if k != "age"} for row in shapes]) as study:
        study.grades.set(["F000_L2"], "", "AB", score=3, comment="ring Testname")
        study.grades.set_values(["F000_L2"], "", "AB", {"like Testname": "yes"})
        study.grades.set(["F000_L2"], "superior", "AB", type="claw")
        study.edit.exclude("F001_L1", "Testname moved")
        yield study


@pytest.mark.parametrize("where", ["Patient Name!=Testname B", "sex!=Testname", "MRN=4401234", "MRN=1"])
def test_a_coded_export_holds_only_what_is_known_to_be_safe(people, out, where):
    result = people.search("F000_L1", part="anterior", where=[where])
    texts = export_everything(people, result, out, ExportOptions(coded=True), "Patient Name")
    assert not holding(texts, ["Testname", "Patient", "4401234", "4411234", "1950-", "1930-", "income"])


def test_what_is_safe_or_kept_is_held_as_it_is_and_the_rest_is_named(people, out):
    notice = export_shapes(people, out / "a.csv", "shapes", coded=True, keep=["INCOME", "score"])
    rows = {row["shape_id"]: row for row in read_csv(out / "a.csv")}
    wanted = {"Age": "60", "sex": "F", "genant": "1", "level": "L2", "income": "75000"}
    wanted |= {"score": "3", "score@AB": "3", "superior_type": "claw", "superior_type@AB": "claw"}
    assert wanted.items() <= rows[people.coded("F000_L2")].items()
    assert [rows[people.coded("F001_L1")][name] for name in ("Age", "excluded")] == ["90", "excluded"]
    lost = {"Patient Name", "MRN", "born", "comment", "like Testname", "excluded", "level", "Age", "sex"}
    assert set(Disclosure(people, True, ["income", "score"]).left_out) == lost
    assert all(name in notice for name in lost) and "income" not in notice


@pytest.mark.parametrize(
    ("age", "shown"),
    [
        (74.17385, 74),
        ("74,17", 74),
        ("74.2 years", "74 years"),
        ("890M", 74),
        ("061Y", "061Y"),
        (90.5, 90),
        (97, 90),
    ],
)
def test_a_coded_age_is_in_whole_years(people, age, shown):
    assert Disclosure(people, coded=True).value("Age", age) == shown


def test_no_coded_filter_or_colour_holds_an_age_to_the_day(tmp_path, out):
    shapes = [{**row, "age": 60.17385 + 4 * n} for n, row in enumerate(shape_rows(3))]
    with collection_of(tmp_path, shapes) as study:
        result = study.search("F000_L1", part="anterior", where=["age!=64.17385", "age>=60"])
        texts = export_everything(study, result, out, ExportOptions(coded=True), "age")
        figure = map_figure(study, "anterior", colour="age", options=ExportOptions(coded=True))
        assert Disclosure(study, coded=True).notice == "age goes out in whole years, and as 90 above that."
    assert not holding(texts, [".17385"]) and "age>=60" in texts["result.json"]
    assert figure.axes[-1].get_ylim()[1] == 90


@pytest.mark.parametrize(
    ("coded", "name", "cause"),
    [(False, "MRN", "Only a coded"), (True, "film", "cannot be kept"), (True, "incme", "Did you mean")],
)
def test_keeping_what_cannot_be_kept_is_refused(people, out, coded, name, cause):
    with pytest.raises(SpineError, match=cause):
        export_shapes(people, out / "a.csv", "shapes", coded, keep=[name])


def test_coded_labelme_files_never_lie_beside_others(people, out):
    export_shapes(people, out / "earlier", "labelme")
    with pytest.raises(ExportError, match=r"75000\.json.*empty folder"):
        export_shapes(people, out / "earlier", "labelme", coded=True)
    export_shapes(people, out / "coded", "labelme", coded=True)
    before = sorted((out / "coded").iterdir())
    Stage()(out / "coded" / "75000.json").write_text("what a killed export leaves")
    export_shapes(people, out / "coded", "labelme", coded=True)
    assert sorted((out / "coded").iterdir()) == before


def test_a_killed_export_leaves_nothing_beside_the_coded_one(people, out):
    Stage()(out / "a.csv").write_text("Testname")
    under_way = Stage()(out / "b.csv")
    export_shapes(people, out / "a.csv", coded=True)
    assert set(out.iterdir()) == {out / "a.csv", under_way}


@pytest.mark.parametrize("text", ["L4/L5", "mg/dl", "3/4/2021", "and / or", "n/a", r"A\F", "grade 1.5"])
def test_text_that_is_no_path_is_kept(study, text):
    assert Disclosure(study).value("sex", text) == text
