"""Reading exports back as another program would, and making every kind of export at once."""

import csv
import zipfile

from python_calamine import CalamineWorkbook

from spinegui import Collection
from spinegui.records import Query
from spinegui.reports.batch import export_batch, run_batch
from spinegui.reports.figure import export_figure
from spinegui.reports.results import export_result
from spinegui.reports.shapes import export_shapes
from tests.making import write_outlines


def read_csv(path, delimiter=","):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter=delimiter))


def read_sheet(path):
    """Rows of values. A formula would come back as its result."""
    return CalamineWorkbook.from_path(path).get_sheet_by_index(0, load_merged_cells=False).to_python()


def collection_of(folder, shapes, name="study.spine"):
    """An open collection of dicts such as those of `shape_rows`."""
    table = write_outlines(folder / "outlines.csv", shapes)
    study = Collection.create(folder / name)
    assert study.import_sources(table).shapes == len(shapes)
    return study


def export_everything(study, result, folder, options, attribute=None):
    """Name to content, in lower case, for every export whose text can be read."""
    for ending in ("csv", "tsv", "xlsx", "json"):
        export_result(study, result, folder / f"result.{ending}", options)
    export_figure(study, result, folder / "figure.svg", options=options, attribute=attribute)
    queries = [result.query, Query.of("no such " + result.query.shape_id, part="whole")]
    export_batch(
        study, run_batch(study, queries, coded=options.coded, keep=options.keep), folder / "batch.csv"
    )
    for kind in ("outlines", "shapes", "grades"):
        export_shapes(study, folder / f"{kind}.csv", kind, options.coded, keep=options.keep)
    export_shapes(study, folder / "labelme", "labelme", options.coded, keep=options.keep)
    files = {
        path.relative_to(folder).as_posix(): path
        for path in folder.rglob("*")
        if path.suffix not in ("", ".png")
    }
    return {name: f"{name}\n{_text(path)}".lower() for name, path in files.items()}


def _text(path):
    if path.suffix != ".xlsx":
        return path.read_text("utf-8")
    with zipfile.ZipFile(path) as book:
        return "".join(book.read(name).decode() for name in book.namelist())
