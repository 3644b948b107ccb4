import subprocess
import sys
from pathlib import Path

import imagecodecs
import numpy as np
import pydicom
import pytest
from pydicom import Dataset, uid
from pydicom.encaps import encapsulate

from spinegui.errors import InputError, LimitError
from spinegui.geometry.frames import upright_matrix
from spinegui.imaging.display import crop, render
from spinegui.imaging.image_file import probe_image
from spinegui.imaging.reader import read_preview, read_radiograph
from spinegui.records import Film
from tests.imaging.dicom_files import write_dicom

PYDICOM_FILES = Path(pydicom.__file__).parent / "data" / "test_files"
RAMP = np.arange(4096, dtype=np.uint16).reshape(32, 128)

ENCODERS = {
    uid.JPEGLosslessSV1: lambda pixels: imagecodecs.jpeg8_encode(pixels, lossless=True, bitspersample=12),
    uid.JPEGLSLossless: imagecodecs.jpegls_encode,
    uid.JPEG2000Lossless: lambda pixels: imagecodecs.jpeg2k_encode(
        pixels, codecformat="j2k", bitspersample=12
    ),
}


@pytest.fixture
def dicom(tmp_path):
    def write(pixels=RAMP, **tags):
        return write_dicom(tmp_path / "film", pixels, **({"BitsStored": 12} | tags))

    return write


def compressed(syntax, pixels=RAMP):
    return {"syntax": syntax, "PixelData": encapsulate([ENCODERS[syntax](pixels)])}


def shown(path):
    film = read_radiograph(path)
    return render(film.pixels, film.default_window).astype(int)


def table(descriptor, data):
    item = Dataset()
    item.add_new("LUTDescriptor", "US", descriptor)
    item.add_new("LUTData", "OW" if isinstance(data, bytes) else "US", data)
    return [item]


@pytest.mark.parametrize("shape", [None, "INVERSE"])
def test_monochrome1_is_inverted_once(dicom, shape):
    path = dicom(4095 - RAMP, PhotometricInterpretation="MONOCHROME1", PresentationLUTShape=shape)
    film = read_radiograph(path)
    assert (film.pixels == RAMP).all()
    for picture in (shown(path), read_preview(path, 64)[0], crop(film, (0, 0, 128, 32), 64)[0]):
        assert picture[0].mean() < 50 < 200 < picture[-1].mean()


@pytest.mark.parametrize("photometric", ["MONOCHROME1", "MONOCHROME2"])
@pytest.mark.parametrize(("slope", "intercept"), [(1, 0), (2, -1000), (-0.5, 2500)])
@pytest.mark.parametrize("function", ["LINEAR", "SIGMOID"])
def test_a_window_shows_what_the_standard_says(dicom, photometric, slope, intercept, function):
    path = dicom(
        PhotometricInterpretation=photometric,
        RescaleSlope=slope,
        RescaleIntercept=intercept,
        WindowCenter=1200,
        WindowWidth=900,
        VOILUTFunction=function,
    )
    ramp = (RAMP * float(slope) + intercept - 1200) / 900
    expected = 1 / (1 + np.exp(-4 * ramp)) if function == "SIGMOID" else np.clip(ramp + 0.5, 0, 1)
    expected = 1 - expected if photometric == "MONOCHROME1" else expected
    assert abs(shown(path) - 255 * expected).max() <= 1


def test_of_several_windows_the_usable_ones_are_kept_with_their_names(dicom):
    path = dicom(
        WindowCenter=[100, 2000, 30000, 3000],
        WindowWidth=[0, 4000, 100, 500],
        WindowCenterWidthExplanation=["NONE", "SOFT", "FAR", "BONE"],
    )
    film = read_radiograph(path)
    assert [(w.name, w.centre, w.width) for w in film.windows] == [("SOFT", 2000, 4000), ("BONE", 3000, 500)]
    assert film.default_window == film.windows[0]


@pytest.mark.parametrize(("centre", "width"), [(None, None), ("", ""), (100, 0), (100, None), (60000, 10)])
def test_without_a_usable_window_the_picture_still_spans_the_greys(dicom, centre, width):
    path = dicom(WindowCenter=centre, WindowWidth=width)
    assert read_radiograph(path).windows == ()
    assert np.percentile(shown(path), (0, 50, 100)) == pytest.approx((0, 128, 255), abs=2)


CURVE = np.sqrt(np.arange(4096) / 4095)


@pytest.mark.parametrize("photometric", ["MONOCHROME1", "MONOCHROME2"])
@pytest.mark.parametrize(
    ("bits", "data"),
    [
        (8, (CURVE * 255).astype("u1").tobytes()),
        (8, (CURVE * 255).astype("<u2").tobytes()),
        (8, (CURVE * 255).astype(int).tolist()),
        (16, (CURVE * 65535).astype("<u2").tobytes()),
        (16, (CURVE * 4095).astype("<u2").tobytes()),
    ],
    ids=["packed", "words", "numbers", "16 bits", "12 of 16 bits"],
)
def test_a_voi_lut_of_4096_entries(dicom, photometric, bits, data):
    path = dicom(PhotometricInterpretation=photometric, VOILUTSequence=table([4096, 0, bits], data))
    expected = 1 - CURVE if photometric == "MONOCHROME1" else CURVE
    assert abs(shown(path).ravel() - 255 * expected).max() <= 1.5


def test_a_modality_lut_is_applied(dicom):
    path = dicom(ModalityLUTSequence=table([4096, 0, 16], (3 * RAMP).astype("<u2").tobytes()))
    assert (read_radiograph(path).pixels == 3 * RAMP).all()


@pytest.mark.parametrize("syntax", [None, uid.JPEGLosslessSV1])
def test_signed_pixels_in_12_of_16_bits(dicom, syntax):
    stored = np.array([[0x0800, 0x0FFF, 0, 0x07FF]] * 4, np.uint16)
    tags = compressed(syntax, stored) if syntax else {}
    path = dicom(stored, PixelRepresentation=1, WindowCenter=0, WindowWidth=4096, **tags)
    pixels = read_radiograph(path).pixels[0].astype(int)
    assert (pixels - pixels[2]).tolist() == [-2048, -1, 0, 2047]
    assert shown(path)[0] == pytest.approx([0, 127, 128, 255], abs=1)


@pytest.mark.parametrize("syntax", ENCODERS, ids=lambda syntax: syntax.keyword)
def test_compressed_pixels_come_back_exactly_and_truncation_is_noticed(dicom, syntax):
    path = dicom(**compressed(syntax))
    assert (read_radiograph(path).pixels == RAMP).all()
    with pytest.raises(InputError, match="truncated"):
        probe_image(path.read_bytes()[:-30])


@pytest.mark.parametrize(
    "syntax", [uid.ExplicitVRBigEndian, uid.ImplicitVRLittleEndian, uid.DeflatedExplicitVRLittleEndian]
)
def test_uncompressed_syntaxes(dicom, syntax):
    pixels = np.tile(RAMP, (4, 1))  # Large enough to be left unread by the probe.
    path = dicom(pixels, syntax=syntax)
    for source in (path, path.read_bytes()):
        assert (read_radiograph(source).pixels == pixels).all()


@pytest.mark.parametrize(
    "name", ["RLE", "bigendian", "implicit", "jp2klossless", "jpeg_ls_lossless", "padded"]
)
def test_files_from_other_encoders_agree(name):
    plain, other = (read_radiograph(PYDICOM_FILES / f"MR_small{end}.dcm") for end in ("", f"_{name}"))
    assert (other.pixels == plain.pixels).all()


@pytest.mark.parametrize("name", ["jpeg_gdcm", "jpeg_dcmtk", "dcmtk_+eb+cr", "gdcm_KY", "jls_lossy_line"])
def test_colour_files_agree(name):
    plain, other = (read_radiograph(PYDICOM_FILES / f"SC_rgb_{end}.dcm").pixels for end in ("rle", name))
    assert abs(other.astype(int) - plain).mean() < 3


def test_12_bit_lossy_jpeg_opens():
    pixels = read_radiograph(PYDICOM_FILES / "JPGExtended.dcm").pixels
    assert pixels.shape == (1024, 256) and pixels.max() > 255


def test_another_syntax_is_named(dicom):
    with pytest.raises(InputError, match="MPEG2"):
        probe_image(dicom(syntax=uid.MPEG2MPML, PixelData=encapsulate([b"video."])))


def test_a_jpeg_2000_preview_is_the_plain_one(dicom):
    pixels = np.add.outer(np.arange(401) * 4, np.arange(297) * 7).astype(np.uint16)
    window = {"WindowCenter": 2000, "WindowWidth": 3000}
    plain = read_preview(dicom(pixels, **window), 50)[0]
    quick = read_preview(dicom(pixels, **window, **compressed(uid.JPEG2000Lossless, pixels)), 50)[0]
    assert abs(quick.astype(int) - plain).mean() < 4


@pytest.mark.parametrize("name", ["IM0001", "A.DCM", "1.2.840.5", "x.png", "患者 à/腰椎.dcm"])
@pytest.mark.parametrize("preamble", [True, False])
@pytest.mark.parametrize("syntax", [uid.ImplicitVRLittleEndian, uid.ExplicitVRLittleEndian])
def test_found_by_content(tmp_path, name, preamble, syntax):
    path = write_dicom(tmp_path / name, RAMP, preamble=preamble, syntax=syntax)
    assert (read_radiograph(path).pixels == RAMP).all()


@pytest.mark.parametrize("name", ["dicomdirtests/DICOMDIR", "reportsi.dcm", "test-SR.dcm", "rtplan.dump"])
def test_dicom_without_an_image_is_passed_over(name):
    assert probe_image(PYDICOM_FILES / name) is None


@pytest.mark.parametrize("kept", [140, 300, 500, 5000, -1])
def test_truncation_is_noticed_by_the_probe(dicom, kept):
    with pytest.raises(InputError, match="truncated"):
        probe_image(dicom(np.tile(RAMP, (4, 1))).read_bytes()[:kept])


@pytest.mark.parametrize(
    ("tags", "spacing", "unit"),
    [
        ({"PixelSpacing": [0.2, 0.1]}, (0.1, 0.2), "mm at detector"),
        ({"PixelSpacing": [0.2, 0.1], "PixelSpacingCalibrationType": "GEOMETRY"}, (0.1, 0.2), "mm"),
        (
            {"PixelSpacing": [0.14300001] * 2, "ImagerPixelSpacing": [0.143] * 2},
            (0.143, 0.143),
            "mm at detector",
        ),
        (
            {"PixelSpacing": [0.139] * 2, "ImagerPixelSpacing": [0.1388] * 2},
            (0.1388, 0.1388),
            "mm at detector",
        ),
        ({"ImagerPixelSpacing": [0.2, 0.1]}, (0.1, 0.2), "mm at detector"),
        ({"PixelSpacing": [0.1, 0.1], "ImagerPixelSpacing": [0.2, 0.2]}, (0.1, 0.1), "mm"),
        ({"PixelSpacing": [0.2, 0.2], "ImagerPixelSpacing": [0.2, 0.2]}, (0.2, 0.2), "mm at detector"),
        ({"PixelSpacing": [0, 0]}, (1, 1), "px"),
        ({"PixelAspectRatio": [2, 1]}, (1, 2), "px"),
        ({}, (1, 1), "px"),
    ],
)
def test_spacing(dicom, tags, spacing, unit):
    info = probe_image(dicom(**tags))
    assert (info.spacing, info.unit) == (spacing, unit)


@pytest.mark.parametrize("pose", ["A F", "P F", "A H", "P H", "F A", "F P", "H A", "H P", "AL FR"])
def test_orientation_brings_the_front_to_the_right_and_the_feet_down(dicom, pose):
    info = probe_image(dicom(PatientOrientation=pose.split()))
    matrix = upright_matrix(Film("film", "subject", info.facing, turns=info.turns))
    upright = {"A": [1, 0], "P": [-1, 0], "F": [0, 1], "H": [0, -1]}
    assert matrix.T.tolist() == [upright[letters[0]] for letters in pose.split()]


@pytest.mark.parametrize("pose", [None, "", ["L", "F"]])
def test_facing_is_never_assumed(dicom, pose):
    assert probe_image(dicom(PatientOrientation=pose)).facing is None


def test_frames_are_told_from_the_tags(dicom):
    frames = np.arange(3 * 5 * 3, dtype=np.uint8).reshape(3, 5, 3)
    film = read_radiograph(dicom(frames, BitsStored=8))
    assert film.info.frames == 3 and (film.pixels == frames[0]).all()
    colour = {"SamplesPerPixel": 3, "PlanarConfiguration": 0, "PhotometricInterpretation": "RGB"}
    film = read_radiograph(dicom(frames, BitsStored=8, **colour))
    assert film.info.frames == 1 and film.pixels.shape == (3, 5)


def test_the_limit_is_told_from_the_header(dicom):
    with pytest.raises(LimitError, match="150 megapixels"):
        read_radiograph(dicom(Rows=13000, Columns=12000))


def test_a_frame_that_is_not_the_size_of_its_header_is_refused(dicom):
    with pytest.raises(InputError, match="damaged"):
        read_radiograph(dicom(RAMP[:8], **compressed(uid.JPEG2000Lossless)))


def test_no_patient_detail_comes_out(dicom):
    path = dicom(PatientID="SECRET", PatientName="SECRET^NAME", WindowCenter="123456", WindowWidth=9)
    odd = path.with_name("odd")
    odd.write_bytes(
        path.read_bytes().replace(b"123456", b"SECRET").replace(b"1.2.840.10008.5", b"SECRET.SECRET.5")
    )
    broken = path.with_name("broken")
    broken.write_bytes(path.read_bytes().replace(b"MONOCHROME2", b"SECRET^NAME"))
    script = """
import logging, pathlib, sys, traceback
from spinegui.imaging.reader import read_radiograph
logging.basicConfig(level=logging.DEBUG)
for name in sys.argv[1:]:
    try:
        print(read_radiograph(pathlib.Path(name)))
    except Exception:
        traceback.print_exc()
"""
    run = subprocess.run(
        [sys.executable, "-c", script, odd, broken], capture_output=True, text=True, check=True
    )
    assert "Radiograph(" in run.stdout and "InputError" in run.stderr
    assert "SECRET" not in (run.stdout + run.stderr).upper()
    assert repr(probe_image(path).patient) not in run.stdout


@pytest.mark.parametrize("syntax", [None, *ENCODERS])
@pytest.mark.filterwarnings("error")
def test_any_damage_gives_a_picture_or_our_error(dicom, syntax):
    content = dicom(WindowCenter=99, WindowWidth=999, **(compressed(syntax) if syntax else {})).read_bytes()
    rng = np.random.default_rng(0)
    refused = 0
    for _ in range(150):
        damaged = bytearray(content)
        damaged[rng.integers(132, min(len(content), 750))] = rng.integers(256)
        try:
            film = read_radiograph(bytes(damaged))
            assert render(film.pixels, film.default_window).shape == (film.info.height, film.info.width)
        except InputError:
            refused += 1
    assert 0 < refused < 150
