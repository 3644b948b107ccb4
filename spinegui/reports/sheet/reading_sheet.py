"""Choosing the cases of a reading sheet, and writing them into its page."""

from __future__ import annotations

import base64
import json
import random
import secrets
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import Any

import numpy as np

from spinegui.editing.contents import Contents
from spinegui.errors import ExportError, LimitError
from spinegui.formats.atomic import replacing
from spinegui.formats.film_fields import ATTRIBUTE_PREFIX
from spinegui.progress import watched
from spinegui.records import AnyPath, Array, Note, Progress, counted, no_progress
from spinegui.reports.shapes import chosen_rows
from spinegui.reports.sheet.cases import Case, cases_on_film
from spinegui.reports.targets import check_target
from spinegui.store.attribute_names import IMAGE_COLUMN
from spinegui.store.grades import GRADED_CORNERS, SCALES, WITHOUT_SEVERITY
from spinegui.table.indexed_contents import IndexedContents, table_of
from spinegui.table.keys import Rows
from spinegui.table.shape_table import ShapeTable
from spinegui.workers import in_parallel

SHEET_ENDINGS = (".html", ".htm")
MOST_CASES, MOST_PICTURES = 10_000, 2_000
"""A browser keeps a few MB of a page's work, and opens 100 MB of pictures slowly."""

SPUR_KEYS = [
    *((key, "type", value) for key, value in zip("NCTBRU", SCALES["type"], strict=True)),
    *((key, "severity", value) for key, value in zip("123", SCALES["severity"], strict=True)),
]
"""The window's keys, each with the grade that it gives."""
_SIDE = 1000
"""Of a case's square, in the page's units."""


@dataclass(frozen=True)
class ReadingSheet:
    """The cases for a colleague to read, all of one collection."""

    collection: Contents
    cases: list[Case]
    notes: list[Note]
    """The shapes that are left out for their pictures' sake, each with the cause."""
    unused: int
    """How many more are left out because they are excluded or doubtful."""

    def __str__(self) -> str:
        pictures = sum(case.picture is not None for case in self.cases)
        sentences = [f"The sheet has {counted(len(self.cases), 'case')}, {pictures:,} with a picture."]
        if self.unused:
            sentences.append(f"Left out as excluded or doubtful: {self.unused:,}.")
        if self.notes:
            sentences.append(f"Left out since their pictures cannot be sent: {len(self.notes):,}.")
        return " ".join(sentences)

    def without(self, shapes: Iterable[str]) -> ReadingSheet:
        """Drops cases, by their shapes' ids or by the codes that a sheet shows."""
        dropped = {shapes} if isinstance(shapes, str) else set(shapes)
        names = [{case.shape.id, self.collection.coded(case.shape.id)} for case in self.cases]
        if unknown := dropped.difference(*names):
            raise ExportError(f"No case of this sheet has the id or code {min(unknown)!r}.")
        kept = [case for case, own in zip(self.cases, names, strict=True) if dropped.isdisjoint(own)]
        return replace(self, cases=kept)

    def write(self, path: AnyPath, scale: str | None = None, progress: Progress = no_progress) -> None:
        """Writes the page, with the cases shuffled. It starts on the upper corners' spurs, or on a named `scale`."""
        check_target(self.collection, path := Path(path), SHEET_ENDINGS)
        check_scale(scale)
        if not self.cases:
            causes = " ".join(dict.fromkeys(note.cause for note in self.notes[:3]))
            raise ExportError(f"No case is left for the sheet. {causes}".strip())
        shuffled = random.SystemRandom().sample(self.cases, len(self.cases))
        content = {
            # Each sheet keeps its own work, so a second reading is blind to the first.
            "id": secrets.token_hex(4),
            "scale": scale and ATTRIBUTE_PREFIX + scale.strip(),
            "prefix": ATTRIBUTE_PREFIX,
            "spurKeys": SPUR_KEYS,
            "withoutSeverity": WITHOUT_SEVERITY,
            "side": _SIDE,
            "cases": [self._page_data(case) for case in watched(shuffled, f"Writing {path.name}", progress)],
        }
        page, script = (files(__package__).joinpath(f"page.{e}").read_text("utf-8") for e in ("html", "js"))
        # No text can then end the element that holds it.
        data = json.dumps(content, separators=(",", ":")).replace("<", "\\u003c")
        with replacing(path) as draft:
            draft.write_text(Template(page).substitute(sheet=data, script=script), encoding="utf-8")

    def _page_data(self, case: Case) -> dict[str, Any]:
        """Gives all that the page holds of a case: no id, level, attribute or grade."""
        x, y = (case.corners - 0.5).T
        return {
            "code": self.collection.coded(case.shape.id),
            "boneCode": case.bone_code,
            "simulated": case.shape.simulated,
            "outline": np.rint(case.outline * _SIDE).astype(int).ravel().tolist(),
            "bearings": dict(zip(GRADED_CORNERS, np.arctan2(y, x).round(2).tolist(), strict=True)),
            "picture": case.picture and f"data:image/jpeg;base64,{base64.b64encode(case.picture).decode()}",
        }


def check_scale(scale: str | None) -> None:
    """Raises ExportError for a scale's name that a table of grades could not hold."""
    if scale is not None and (not scale.strip() or not scale.isprintable() or ";" in scale):
        raise ExportError(
            f"{scale!r} cannot name a scale. Give one line without a semicolon, such as genant."
        )


def reading_sheet(
    source: IndexedContents | ShapeTable,
    *,
    where: str | Iterable[str] = (),
    shape_ids: Iterable[str] | None = None,
    rows: Rows | None = None,
    with_burnt_in: bool = False,
    progress: Progress = no_progress,
) -> ReadingSheet:
    """Cuts the cases: every shape, or those given as `shape_ids` or as a table's `rows`, that passes `where`.

    A shape whose image's header warns of lettering is left out, unless `with_burnt_in`.
    """
    table = table_of(source, progress)
    where = [where] if isinstance(where, str) else list(where)
    chosen = np.unique(chosen_rows(table, where, shape_ids, rows))
    used = chosen[table.included[chosen]]
    _check_rows(table, used, where)
    collection, by_film = table.collection_at(int(used[0])), defaultdict(list)
    for film_id, shape_id in zip(table.values("film", used), table.ids(used), strict=True):
        by_film[film_id].append(shape_id)
    films = in_parallel(lambda ids: cases_on_film(collection, ids, with_burnt_in), by_film.values())
    made = [each for film in watched(films, "Cutting pictures", progress, 1, len(by_film)) for each in film]
    cases, notes = [each for each in made if isinstance(each, Case)], [n for n in made if isinstance(n, Note)]
    return ReadingSheet(collection, cases, notes, len(chosen) - len(used))


def _check_rows(table: ShapeTable, rows: Array, where: list[str]) -> None:
    if not len(rows):
        which = f"passes {' and '.join(where)}" if where else "is given"
        refusal = f"No shape that is neither excluded nor doubtful {which}, so there is nothing to read."
        raise ExportError(" ".join([refusal, *table.remarks(where)]))
    if len(np.unique(table.member_numbers[rows])) > 1:
        raise ExportError("These shapes are in several collections, and a sheet's grades go back to one.")
    pictures = np.count_nonzero(~table.categories(IMAGE_COLUMN).missing[rows])
    if len(rows) > MOST_CASES or pictures > MOST_PICTURES:
        raise LimitError(
            f"A sheet holds at most {MOST_CASES:,} cases and {MOST_PICTURES:,} pictures, and these are "
            f"{len(rows):,} with {pictures:,}. Narrow them down with a filter."
        )


def export_sheet(
    source: IndexedContents | ShapeTable,
    path: AnyPath,
    *,
    scale: str | None = None,
    without: Iterable[str] = (),
    progress: Progress = no_progress,
    **choice: Any,
) -> ReadingSheet:
    """Writes a blind reading sheet, and returns what it holds. `choice` are the keywords of `reading_sheet`.

    `scale` names what is to be graded in place of the spurs, and `without` the ids or codes of cases to leave out.
    """
    table = table_of(source, progress)
    check_target(table.collections, Path(path), SHEET_ENDINGS)
    check_scale(scale)
    sheet = reading_sheet(table, progress=progress, **choice).without(without)
    sheet.write(path, scale, progress)
    return sheet
