"""What a collection holds, in counts and names."""

from typing import Any

import numpy as np

from spinegui.collection.collection import Collection
from spinegui.records import Progress, level_order, no_progress
from spinegui.reports.provenance import simulated_label


def overview_of(collection: Collection, progress: Progress = no_progress) -> dict[str, Any]:
    """Give a collection's counts and names, as JSON can hold them."""
    table, films = collection.table(progress=progress), collection.films()
    levels = table.categories("level").counts(table.present)
    return {
        "collection": collection.path.name,
        "data": simulated_label(table),
        "films": len(films),
        "shapes": table.count,
        "subjects": len(table.categories("subject").counts(table.present)),
        "films_with_image": sum(film.has_image for film in films),
        "films_without_shapes": sum(not film.levels for film in films),
        "excluded_shapes": int(np.count_nonzero(table.present & ~table.included)),
        "levels": {n: levels[n] for n in sorted(levels, key=lambda n: (level_order(str(n)), str(n)))},
        "sources": table.categories("source").counts(table.present),
        "attributes": table.attribute_names,
        "measurements": table.measurement_names,
        "outlining_model": collection.outlining.model_name,
        "saved_queries": collection.queries.names(),
        "films_with_a_repeated_level": [film.id for film in films if _repeats(film.levels)],
    }


def _repeats(levels: tuple[str, ...]) -> bool:
    named = [level for level in levels if level]
    return len(set(named)) < len(named)
