"""What the readers find in users' files, before it is cleaned and stored."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from spinegui.records import Array, Facing, Note, Review, Source, Unit, Value

if TYPE_CHECKING:
    from spinegui.imaging.image_file import ImageInfo

MetadataKey = Literal["shape_id", "film", "image", "subject"]


@dataclass(slots=True, eq=False)
class FoundFilm:
    """One radiograph, or one set of outlines that has no image. Two films may share a name."""

    name: str
    origin: Path
    """The file that it came from."""
    image: Path | None = None
    """Absolute."""
    embedded: bytes | None = None
    """An image file's bytes, when the picture came inside the annotation and is not on disk."""
    info: ImageInfo | None = None
    """Of `image` or `embedded`."""
    image_name: str | None = None
    """The image's file name, without folders, as the annotation gives it, even when it was not found."""
    subject: str | None = None
    facing: Facing | None = None
    spacing: tuple[float, float] | None = None
    """Like `facing`, `unit` and `turns`: only what the annotation states. The image's own is in `info`."""
    unit: Unit | None = None
    turns: int | None = None
    size: tuple[int, int] | None = None
    """The width and height of the image that it was drawn on, if the annotation states them."""
    scope: str | None = None
    """Where other files may add outlines to a film of this name, such as a table's folder."""
    maybe_mirrored: bool = False
    """Its export mirrored some films at random, so one facing for all of them says nothing of this one."""


@dataclass(slots=True, eq=False)
class FoundShape:
    """One outline as its file gives it."""

    film: FoundFilm
    outline: Array
    """(n, 2) float64 x, y in image pixels."""
    id: str | None = None
    level: str | None = None
    source: Source = "imported"
    attributes: Mapping[str, Value] = field(default_factory=dict)
    """Without missing values."""
    doubt: str | None = None
    """Why it may be no lateral vertebral body. Such a shape comes in as doubtful."""
    review: Review | None = None
    """What an export of ours says. Such a shape is not judged again."""
    excluded: str | None = None
    """Why a person left it out of searches."""
    corrected: Mapping[int, tuple[float, float]] = field(default_factory=dict)
    """The landmarks that a person placed: by number (1 to 9), x and y in image pixels."""
    given: Array | None = None
    """(6, 2) the points of morphometry beside the outline: along one endplate, and the same way along the other."""
    edited_from: str | None = None
    """The digest of the file's outline that this one began as, if it comes from another collection."""

    def to_pixels(self, convert: Callable[[Array], Array]) -> None:
        """Convert its outline and its given landmarks, if its file has them in another unit."""
        self.outline = convert(self.outline)
        if self.given is not None:
            self.given = convert(self.given)


@dataclass(frozen=True, slots=True)
class Metadata:
    """A table of attributes that joins on `key`."""

    origin: Path
    key: MetadataKey
    rows: dict[str, dict[str, Value]]
    """By the key's text, without missing values. `facing`, `level` and `subject` are normalised text."""
    partial: bool = False
    """Rows that match nothing are to be expected."""
    owners: Mapping[str, str] = field(default_factory=dict)
    """If a key has a row for each level, the rows are named `<key>_<level>`, and this gives each one's key."""
    notes: tuple[Note, ...] = ()
    guessed_encoding: str | None = None


@dataclass(slots=True)
class Found:
    """Everything that some files hold."""

    films: list[FoundFilm] = field(default_factory=list)
    shapes: list[FoundShape] = field(default_factory=list)
    metadata: list[Metadata] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
    files: list[Path] = field(default_factory=list)
    """The annotations and masks that gave something."""
    spare_tables: list[Path] = field(default_factory=list)
    """Tables among the sources that could be joined as metadata, and are not unless the user says so."""
    guessed_encodings: dict[Path, str] = field(default_factory=dict)
    """By file, for the texts that are not Unicode."""

    def extend(self, other: Found) -> None:
        self.films += other.films
        self.shapes += other.shapes
        self.metadata += other.metadata
        self.notes += other.notes
        self.spare_tables += other.spare_tables
        self.guessed_encodings |= other.guessed_encodings

    def drop_empty_films(self) -> None:
        """Drop the films with neither a picture nor a shape."""
        outlined = {shape.film for shape in self.shapes}
        self.films = [film for film in self.films if film.info or film in outlined]
