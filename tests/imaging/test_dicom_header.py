import logging
import subprocess
import sys
import threading
import warnings

import numpy as np
import pydicom
import pytest
from pydicom import Dataset, uid

from spinegui.imaging.display import render
from spinegui.imaging.image_file import probe_image
from spinegui.imaging.reader import read_preview, read_radiograph
from spinegui.imaging.silence import silence
from tests.imaging.dicom_files import write_dicom
from tests.imaging.test_dicom import PYDICOM_FILES, RAMP, compressed

SECRET = b"a collection's secret"


@pytest.fixture
def dicom(tmp_path):
    def write(pixels=RAMP, **tags):
        with pydicom.config.disable_value_validation():
            return write_dicom(tmp_path / "film", pixels, **({"BitsStored": 12} | tags))

    return write


def coded(value, meaning):
    code = Dataset()
    code.CodeValue, code.CodeMeaning = value, meaning
    return {"ViewCodeSequence": [code]}


UTF_8 = {"SpecificCharacterSet": "ISO_IR 192"}
FRONT_VIEWS = (
    "腰椎正位",
    "頸椎 正面",
    "Поясничный, прямая",
    "COLUMNA FRENTE",
    "LSPINEAP",
    "AP lateral bending",
)


@pytest.mark.parametrize(
    ("tags", "cause"),
    [
        ({"ViewPosition": "AP"}, "front view"),
        ({"ViewPosition": "pa"}, "front view"),
        ({"ViewPosition": "RLO", "PatientOrientation": ["AL", "F"]}, "oblique"),
        (coded("399348003", "Anteroposterior projection"), "front view"),
        (coded("399033003", "de face"), "front view"),
        (coded("R-10206", "?"), "front view"),
        (coded("399356000", "schraeg"), "oblique"),
        (coded("LOCAL7", "postero-anterior"), "front view"),
        (coded("LOCAL8", "lateral oblique"), "oblique"),
        ({"SeriesDescription": "L-SPINE AP"}, "front view"),
        ({"SeriesDescription": "LWS a.p. Mr Secret"}, "front view"),
        ({"ProtocolName": "C_SPINE_OBL"}, "oblique"),
        ({"Modality": "CT"}, "CT image"),
        ({"Modality": None, "SOPClassUID": uid.MRImageStorage}, "MR image"),
        ({"Modality": "SECRET"}, "another modality"),
        ({"Modality": "OT", "ImageType": ["DERIVED", "SECONDARY", "SCREEN SAVE"]}, "screen capture"),
        ({"SeriesDescription": "Dose Report"}, "screen capture"),
        ({"BodyPartExamined": "KNEE", "ViewPosition": "LL"}, "limb"),
        ({"SeriesDescription": "Knee lat"}, "limb"),
        *(({"SeriesDescription": text, **UTF_8}, "front view") for text in FRONT_VIEWS),
        *(({"SeriesDescription": text, **UTF_8}, "oblique") for text in ("腰椎斜位", "LWS schräg")),
    ],
)
def test_what_is_no_lateral_radiograph_is_told_with_its_cause(dicom, tags, cause):
    unfit = probe_image(dicom(**tags)).unfit
    assert cause in unfit and "SECRET" not in unfit.upper()


@pytest.mark.parametrize(
    "tags",
    [
        {},
        {"ViewPosition": "LL", "PatientOrientation": ["L", "F"]},
        {"ViewPosition": "RL", "SeriesDescription": "L-SPINE AP"},
        {"SeriesDescription": "L-SPINE AP/LAT"},
        {"SeriesDescription": "Lat", "ProtocolName": "Spine AP"},
        {"SeriesDescription": "Radiography, paraspinal"},
        coded("399173006", "left lateral"),
        *(
            {"SeriesDescription": text, **UTF_8}
            for text in ("腰椎正侧位", "正面/側面", "LSPINELAT", "Dens lat")
        ),
        {"Modality": "OT", "SOPClassUID": uid.SecondaryCaptureImageStorage, "ConversionType": "DF"},
    ],
)
def test_what_may_be_a_lateral_is_kept(dicom, tags):
    assert probe_image(dicom(**tags)).unfit is None


def test_an_archive_of_slices_and_films_has_one_lateral():
    found = [probe_image(path) for path in (PYDICOM_FILES / "dicomdirtests").glob("[0-9]*/*/*")]
    assert len(found) == 31 and sum(info.unfit is None for info in found) == 1


def test_a_slice_without_pixels_is_passed_over_and_not_refused(dicom):
    assert probe_image(dicom(Modality="CT", SOPClassUID=uid.CTImageStorage, PixelData=None)) is None


def test_burned_in_lettering_is_reported(dicom):
    told = [probe_image(dicom(BurnedInAnnotation=value)).burned_in for value in ("YES", "NO", None)]
    assert told == [True, False, False]


@pytest.mark.parametrize("photometric", ["MONOCHROME1", "MONOCHROME2"])
@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize(
    "raw",
    [{"PresentationIntentType": "FOR PROCESSING"}, {"SOPClassUID": uid.DigitalXRayImageStorageForProcessing}],
)
def test_bone_is_bright_on_an_image_for_processing(dicom, raw, sign, photometric):
    stored = 4095 - RAMP if sign > 0 else RAMP
    path = dicom(stored, PixelIntensityRelationshipSign=sign, PhotometricInterpretation=photometric, **raw)
    assert (read_radiograph(path).pixels == RAMP).all()


def test_an_image_for_presentation_is_shown_as_it_asks(dicom):
    path = dicom(PixelIntensityRelationshipSign=1, PresentationIntentType="FOR PRESENTATION")
    assert (read_radiograph(path).pixels == RAMP).all()


@pytest.mark.parametrize(
    ("first", "last", "photometric"),
    [(0, 39, "MONOCHROME2"), (4095, 4056, "MONOCHROME1"), (39, 0, "MONOCHROME1")],
)
def test_padding_is_black_and_takes_no_greys(dicom, first, last, photometric):
    stored = 2000 + RAMP // 16
    stored[:, :40] = np.linspace(first, last, 40)
    tags = {
        "PixelPaddingValue": first,
        "PixelPaddingRangeLimit": last,
        "PhotometricInterpretation": photometric,
    }
    film = read_radiograph(dicom(stored, **tags))
    greys = render(film.pixels, film.default_window)
    assert greys[:, :40].max() == 0 and np.ptp(greys[:, 40:]) == 255
    preview, _ = read_preview(dicom(stored, **tags, **compressed(uid.JPEG2000Lossless, stored)), 32)
    assert np.ptp(preview[:, 12:]) > 200


def test_signed_padding_is_found(dicom):
    stored = (RAMP // 16).astype(np.int16)
    stored[:8] = np.linspace(-2000, -1900, 128)
    film = read_radiograph(
        dicom(stored, BitsStored=16, PixelPaddingValue=-2000, PixelPaddingRangeLimit=-1900)
    )
    assert np.ptp(film.pixels) == np.ptp(stored[8:])


def code(dicom, secret=SECRET, **tags):
    return probe_image(dicom(**{f"Patient{name}": value for name, value in tags.items()})).patient_code(
        secret
    )


def test_a_patient_has_one_code_for_each_secret(dicom):
    one = code(dicom, ID="17", Name="Roe^Ann", Age="061Y")
    assert one == code(dicom, ID="17 ", Name="ROE^ANN^^", Age="062Y")
    assert one != code(dicom, ID="17", Name="Poe^Bea")
    assert one != code(dicom, b"another secret", ID="17", Name="Roe^Ann")
    born = {"ID": "17", "BirthDate": "19500317"}
    assert code(dicom, Name="Roe^Ann", **born) == code(dicom, Name="Poe^Ann", **born)
    assert code(dicom, ID="17", Name="Anonymous") != code(dicom, ID="18", Name="Anonymous")
    assert code(dicom, ID="TRIAL", Sex="M") != code(dicom, ID="TRIAL", Sex="F")


@pytest.mark.parametrize(
    ("number", "name"),
    [
        ("0000", "Patient^Anonymized"),
        ("", "Anonymous"),
        ("123456", "Doe^John"),
        ("N/A", "XXXX"),
        ("ANONIMO", "Anonymisiert"),
        ("not available", "Unbekannt"),
        (None, None),
    ],
)
def test_a_placeholder_is_nobody(dicom, number, name):
    assert code(dicom, ID=number, Name=name, BirthDate="19000101", Sex="M") is None


def test_the_films_of_one_anonymous_study_are_of_one_person(dicom):
    codes = [
        probe_image(dicom(PatientID="0", StudyInstanceUID=f"1.2.{n}")).patient_code(SECRET) for n in "112"
    ]
    assert codes[0] == codes[1] != codes[2]


@pytest.mark.parametrize(
    ("tags", "attributes"),
    [
        ({"PatientAge": "061Y", "PatientSex": "F"}, {"age": 61, "sex": "female"}),
        ({"PatientAge": "097Y", "PatientSex": "M"}, {"age": 90, "sex": "male"}),
        ({"PatientAge": "030M", "PatientSex": "O"}, {"age": 2}),
        ({"PatientBirthDate": "19500317", "StudyDate": "20110316"}, {"age": 60}),
        ({"PatientAge": "000Y", "PatientBirthDate": "19000101", "StudyDate": "20110316"}, {}),
    ],
)
def test_age_and_sex(dicom, tags, attributes):
    assert probe_image(dicom(**tags)).attributes == attributes


def test_reading_leaves_the_warning_filters_alone(dicom):
    script = """
import pathlib, sys, warnings
import numpy, pydicom, PIL.Image
before = list(warnings.filters)
from spinegui.imaging.reader import read_radiograph
read_radiograph(pathlib.Path(sys.argv[1]))
assert warnings.filters == before
"""
    subprocess.run([sys.executable, "-c", script, dicom()], check=True)


def test_only_the_reading_thread_is_silenced_and_only_while_it_reads(dicom, recwarn, caplog):
    def complain(words):
        warnings.warn(words, stacklevel=1)
        logging.getLogger("pydicom").warning(words)

    probe_image(dicom())
    recwarn.clear()
    with silence():
        complain("within")
        other = threading.Thread(target=complain, args=["beside"])
        other.start()
        other.join()
    complain("after")
    assert [str(each.message) for each in recwarn] == caplog.messages == ["beside", "after"]


@pytest.mark.parametrize(
    "tags",
    [
        *(
            {"SeriesDescription": text}
            for text in ("LWK AP/lateraal", "Columna lumbar AP y L", "Rachis face + P")
        ),
        {"SeriesDescription": "L5-S1 spot", "ProtocolName": "Lumbar AP"},
        {"ViewPosition": "AP", "PatientOrientation": ["A", "F"]},
        {"ViewPosition": "AP", "SeriesDescription": "LWS seitlich"},
    ],
)
def test_where_the_words_are_mixed_the_image_is_kept(dicom, tags):
    assert probe_image(dicom(**tags)).unfit is None


def test_the_front_view_of_a_series_of_two_is_told_by_its_pose(dicom):
    tags = {"SeriesDescription": "L-SPINE AP/LAT", "ViewPosition": "AP", "PatientOrientation": ["L", "F"]}
    assert "front view" in probe_image(dicom(**tags)).unfit


@pytest.mark.parametrize(
    ("tags", "scale"),
    [
        ({"PixelSpacing": [1, 1], "ImagerPixelSpacing": [0.3, 0.3]}, ((0.3, 0.3), "mm at detector")),
        (
            {
                "PixelSpacing": [0.5, 0.5],
                "ImagerPixelSpacing": [0.3, 0.3],
                "PixelSpacingCalibrationType": "GEOMETRY",
            },
            ((0.3, 0.3), "mm at detector"),
        ),
        ({"PixelSpacing": [0.25, 0.25], "ImagerPixelSpacing": [0.3, 0.3]}, ((0.25, 0.25), "mm")),
        ({"PixelSpacing": [1, 1]}, ((1, 1), "px")),
    ],
)
def test_a_spacing_that_cannot_be_true_is_not_taken(dicom, tags, scale):
    info = probe_image(dicom(**tags))
    assert (info.spacing, info.unit) == scale
