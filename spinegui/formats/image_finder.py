"""Finding the image that an annotation belongs to."""

import os
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from itertools import filterfalse, islice
from pathlib import Path

from spinegui.errors import InputError
from spinegui.formats.found import FoundFilm
from spinegui.formats.names import (
    comparable_name,
    file_name,
    film_name,
    film_of_image,
    image_folder,
    is_annotation_folder,
    is_named_as_mask,
)
from spinegui.imaging.image_file import ImageInfo, probe_image
from spinegui.records import Note

_Index = dict[str, list[Path]]


class ImageFinder:
    """Finds images: near the annotation first, then among all the files of the import. It probes each file once."""

    def __init__(self, files: Iterable[Path]) -> None:
        self.damaged: dict[Path, str] = {}
        """The cause, for each image probed so far that cannot be used."""
        self.exported: set[Path] = set()
        """Pictures probed so far that spinegui wrote. They count as no image."""
        self._infos: dict[Path, ImageInfo | None] = {}
        self._imported = _index(files)
        self._listings: dict[Path, _Index] = {}
        self._nearby: dict[Path, list[_Index]] = {}
        self._far: dict[str, list[Path]] = {}
        self._scan = cache(_scan)
        self._pictured: dict[Path, _Index] = {}

    def info(self, path: Path) -> ImageInfo | None:
        """Describe an image. None for a file that is no image, or a damaged one."""
        if path not in self._infos:
            try:
                info = probe_image(path)
                if info and info.exported:
                    self.exported.add(path)
                self._infos[path] = None if path in self.exported else info
            except InputError as error:
                self._infos[path], self.damaged[path] = None, str(error)
        return self._infos[path]

    def by_reference(self, origin: Path, reference: str) -> Path | None:
        """Find the image that the annotation file `origin` calls `reference`, a path from any system."""
        relative = reference.replace("\\", "/")
        # Looking at a path such as //server/share would open a network connection.
        if not relative.startswith("//"):
            above = [origin.parent.parent] if "/" in relative else []
            for base in (origin.parent, *self._subfolders(origin.parent, ["images"]), *above):
                path = Path(os.path.normpath(base / relative))
                in_folder = self._listing(path.parent).get(comparable_name(path.name), [])
                same = [
                    other for other in in_folder if comparable_name(other.name) == comparable_name(path.name)
                ]
                if same:
                    # By name, since paths that differ in case are equal on Windows.
                    path = next((other for other in same if other.name == path.name), same[0])
                    if self.info(path):
                        return path
                    if path in self.damaged:
                        return None
        return self.by_name(origin, file_name(reference)) or self.by_name(origin, film_name(reference))

    def by_name(self, origin: Path, name: str) -> Path | None:
        """Find the one image near `origin` whose name, with or without its ending, is `name`."""
        key = comparable_name(name)
        for index in self._near(origin.parent):
            if images := self._images(index.get(key, ()), origin):
                return images[0] if len(images) == 1 else None
        if key not in self._far:
            # Kept, and no more than tell one from several: thousands of files may all be IM0001.
            namesakes = (path for path in self._imported.get(key, ()) if self.info(path))
            self._far[key] = list(islice(filterfalse(is_named_as_mask, namesakes), 3))
        images = [path for path in self._far[key] if path != origin]
        if len(images) != 1:
            return None
        # An image far away with an annotation of its own beside it is another film of the same name.
        beside = self._listing(images[0].parent).get(comparable_name(film_name(images[0].name)), ())
        return (
            None
            if any(path.suffix.lower() == origin.suffix.lower() for path in beside if path != images[0])
            else images[0]
        )

    def of_mask(self, mask: Path, name: str) -> Path | None:
        """Find a mask's image: one called `name`, or that with a word for image, as `img_7` or `7_0000` for `7`."""
        if image := self.by_name(mask, name):
            return image
        if mask.parent not in self._pictured:
            index = defaultdict(list)
            for folder in self._near_folders(mask.parent):
                for path in self.files_in(folder):
                    index[comparable_name(film_of_image(path))].append(path)
            self._pictured[mask.parent] = index
        images = set(self._images(self._pictured[mask.parent].get(comparable_name(name), ()), mask))
        return images.pop() if len(images) == 1 else None

    def files_in(self, folder: Path) -> list[Path]:
        return self._scan(folder)[0]

    def attach(self, film: FoundFilm, image: Path | None, size: tuple[int, int] | None = None) -> list[Note]:
        """Give `film` the image, unless the annotation was made on one of another `size`."""
        film.size = size or film.size
        info = self.info(image) if image else None
        if image is None or info is None:
            return []
        if size and size != (info.width, info.height):
            cause = (
                f"It was drawn on an image of {size[0]} x {size[1]} pixels, but {image.name} has "
                f"{info.width} x {info.height}, so that image is not used for it."
            )
            return [Note("remark", str(film.origin), cause)]
        film.image, film.info, film.image_name = image, info, film.image_name or image.name
        return []

    def _images(self, paths: Iterable[Path], origin: Path) -> list[Path]:
        images = [path for path in paths if path != origin and self.info(path)]
        films = [path for path in images if not is_named_as_mask(path)]
        return films or [path for path in images if path.parent == origin.parent]

    def _near(self, folder: Path) -> list[_Index]:
        if folder not in self._nearby:
            self._nearby[folder] = [self._listing(near) for near in self._near_folders(folder)]
        return self._nearby[folder]

    def _near_folders(self, folder: Path) -> list[Path]:
        """List the folders where an annotation's image may be, the likeliest first.

        Data sets keep `labels/train/a.txt` with `images/train/a.jpg`, or `masks/a.png` with `a.jpg`.
        """
        folders = [folder, *self._subfolders(folder, ["images"])]
        for above in (folder, folder.parent):
            if is_annotation_folder(above.name):
                twins = self._subfolders(
                    above.parent, [image_folder(above.name), "images", "JPEGImages", "imgs", "img"]
                )
                folders += [twin / folder.relative_to(above) for twin in (*twins, above.parent)]
        return folders

    def _subfolders(self, folder: Path, names: list[str]) -> list[Path]:
        """List those of the named subfolders that exist, as the disk spells them."""
        spelt = self._scan(folder)[1]
        return [folder / spelt[name] for name in dict.fromkeys(map(comparable_name, names)) if name in spelt]

    def _listing(self, folder: Path) -> _Index:
        if folder not in self._listings:
            self._listings[folder] = _index(self.files_in(folder))
        return self._listings[folder]


def _scan(folder: Path) -> tuple[list[Path], dict[str, str]]:
    """List a folder's files, and its subfolders' names by their comparable forms."""
    with suppress(OSError, ValueError):
        entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
        files = [folder / entry.name for entry in entries if entry.is_file()]
        return files, {comparable_name(entry.name): entry.name for entry in entries if entry.is_dir()}
    return [], {}


def _index(files: Iterable[Path]) -> _Index:
    index = defaultdict(list)
    for path in files:
        for key in {comparable_name(path.name), comparable_name(film_name(path.name))}:
            index[key].append(path)
    return dict(index)
