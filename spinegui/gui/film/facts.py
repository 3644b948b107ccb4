"""What is known about one body, as lines to read. For a worker thread."""

from textwrap import wrap

from spinegui.geometry.measurements import MEASUREMENTS
from spinegui.gui.state.open_film import OpenShape
from spinegui.records import CORNER_COLUMNS, Progress, Value
from spinegui.store.attribute_names import MEASURED, title_of

Fact = tuple[str, str]


def facts_of(body: OpenShape, progress: Progress) -> list[list[Fact]]:
    """In sections: what it is, its grades, its measurements, its attributes."""
    shape, collection = body.shape, body.collection
    if collection is None:
        return []
    table = collection.table(progress=progress)
    values = {name: table.values(name, table.rows([shape.id]))[0] for name in table.measurement_names}
    grades: dict[str, list[str]] = {}
    for grade in collection.grades.of([shape.id]):
        if grade.value is not None:
            said = str(grade.value) if grade.corner else f"{grade.name} {grade.value}"
            grades.setdefault(
                f"{grade.corner} corner, {grade.rater}" if grade.corner else grade.rater, []
            ).append(said)
    sections = [
        [
            (shape.label, ""),
            (shape.source, shape.review),
            *((line, "") for line in wrap(shape.reason or "", 40)),
            *(
                (title_of(name), "unclear")
                for name, corner in CORNER_COLUMNS.items()
                if corner in shape.unclear
            ),
        ],
        [(name, ", ".join(said)) for name, said in grades.items()],
        [_measurement(name, value) for name, value in values.items() if value is not None],
        [(name, str(value)) for name, value in shape.attributes.items()],
    ]
    return list(filter(None, sections))


def _measurement(name: str, value: Value) -> Fact:
    measurement, unit = MEASURED[name]
    forms = {"length": f"{{:.1f}} {unit}", "degrees": "{:.0f}°", "ratio": "{:.2f}"}
    return MEASUREMENTS[measurement].title, forms[MEASUREMENTS[measurement].unit].format(value)
