"""VIA, CVAT and 3D Slicer, and the formats that are only named."""

import gzip
import io
import json
import zipfile

import numpy as np
import pytest
from pydicom import uid

from tests.formats.files import (
    TWO_CORNERS,
    TWO_OUTLINES,
    assert_bodies,
    causes,
    csv_text,
    dicom,
    film_picture,
    image_bytes,
    noise,
    read,
    write,
)


def via_regions(values=lambda level: {"position": level}):
    return [
        {
            "shape_attributes": {"name": "polygon", "all_points_x": list(xs), "all_points_y": list(ys)},
            "region_attributes": {**values(level), "type": "wedge"},
        }
        for level, ring in TWO_OUTLINES.items()
        for xs, ys in [zip(*ring, strict=True)]
    ]


def via_export(regions):
    return {
        "a.png77": {"filename": "a.png", "size": 77, "regions": regions, "file_attributes": {"Facing": "L"}}
    }


def via_table(first="filename", **dialect):
    header = (
        f"{first},file_size,file_attributes,region_count,region_id,region_shape_attributes,region_attributes"
    )
    rows = [
        ["a.png", 77, '{"facing":"left"}', 2, 0, *map(json.dumps, each.values())] for each in via_regions()
    ]
    return csv_text([header.split(","), *rows, ["b.png", 5, "{}", 0, 0, "{}", "{}"]], **dialect)


VIA = {
    "export": via_export(via_regions()),
    "version 1": via_export(dict(enumerate(via_regions()))),
    "ticked": via_export(via_regions(lambda level: {"Vertebra": {level: True, "L5": False}})),
    "project": {
        "_via_settings": {},
        "_via_img_metadata": via_export(via_regions(lambda level: {"v": level[1]})),
        "_via_attributes": {"region": {"v": {"type": "dropdown", "options": {"3": "L3", "4": "L4"}}}},
    },
    "version 3": {
        "project": {},
        "attribute": {
            "1": {"aname": "v", "options": {"0": "L3", "1": "L4"}},
            "2": {"aname": "type"},
            "3": {"aname": "facing"},
        },
        "file": {"1": {"fid": "1", "fname": "a.png"}},
        "view": {"1": {"fid_list": [1]}},
        "metadata": {
            "film": {"vid": "1", "xy": [], "av": {"3": "left"}},
            **{
                level: {"vid": "1", "xy": [7, *np.ravel(ring).tolist()], "av": {"1": str(n), "2": "wedge"}}
                for n, (level, ring) in enumerate(TWO_OUTLINES.items())
            },
        },
    },
    "table": via_table(),
    "table of version 1": via_table("#filename"),
    "table through Excel": via_table(delimiter=";"),
}


@pytest.mark.parametrize("way", VIA)
def test_via(tmp_path, way):
    film_picture(tmp_path / "images" / "a.png")
    write(tmp_path / "via", VIA[way] if isinstance(VIA[way], str) else json.dumps(VIA[way]))
    found = read(tmp_path)
    assert_bodies(found, TWO_OUTLINES)
    assert (found.films[0].facing, found.shapes[0].attributes) == ("left", {"type": "wedge"})


def test_via_points_boxes_and_discs(tmp_path):
    film_picture(tmp_path / "a.png")
    regions = [
        {
            "shape_attributes": {"name": "point", "cx": x, "cy": y},
            "region_attributes": {"v": level, "corner": n},
        }
        for level, ring in TWO_CORNERS.items()
        for n, (x, y) in enumerate(ring)
    ]
    regions += [
        {"shape_attributes": {"name": "rect"}},
        *via_regions(lambda level: {"v": level, "class": "disc"}),
    ]
    found = read(write(tmp_path / "via.json", json.dumps(via_export(regions))))
    assert_bodies(found, TWO_CORNERS)
    assert [note.cause.partition(": ")[2] for note in found.notes] == ["1 rect.", "2 disc."]


def pairs(points):
    return ";".join(f"{x:.2f},{y:.2f}" for x, y in points)


def cvat(tmp_path, *shapes, encoding="utf-8"):
    for subset in ("Train", "Test"):
        film_picture(tmp_path / "images" / subset / "a.png")
    image = f'<image id="0" name="a.png" subset="Train" width="320" height="400">{"".join(shapes)}</image>'
    text = f'<?xml version="1.0" encoding="utf-8"?>\n<annotations><version>1.1</version>{image}</annotations>'
    return read(write(tmp_path / "annotations.xml", text.encode(encoding)))


@pytest.mark.parametrize(
    ("bodies", "spell"),
    [
        (TWO_OUTLINES, lambda level, ring: f'<polygon label="{level}" points="{pairs(ring)}"/>'),
        (
            TWO_OUTLINES,
            lambda level, ring: (
                f'<polygon label="vertebra" points="{pairs(ring)}">'
                f'<attribute name="level">{level}</attribute></polygon>'
            ),
        ),
        (TWO_CORNERS, lambda level, ring: f'<points label="{level}" points="{pairs(ring[::-1])}"/>'),
        (
            TWO_CORNERS,
            lambda level, ring: "".join(f'<points label="{level}" points="{x},{y}"/>' for x, y in ring),
        ),
        (
            TWO_CORNERS,
            lambda level, ring: (
                f'<skeleton label="{level}">'
                + "".join(
                    f'<points label="{n}" outside="0" points="{x},{y}"/>' for n, (x, y) in enumerate(ring)
                )
                + "</skeleton>"
            ),
        ),
    ],
    ids=["polygons", "level as attribute", "points", "single points", "skeletons"],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_cvat(tmp_path, bodies, spell, encoding):
    found = cvat(tmp_path, *(spell(*body) for body in bodies.items()), '<box label="L5"/>', encoding=encoding)
    assert_bodies(found, bodies)
    assert found.films[0].image.parent.name == "Train"


def test_cvat_masks_hidden_points_and_faults(tmp_path):
    hidden = "".join(f'<points outside="{int(x == 130)}" points="{x},{y}"/>' for x, y in TWO_CORNERS["L3"])
    found = cvat(
        tmp_path,
        f'<mask label="L1" rle="0, 40{", 10, 40" * 29}, 10" left="10" top="20" width="50" height="30"/>',
        f'<skeleton label="L3">{hidden}</skeleton><polygon label="L4" points="1,2;3,x;5,6"/>',
    )
    (shape,) = found.shapes
    assert np.allclose([shape.outline.min(axis=0), shape.outline.max(axis=0)], [[10, 20], [50, 50]], atol=0.1)
    assert "L3 has 3 of its four corners" in causes(found, "passed over")[0]
    assert "Shape 3 of a" in causes(found, "refused")[0]
    assert "not valid XML" in causes(cvat(tmp_path, "<polygon"), "refused")[0]


def markups(path, points, kind="ClosedCurve", spacing=1.0, system="LPS", labels=None):
    placed = ((np.array(points) - 0.5) * spacing * (1 if system == "LPS" else -1)).tolist()
    entries = [
        {"label": label, "position": [*point, 0.0], "positionStatus": "defined"}
        for label, point in zip(labels or [f"F-{n}" for n in range(len(placed))], placed, strict=True)
    ]
    entries.append({"position": "", "positionStatus": "undefined"})
    return write(
        path, json.dumps({"markups": [{"type": kind, "coordinateSystem": system, "controlPoints": entries}]})
    )


@pytest.mark.parametrize(
    ("name", "options", "spacing", "system"),
    [
        ("film.png", {"dpi": (300, 300)}, 1.0, "LPS"),
        ("film.jpeg", {}, 1.0, "RAS"),
        ("film.jpeg", {"dpi": (96, 96)}, 25.4 / 96, "LPS"),
        ("film.tiff", {}, 1.0, "LPS"),
        ("film.tiff", {"dpi": (254, 254)}, 0.1, "LPS"),
    ],
)
def test_slicer_curves_land_on_the_folders_film(tmp_path, name, options, spacing, system):
    write(tmp_path / name, image_bytes(noise(320, 400), name[5:].upper(), **options))
    for level, ring in TWO_OUTLINES.items():
        markups(tmp_path / f"{level}.mrk.json", ring, spacing=spacing, system=system)
    assert_bodies(read(tmp_path), TWO_OUTLINES)


SPACING = [0.2, 0.1]
X_RAY, SCANNED = uid.ComputedRadiographyImageStorage, uid.SecondaryCaptureImageStorage


@pytest.mark.parametrize(
    ("tags", "spacing"),
    [
        ({"SOPClassUID": X_RAY, "ImagerPixelSpacing": SPACING, "PixelSpacing": [0.18, 0.09]}, (0.1, 0.2)),
        ({"SOPClassUID": X_RAY, "PixelSpacing": [2, 2]}, (1, 1)),
        ({"SOPClassUID": SCANNED, "NominalScannedPixelSpacing": SPACING}, (0.1, 0.2)),
        ({"SOPClassUID": SCANNED, "PixelSpacing": SPACING}, (0.1, 0.2)),
        ({"SOPClassUID": SCANNED, "ImagerPixelSpacing": [2, 2]}, (1, 1)),
    ],
)
def test_slicer_takes_the_spacing_that_goes_with_the_sop_class(tmp_path, tags, spacing):
    dicom(tmp_path / "a.dcm", **tags)
    ring = np.array(TWO_OUTLINES["L3"]) / 5
    assert_bodies(read(markups(tmp_path / "L3.mrk.json", ring, spacing=spacing)), {"L3": ring})


def test_slicer_markups_stay_off_an_image_with_an_origin(tmp_path):
    dicom(tmp_path / "a.dcm", ImagePositionPatient=[5, 5, 0])
    found = read(markups(tmp_path / "L3.mrk.json", np.array(TWO_OUTLINES["L3"]) / 5))
    assert (len(found.shapes), found.films[0].image) == (1, None)
    assert "how 3D Slicer laid out a.dcm" in causes(found, "remark")[0]


def test_slicer_point_lists_in_both_formats(tmp_path):
    film_picture(tmp_path / "a.png")
    labels, points = (
        [f"{level}-{n}" for level in TWO_CORNERS for n in range(4)],
        np.vstack([*TWO_CORNERS.values()]),
    )
    assert_bodies(read(markups(tmp_path / "F.mrk.json", points, "Fiducial", labels=labels)), TWO_CORNERS)
    head = "# Markups fiducial file version = 4.10\n# CoordinateSystem = 0\n# columns = id,x,y,z,label\n"
    rows = [[n, 0.5 - x, 0.5 - y, 0, labels[n]] for n, (x, y) in enumerate(points)]
    assert_bodies(read(write(tmp_path / "F.fcsv", head + csv_text(rows))), TWO_CORNERS)


def test_slicer_markups_never_land_on_another_film(tmp_path):
    image = film_picture(tmp_path / "p1.png")
    for name in ("p1_L3", "p2_L3", "p2_L4"):
        markups(tmp_path / f"{name}.mrk.json", TWO_OUTLINES[name[3:]])
    markups(tmp_path / "p1_L3-L4.mrk.json", TWO_OUTLINES["L3"])
    found = read(tmp_path)
    assert [(s.film.name, s.film.image, s.level) for s in found.shapes] == [
        ("p1", image, "L3"),
        ("p2", None, "L3"),
        ("p2", None, "L4"),
    ]
    far = read(markups(tmp_path / "p1_L5.mrk.json", np.array(TWO_OUTLINES["L3"]) - 500))
    assert "outside p1.png" in causes(far, "remark")[0]


def zipped():
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        archive.writestr("a.json", "{}")
    return content.getvalue()


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.zip", zipped(), "zip archive. Unpack it"),
        ("a.nii.gz", gzip.compress(bytes(344) + b"n+1\0" + bytes(99)), "NIfTI image. Save"),
        ("a.seg.nrrd", "NRRD0004\ntype: short\n", "NRRD image. Save"),
        ("a.xml", "<annotation>\n<object/></annotation>", "Pascal VOC"),
        ("a.xml", "<annotations><track/></annotations>", "Export as CVAT for images"),
        ("a.json", '[{"data": {}, "annotations": []}]', "Label Studio export. Export it in COCO"),
    ],
    ids=["zip", "nifti", "nrrd", "voc", "cvat video", "label studio"],
)
def test_a_format_that_is_not_read_is_named(tmp_path, name, content, cause):
    assert cause in causes(read(write(tmp_path / name, content)), "refused")[0]
