"""Small collections whose answers are known."""

import numpy as np

from spinegui import Collection
from spinegui.records import DetectedBody, Detection, Doubt
from tests.making import body, write_outlines, write_picture, write_rows

LEVELS = ("T12", "L1", "L2", "L3", "L4", "L5")


def film(name, subject, levels=LEVELS, seed=0, labels=None, spurs=None, turn=0, scale=1, **attributes):
    """The rows of one film. A seed is one spine. An attribute may be a dict by level, as `labels` and `spurs` are."""
    rows = []
    for level in levels:
        place = LEVELS.index(level)
        outline = body((seed, place), (120, 80 + 100 * place), spur=(spurs or {}).get(level, 0)) @ [1, 1j]
        outline = outline * scale * np.exp(1j * np.radians(turn))
        cells = {
            key: value.get(level) if isinstance(value, dict) else value for key, value in attributes.items()
        }
        rows.append(
            {
                "shape_id": f"{name}_{level}",
                "film": name,
                "subject": subject,
                "level": level if labels is None else labels.get(level),
                "facing": "right",
                **cells,
                "outline": np.stack([outline.real, outline.imag], axis=1),
            }
        )
    return rows


def collection_of(folder, *films):
    """An open collection of the films."""
    study = Collection.create(folder / "study.spine")
    rows = [row for each in films for row in each]
    report = study.import_sources(write_outlines(folder / "outlines.csv", rows))
    assert report.shapes == len(rows), report.notes
    return study


def add_detected(study, rows, unclear=(), doubtful=()):
    """Adds one `film` as the networks would. The levels in `unclear` have an unclear upper corner."""
    name, folder = rows[0]["film"], study.path.parent
    facts = {key: rows[0][key] for key in ("film", "subject", "visit") if key in rows[0]}
    picture = write_picture(folder / f"{name}.png", [row["outline"] for row in rows], (240, 680))
    study.import_sources(picture, metadata=write_rows(folder / f"{name}.csv", [facts]))
    bodies = [
        DetectedBody(
            row["outline"],
            row["level"],
            0.1,
            next(iter(Doubt)) if row["level"] in doubtful else None,
            frozenset({"superior"} if row["level"] in unclear else ()),
        )
        for row in rows
    ]
    study.edit.add_detected(name, Detection(tuple(bodies), "right"))
