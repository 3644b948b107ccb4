"""The commands `export` and `grades`, and where the matches of `search` and `batch` go."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from spinegui.cli import options
from spinegui.cli.terminal import list_refused, say, show_matches
from spinegui.records import Progress

if TYPE_CHECKING:
    from spinegui.collection import Collection, Result
    from spinegui.formats.table_writer import Row


@dataclass(frozen=True)
class Outcome:
    """What a command has to say once its progress bar is gone."""

    asides: Sequence[str]
    notice: str
    """What a coded export has left out."""
    written: Sequence[Path] = ()
    table: tuple[Sequence[str], Sequence[Row]] | None = field(default=None, repr=False)

    def show(self) -> None:
        if self.table:
            show_matches(*self.table)
        for text in self.asides:
            say(text, aside=True)
        if self.notice:
            say(f"{self.notice} Add --keep NAME for any that names nobody.", aside=True)
        if self.written:
            say(f"Wrote {' and '.join(map(str, self.written))}.", aside=True)


@dataclass(frozen=True)
class Output:
    """The options of `options.result_output`."""

    output: Path | None
    coded: bool
    keep: tuple[str, ...]
    only_marked: bool
    width_mm: float
    dpi: int
    show: str | None

    @classmethod
    def take(cls, given: dict[str, Any]) -> Output:
        return cls(**{each.name: given.pop(each.name) for each in fields(cls)})

    def check(self, study: Collection) -> None:
        """Before the search, so that a wrong name costs no wait."""
        from spinegui.formats.table_writer import ENDINGS
        from spinegui.reports.drawing import FIGURE_ENDINGS
        from spinegui.reports.targets import check_target

        if self.output:
            check_target(study, self.output, ENDINGS + FIGURE_ENDINGS)

    def write(
        self, study: Collection, result: Result, marks: Mapping[str, bool], progress: Progress
    ) -> Outcome:
        from spinegui.formats.table_writer import ENDINGS
        from spinegui.reports.provenance import simulated_label
        from spinegui.reports.results import ExportOptions, export_result, result_table

        chosen, target = ExportOptions(marks, self.only_marked, self.coded, self.keep), self.output
        shown, label = chosen.disclosure(result.table), simulated_label(result.table)
        asides = [
            f"{len(result):,} of {result.searched:,} shapes in {shown.collection_name}"
            f"{f' ({label} data)' if label else ''}; mode {result.mode}, method {result.query.method}.",
            *shown.remarks(result.remarks),
        ]
        if target is None:
            return Outcome(asides, shown.notice, table=result_table(study, result, chosen, progress))
        if target.suffix.lower() in ENDINGS:
            return Outcome(asides, shown.notice, export_result(study, result, target, chosen, progress))
        from spinegui.reports.figure import export_figure

        export_figure(study, result, target, self.width_mm, self.dpi, chosen, self.show, None, progress)
        return Outcome(asides, shown.notice, [target])


@click.command(short_help="Write outlines, measurements, attributes or grades.")
@options.collection
@click.argument("output", type=options.PATH)
@click.option(
    *("--as", "kind"),
    type=click.Choice(["outlines", "shapes", "labelme", "grades"], case_sensitive=False),
    help="outlines: one row a vertex. shapes: one row a shape, with landmarks and measurements. "
    "labelme: one file a film. grades: one row a shape, corner and rater.",
)
@options.coded
def export(path: Path, output: Path, kind: Any, coded: bool, keep: tuple[str, ...]) -> None:
    """Write a collection to OUTPUT.

    Without --as, a .csv, .tsv or .xlsx file gets the outline table, which imports again unchanged; a .json
    file gets one record a shape; and a folder gets LabelMe files.
    """
    is_folder = output.is_dir() or not output.suffix
    kind = kind or ("labelme" if is_folder else "shapes" if output.suffix.lower() == ".json" else "outlines")
    with options.opened(path) as (study, progress):
        from spinegui.reports.shapes import export_shapes

        notice = export_shapes(study, output, kind, coded, progress, keep=keep)
    Outcome([], notice).show()
    say(f"Wrote {output} ({kind}).", aside=True)


@click.command(short_help="Take in a colleague's grades.")
@options.collection
@click.argument("source", type=options.PATH)
def grades(path: Path, source: Path) -> None:
    """Import the grades in SOURCE: a colleague's copy of the collection, or a table of grades.

    No rater overwrites another. Of two grades by one rater, the later stands.
    """
    with options.opened(path) as (study, _):
        from spinegui.reports.grades import import_grades

        count, notes = import_grades(study, source)
    say(f"New or changed grades: {count:,}.")
    list_refused(notes)


COMMANDS = (export, grades)
