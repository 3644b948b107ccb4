"""Reading whatever files and folders a user brings."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TypeVar

from spinegui.errors import InputError
from spinegui.formats.discovery.coordinate_units import doubt_percentages, scale_fractions
from spinegui.formats.discovery.file_list import list_files
from spinegui.formats.discovery.merger import Merger
from spinegui.formats.discovery.recogniser import PendingRead, Recogniser
from spinegui.formats.discovery.roboflow import mark_copies
from spinegui.formats.found import Found, FoundFilm
from spinegui.formats.image_finder import ImageFinder
from spinegui.formats.labels import judge_labels
from spinegui.formats.masks.reader import has_image, read_mask
from spinegui.formats.names import film_name, is_buu_front_view, is_named_as_mask
from spinegui.formats.text import check_encoding
from spinegui.imaging.image_file import ImageInfo
from spinegui.records import Note, Progress, no_progress
from spinegui.workers import in_parallel

T = TypeVar("T")

_BURNED_IN = "Its header says that the picture itself shows who the patient is, so exports withhold it."
_STRAY = "It is no radiograph, and is named after none. If it is a mask, end its name in _mask."


def read_sources(
    paths: Sequence[Path],
    progress: Progress = no_progress,
    encoding: str | None = None,
    all_images: bool = False,
) -> Found:
    """Read the films and outlines in files and folders, recognised by content.

    A file or shape that cannot be used becomes a note, and the rest go on. Only a path that does not
    exist, or an unknown `encoding`, raises InputError. `encoding` is that of the texts that are not Unicode.
    With `all_images`, no image is left out for what its header or its name says.
    """
    check_encoding(encoding)
    files, skipped = list_files(paths, progress)
    images, merger = ImageFinder(files), Merger()
    notes = merger.found.notes
    notes += skipped

    pictures = {
        path: info
        for path, info in _read_each(progress, notes, "Looking at images", images.info, list(files))
        if info
    }
    others = [path for path in files if path not in pictures and path not in images.damaged]
    recogniser = Recogniser(images, encoding)

    def recognise(path: Path) -> list[PendingRead]:
        return recogniser.recognise(path, files[path])

    for path, readings in _read_each(progress, notes, "Reading annotations", recognise, others):
        for reading in readings:
            before = len(merger.found.shapes), len(merger.found.metadata)
            try:
                part = reading.finish(progress)
                judge_labels(part)
                scale_fractions(part)
                doubt_percentages(part)
                merger.add(part, reading.scope)
            except InputError as error:
                notes.append(Note("refused", str(path), str(error)))
            if before != (len(merger.found.shapes), len(merger.found.metadata)):
                merger.found.files.append(path)
    _add_pictures(pictures, images, merger, progress)
    notes += [Note("refused", str(path), images.damaged[path]) for path in sorted(images.damaged)]
    merger.join_namesakes()
    if not all_images:
        merger.leave_out({film: cause for film in merger.found.films if (cause := _unfit(film))})
    merger.drop_copies()
    merger.drop_copied_files()
    merger.drop_coded_twins()
    merger.prefer_outlines()
    mark_copies(merger.found)
    notes += _missing_images(merger.found.films)
    notes += [
        Note("remark", str(film.image or film.origin), _BURNED_IN)
        for film in merger.found.films
        if film.info and film.info.burned_in
    ]
    return merger.found


def _read_each(
    progress: Progress, notes: list[Note], stage: str, read: Callable[[Path], T], paths: list[Path]
) -> Iterator[tuple[Path, T]]:
    """Read the files on all cores, in order. One that fails is refused in `notes`."""

    def attempt(path: Path) -> T | InputError:
        try:
            return read(path)
        except InputError as error:
            return error

    for done, (path, outcome) in enumerate(zip(paths, in_parallel(attempt, paths), strict=True), 1):
        progress(stage, done, len(paths))
        if isinstance(outcome, InputError):
            notes.append(Note("refused", str(path), str(outcome)))
        else:
            yield path, outcome


def _add_pictures(
    pictures: dict[Path, ImageInfo], images: ImageFinder, merger: Merger, progress: Progress
) -> None:
    """Add each image that no annotation has claimed, as a mask or as a film without outlines."""
    outlined = {shape.film.image for shape in merger.found.shapes}
    bare, strays = [], {}
    # Masks that are named so go first, and claim their images before those are judged.
    for named in (True, False):
        paths = [path for path in pictures if path not in merger.images and is_named_as_mask(path) == named]
        # Of Pascal VOC's two masks of an image, this one keeps bodies that touch apart.
        paths.sort(key=lambda path: path.parent.name != "SegmentationObject")
        for path, mask in _read_each(
            progress,
            merger.found.notes,
            "Reading masks",
            lambda path: read_mask(path, pictures[path], images),
            paths,
        ):
            if mask is None:
                bare.append(path)
            elif any(film.image and film.image in outlined for film in mask.films):
                cause = "Another file has the outlines of this mask's image."
                merger.found.notes.append(Note("passed over", str(path), cause))
            elif not named and mask.shapes and not has_image(path, images):
                strays[path] = mask
            else:
                merger.add_mask(path, mask)
    bare = [path for path in bare if path not in merger.images]
    for path, mask in strays.items():
        # Alone, or among its like, such a picture is a mask. Among radiographs it is a logo or a form.
        if bare:
            merger.found.notes.append(Note("passed over", str(path), _STRAY))
        else:
            merger.add_mask(path, mask)
    for path in bare:
        merger.add(Found([FoundFilm(film_name(path.name), path, path, None, pictures[path], path.name)]))


def _missing_images(films: list[FoundFilm]) -> list[Note]:
    missing = defaultdict(list)
    for film in films:
        if film.info is None and film.image_name:
            missing[film.origin].append(film.image_name)
    notes = []
    for origin, names in missing.items():
        more = f" and {len(names) - 1:,} more" if len(names) > 1 else ""
        notes.append(Note("remark", str(origin), f"Outlines alone: no image was found for {names[0]}{more}."))
    return notes


def _unfit(film: FoundFilm) -> str | None:
    if is_buu_front_view(film.name):
        return "It is a front view, not a lateral."
    return film.info.unfit if film.info else None
