"""Small input files for the readers' tests."""

import csv
import io
import json

import numpy as np
from PIL import Image
from pydicom.dataset import Dataset, FileMetaDataset
from pydicom.uid import ExplicitVRLittleEndian, SecondaryCaptureImageStorage, generate_uid

from spinegui.formats.sources import read_sources

BODY = [[10.5, 20.25], [30.125, 22.0], [50.0, 19.5], [52.75, 45.0], [9.0, 47.5]]
CORNERS = [[10.0, 20.0], [50.0, 18.0], [52.0, 45.0], [9.0, 47.0]]

TWO_CORNERS = {
    "L3": [[130, 90], [255, 88], [257, 172], [128, 170]],
    "L4": [[126, 205], [258, 203], [262, 292], [124, 290]],
}
TWO_OUTLINES = {
    "L3": [[130, 90], [190, 96], [255, 88], [248, 130], [257, 172], [190, 165], [128, 170], [133, 130]],
    "L4": [[126, 205], [190, 211], [258, 203], [250, 248], [262, 292], [190, 284], [124, 290], [130, 248]],
}
"""Both on `film_picture`."""


def read(*paths):
    return read_sources(paths)


def causes(found, kind):
    return [str(note) for note in found.notes if note.kind == kind]


def summary(found):
    return [
        (
            s.id,
            s.film.name,
            s.film.subject,
            s.film.facing,
            s.level,
            s.source,
            s.attributes,
            s.outline.tolist(),
        )
        for s in found.shapes
    ]


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def csv_text(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, lineterminator="\n", **dialect).writerows(rows)
    return text.getvalue()


def outline_rows(name, *cells, points=BODY):
    return [[name, x, y, *cells] for x, y in points]


def image_bytes(pixels, kind="PNG", **options):
    content = io.BytesIO()
    (pixels if isinstance(pixels, Image.Image) else Image.fromarray(pixels)).save(content, kind, **options)
    return content.getvalue()


def noise(width=80, height=60):
    return np.random.default_rng(0).integers(0, 256, (height, width), dtype=np.uint8)


def radiograph(path, width=80, height=60):
    return write(path, image_bytes(noise(width, height), "JPEG" if path.suffix == ".jpg" else "PNG"))


def film_picture(path):
    return radiograph(path, 320, 400)


def assert_bodies(found, bodies, levels=True):
    """One film, on its picture, with these outlines from the top down."""
    assert not causes(found, "refused")
    assert [film.image is not None for film in found.films] == [True]
    assert [shape.level for shape in found.shapes] == (list(bodies) if levels else [None] * len(bodies))
    for shape, outline in zip(found.shapes, bodies.values(), strict=True):
        assert shape.source == ("corners only" if len(outline) == 4 else "imported")
        np.testing.assert_allclose(shape.outline, outline, atol=0.01)


def dicom(path, preamble=True, pixels=True, **tags):
    data = Dataset()
    data.file_meta = FileMetaDataset()
    data.file_meta.TransferSyntaxUID = ExplicitVRLittleEndian
    data.SOPClassUID, data.SOPInstanceUID = SecondaryCaptureImageStorage, generate_uid()
    if pixels:
        data.set_pixel_data(noise(), "MONOCHROME2", 8)
    data.update(tags)
    content = io.BytesIO()
    data.save_as(content, enforce_file_format=True)
    return write(path, content.getvalue()[0 if preamble else 132 :])


def mark(label="L3", points=BODY, kind="polygon", **more):
    return {"label": label, "points": points, "shape_type": kind, "flags": {}, **more}


def labelme(path, *shapes, image="a.png", **more):
    return write(path, json.dumps({"shapes": list(shapes) or [mark()], "imagePath": image, **more}))
