"""Whether a DICOM header shows that its image is no lateral radiograph of a spine.

No cause quotes the header, since a free text may name the patient.
"""

import re
from collections.abc import Iterator

from pydicom import Dataset

from spinegui.imaging.dicom_values import sop_class, text, values

_RADIOGRAPHY = {"", "CR", "DX", "DR", "RG", "XR", "RF", "DF", "XA", "BMD", "DXA", "OT", "SC", "XC"}
"""With the modalities under which scanned, photographed and converted films are filed."""
_OTHER_IMAGES = {
    "CT": "a CT image",
    "MR": "an MR image",
    "US": "an ultrasound image",
    "PT": "a PET image",
    "NM": "a nuclear medicine image",
    "MG": "a mammogram",
    "SEG": "a segmentation",
}
_SCREEN = re.compile(r"SCREEN[ _]?(SAVE|SHOT|CAPTURE)|DOSE[ _]?(REPORT|INFO|SUMMARY|RECORD|SHEET)")
_LIMBS = {
    *("HAND", "FINGER", "THUMB", "WRIST", "FOREARM", "ELBOW", "HUMERUS", "ARM", "SHOULDER"),
    *("FOOT", "TOE", "CALCANEUS", "ANKLE", "KNEE", "PATELLA", "LEG", "THIGH", "FEMUR", "EXTREMITY"),
}

_LATERAL, _FRONT, _OBLIQUE, _AXIAL = "a lateral", "a front view", "an oblique view", "an axial view"

# PS3.16 CID 4010, by the SNOMED CT code and by the SNOMED RT code that older files have.
_CODES = {
    _LATERAL: "399067008 R-102CD 399173006 R-10236 399198007 R-10232 399352003 R-10228 399260004 R-10224 "
    "30730003 G-A145",
    _FRONT: "399033003 R-10202 399348003 R-10206 272479007 R-40888 R-10214 399242004 R-102C6 399272005 R-102C5",
    _OBLIQUE: "399182000 R-102C1 399160007 R-10204 399312000 R-10208 399059000 R-10216 399135007 R-10220 "
    "399356000 R-40985 R-10218 399006002 R-10212 399038007 R-10210 399184004 R-10238 399236003 R-10234 "
    "260427002 R-40783 260426006 R-40782 399099002 R-10230 399368009 R-10226 399225005 R-10250 "
    "399288005 R-10248 399351005 R-102C7 399316002 R-102C8",
    _AXIAL: "399061009 R-10241 399162004 R-10242 399196006 R-10244 399004004 R-10246 399132005 R-10252 "
    "399325008 R-10254 399255003 R-10256 399360002 R-10257 399335002 R-102C4 399071006 R-102C3 "
    "399110001 R-102C2 260499007 R-40810",
}
_VIEW_OF_CODE = {code: view for view, codes in _CODES.items() for code in codes.split()}

_WORDS = {
    view: re.compile(rf"(?:(?<![A-Z])|(?<=SPINE))(?:{words})(?![A-Z])|{other_scripts}")
    for view, (words, other_scripts) in {
        # Lateral bending is seen from the front.
        _LATERAL: (
            r"LAT(ERALE?)?(?!.?BEND)|LL|RL|SAG(ITTAL)?|PROFIL[A-Z]*|PERFIL|SEITL[A-Z]*|FLEX(ION)?|EXT(ENSION)?"
            r"|SWIMMERS?",
            r"[侧側][位面]|[前后後]屈|측면|\bБОК",
        ),
        _FRONT: (
            r"A[.-]?P|P[.-]?A|FRONTALE?|CORONAL|FACE|FRENTE|ANT(ERO|ERIOR)?.?POST(ERIOR)?|POSTERO.?ANTERIOR"
            r"|ODONTOID|DENS|OPEN.?MOUTH|FERGUSON",
            r"正[位面]|[开開]口位|정면|\bПРЯМ",
        ),
        _OBLIQUE: (r"OBL[A-Z]*|[LR][APL]O|SCHR(Ä|AE)G", r"斜位|\bКОС[АО]"),
    }.items()
}


def why_unfit(header: Dataset) -> str | None:
    """None for a lateral, and for a radiograph whose header does not tell its view."""
    modality = text(header, "Modality")
    if modality in ("", "OT"):
        modality = next((name for name in _OTHER_IMAGES if f"{name} IMAGE" in sop_class(header)), modality)
    if modality not in _RADIOGRAPHY:
        return f"It is {_OTHER_IMAGES.get(modality, 'an image of another modality')}, not a radiograph."
    if _SCREEN.search(f"{text(header, 'ImageType')} {text(header, 'SeriesDescription')}"):
        return "It is a screen capture, not a radiograph."
    if (text(header, "BodyPartExamined") or text(header, "SeriesDescription").partition(" ")[0]) in _LIMBS:
        return "It is a radiograph of a limb, not of the spine."
    view = next(filter(None, _stated_views(header)), _LATERAL)
    return None if view == _LATERAL else f"It is {view}, not a lateral."


def _stated_views(header: Dataset) -> Iterator[str | None]:
    """What each element says, the most dependable first."""
    codes = values(header, "ViewCodeSequence")
    yield from (_VIEW_OF_CODE.get(text(code, "CodeValue")) for code in codes)
    yield _named_view(text(header, "ViewPosition"))
    yield from (_named_view(text(code, "CodeMeaning")) for code in codes)
    for keyword in ("SeriesDescription", "AcquisitionDeviceProcessingDescription", "ProtocolName"):
        yield _named_view(text(header, keyword))


def _named_view(description: str) -> str | None:
    """A text that names a lateral among several views, as "AP and LAT" does, may be the lateral's."""
    if re.search("LATERAL.OBLIQUE", description):
        return _OBLIQUE
    return next((view for view in (_LATERAL, _OBLIQUE, _FRONT) if _WORDS[view].search(description)), None)
