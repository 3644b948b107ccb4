"""The pictures of a collection's films: reading them, and finding them again after a move."""

import os
from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from sqlite3 import Row

from spinegui.editing.history import History
from spinegui.errors import InputError
from spinegui.formats.names import film_name
from spinegui.identity.films import same_film
from spinegui.identity.patients import Headers, is_unread, save_headers, unite_subjects
from spinegui.imaging.image_file import ImageInfo, fingerprint, probe_image
from spinegui.imaging.reader import Radiograph, read_radiograph
from spinegui.progress import watched
from spinegui.records import Progress, no_progress
from spinegui.store.rows import SCALE_COLUMNS, film_of, film_row, image_columns, scale_columns
from spinegui.store.store import Store, update
from spinegui.store.upright import renew_landmarks


class _Inverted(Radiograph):
    """A radiograph whose greys are the opposite of its file's."""


def bone_bright(radiograph: Radiograph, negative: bool) -> Radiograph:
    """Return a film's image, inverted if the film is a `negative`. It may have been read before that was known."""
    if isinstance(radiograph, _Inverted) == negative:
        return radiograph
    pixels = radiograph.pixels
    darkest, brightest = int(pixels.min()), int(pixels.max())
    default, *windows = (
        window.mapped(-1, darkest + brightest) for window in (radiograph.default_window, *radiograph.windows)
    )
    kind = _Inverted if negative else Radiograph
    return kind(brightest - pixels + darkest, tuple(windows), default, radiograph.info)


class Images:
    """Reads a collection's images, and finds them again after a move."""

    def __init__(self, store: Store, history: History) -> None:
        self._store = store
        self._history = history

    def read(self, film_id: str) -> Radiograph | None:
        """Read a film's image with bone bright, or None if it has none.

        Raises InputError if it is missing, or is not the one that was outlined.
        """
        row = film_row(self._store, film_id)
        radiograph = self._as_saved(row)
        return radiograph and bone_bright(radiograph, bool(row["negative"]))

    def _as_saved(self, row: Row) -> Radiograph | None:
        if row["embedded"]:
            return read_radiograph(self.embedded(row["id"]))
        if (path := film_of(row, self._store.path.parent).image) is None:
            return None
        places = [place for place in dict.fromkeys([path, Path(row["image"])]) if os.path.isfile(place)]  # noqa: PTH113
        for place in places:
            if (radiograph := read_radiograph(place)).info.fingerprint == row["fingerprint"]:
                return radiograph
        if places:
            raise InputError(
                f"The image {path.name} has changed since it was imported, so the outlines may not fit it. "
                "Use Locate images to find the original, or Choose image to accept this one."
            )
        raise InputError(f"The image {path.name} is no longer where it was. Use Locate images to find it.")

    def film_with(self, image: Path) -> str | None:
        """Find the film that has this file's content, else the one whose image was at this place."""
        place = image_columns(self._store, image := image.resolve())
        with suppress(InputError):
            wanted = {"fingerprint": fingerprint(image), "name": film_name(image.name), **place}
            if row := same_film(self._store, wanted):
                return row["id"]
        statement = "SELECT id FROM films WHERE image = ? OR relative_image = ? ORDER BY rowid DESC"
        rows = self._store.select(statement, (place["image"], place["relative_image"]))
        return rows[0][0] if rows else None

    def embedded(self, film_id: str) -> bytes:
        return self._store.select("SELECT data FROM pictures WHERE film = ?", (film_id,))[0][0]

    def size(self, film_id: str) -> tuple[int, int] | None:
        row = film_row(self._store, film_id)
        return (row["width"], row["height"]) if row["width"] else None

    def choose(self, film_id: str, image: Path) -> None:
        """Make this file a film's picture, whatever its content, provided that it has the film's size."""
        if (info := probe_image(image)) is None:
            raise InputError(f"{image.name} is not an image.")
        if (size := self.size(film_id)) not in (None, (info.width, info.height)):
            assert size is not None
            raise InputError(
                f"{image.name} has {info.width} × {info.height} pixels, but {film_id} was outlined on "
                f"{size[0]} × {size[1]}."
            )
        self._link("Choose image", {film_id: (image.resolve(), info)})

    def locate(self, folder: Path, progress: Progress = no_progress) -> tuple[int, int]:
        """Look below `folder` for the images that are lost. Returns how many were found, and how many not.

        An image is known by its content, under any name; one that was never seen, by a name that no
        other file there has.
        """
        lost = self._lost(progress)
        by_name: dict[str, list[Path]] = defaultdict(list)
        for path in folder.resolve().rglob("*") if lost else ():
            progress("Looking through the folder", 0, 0)
            if path.is_file():
                by_name[path.name].append(path)
        wanted = {row["fingerprint"] for row in lost} - {None}
        names = {row["image_name"] for row in lost}
        paths = [
            path for name in sorted(by_name, key=lambda name: name not in names) for path in by_name[name]
        ]
        by_content: dict[str, Path] = {}
        for done, path in enumerate(paths):
            if len(by_content) == len(wanted):
                break
            progress("Comparing images", done, len(paths))
            with suppress(InputError, OSError):
                if (content := fingerprint(path)) in wanted:
                    by_content.setdefault(content, path)
        found = {}
        for row in watched(lost, "Linking images", progress, 1):
            named = by_name.get(row["image_name"], [])
            only = named[0] if len(named) == 1 else None
            if image := by_content.get(row["fingerprint"]) if row["fingerprint"] else only:
                with suppress(InputError):
                    if info := probe_image(image):
                        found[row["id"]] = (image, info)
        self._link("Locate images", found)
        return len(found), len(lost) - len(found)

    def _lost(self, progress: Progress) -> list[Row]:
        """List the films whose image file is missing or has changed."""
        rows = self._store.select("SELECT * FROM films WHERE image_name NOT NULL AND NOT embedded")
        lost = []
        for row in watched(rows, "Checking images", progress, 1):
            with suppress(InputError, OSError):
                image = film_of(row, self._store.path.parent).image
                if image and fingerprint(image) == row["fingerprint"]:
                    continue
            lost.append(row)
        return lost

    def _link(self, label: str, images: dict[str, tuple[Path, ImageInfo]]) -> None:
        """Give films these images, by film id, as one step of undo."""
        # A film that has had neither a picture nor a scale takes the image's, as it would on import.
        unscaled = {
            film_id: info
            for film_id, (_, info) in images.items()
            if (info.spacing, info.unit) != ((1, 1), "px")
            and [film_row(self._store, film_id)[c] for c in ("fingerprint", *SCALE_COLUMNS)]
            == [None, 1, 1, "px"]
        }
        headers = Headers(self._store)
        of_patients = headers.films_of(info for _, info in images.values())
        with self._history.recording(
            label, {("films", "id"): [*images, *of_patients], ("shapes", "film"): unscaled}
        ) as db:
            unread = {
                i: info for i, (path, info) in images.items() if is_unread(film_row(self._store, i), path)
            }
            save_headers(self._store, db, unread)
            for film_id, (path, info) in images.items():
                update(
                    db,
                    "films",
                    film_id,
                    embedded=False,
                    **headers.columns(info),
                    **image_columns(self._store, path),
                )
            headers.spellings.save(self._store, db)
            unite_subjects(self._store, db, images)
            for film_id, info in unscaled.items():
                update(db, "films", film_id, **scale_columns(info.spacing, info.unit))
            renew_landmarks(self._store, [i for i, info in unscaled.items() if len(set(info.spacing)) > 1])
