"""Inputs past a limit are refused by name, in a process that has too little memory to read them."""

import gzip
import json
import struct
import subprocess
import sys
import zlib

import numpy as np
import pytest
import xlsxwriter

from spinegui.records import MAX_JSON_BYTES, MAX_VERTICES
from tests.formats.files import csv_text, image_bytes, labelme, mark, outline_rows, radiograph, read, write

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the cap on memory is Linux's")

CAPPED = """
import json, resource, sys
from pathlib import Path
from spinegui.formats.sources import read_sources

folder = Path(sys.argv[1])
read_sources([folder / "within"])
used = int(Path("/proc/self/statm").read_text().split()[5]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_DATA, (used + (400 << 20),) * 2)
found = read_sources([folder / "past"])
print(json.dumps({Path(note.subject).name: note.cause for note in found.notes if note.kind == "refused"}))
"""


def ring(count):
    angles = np.linspace(0, 6, count)
    return (0.5 + 0.4 * np.column_stack([np.cos(angles), np.sin(angles)])).round(6).tolist()


def table(path, count):
    return write(path, csv_text([["shape_id", "x", "y"], *outline_rows("a", points=ring(count))]))


def coco(path, segmentation):
    annotation = {"image_id": 1, "segmentation": segmentation}
    write(path, json.dumps({"images": [{"id": 1}], "annotations": [annotation]}))


@pytest.fixture(scope="module")
def refusals(tmp_path_factory):
    folder = tmp_path_factory.mktemp("limits")
    table(folder / "within" / "t.csv", 5)
    past, long = folder / "past", ring(MAX_VERTICES + 1)
    table(past / "table.csv", MAX_VERTICES + 1)
    labelme(past / "labelme.json", mark(points=long))
    coco(past / "coco.json", [np.ravel(long).tolist()])
    coco(past / "runs.json", {"size": [40_000, 40_000], "counts": [0, 40_000**2]})
    radiograph(past / "yolo.png")
    write(past / "yolo.txt", "0 " + " ".join(map(str, np.ravel(long))))
    with write(past / "huge.json", '{"shapes": [').open("r+b") as file:
        file.truncate(MAX_JSON_BYTES + 1)
    write(past / "packed.json.gz", gzip.compress(b'{"shapes": [') + gzip.compress(b" " * 10**7) * 101)
    png = image_bytes(np.zeros((1, 1), np.uint8))
    header = b"IHDR" + struct.pack(">II", 13_000, 12_000) + png[24:29]
    write(past / "mask.png", png[:12] + header + struct.pack(">I", zlib.crc32(header)) + png[33:])
    with xlsxwriter.Workbook(past / "stray.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "shape_id")
        sheet.write("XFD1048576", 1)
    return json.loads(subprocess.check_output([sys.executable, "-c", CAPPED, folder]))


@pytest.mark.parametrize(
    ("name", "limit"),
    [
        *((name, "limit is 50,000") for name in ("table.csv", "labelme.json", "coco.json", "yolo.txt")),
        *((name, "150 megapixels") for name in ("mask.png", "runs.json")),
        *((name, "1 GB") for name in ("huge.json", "packed.json.gz")),
        ("stray.xlsx", "50,000,000 cells"),
    ],
)
def test_the_refusal_names_the_limit(refusals, name, limit):
    assert limit in refusals[name]


def test_an_outline_at_the_limit_is_read(tmp_path):
    assert len(read(table(tmp_path / "t.csv", MAX_VERTICES)).shapes[0].outline) == MAX_VERTICES
