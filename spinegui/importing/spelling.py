"""One spelling for each attribute, so that `Age` in this year's table is last year's `age`."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from spinegui.formats.found import FoundShape, Metadata
from spinegui.progress import watched
from spinegui.records import Progress, Value
from spinegui.store.attribute_names import Spellings


def respell(
    spellings: Spellings, shapes: Sequence[FoundShape], tables: Sequence[Metadata], progress: Progress
) -> list[Metadata]:
    """Changes the shapes in place, and returns the tables."""
    settled: set[str] = set()

    def respelt(values: Mapping[str, Value]) -> Mapping[str, Value]:
        if values.keys() <= settled:
            return values
        spelt = {spellings.of(name): value for name, value in values.items()}
        if len(spelt) < len(values):  # One file has both spellings, so they are two attributes.
            return values
        settled.update(spelt)
        return spelt

    for shape in watched(shapes, "Reading attributes", progress):
        shape.attributes = respelt(shape.attributes)
    return [
        replace(
            table,
            rows={
                k: dict(respelt(table.rows[k])) for k in watched(table.rows, "Reading attributes", progress)
            },
        )
        for table in tables
    ]
