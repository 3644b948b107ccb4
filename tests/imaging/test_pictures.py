import io
import struct
import zlib

import imagecodecs
import numpy as np
import pytest
from PIL import Image

from spinegui.errors import InputError, LimitError
from spinegui.imaging.image_file import fingerprint, probe_image
from spinegui.imaging.reader import read_preview, read_radiograph
from spinegui.workers import in_parallel

DEEP = np.random.default_rng(0).integers(0, 65536, (40, 60), dtype=np.uint16)
GREY = (DEEP >> 8).astype(np.uint8)


def saved(pixels, kind, **options):
    file = io.BytesIO()
    (pixels if isinstance(pixels, Image.Image) else Image.fromarray(pixels)).save(file, kind, **options)
    return file.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        saved(DEEP, "PNG"),
        saved(DEEP, "TIFF"),
        saved(DEEP.astype(">u2"), "TIFF"),
        saved(DEEP, "TIFF", compression="tiff_lzw"),
        saved(DEEP.astype(np.int32), "TIFF"),
        imagecodecs.png_encode(np.dstack([DEEP] * 3)),
        imagecodecs.png_encode(np.dstack([DEEP] * 4)),
        imagecodecs.png_encode(np.dstack([DEEP, ~DEEP])),
        imagecodecs.tiff_encode(np.dstack([DEEP] * 3), photometric="rgb"),
        imagecodecs.tiff_encode(np.dstack([DEEP] * 3), photometric="rgb", compression="deflate"),
    ],
    ids=[
        "png",
        "tiff",
        "big-endian",
        "lzw",
        "32",
        "rgb png",
        "rgba png",
        "la png",
        "rgb tiff",
        "rgb zip tiff",
    ],
)
def test_16_bits_are_kept(content):
    pixels = read_radiograph(bytes(content)).pixels
    assert pixels.dtype == np.uint16 and pixels.flags.c_contiguous
    assert (pixels == DEEP).all()


@pytest.mark.parametrize("mode", ["L", "LA", "RGB", "RGBA", "P"])
@pytest.mark.parametrize("kind", ["PNG", "TIFF"])
def test_a_grey_scan_in_any_mode(mode, kind):
    assert (read_radiograph(saved(Image.fromarray(GREY).convert(mode), kind)).pixels == GREY).all()


def test_float_pixels_keep_their_order():
    values = np.linspace(-0.5, 1, 2400, dtype=np.float32).reshape(40, 60)
    values[0, 0] = np.nan
    pixels = read_radiograph(saved(values, "TIFF")).pixels.ravel().astype(int)
    assert (np.diff(pixels[1:]) > 0).all() and pixels[0] == 0


@pytest.mark.parametrize("stored", [GREY, DEEP], ids=["8", "16"])
def test_a_tiff_whose_zero_is_white(stored):
    pixels = read_radiograph(bytes(imagecodecs.tiff_encode(stored, photometric="miniswhite"))).pixels
    assert np.ptp(pixels.astype(int) + stored) == 0


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF", "WEBP"])
@pytest.mark.parametrize(("orientation", "turns"), [(1, 0), (3, 2), (6, 1), (8, 3)])
def test_exif_orientation(kind, orientation, turns):
    upright = np.zeros((64, 32), np.uint8)
    upright[:16, :16] = 255
    exif = Image.Exif()
    exif[0x0112] = orientation
    content = saved(np.rot90(upright, turns), kind, exif=exif)
    info = probe_image(content)
    assert (info.width, info.height) == (32, 64)
    assert ((read_radiograph(content).pixels > 128) == (upright > 128)).all()
    assert ((read_preview(content, 16)[0] > 128) == (upright[::4, ::4] > 128)).all()


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF", "BMP", "WEBP"])
@pytest.mark.parametrize("share", [0.05, 0.5, 0.95])
def test_truncation_is_noticed_by_the_probe(kind, share):
    content = saved(GREY, kind)
    assert probe_image(content).width == 60
    with pytest.raises(InputError, match="truncated"):
        probe_image(content[: int(share * len(content))])


def test_a_jpeg_may_have_a_trailer():
    assert probe_image(saved(GREY, "JPEG") + b"\xff\xda camera notes").width == 60


def test_the_first_page_of_a_tiff():
    film = read_radiograph(saved(GREY, "TIFF", save_all=True, append_images=[Image.fromarray(~GREY[:9])]))
    assert film.info.frames == 2 and (film.pixels == GREY).all()


@pytest.mark.parametrize(
    "content",
    [
        b"",
        b"<html><body>index</body></html>" * 9,
        b"BMI,age\n22,61\n",
        b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(500),
        b"\x00\x05\x16\x07\x00\x02\x00\x00Mac OS X" + bytes(500),
        b"\x08\x00 only looks like a DICOM tag" * 9,
    ],
    ids=["empty", "html", "table", "Thumbs.db", "._x.png", "binary"],
)
def test_other_files_are_no_images(content):
    assert probe_image(content) is None
    with pytest.raises(InputError, match="not an image"):
        read_radiograph(content)


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
@pytest.mark.parametrize("side", [12_300, 60_000])
def test_the_limit_is_told_from_the_header(side):
    content = bytearray(saved(GREY, "PNG"))
    content[16:24] = struct.pack(">II", side, side)
    content[29:33] = struct.pack(">I", zlib.crc32(content[12:29]))
    with pytest.raises(LimitError, match="150 megapixels"):
        read_radiograph(bytes(content))


def test_an_image_just_under_the_limit_is_accepted():
    assert probe_image(saved(Image.new("1", (12_200, 12_200)), "PNG")).width == 12_200


def test_a_missing_file_gives_its_cause_and_not_its_folder(tmp_path):
    with pytest.raises(InputError, match="cannot be read") as error:
        probe_image(tmp_path / "gone.png")
    assert tmp_path.name not in str(error.value)


def test_the_fingerprint_follows_the_content(tmp_path):
    path = tmp_path / "患者 à.tif"
    path.write_bytes(saved(DEEP, "TIFF"))
    assert fingerprint(path) == fingerprint(saved(DEEP, "TIFF")) == probe_image(path).fingerprint
    changed = DEEP.copy()
    changed[20, 30] += 1
    assert fingerprint(saved(changed, "TIFF")) != fingerprint(path)


def test_reading_on_several_threads():
    films = in_parallel(read_radiograph, [saved(DEEP + shift, "PNG") for shift in range(20)])
    assert all((film.pixels == DEEP + shift).all() for shift, film in enumerate(films))
