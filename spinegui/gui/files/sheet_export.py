"""Writing a reading sheet from the window, once its pictures have been looked over."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QLineEdit

from spinegui.collection import ShapeTable
from spinegui.gui.files.picture_form import PictureForm, Preview
from spinegui.gui.shell.dialogs import Dialogs
from spinegui.gui.shell.prompts import present
from spinegui.gui.shell.report import ReportDialog
from spinegui.records import Array, Progress, counted
from spinegui.reports.sheet.reading_sheet import ReadingSheet, check_scale, reading_sheet


def begin_sheet(dialogs: Dialogs, table: ShapeTable, rows: Array) -> None:
    """Cut the cases of these rows, show them, and write the sheet of those that stay ticked."""

    def cut(progress: Progress) -> ReadingSheet:
        return reading_sheet(table, rows=rows, with_burnt_in=True, progress=progress)

    dialogs.run("Cutting the pictures", cut, partial(_ask, dialogs))


def _ask(dialogs: Dialogs, sheet: ReadingSheet) -> None:
    previews = [Preview(case.shape.id, case.picture, case.burnt_in) for case in sheet.cases if case.picture]
    scale = QLineEdit(placeholderText="The spurs. Or name a scale of 0 to 9, such as genant")
    text = (
        f"A reading sheet is one file in which a colleague grades these {counted(len(sheet.cases), 'case')} in a "
        "browser: shuffled, under codes, and without anybody's grades. An unticked case is left out."
    )
    form = PictureForm(
        dialogs.window, "A reading sheet", text, {"To grade": scale}, "Write…", previews, QSize(150, 150)
    )

    def write(unticked: list[str], name: str | None, path: Path) -> None:
        def work(progress: Progress) -> ReadingSheet:
            (final := sheet.without(unticked)).write(path, name, progress)
            return final

        def report(final: ReadingSheet) -> None:
            present(ReportDialog(dialogs.window, f"Wrote {path.name}. {final}", final.notes))

        dialogs.run("Writing the sheet", work, report)

    def choose_file() -> None:
        check_scale(name := scale.text().strip() or None)
        then = partial(write, form.pictures.unticked, name)
        dialogs.chooser.new_file("A reading sheet", "reading-sheet", {"html": "Web page"}, then)

    form.on_accept = choose_file
    present(form)
