import numpy as np
import pytest

from spinegui.imaging.display import Window, crop, enhance, percentile_window, pyramid, render
from spinegui.imaging.info import ImageInfo
from spinegui.imaging.reader import Radiograph

NOISE = np.random.default_rng(0).integers(0, 4096, (700, 531), dtype=np.uint16)


def radiograph(pixels):
    return Radiograph(pixels, (), percentile_window(pixels), ImageInfo(*pixels.shape[::-1]))


@pytest.mark.parametrize("pixels", [NOISE, NOISE[5:600:2, ::-1], NOISE.T, NOISE.astype(np.uint8), NOISE[:0]])
def test_render_is_the_plain_formula(pixels):
    expected = 255 * np.clip((pixels - 150.0) / 2001 + 0.5, 0, 1)
    greys = render(pixels, Window(150, 2001))
    assert greys.dtype == np.uint8 and greys.flags.c_contiguous
    assert (abs(greys - expected) <= 0.501).all()
    assert (render(pixels, Window(150, 2001), invert=True) == 255 - greys).all()


def test_an_adjusted_window_keeps_its_curve_and_some_width():
    window = Window(1, 2, "preset", curve=bytes([0, 200, 255])).adjusted(1000, 400)
    assert render(np.array([[700, 1000, 1300]], np.uint16), window).tolist() == [[0, 200, 255]]
    assert window.adjusted(5, -3).width > 0


def test_labels_and_masks_do_not_set_the_automatic_window():
    pixels = NOISE // 4 + 9000
    pixels[:60], pixels[-200:] = 65535, 0
    window = percentile_window(pixels)
    assert (window.centre, window.width) == pytest.approx((9512, 1024), abs=12)


def test_a_pyramid_averages_areas():
    levels = pyramid(NOISE)
    assert levels[0] is NOISE
    assert [level.shape for level in levels] == [(700, 531), (350, 266), (175, 133)]
    assert abs(levels[2][:, :132] - NOISE[:, :528].reshape(175, 4, 132, 4).mean((1, 3))).max() <= 1
    assert (pyramid(np.full((600, 1), 65535, np.uint16))[-1] == 65535).all()


@pytest.mark.parametrize(("dtype", "white"), [(np.uint8, 255), (np.uint16, 4095)])
def test_enhancement_raises_faint_detail_within_the_range(dtype, white):
    y, x = np.mgrid[:400, :400]
    stripes = np.sign(np.sin(y / 2 + 0.1))
    pixels = (white * (0.1 + x / 500 + 0.01 * stripes)).astype(dtype)
    result = enhance(pixels)
    assert result.dtype == dtype and pixels.min() <= result.min() < result.max() <= pixels.max()
    assert (result * stripes).mean() > 2 * (pixels * stripes).mean()


@pytest.mark.parametrize("box", [(200.3, 100.6, 420, 333), (-150, -90, 400, 300), (280, 180, 330, 240)])
def test_a_crop_covers_the_box_that_it_reports(box):
    pixels = np.full((500, 600), 1000, np.uint16)
    pixels[190:230, 290:320] = 3000
    picture, (x0, y0, x1, y1) = crop(radiograph(pixels), box, 150)
    assert max(picture.shape) == 150 and (x0, y0, x1, y1) == pytest.approx(box, abs=4)
    bright = np.clip(picture - 40.0, 0, None)
    rows, columns = np.indices(picture.shape) + 0.5
    x = x0 + np.average(columns, weights=bright) * (x1 - x0) / picture.shape[1]
    y = y0 + np.average(rows, weights=bright) * (y1 - y0) / picture.shape[0]
    assert (x, y) == pytest.approx((305, 210), abs=0.3)


def test_a_crop_is_antialiased_and_black_off_the_image():
    pixels = np.indices((600, 600)).sum(0).astype(np.uint8) % 2 * 200
    pixels[:100], pixels[-100:] = 0, 200
    assert np.ptp(crop(radiograph(pixels), (0, 0, 600, 600), 77)[0][20:55, 2:-2]) <= 4
    assert not crop(radiograph(pixels), (700, 0, 900, 100), 50)[0].any()


@pytest.mark.parametrize("shape", [(1, 1), (1, 900), (30, 20)])
def test_flat_and_tiny_images(shape):
    pixels = np.full(shape, 7, np.uint16)
    assert (enhance(pixels) == 7).all()
    assert render(pixels, percentile_window(pixels)).mean() == pytest.approx(128, abs=1)
    assert crop(radiograph(pixels), (0, 0, 1, 1), 8)[0].shape == (8, 8)
