from itertools import pairwise

import numpy as np
import pytest
import shapely
from PIL import Image, ImageDraw
from scipy import ndimage
from shapely import affinity

from spinegui.formats.masks import outlines as mask_outlines
from spinegui.formats.masks import pixels as mask_pixels
from tests.formats.files import causes, image_bytes, labelme, noise, radiograph, read, write

BODIES = [affinity.rotate(shapely.box(40, 20 + 90 * n, 150, 90 + 90 * n), 8 * n) for n in range(3)]


def labels(bodies=BODIES, size=(200, 300)):
    x, y = np.meshgrid(np.arange(size[0]) + 0.5, np.arange(size[1]) + 0.5)
    return sum(number * shapely.contains_xy(body, x, y) for number, body in enumerate(bodies, 1)).astype(
        np.uint8
    )


def palette(pixels):
    image = Image.fromarray(pixels)
    # Colours of one brightness, which a conversion to grey would run together.
    image.putpalette([0, 0, 0, 100, 0, 0, 0, 51, 0, 0, 0, 255, *[9] * 756])
    return image


def assert_outlines(found, bodies=BODIES, within=1.5):
    assert len(found.shapes) == len(bodies)
    for shape, body in zip(found.shapes, bodies, strict=True):
        outline = shapely.Polygon(shape.outline)
        assert outline.is_valid
        assert outline.hausdorff_distance(body) < within
        assert outline.centroid.distance(body.centroid) < 0.2
        assert outline.area == pytest.approx(body.area, rel=0.01)
        # A staircase of pixels would be longer.
        assert outline.length < body.length * 1.01


WHITE = (labels() > 0) * np.uint8(255)
KINDS = {
    "1-bit": image_bytes(labels() > 0),
    "0 and 1": image_bytes(WHITE // 255),
    "0 and 255": image_bytes(WHITE),
    "black on white": image_bytes(255 - WHITE),
    "a label each": image_bytes(labels()),
    "16-bit tiff": image_bytes(labels().astype(np.uint16) * 300, "TIFF"),
    "palette": image_bytes(palette(labels())),
    "colour": image_bytes(palette(labels()).convert("RGB")),
    "alpha": image_bytes(np.dstack([WHITE * 0] * 3 + [WHITE])),
    "smoothed": image_bytes(
        Image.fromarray(
            (labels([affinity.scale(b, 4, 4, origin=(0, 0)) for b in BODIES], (800, 1200)) > 0)
            * np.uint8(255)
        ).reduce(4)
    ),
}


@pytest.mark.parametrize("kind", KINDS)
def test_one_smooth_outline_a_body_in_the_right_place(tmp_path, kind):
    found = read(write(tmp_path / "a.png", KINDS[kind]))
    assert_outlines(found)
    assert [(film.name, film.image) for film in found.films] == [("a", None)]


def test_a_jpeg_that_is_named_as_a_mask(tmp_path):
    assert_outlines(read(write(tmp_path / "a_mask.jpg", image_bytes(WHITE, "JPEG", quality=90))))


def test_labels_that_touch_each_other_and_the_border(tmp_path):
    bodies = [shapely.box(0, 0, 110, 70), shapely.box(0, 70, 110, 140)]
    found = read(write(tmp_path / "a.png", image_bytes(palette(labels(bodies)))))
    assert_outlines(found, bodies)
    assert [shape.attributes for shape in found.shapes] == [{"mask_label": 1}, {"mask_label": 2}]


def test_bodies_a_pixel_apart_stay_two(tmp_path):
    bodies = [shapely.box(20, 20, 130, 90), shapely.box(20, 91, 130, 160)]
    assert_outlines(read(write(tmp_path / "a.png", image_bytes(labels(bodies) > 0))), bodies)


def test_stray_lines_go_and_a_spur_stays(tmp_path):
    bodies = [BODIES[0].union(shapely.Polygon([(150, 20), (168, 18), (150, 32)])), *BODIES[1:]]
    image = Image.fromarray(labels(bodies) > 0)
    draw = ImageDraw.Draw(image)
    draw.line([(70, 0), (75, 299)], fill=1, width=2)
    draw.line([(140, 60), (195, 70)], fill=1)
    draw.line([(45, 15), (45, 95)], fill=0)
    draw.rectangle([(180, 280), (186, 286)], fill=1)
    found = read(write(tmp_path / "a.png", image_bytes(image)))
    assert_outlines(found, bodies, within=3.5)
    assert "Stray lines" in causes(found, "repaired")[0]


@pytest.mark.parametrize(
    ("image", "mask"),
    [
        ("a.jpg", "a_mask.png"),
        ("a.jpg", "a.png"),
        ("images/a.png", "masks/a.png"),
        ("xrays/a.png", "gt/mask_a.png"),
    ],
)
def test_a_mask_pairs_with_its_image_and_is_no_film(tmp_path, image, mask):
    radiograph(tmp_path / image, 200, 300)
    write(tmp_path / mask, KINDS["1-bit"])
    found = read(tmp_path)
    assert [(film.name, film.image) for film in found.films] == [("a", tmp_path / image)]
    assert [shape.film for shape in found.shapes] == found.films * 3


def test_a_mask_for_each_level(tmp_path):
    image = radiograph(tmp_path / "images" / "a.png", 200, 300)
    for number in (1, 2):
        write(tmp_path / "masks" / f"a_L{number}.png", image_bytes(labels() == number))
    found = read(tmp_path)
    assert [(shape.film.image, shape.level) for shape in found.shapes] == [(image, "L1"), (image, "L2")]
    assert len(found.films) == 1


def test_a_mask_made_from_polygons_that_are_there_too_adds_nothing(tmp_path):
    radiograph(tmp_path / "a.png", 200, 300)
    labelme(tmp_path / "a.json")
    write(tmp_path / "a_mask.png", KINDS["1-bit"])
    assert [shape.level for shape in read(tmp_path).shapes] == ["L3"]


def test_an_empty_mask_is_no_film(tmp_path):
    found = read(write(tmp_path / "a_mask.png", image_bytes(WHITE * 0)))
    assert not found.films
    assert "no body" in causes(found, "passed over")[0]


def test_pictures_that_are_no_masks(tmp_path):
    write(tmp_path / "blank.png", image_bytes(WHITE * 0))
    write(tmp_path / "ramp.png", image_bytes(np.tile(np.arange(2000) // 40, (300, 1)).astype(np.uint8)))
    write(tmp_path / "outlined.png", KINDS["0 and 255"])
    labelme(tmp_path / "outlined.json", image="outlined.png")
    found = read(tmp_path)
    assert (sorted(film.image.stem for film in found.films), len(found.shapes)) == (
        ["blank", "outlined", "ramp"],
        1,
    )


def test_the_real_mask(shared_data):
    bodies = [shapely.Polygon(shape.outline) for shape in read(shared_data / "masks").shapes]
    assert len(bodies) == 6
    collapsed = bodies.pop(2)
    assert collapsed.area < bodies[0].area / 3
    assert collapsed.bounds[2] - collapsed.bounds[0] > 310
    assert all(body.length < 1.03 * body.convex_hull.length for body in bodies)
    assert bodies[0].distance(bodies[1]) > 40


@pytest.mark.parametrize(
    ("image", "mask"),
    [
        ("images/img (1).png", "labels/label (1).png"),
        ("imagesTr/a_0000.png", "labelsTr/a.png"),
        ("train_images/image7.png", "train_masks/mask7.png"),
    ],
)
def test_a_mask_pairs_with_an_image_that_is_named_as_one(tmp_path, image, mask):
    write(tmp_path / mask, KINDS["1-bit"])
    assert "no image was found" in causes(read(tmp_path), "remark")[0]
    radiograph(tmp_path / image, 200, 300)
    assert [film.image for film in read(tmp_path).films] == [tmp_path / image]


def test_voc_has_each_body_twice_and_a_void_border(tmp_path):
    radiograph(tmp_path / "JPEGImages" / "a.jpg", 200, 300)
    border = (labels([body.buffer(4) for body in BODIES]) > 0) & (labels() == 0)
    for name, pixels in (("Class", WHITE // 255), ("Object", labels())):
        write(
            tmp_path / f"Segmentation{name}" / "a.png",
            image_bytes(palette(np.where(border, np.uint8(255), pixels))),
        )
        assert_outlines(read(tmp_path))


@pytest.mark.parametrize("values", [[1, 201, 2, 202, 3, 203], [1, 2, 1, 2, 1, 2], [1, 2, 3, 4, 5, 6]])
def test_discs_go_and_a_collapsed_body_stays(tmp_path, values):
    edges = [10, 80, 105, 125, 160, 230, 248]
    pieces = [shapely.box(40, top, 150, bottom) for top, bottom in pairwise(edges)]
    found = read(
        write(tmp_path / "a_mask.png", image_bytes(np.array([0, *values], np.uint8)[labels(pieces)]))
    )
    assert_outlines(found, pieces[::2])


def test_charts_and_hairlines_are_neither_masks_nor_films(tmp_path):
    for name, ground, ink in (
        ("colour", "white", "navy"),
        ("black", "white", "black"),
        ("dark", "black", "red"),
    ):
        chart = Image.new("RGB", (600, 300), ground)
        for n, top in enumerate((180, 100, 140)):
            ImageDraw.Draw(chart).rectangle([60 + 170 * n, top, 170 + 170 * n, 280], fill=ink)
        write(tmp_path / f"{name}.png", image_bytes(chart))
    for width in (1, 6):
        lines = Image.new("1", (600, 600))
        ImageDraw.Draw(lines).line([(300, 20), (290, 300), (240, 580)], fill=1, width=width)
        write(tmp_path / f"line{width}.png", image_bytes(lines))
    found = read(tmp_path)
    assert (found.films, len(causes(found, "passed over"))) == ([], 5)


def test_a_film_of_sixteen_greys_is_a_film(tmp_path):
    shading = ndimage.gaussian_filter(np.pad(WHITE, 150).astype(float), 30)
    write(tmp_path / "a.png", image_bytes((shading / shading.max() * 15.9).astype(np.uint8) * 17))
    found = read(tmp_path)
    assert ([film.image.name for film in found.films], found.shapes) == (["a.png"], [])


@pytest.mark.parametrize("margin", [0, 255])
def test_a_small_film_within_wide_margins_is_a_film(tmp_path, margin):
    write(tmp_path / "a.png", image_bytes(np.pad(noise(), 200, constant_values=margin)))
    assert [film.image.name for film in read(tmp_path).films] == ["a.png"]


def test_a_large_labelled_part_is_thinned_out_and_stays_in_place(tmp_path, monkeypatch):
    monkeypatch.setattr(mask_pixels, "_MOST_PIXELS", 200_000)
    bodies = [affinity.scale(body, 6, 6, origin=(0, 0)) for body in BODIES[1:]]
    assert_outlines(
        read(write(tmp_path / "a.png", image_bytes(labels(bodies, (1200, 1800))))), bodies, within=8
    )


@pytest.mark.parametrize("radius", [0.5, 1.5, 2.0, 7.3, 60])
def test_growing_a_mask_is_a_distance_transform(radius):
    mask = np.random.default_rng(0).random((40, 30)) > 0.99
    assert np.array_equal(mask_outlines._grown(mask, radius), ndimage.distance_transform_edt(~mask) <= radius)


@pytest.mark.parametrize(("size", "squashed"), [((400, 600), False), ((400, 900), True)])
def test_a_mask_that_was_resized_to_other_proportions_is_doubtful(tmp_path, size, squashed):
    radiograph(tmp_path / "a.png", *size)
    write(tmp_path / "a_mask.png", KINDS["1-bit"])
    assert [bool(shape.doubt) for shape in read(tmp_path).shapes] == [squashed] * 3


def test_a_logo_among_radiographs_is_no_mask(tmp_path):
    logo = np.zeros((120, 200), np.uint8)
    logo[20:90, 20:70] = logo[30:100, 100:180] = logo[10:40, 120:140] = 255
    path = write(tmp_path / "logo.png", image_bytes(logo))
    assert len(read(path).shapes) == 2
    film = radiograph(tmp_path / "a.png")
    for found in (read(tmp_path), read(film, path)):
        assert ([each.image for each in found.films], found.shapes) == ([film], [])
        assert "end its name in _mask" in causes(found, "passed over")[0]
