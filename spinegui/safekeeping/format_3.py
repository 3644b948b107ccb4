"""The upgrade from format 2, of spinegui 0.2.0, to format 3."""

from spinegui.records import Doubt, Progress
from spinegui.records.doubts import reason_code
from spinegui.store.checksums import Connection
from spinegui.store.store import Store

STATEMENTS = (
    "ALTER TABLE films ADD COLUMN negative INTEGER NOT NULL DEFAULT 0",
    "ALTER TABLE shapes ADD COLUMN corners INTEGER NOT NULL DEFAULT 0",
    "ALTER TABLE films ADD COLUMN numbered INTEGER NOT NULL DEFAULT 0",
    "ALTER TABLE films ADD COLUMN by_level TEXT",
    "ALTER TABLE shapes RENAME COLUMN bone TO body_fingerprint",
    "ALTER TABLE shapes ADD COLUMN first_place TEXT",
    "ALTER TABLE shapes ADD COLUMN set_aside TEXT",
    "ALTER TABLE shapes ADD COLUMN given BLOB",
    "CREATE INDEX shapes_with_grades_set_aside ON shapes (id) WHERE set_aside NOT NULL",
    "DROP TRIGGER film_changed",
    """CREATE TRIGGER film_changed AFTER UPDATE ON films
BEGIN
    INSERT INTO changes (film) VALUES (new.id);
    INSERT INTO changes (shape) SELECT id FROM shapes WHERE film = new.id
        AND (old.subject, old.facing, old.pixel_width, old.pixel_height, old.unit, old.turns, old.attributes,
            old.fingerprint, old.header, old.negative)
        IS NOT (new.subject, new.facing, new.pixel_width, new.pixel_height, new.unit, new.turns, new.attributes,
            new.fingerprint, new.header, new.negative);
END""",
)

_OPENINGS = {
    Doubt.NO_SPINE: "No spine was found on it.",
    Doubt.FRONT_VIEW: "It looks like a front view,",
    Doubt.FACING_UNSURE: "It is not clear on which",
    Doubt.FACES_LEFT: "The film is set to face right,",
    Doubt.FACES_RIGHT: "The film is set to face left,",
    Doubt.NOT_UPRIGHT: "The film seems to be upside down or",
    Doubt.ALL_DOUBTFUL: "None of its bodies is clear",
    Doubt.CUT_OFF: "The body is cut off by the",
    Doubt.FAINT: "Its edge is faint, so the",
    Doubt.NO_BODY: "This may not be a vertebral",
    Doubt.PAST_THE_END: "This may be part of the sacrum,",
    Doubt.NO_FACING: "Nothing says on which side",
    Doubt.LEVELS_RISE: "The film seems to be upside down, since its levels",
    Doubt.BODIES_SHRINK: "The film seems to be upside down, since its bodies",
    Doubt.SIDEWAYS: "The film seems to lie on its side, since its spine",
    Doubt.UPENDED: "The film seems to lie on its side, since its one",
    Doubt.DISC: "It is a disc: flat, and fitted",
    Doubt.LIKE_A_DISC: "It is flat and touches the",
    Doubt.ALL_LIKE_DISCS: "Every shape of its film is",
    Doubt.COLUMN: "It is far too tall for one",
    Doubt.TOO_TALL: "It is too tall for one vertebral",
    Doubt.TOO_THIN: "It is too thin even for a",
    Doubt.ROUND: "It is round, with none of",
    Doubt.TRAILING: "It trails off backwards,",
    Doubt.IRREGULAR: "It is too irregular for a",
    Doubt.TOO_SMALL: "It is far smaller than the",
    Doubt.TOO_LARGE: "It is far larger than the",
    Doubt.ON_A_BODY: "It lies on a larger body,",
    Doubt.BEHIND_A_BODY: "It lies behind a body, and",
    Doubt.DOUBLE: "Another outline lies on the",
}
"""How the sentence began that format 2 stored for each doubt, whatever its wording is now."""


def convert(store: Store, db: Connection, progress: Progress) -> None:
    """Put codes in place of the stored sentences."""
    db.create_function("code", 1, _code)
    db.execute(
        "UPDATE films SET reason = code(CAST(reason AS BLOB)) WHERE code(CAST(reason AS BLOB)) NOT NULL"
    )
    db.execute(
        "UPDATE shapes SET reason = code(CAST(reason AS BLOB))"
        " WHERE review != 'checked' AND code(CAST(reason AS BLOB)) NOT NULL"
    )


def _code(sentence: bytes | None) -> str | None:
    """Give the code of a sentence, if it is one of ours. It comes as bytes, since damaged text need not be UTF-8."""
    for doubt, opening in _OPENINGS.items():
        if sentence and sentence.startswith(opening.encode()):
            return reason_code(doubt)
    return None
