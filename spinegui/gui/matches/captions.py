"""What is said of a shape under its thumbnail and in its tooltip."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from spinegui.gui.state.grading import Reading
from spinegui.gui.state.tiles import Tile
from spinegui.records import Facing
from spinegui.store.grades import SCALES

_MOST_ATTRIBUTES = 16


@dataclass(frozen=True)
class Captions:
    """What the tiles of one view say."""

    side: Facing = "right"
    attribute: str | None = None
    reading: Reading | None = None
    ranked: bool = False
    """The tiles are a query and its matches."""
    several: bool = False
    """They are of more than one collection, so each names its own."""
    films: tuple[str, ...] = ()
    """The names that a shortened one must stay apart from."""
    closeness: Mapping[str, str] = field(default_factory=dict)
    marks: Mapping[str, bool] = field(default_factory=dict)
    shared: frozenset[str] | None = None
    """The shapes that another ranking has too, when two are compared."""

    @property
    def blind(self) -> bool:
        return bool(self.reading and self.reading.blind)

    @property
    def line_count(self) -> int:
        lines = 1 if self.blind else 1 + self.ranked + self.several + bool(self.attribute)
        return lines + bool(self.reading)


def levels_of(tile: Tile) -> str:
    """Say a tile's level, or for a disc both. Empty if they are not known."""
    levels = [body.shape.level for body in tile.bodies]
    return "–".join(level or "?" for level in levels) if any(levels) else ""


def name_of(tile: Tile) -> tuple[str, str]:
    """A tile's film and present levels, as in `Shape.label`; without any, its id."""
    shape, levels = tile.body.shape, levels_of(tile)
    return shape.film.id if levels else shape.id, levels


def label_of(tile: Tile) -> str:
    return " ".join(filter(None, name_of(tile)))


def flags_of(tile: Tile) -> list[str]:
    """The badges of a tile: whatever should make a reader trust it less."""
    flags: list[str] = []
    for body in tile.bodies:
        if body.state != "checked":
            flags.append(body.state)
        if body.shape.source == "corners only":
            flags.append("corners only")
        if body.shape.unclear:
            flags.append("unclear corner")
    return list(dict.fromkeys(flags))


def is_mirrored(tile: Tile, captions: Captions) -> bool:
    return not tile.is_query and tile.body.shape.film.shown_facing not in (captions.side, None)


def caption_lines(tile: Tile, captions: Captions) -> list[tuple[str, str]]:
    """The left and right text of each line under a tile."""
    lines = [(levels_of(tile) or "–", "") if captions.blind else name_of(tile)]
    if not captions.blind:
        if captions.ranked:
            match = tile.match
            lines.append(
                (captions.closeness.get(tile.key, ""), f"{match.distance:.4f}") if match else ("", "")
            )
        if captions.several:
            lines.append((tile.collection_name, ""))
        if captions.attribute:
            lines.append(("missing" if tile.value is None else str(tile.value), ""))
    if reading := captions.reading:
        said = grades_said(tile, reading.corner, brief=True)
        own = said.pop(reading.signature, "–")
        lines.append((own, f"+{len(said)}" if said and not reading.blind else ""))
    return lines


def describe(tile: Tile, captions: Captions) -> str:
    """A tile in words, for its tooltip and for screen readers."""
    shape, match = tile.body.shape, tile.match
    if captions.blind:
        return ", ".join(filter(None, [levels_of(tile) or "No level", *flags_of(tile)]))
    lines = [label_of(tile)]
    if match:
        facts = (f"Rank {match.rank}", f"distance {match.distance:.4f}", captions.closeness.get(tile.key))
        lines.append(", ".join(filter(None, facts)))
    place = f" in {tile.collection_name}" if tile.collection_name else ""
    lines.append(f"{shape.id}{place}: " + ", ".join(dict.fromkeys([shape.source, *flags_of(tile)])))
    lines += dict.fromkeys(filter(None, [shape.excluded, shape.reason]))
    if is_mirrored(tile, captions):
        lines.append("⇄ Mirrored: its film faces the other way")
    lines += [f"{name}: {value}" for name, value in list(shape.attributes.items())[:_MOST_ATTRIBUTES]]
    lines += [f"{grade.attribute} by {grade.rater}: {grade.value}" for grade in tile.grades]
    return "\n".join(lines)


def grades_said(tile: Tile, corner: str, brief: bool = False) -> dict[str, str]:
    """Say each rater's grades of one corner and of the whole shape. In `brief`, a severity is its key's digit."""
    said: dict[str, list[str]] = {}
    for grade in sorted(tile.grades, key=lambda grade: (grade.rater, not grade.corner, grade.name != "type")):
        if grade.corner in (corner, ""):
            text = str(grade.value) if grade.corner else f"{grade.name} {grade.value}"
            if brief and text in SCALES["severity"]:
                text = str(1 + SCALES["severity"].index(text))
            said.setdefault(grade.rater, []).append(text)
    return {rater: (" " if brief else ", ").join(texts) for rater, texts in said.items()}
