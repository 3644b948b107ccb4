"""Result tables, figures, exports, evaluation and agreement. matplotlib is loaded only when a figure is drawn."""

from spinegui.reports.batch import export_batch, read_queries, run_batch
from spinegui.reports.evaluation import evaluate
from spinegui.reports.evaluation_report import export_evaluation
from spinegui.reports.figure import export_figure
from spinegui.reports.grades import import_grades
from spinegui.reports.provenance import methods_sentence
from spinegui.reports.raters import agreement, disputes, export_agreement
from spinegui.reports.results import ExportOptions, export_result, result_table
from spinegui.reports.shape_map import export_map, map_figure
from spinegui.reports.shapes import export_shapes
from spinegui.reports.sheet.reading_sheet import export_sheet

__all__ = [
    "ExportOptions",
    "agreement",
    "disputes",
    "evaluate",
    "export_agreement",
    "export_batch",
    "export_evaluation",
    "export_figure",
    "export_map",
    "export_result",
    "export_shapes",
    "export_sheet",
    "import_grades",
    "map_figure",
    "methods_sentence",
    "read_queries",
    "result_table",
    "run_batch",
]
