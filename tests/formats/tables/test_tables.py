import bz2
import csv
import gzip
import io
import lzma
import re
import zipfile

import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from spinegui.errors import InputError
from spinegui.formats.layouts.metadata import read_metadata
from spinegui.formats.sources import read_sources
from spinegui.formats.tables import delimited
from spinegui.formats.tables.reader import read_rows
from tests.formats.files import BODY, causes, csv_text, outline_rows, read, summary, write

POINTS = [[x + 1100, y + 1200] for x, y in BODY]
ROWS = [["shape_id", "x", "y", "facing", "Weight", "note"]] + [
    [name, x, y, "left", 70.5, "café, 5€"] for name in ("007", "7") for x, y in POINTS
]
CLEAN = csv_text(ROWS)
EXPECTED = [
    (name, name, None, "left", None, "imported", {"Weight": 70.5, "note": "café, 5€"}, POINTS)
    for name in ("007", "7")
]


def respelt(spell):
    return [[spell(cell) if isinstance(cell, float) else cell for cell in row] for row in ROWS]


def continental(number, thousands=""):
    return f"{number:,}".removesuffix(".0").translate(str.maketrans({",": thousands, ".": ","}))


def workbook(*sheets):
    content = io.BytesIO()
    with xlsxwriter.Workbook(content) as book:
        for rows in sheets:
            sheet = book.add_worksheet()
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return content.getvalue()


SAVED = {
    "clean": CLEAN,
    "tabs": csv_text(ROWS, delimiter="\t"),
    "semicolons": csv_text(ROWS, delimiter=";"),
    "decimal commas": csv_text(respelt(continental), delimiter=";"),
    "quoted decimal commas": csv_text(respelt(continental)),
    "thousands points": csv_text(respelt(lambda n: continental(n, ".")), delimiter=";"),
    "thousands spaces": csv_text(respelt(lambda n: continental(n, "\xa0")), delimiter=";"),
    "thousands commas": csv_text(respelt(lambda n: f"{n:,}".removesuffix(".0"))),
    "bom": CLEAN.encode("utf-8-sig"),
    "bom and quotes": csv_text(ROWS, quoting=csv.QUOTE_ALL).encode("utf-8-sig"),
    "utf-16": csv_text(ROWS, delimiter="\t").replace("\n", "\r\n").encode("utf-16"),
    "utf-16 big-endian": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "windows-1252": CLEAN.encode("cp1252"),
    "old mac": CLEAN.replace("\n", "\r"),
    "typed header": CLEAN.replace("shape_id,x,y", "Shape ID, X ,y (px)"),
    "spaces after commas": csv_text(ROWS).replace(',"', ', "').replace(",1", ", 1"),
    "blank rows": "\n" + CLEAN.replace("\n7,", "\n\n,,,,,\n  \n7,") + "\n\n",
    "title": "Outlines, second reading\nshape_id,see below\n\n" + CLEAN,
    "sep line": "sep=;\n" + csv_text(ROWS, delimiter=";"),
    "units and total": csv_text([ROWS[0], ["", "px", "px", "", "kg"], *ROWS[1:], ["Total", 1, 2]]),
    "row numbers": csv_text([["" if n == 0 else n, *row] for n, row in enumerate(ROWS)]),
    "joined files": csv_text([*ROWS[:6], ROWS[0], *ROWS[6:]]),
    "interleaved": csv_text(
        [ROWS[0], *(row for pair in zip(ROWS[1:6], ROWS[6:], strict=True) for row in pair)]
    ),
    "named once": csv_text(row if n in (0, 1, 6) else ["", *row[1:3]] for n, row in enumerate(ROWS)),
    "gzip": gzip.compress(CLEAN.encode()),
    "xz": lzma.compress(CLEAN.encode("utf-16")),
    "bzip2": bz2.compress(CLEAN.encode(), 1),
    "xlsx": workbook([["Read me"]], [["Outlines"], [], *ROWS]),
    "xlsx of text": workbook(respelt(lambda n: continental(n, "."))),
}


@pytest.mark.parametrize("way", SAVED)
def test_however_it_is_saved_a_table_reads_the_same(tmp_path, way):
    found = read(write(tmp_path / "outlines", SAVED[way]))
    assert summary(found) == EXPECTED
    assert not causes(found, "refused")


@pytest.mark.parametrize("way", ["clean", "blank rows", "named once", "decimal commas", "utf-16"])
def test_the_size_of_a_block_changes_nothing(tmp_path, monkeypatch, way):
    monkeypatch.setattr(delimited, "_BLOCK_CHARACTERS", 100)
    assert summary(read(write(tmp_path / "t.csv", SAVED[way]))) == EXPECTED


@pytest.mark.parametrize(
    ("encoding", "name", "note"),
    [
        ("gbk", "患者", "腰椎压缩性骨折"),
        ("shift_jis", "患者", "腰椎の圧迫骨折"),
        ("cp1251", "Пациент", "перелом позвонка"),
    ],
)
def test_another_encoding_is_found_and_named(tmp_path, encoding, name, note):
    rows = [["shape_id", "x", "y", "note"], *outline_rows(f"{name}0", note), *outline_rows(f"{name}1", note)]
    found = read(write(tmp_path / "t.csv", csv_text(rows).encode(encoding)))
    assert [(s.id, s.attributes["note"]) for s in found.shapes] == [(f"{name}{n}", note) for n in (0, 1)]
    (taken,) = re.findall(r"was read as (\S+)\.", causes(found, "remark")[0])
    assert note.encode(encoding).decode(taken) == note


@pytest.mark.parametrize(
    ("encoding", "word"),
    [
        ("cp1252", "männlich"),
        ("cp1252", "José"),
        ("cp1250", "mężczyzna"),
        ("cp932", "腰椎の骨折①"),
        ("cp874", "การแตกหักของกระดูก"),
        ("cp1252", "sévère"),
        ("cp1251", "перелом"),
        ("utf-16", "患者 😀, mäßig"),
    ],
)
def test_one_word_among_many_numbers_is_enough(tmp_path, encoding, word):
    rows = [["shape_id", "x", "y", "note"], *(row for n in range(20) for row in outline_rows(n, word))]
    assert read(write(tmp_path / "t.csv", csv_text(rows).encode(encoding))).shapes[0].attributes == {
        "note": word
    }


def test_the_users_encoding_holds_for_what_is_not_unicode(tmp_path):
    text = csv_text([["shape_id", "x", "y"], *outline_rows("Şahin")])
    for encoding in ("cp1254", "utf-8", "utf-16"):
        found = read_sources([write(tmp_path / "t.csv", text.encode(encoding))], encoding="cp1254")
        assert (found.shapes[0].id, found.notes) == ("Şahin", [])
    table = write(tmp_path / "m.csv", "film,n\nŞahin,1\n".encode("cp1254"))
    assert list(read_metadata(table, encoding="cp1254").rows) == ["Şahin"]
    assert "not Unicode" in read_metadata(table).notes[0].cause
    for name in ("turkish", "hex"):
        with pytest.raises(InputError, match="no text encoding"):
            read_sources([table], encoding=name)


@pytest.mark.parametrize(
    ("column", "cells", "values"),
    [
        ("group", ["1.10", "1E3", "1.1"], ["1.10", "1E3", "1.1"]),
        ("ICD-9", ["733.10", "721.3", "7"], ["733.10", "721.3", 7]),
        ("item", ["2.10", "2.1.4", "3"], ["2.10", "2.1.4", 3]),
        ("bmd", ["1.10", "0.95", "1e-05"], [1.1, 0.95, 1e-5]),
        ("grade", ["1", "1.0", "1.00"], [1, 1, 1]),
    ],
)
def test_codes_stay_as_typed_and_measurements_are_numbers(tmp_path, column, cells, values):
    rows = [row for name, cell in enumerate(cells) for row in outline_rows(name, cell)]
    found = read(write(tmp_path / "t.csv", csv_text([["shape_id", "x", "y", column], *rows])))
    assert [shape.attributes[column] for shape in found.shapes] == values
    table = read_metadata(write(tmp_path / "m.csv", csv_text([["film", column], *enumerate(cells)])))
    assert [row[column] for row in table.rows.values()] == values


@pytest.mark.parametrize("stated", [True, False])
def test_a_far_cell_is_named_and_a_far_format_does_no_harm(tmp_path, stated):
    for far in ("stray", None):
        with xlsxwriter.Workbook(content := io.BytesIO()) as book:
            sheet = book.add_worksheet()
            for number, row in enumerate(ROWS):
                sheet.write_row(number, 0, row)
            sheet.write("AW1000000", far, book.add_format({"bold": True}))
        with zipfile.ZipFile(content) as old, zipfile.ZipFile(tmp_path / "t.xlsx", "w") as new:
            for name in old.namelist():
                new.writestr(
                    name, old.read(name) if stated else re.sub(b"<dimension.*?>", b"", old.read(name))
                )
        found = read(tmp_path / "t.xlsx")
        assert (
            "column AW and row 1000000" in causes(found, "refused")[0] if far else summary(found) == EXPECTED
        )


def test_wildcards_are_expanded(tmp_path):
    write(tmp_path / "[old]" / "a.csv", CLEAN)
    write(tmp_path / "[old]" / "b.tsv", CLEAN.replace("007", "8"))
    assert summary(read(tmp_path / "[old]" / "*.csv")) == EXPECTED
    with pytest.raises(InputError, match="no file or folder"):
        read(tmp_path / "*.xlsx")


def test_a_windows_letter_far_down_the_file(tmp_path):
    text = "film,note\n" + "".join(f"f{n},plain\n" for n in range(20_000)) + "last,café\n"
    assert read_metadata(write(tmp_path / "t.csv", text.encode("cp1252"))).rows["last"] == {"note": "café"}


def test_real_numbers_among_typed_decimal_commas(tmp_path):
    path = write(tmp_path / "t.xlsx", workbook([["film", "bmd"], ["a", 1.125], ["b", "0,9"], ["c", "1,05"]]))
    assert [row["bmd"] for row in read_metadata(path).rows.values()] == [1.125, 0.9, 1.05]


@pytest.mark.parametrize("text", ['film,dose\na,"1,250"\n', "film;dose;bmd\na;1.250;0,9\n"])
def test_an_ambiguous_number_is_not_guessed(tmp_path, text):
    with pytest.raises(InputError, match=r"t.csv: In row 2, 1.250 could be 1.250 or 1250"):
        read_metadata(write(tmp_path / "t.csv", text))


def test_rows_are_numbered_as_in_a_spreadsheet(tmp_path):
    path = write(tmp_path / "q.csv", 'Queries\n\nShape ID;Part\n007;"two\nlines"\n\n b ;\n')
    assert read_rows(path, {"shape_id"}) == [
        (4, {"shape_id": "007", "part": "two\nlines"}),
        (6, {"shape_id": "b", "part": ""}),
    ]


def test_a_table_of_one_column(tmp_path):
    assert read_rows(write(tmp_path / "q.csv", "shape_id\na\n"), {"shape_id"}) == [(2, {"shape_id": "a"})]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("name,part\na,b\n", "columns shape_id"),
        ("shape_id,part\na,0,5:1,5\n", "row 2, it has more cells"),
        ('shape_id,part\na,"whole\nb,whole\n', "never closed"),
        ("shape_id,Shape ID\na,b\n", "Two columns"),
        (gzip.compress(CLEAN.encode())[:-20], "cannot be read"),
        (workbook(ROWS)[:500], "workbook cannot be read"),
    ],
    ids=lambda value: value[:12] if isinstance(value, str) else "binary",
)
def test_a_bad_table_is_named_with_its_cause(tmp_path, content, cause):
    with pytest.raises(InputError, match=f"q.xlsx: .*{cause}"):
        read_rows(write(tmp_path / "q.xlsx", content), {"shape_id"})


@given(st.text('a,"\n 1', max_size=30))
def test_cells_are_those_of_the_csv_module(tmp_path_factory, text):
    path = write(tmp_path_factory.getbasetemp() / "cells.csv", "p,q,r\n" + text)
    *rows, end = csv.reader(io.StringIO(text + "\nend"), skipinitialspace=True)
    if end != ["end"] or any("".join(row[3:]).strip() for row in rows):
        with pytest.raises(InputError):
            read_rows(path, {"p"})
    else:
        padded = ([cell.strip() for cell in [*row, "", "", ""][:3]] for row in rows)
        assert [list(cells.values()) for _, cells in read_rows(path, {"p"})] == list(filter(any, padded))
