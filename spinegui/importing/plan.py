"""What an import is about to do."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from sqlite3 import Row
from typing import TYPE_CHECKING, Literal

from spinegui.formats.found import FoundFilm, FoundShape, Metadata
from spinegui.records import AnyPath, Facing, Film, Note, Value, counted
from spinegui.store.attribute_names import Spellings
from spinegui.store.upright import turned_facing

if TYPE_CHECKING:
    from spinegui.detecting.outlining import OutliningReport
    from spinegui.imaging.radiograph import Radiograph

_PIECE = 4000


@dataclass(slots=True, eq=False)
class PlannedFilm:
    """A film of an import, with the id, subject and pose that it is to have."""

    id: str
    found: FoundFilm
    stored: Row | None
    """The collection's row, if it has this film already."""
    subject: str
    facing: Facing | None
    facing_from: Literal["collection", "data", "user", "outlines"] | None
    turns: int
    shapes: list[FoundShape] = field(default_factory=list)
    """Each with its id filled in."""
    file_ids: dict[FoundShape, str] = field(default_factory=dict)
    """The id in its file of each shape that has another in the collection."""
    attributes: dict[str, Value] = field(default_factory=dict)
    unsure: bool = False
    """The outlines were asked for the facing, and did not tell."""
    asked: Facing | None = None
    """The user's facing for a film that has one in the collection. It counts only if the import replaces."""

    @property
    def file_turns(self) -> int:
        found = self.found
        return found.turns if found.turns is not None else found.info.turns if found.info else 0

    def as_turned(self, facing: Facing) -> Facing:
        """Convert a facing that is stated for the file to the film as a user may have turned it since."""
        return turned_facing(facing, self.file_turns, self.turns)

    @property
    def stated_facing(self) -> Facing | None:
        """The facing that this import gives, as against one that the film merely has in the collection."""
        if self.stored and self.facing_from == "collection" and self.facing == self.stored["facing"]:
            return self.asked
        return self.facing

    @property
    def picture(self) -> Path | bytes | None:
        return self.found.image or self.found.embedded

    def read_picture(self) -> "Radiograph | None":
        """Read the picture that the import brings, with bone bright. Raises InputError if it is damaged."""
        from spinegui.editing.images import bone_bright
        from spinegui.imaging.reader import read_radiograph

        if self.picture is None:
            return None
        return bone_bright(read_radiograph(self.picture), bool(self.stored and self.stored["negative"]))

    @property
    def area(self) -> float | None:
        """The area of its image in the square of its unit, if the size is known."""
        info, stored = self.found.info, self.stored
        size = (info.width, info.height) if info else self.found.size
        if not size and stored and stored["width"]:
            size = stored["width"], stored["height"]
        return math.prod((*size, *self.film.spacing)) if size else None

    @property
    def film(self) -> Film:
        """The film as it will be stored, so far as its geometry goes."""
        found, stored = self.found, self.stored
        if stored and (stored["fingerprint"] or stored["unit"] != "px" or not found.info):
            spacing, unit = (stored["pixel_width"], stored["pixel_height"]), stored["unit"]
        elif found.spacing or not found.info:
            spacing, unit = found.spacing or (1.0, 1.0), found.unit or "px"
        else:
            spacing, unit = found.info.spacing, found.info.unit
        return Film(
            self.id, self.subject, self.facing, found.image, spacing=spacing, unit=unit, turns=self.turns
        )


def in_pieces(films: Sequence[PlannedFilm], shapes: int = _PIECE) -> Iterator[list[PlannedFilm]]:
    """Yield lists of whole films, with about so many shapes in each."""
    piece, count = [], 0
    for film in films:
        piece.append(film)
        count += len(film.shapes) or 1
        if count >= shapes:
            yield piece
            piece, count = [], 0
    if piece:
        yield piece


@dataclass(frozen=True)
class TableJoin:
    """How many rows of a metadata table found a film or a shape."""

    rest: Metadata
    """The table, with only the rows that matched nothing."""
    rows: int

    @property
    def name(self) -> str:
        return self.rest.origin.name

    @property
    def unmatched(self) -> tuple[str, ...]:
        return tuple(self.rest.rows)

    def __str__(self) -> str:
        text = f"{self.name}: {self.rows - len(self.unmatched):,} of {self.rows:,} rows matched"
        if self.rest.partial or not self.unmatched:
            return text
        return f"{text}; not matched: {', '.join(self.unmatched)}"


@dataclass(frozen=True)
class ImportOptions:
    """How a plan is to be carried out."""

    trace: bool = False
    replace: bool = False
    outline: bool = False
    model: AnyPath | None = None
    """The file of the networks, if not the collection's own."""
    trust_facing: bool = False
    """The pictures are not asked, since the program that imports them has made them."""
    index: bool = True
    """A program that imports in many pieces needs it built only after the last."""


@dataclass(slots=True)
class Plan:
    """The films and metadata that an import has read, named and joined, and not yet saved."""

    films: list[PlannedFilm]
    notes: list[Note]
    files: list[Path] = field(default_factory=list)
    """The user's own, which no export may later replace."""
    joins: list[TableJoin] = field(default_factory=list)
    stored_shapes: dict[str, dict[str, Value]] = field(default_factory=dict)
    """Metadata for shapes that are in the collection and not in this import, by id."""
    stored_films: dict[str, dict[str, Value]] = field(default_factory=dict)
    by_level: dict[str, dict[str, dict[str, Value]]] = field(default_factory=dict)
    """Metadata for whichever body has a level, by film id and level."""
    spellings: Spellings | None = None
    spare_tables: list[Path] = field(default_factory=list)
    """Tables among the sources that could be joined as metadata, and have not been."""
    guessed_encodings: dict[Path, str] = field(default_factory=dict)

    @property
    def without_facing(self) -> list[PlannedFilm]:
        """The films that cannot be imported until their facing is known."""
        return [film for film in self.films if film.shapes and film.facing is None]


@dataclass(slots=True)
class ImportReport:
    """What an import added, changed and left out."""

    films: int = 0
    """Added."""
    shapes: int = 0
    """Added."""
    traced: int = 0
    corners_only: int = 0
    doubtful: int = 0
    replaced: int = 0
    unchanged: int = 0
    """Shapes that the collection had already."""
    updated_films: int = 0
    updated_shapes: int = 0
    """Those of the collection that gained or changed an attribute."""
    given_landmarks: int = 0
    """Shapes of the collection that gained the landmarks which their files give."""
    film_ids: list[str] = field(default_factory=list)
    """Of every film of the import that is now in the collection, new or not."""
    joins: list[TableJoin] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
    outlining: "OutliningReport | None" = None
    """What the networks did afterwards, if they were asked to."""

    @property
    def refused(self) -> list[Note]:
        return [note for note in self.notes if note.kind == "refused"]

    @property
    def updated(self) -> int:
        return self.updated_films + self.updated_shapes

    @property
    def summary(self) -> str:
        shapes = "" if self.films and not self.shapes else f"{counted(self.shapes, 'shape')} and "
        parts = [f"Added {shapes}{counted(self.films, 'film')}."]
        for count, noun, text in (
            (self.traced, "shape", "Traced from corners: {}."),
            (self.corners_only, "shape", "Only four corners, so not matched until traced: {}."),
            (self.doubtful, "shape", "Doubtful, so not matched until accepted: {}."),
            (self.replaced, "outline", "Replaced: {}."),
            (self.unchanged, "shape", "Already in the collection: {}."),
            (self.updated_films, "film", "Gave new attributes to {}."),
            (self.updated_shapes, "shape", "Gave new attributes to {}."),
            (self.given_landmarks, "shape", "Gave their files' landmarks to {}."),
        ):
            if count:
                parts.append(text.format(counted(count, noun)))
        if self.refused:
            parts.append(f"Refused files, outlines or values: {len(self.refused):,}.")
        return " ".join([*parts, self.outlining.summary] if self.outlining else parts)
