import zipfile
from datetime import date

import pandas as pd
import pyreadstat
import pytest
import xlsxwriter
from pydicom import uid

from spinegui.errors import InputError
from spinegui.formats.layouts.metadata import read_metadata
from tests.formats.files import causes, dicom, read, write


def metadata(tmp_path, text):
    table = read_metadata(write(tmp_path / "m.csv", text))
    return table.key, table.rows


def test_joins_on_the_most_particular_key(tmp_path):
    text = "subject,image,Shape ID,Level,Facing, Age ,grade\n007,C:\\x\\a.png,01,th 12,Left,61,NA\n"
    values = {"subject": "007", "level": "T12", "facing": "left", "Age": 61}
    assert metadata(tmp_path, text) == ("shape_id", {"01": values})


def test_seqn_is_the_subject(tmp_path):
    assert metadata(tmp_path, "SEQN,BMXBMI\n73557.0,26.7\n") == ("subject", {"73557": {"BMXBMI": 26.7}})


def test_images_keep_relative_folders_only(tmp_path):
    assert list(metadata(tmp_path, "image,age\nC:\\x\\a.png,1\n")[1]) == ["a.png"]
    assert list(metadata(tmp_path, "image,age\na\\IM1,1\n")[1]) == ["a/IM1"]
    assert list(metadata(tmp_path, "image,age\n/a/IM1,1\n/b/IM1,2\n")[1]) == ["/a/IM1", "/b/IM1"]


def test_a_row_for_each_level_is_no_conflict(tmp_path):
    key, rows = metadata(tmp_path, "image,level,grade\na.png,l3,1\na.png,L4,2\n")
    assert (key, {name: row["grade"] for name, row in rows.items()}) == (
        "image",
        {"a.png_L3": 1, "a.png_L4": 2},
    )


def test_repeated_rows_that_agree_are_merged(tmp_path):
    assert metadata(tmp_path, "film,age,sex\na,61,\na,61.0,male\n")[1] == {"a": {"age": 61, "sex": "male"}}


def test_a_row_without_a_key_can_be_listed_as_unmatched(tmp_path):
    assert metadata(tmp_path, "film,age\n,years\na,61\n")[1] == {"(row 2 has no film)": {}, "a": {"age": 61}}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("film,age\na,61\nb,5\na,62\n", "film a has the age 61 in row 2 but 62 in row 4"),
        ("film,facing\na,up\n", "row 2, the facing is 'up'"),
        ("name,age\na,61\n", "shape_id, film, image, subject, SEQN or record_id"),
        ("film,age\n", "no rows"),
    ],
)
def test_refusals(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        metadata(tmp_path, text)


def test_merged_cells_and_several_sheets(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "m.xlsx") as book:
        first, second = book.add_worksheet(), book.add_worksheet()
        first.write_column("A1", ["film", "a", 7])
        first.write("B1", "facing")
        first.merge_range("B2:B3", "left")
        second.write_column("A1", ["film", "a"])
        second.write_column("B1", ["age", 61])
    assert read_metadata(tmp_path / "m.xlsx").rows == {
        "a": {"facing": "left", "age": 61},
        "7": {"facing": "left"},
    }


def test_an_opendocument_workbook(tmp_path):
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'.format
    rows = "".join(
        f"<table:table-row>{cell(a)}{cell(b)}</table:table-row>" for a, b in [("film", "age"), ("007", 61)]
    )
    with zipfile.ZipFile(tmp_path / "m.ods", "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest/>")
        book.writestr("content.xml", f'<content><table:table table:name="a">{rows}</table:table></content>')
    assert read_metadata(tmp_path / "m.ods").rows == {"007": {"age": 61}}


def test_a_missing_file(tmp_path):
    with pytest.raises(InputError, match=r"gone\.csv: It cannot be read"):
        read_metadata(tmp_path / "gone.csv")


@pytest.mark.parametrize("ending", ["sav", "dta"])
def test_the_files_of_spss_and_stata(tmp_path, ending):
    cohort = pd.DataFrame(
        {
            "subject": ["007", "José"],
            "age": [61.5, None],
            "sex": [1, 2],
            "seen": [date(2024, 1, 31), None],
            "pain": [9, 3],
        }
    )
    labels = {"sex": {1: "male", 2: "female"}, "pain": {9: "worst"}}
    getattr(pyreadstat, f"write_{ending}")(
        cohort, path := tmp_path / f"m.{ending}", variable_value_labels=labels
    )
    assert read_metadata(path).rows == {
        "007": {"age": 61.5, "sex": "male", "seen": "2024-01-31", "pain": 9},
        "José": {"sex": "female", "pain": 3},
    }
    with pytest.raises(InputError, match="file is damaged"):
        read_metadata(write(path, path.read_bytes()[:300]))


def test_redcaps_record_id_is_the_subject(tmp_path):
    table = read_metadata(write(tmp_path / "m.csv", "record_id,age\n007,61\n"))
    assert (table.key, table.rows) == ("subject", {"007": {"age": 61}})


def test_a_file_that_is_no_table_is_named_for_what_it_is(tmp_path):
    state = dicom(tmp_path / "state", pixels=False, SOPClassUID=uid.GrayscaleSoftcopyPresentationStateStorage)
    assert "presentation state" in causes(read(state), "refused")[0]
    for path, what in ((state, "presentation state"), (write(tmp_path / "m", b"PAR1\x15\xff"), "Parquet")):
        with pytest.raises(InputError, match=what):
            read_metadata(path)
