import pytest
from python_calamine import CalamineWorkbook

from spinegui.errors import ExportError
from spinegui.formats.tables.writer import write_table


@pytest.mark.parametrize("cells", [[], [1, "007", None, 0.1 + 0.2, "3", float("inf"), "http://a.b", 2]])
def test_each_cell_of_a_workbook_keeps_its_own_type_and_digits(tmp_path, cells):
    write_table(tmp_path / "t.xlsx", ["a"], ([cell] for cell in cells))
    sheet = CalamineWorkbook.from_path(tmp_path / "t.xlsx").get_sheet_by_index(0, load_merged_cells=False)
    assert sheet.to_python() == [["a"], *(["" if cell in (None, float("inf")) else cell] for cell in cells)]


@pytest.mark.parametrize("text", ["x" * 32_768, "bytes \udcff"], ids=["too long", "no Unicode"])
def test_text_that_a_workbook_cannot_hold_is_refused_and_leaves_no_file(tmp_path, text):
    with pytest.raises(ExportError, match="as CSV"):
        write_table(tmp_path / "t.xlsx", ["a"], [[text], ["next"]])
    assert not list(tmp_path.iterdir())
