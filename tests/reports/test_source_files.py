import pytest

from spinegui.errors import ExportError
from spinegui.reports.results import export_result
from spinegui.reports.shapes import export_shapes
from tests.making import make_collection, write_rows


def test_no_export_replaces_a_file_that_was_imported(tmp_path):
    with make_collection(tmp_path) as study:
        table = write_rows(tmp_path / "sites.csv", [{"film": "F000", "site": "A"}])
        other = write_rows(tmp_path / "matches.csv", [{"rank": 1, "distance": 0}])
        report = study.import_sources(tmp_path, metadata=table)
        assert "sites.csv" not in str(report.notes), "a table that was joined was not passed over"
        result = study.search("F000_L1", part="anterior")
        for source in (tmp_path / "outlines.csv", table):
            before = source.read_bytes()
            with pytest.raises(ExportError, match="were imported"):
                export_shapes(study, source)
            with pytest.raises(ExportError, match="were imported"):
                export_result(study, result, source)
            assert source.read_bytes() == before
        export_result(study, result, other)
        assert "shape_id" in other.read_text(encoding="utf-8")
