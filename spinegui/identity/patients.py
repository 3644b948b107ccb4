"""Who a film is of, by its DICOM header: a hash keyed with the collection's secret, and the age and sex."""

import re
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from sqlite3 import Row
from typing import Any

from spinegui.errors import DamageError, InputError
from spinegui.imaging.info import ImageInfo
from spinegui.progress import watched
from spinegui.records import Progress
from spinegui.store.attribute_names import Spellings
from spinegui.store.rows import attributes_text, film_of
from spinegui.store.store import IN_LIST, Store, listed, update

PICTURE_ENDINGS = (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp", ".webp")


def is_generated_subject(subject: str) -> bool:
    return bool(re.fullmatch("P-[0-9a-f]{12}", subject))


class Headers:
    """Gives the columns of a film that come from its image's header."""

    def __init__(self, store: Store, spellings: Spellings | None = None) -> None:
        self._store, self._secret = store, store.secret
        self.spellings = spellings or Spellings(store)

    def columns(self, info: ImageInfo) -> dict[str, object]:
        attributes = {self.spellings.of(name): value for name, value in info.attributes.items()}
        return {
            "fingerprint": info.fingerprint,
            "width": info.width,
            "height": info.height,
            "patient": info.patient_code(self._secret) or "",
            "header": attributes_text(attributes),
        }

    def films_of(self, infos: Iterable[ImageInfo]) -> list[str]:
        """List the ids of the collection's films of the same patients."""
        codes = listed(filter(None, (info.patient_code(self._secret) for info in infos)))
        return [
            row[0]
            for row in self._store.select(
                f"SELECT id FROM films WHERE patient != '' AND patient {IN_LIST}", codes
            )
        ]


def is_unread(film: Row, image: Path | str) -> bool:
    """Tell whether a film came in before headers were read, from what may be a DICOM file."""
    may_be_dicom = not str(image).lower().endswith(PICTURE_ENDINGS)
    return film["patient"] is None and film["fingerprint"] is not None and may_be_dicom


def header_of(film: Row | Mapping[str, Any], folder: Path | None = None) -> ImageInfo | None:
    """Read the header of a stored film's image, if that is unchanged and in reach of the collection's `folder`."""
    from spinegui.imaging.image_file import probe_image

    with suppress(InputError, DamageError):
        info = probe_image(film_of(film, folder).image or b"")
        return info if info and info.fingerprint == film["fingerprint"] else None
    return None


def unread_headers(store: Store, progress: Progress) -> dict[str, ImageInfo]:
    """Read the headers of the films that came in before headers were read, by film id."""
    rows = store.select("SELECT * FROM films WHERE patient IS NULL AND image NOT NULL AND NOT embedded")
    unread = watched([row for row in rows if is_unread(row, row["image"])], "Reading headers", progress, 1)
    return {row["id"]: info for row in unread if (info := header_of(row, store.path.parent))}


def save_headers(store: Store, db: sqlite3.Connection, infos: dict[str, ImageInfo]) -> None:
    """Store the headers of films that came in before headers were read.

    For films whose subjects were given by a single import, with no regard to placeholder names.
    """
    if not infos:
        return
    headers = Headers(store)
    earlier: dict[str, str | None] = {}
    rows = store.select(f"SELECT * FROM films WHERE id {IN_LIST} ORDER BY rowid", listed(infos))
    for row in rows:
        info, subject = infos[row["id"]], row["subject"]
        columns = headers.columns(info)
        patient = str(columns["patient"])
        if is_generated_subject(subject) and (not patient or earlier.setdefault(subject, patient) != patient):
            columns["subject"] = row["id"]
        if row["unit"] == "mm" and (row["pixel_width"], row["pixel_height"]) == info.spacing:
            columns["unit"] = info.unit
        update(db, "films", row["id"], **columns)
    headers.spellings.save(store, db)
    unite_subjects(store, db, infos)


def unite_subjects(store: Store, db: sqlite3.Connection, film_ids: Iterable[str]) -> None:
    """Give one subject to all the films of these films' patients. One that a table has stated stands."""
    by_patient = defaultdict(list)
    patients = f"SELECT patient FROM films WHERE id {IN_LIST}"
    select = f"SELECT id, subject, patient FROM films WHERE patient != '' AND patient IN ({patients}) ORDER BY rowid"
    for row in store.select(select, listed(film_ids)):
        by_patient[row["patient"]].append(row)
    for patient, rows in by_patient.items():
        unstated = [
            row for row in rows if row["subject"] == row["id"] or is_generated_subject(row["subject"])
        ]
        subject = _subject(patient, rows, unstated)
        for row in unstated:
            if row["subject"] != subject:
                update(db, "films", row["id"], subject=subject)


def _subject(patient: str, rows: Sequence[Row], unstated: Sequence[Row]) -> str:
    """Choose a patient's subject: the first that was stated, else the first code, which tables may use too."""
    stated = (row["subject"] for row in rows if row not in unstated)
    codes = (row["subject"] for row in unstated if row["subject"] != row["id"])
    return next(stated, None) or next(codes, f"P-{patient}")
