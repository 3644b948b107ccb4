"""What an import has found, before anything is stored. Here the user settles each film's facing."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QCheckBox, QComboBox

from spinegui.gui.files.contact_sheet import ContactSheet
from spinegui.gui.shell.dialogs import Dialogs
from spinegui.gui.shell.progress import ProgressDialog
from spinegui.gui.shell.prompts import Dialog, ask_form, present
from spinegui.gui.shell.report import ReportDialog
from spinegui.gui.shell.task_queues import TaskQueues
from spinegui.gui.shell.widgets import Banner, Choice, OneLine, button, column, label, row, tick_box
from spinegui.importing.facing import fill_facing
from spinegui.importing.plan import Plan, PlannedFilm
from spinegui.records import Facing, Progress, counted, opposite

TABLES = (
    "Tables (*.csv *.tsv *.txt *.xlsx *.xls *.ods *.xpt *.sav *.dta *.sas7bdat *.gz *.xz *.zip)",
    "All files (*)",
)
_AUTOMATIC = "Automatic"
_ENCODINGS = (
    "utf-8",
    "windows-1252",
    "windows-1250",
    "windows-1251",
    "gb18030",
    "big5",
    "shift_jis",
    "euc-kr",
)


class ReadOptions(NamedTuple):
    """What the dialog can change about how the sources are read."""

    tables: tuple[Path, ...] = ()
    encoding: str | None = None
    all_images: bool = False


Replan = Callable[[ReadOptions, Progress], Plan]
"""Reads the sources again."""


class ImportChoices(NamedTuple):
    """The dialog's ticks: what the import is to do beside adding the films."""

    outline: bool
    trace: bool
    replace: bool


class ImportDialog(Dialog):
    """Shows the plan of an import, and lets the user change it before it is run."""

    def __init__(
        self,
        dialogs: Dialogs,
        queues: TaskQueues,
        title: str,
        plan: Plan,
        replan: Replan | None,
        run_import: Callable[[Plan, ImportChoices], object],
    ) -> None:
        super().__init__(dialogs.window, title)
        self._chooser, self._queues, self.plan, self._replan = dialogs.chooser, queues, plan, replan
        self._options = ReadOptions()
        self._given = {film.id: film.facing for film in plan.films}
        self.heading, self.facts, self.banner = label(role="title"), OneLine("dim"), Banner()
        self.table_offer, self.left_out_offer, self.encoding_offer = Banner(), Banner(), Banner()
        self.sheet = ContactSheet(queues["previews"])
        self.outline = tick_box("", checked=True)
        self.trace = QCheckBox("Trace four-corner shapes along the bone's edge")
        self.replace = QCheckBox("Replace what the collection already has of the same bodies")
        self.go = button("Import" if replan else "Open", self.accept)
        tools = [
            button("Flip facing (F)", self._flip),
            metadata := button("Add metadata table…", self._add_tables),
            button(
                "Details…",
                lambda: present(ReportDialog(self, self.heading.text(), self.plan.notes, self.plan.joins)),
            ),
        ]
        ending = row(*tools, None, button("Cancel", self.reject), self.go)
        parts = (
            self.heading,
            self.facts,
            self.banner,
            self.table_offer,
            self.left_out_offer,
            self.encoding_offer,
            self.sheet,
            self.outline,
            self.trace,
            self.replace,
            ending,
        )
        self.setLayout(column(*parts, margin=14, spacing=8))
        metadata.setVisible(replan is not None)
        self.go.setDefault(True)
        QShortcut(QKeySequence("F"), self, self._flip)
        self.accepted.connect(lambda: run_import(self.plan, self._choices()))
        self.finished.connect(queues["previews"].drop)
        self.resize(min(dialogs.window.width() - 60, 940), min(dialogs.window.height() - 40, 680))
        self._show_plan()
        self.sheet.setFocus()

    def _choices(self) -> ImportChoices:
        boxes = (self.outline, self.trace, self.replace)
        return ImportChoices(*(box.isChecked() and not box.isHidden() for box in boxes))

    def _show_plan(self) -> None:
        plan = self.plan
        shapes = sum(len(film.shapes) for film in plan.films)
        outlined = counted(shapes, "shape")
        self.heading.setText(
            f"{counted(len(plan.films), 'film')} {f'with {outlined}' if shapes else 'without outlines'}"
            if plan.films or not (plan.joins or plan.spare_tables)
            else "Metadata"
        )
        known = sum(film.stored is not None for film in plan.films)
        refused = sum(note.kind in ("refused", "left out") for note in plan.notes)
        counts = {"already in the collection": known, "refused or left out": refused}
        facts = [f"{count:,} {what}" for what, count in counts.items() if count]
        self.facts.setText(" · ".join([*facts, *(str(join).partition(";")[0] for join in plan.joins)]))
        self.facts.setVisible(bool(self.facts.text()))
        pictured = [film for film in plan.films if film.picture]
        bare = sum(not film.shapes for film in pictured)
        self.outline.setText(
            f"Find and outline the vertebrae on the {counted(bare, 'film')} without outlines"
        )
        self.outline.setVisible(bare > 0)
        self.replace.setVisible(self._replan is not None and bool(known or plan.joins))
        self.trace.setVisible(
            any(shape.source == "corners only" for film in pictured for shape in film.shapes)
        )
        self.sheet.show_films(plan.films)
        self._show_facings()
        if self._replan:
            self._show_offers()

    def _show_offers(self) -> None:
        """Ask about what the reading left undecided, and only about that."""
        plan, options = self.plan, self._options
        if tables := plan.spare_tables:
            self.table_offer.say(
                f"{tables[0].name} has no outlines, but can give films their attributes.",
                [("Use as metadata", partial(self._use_tables, tables[:1]))],
            )
        self.table_offer.setVisible(bool(tables))
        if left_out := sum(note.kind == "left out" for note in plan.notes):
            self.left_out_offer.say(
                f"Left out, as no lateral of a spine by header or name: {counted(left_out, 'image')}.",
                [("Include anyway", partial(self._read, options._replace(all_images=True)))],
            )
        self.left_out_offer.setVisible(left_out > 0)
        if guesses := plan.guessed_encodings:
            path, encoding = next(iter(guesses.items()))
            text = f"{path.name} is not Unicode. Its encoding was guessed to be {encoding}."
        else:
            text = f"Text that is not Unicode is read as {options.encoding}." if options.encoding else ""
        self.encoding_offer.say(text, [("Text encoding…", self._ask_encoding)])

    def _show_facings(self) -> None:
        waiting = self.plan.without_facing
        unsure = any(film.unsure for film in waiting)
        text = f"{'The outlines do not tell' if unsure else 'Nothing says'} on which side the patient's front lies"
        if len(self.plan.films) == 1:
            text += ". Which is it?"
        else:
            text += f" on {counted(len(waiting), 'film')}. "
            text += "Set it here, or add a metadata table that gives it. Films without it are left out."
        choices: list[Choice] = [
            ("◂ Left", partial(self._face, waiting, "left")),
            ("Right ▸", partial(self._face, waiting, "right")),
            *([] if unsure else [("Tell from the outlines", self._guess)]),
        ]
        self.banner.say(text if waiting else "", choices)
        self.go.setEnabled(len(waiting) < len(self.plan.films) or (not waiting and bool(self.plan.joins)))
        self.sheet.viewport().update()

    def _face(self, films: Iterable[PlannedFilm], facing: Facing | None) -> None:
        """Give films a facing, or with None the other one."""
        for film in films:
            film.facing, film.facing_from = facing or opposite(film.facing or "left"), "user"
        self._show_facings()

    def _flip(self) -> None:
        self._face(self.sheet.selected, None)

    def _guess(self) -> None:
        work = partial(fill_facing, self.plan, "auto")
        ProgressDialog(self, "Reading the outlines").run(self._queues, work, lambda _: self._show_plan())

    def _add_tables(self) -> None:
        self._chooser.files("Metadata", TABLES, self._use_tables, self)

    def _use_tables(self, paths: Sequence[Path]) -> None:
        self._read(self._options._replace(tables=(*self._options.tables, *paths)))

    def _ask_encoding(self) -> None:
        field = QComboBox(editable=True)
        field.addItems([_AUTOMATIC, *_ENCODINGS])
        field.setCurrentText(self._options.encoding or _AUTOMATIC)

        def read() -> None:
            name = field.currentText().strip()
            self._read(self._options._replace(encoding=None if name in ("", _AUTOMATIC) else name))

        text = "It holds for every table and annotation of this import that is not Unicode."
        ask_form(self, "Text encoding", text, {"Encoding": field}, read)

    def _read(self, options: ReadOptions) -> None:
        assert self._replan is not None
        work = partial(self._replan, options)
        ProgressDialog(self, "Reading").run(self._queues, work, partial(self._replanned, options))

    def _replanned(self, options: ReadOptions, plan: Plan) -> None:
        """Show a new plan. A facing that was settled here stays, unless a new table says otherwise."""
        given = {film.id: film.facing for film in plan.films}
        settled = {film.id: film for film in self.plan.films if film.facing_from in ("user", "outlines")}
        for film in plan.films:
            if (before := settled.get(film.id)) and film.facing in (None, self._given[film.id]):
                film.facing, film.facing_from = before.facing, before.facing_from
        self.plan, self._options, self._given = plan, options, given
        self._show_plan()

    def done(self, result: int) -> None:
        # Work on the plan that has not yet shown its progress bar would come back to a dialog that is gone.
        if not self._queues.occupied:
            super().done(result)
