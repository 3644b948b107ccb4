"""Whether a DICOM header shows that its image is no lateral radiograph of a spine.

No cause quotes the header, since a free text may name the patient.
"""

import re
from collections.abc import Iterator

from pydicom import Dataset

from spinegui.imaging.dicom.elements import orientation, sop_class, text, values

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
_SEVERAL = "one of several views"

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
            r"LAT(ERAA?L[A-Z]*)?(?!.?BEND)|LL|RL|SAG(ITTAL)?|PROFIL[A-Z]*|PERFIL|SEITL[A-Z]*|FLEX(ION)?|EXT(ENSION)?"
            r"|SWIMMERS?|ZIJ[A-Z]*|BOCZN[A-Z]*|SIDA|SIVU",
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
_JOINED = r"(?: ?[/+&] ?| (?:AND|UND|ET|EN|Y|E|I|OG|OCH|JA|VE) )"
_LISTED = re.compile(
    rf"\b(?:A\.?P|P\.?A|FACE|FRENTE|FRONTALE?)\.?{_JOINED}(?!(?:AP|PA)\b)[A-Z]|\bL{_JOINED}AP\b"
)
"""A front view and another, in whatever word or letter."""


def why_unfit(header: Dataset) -> str | None:
    """Say why the image is no lateral of a spine. None unless all that the header says agrees on that."""
    modality = text(header, "Modality")
    if modality in ("", "OT"):
        modality = next((name for name in _OTHER_IMAGES if f"{name} IMAGE" in sop_class(header)), modality)
    if modality not in _RADIOGRAPHY:
        return f"It is {_OTHER_IMAGES.get(modality, 'an image of another modality')}, not a radiograph."
    if _SCREEN.search(f"{text(header, 'ImageType')} {text(header, 'SeriesDescription')}"):
        return "It is a screen capture, not a radiograph."
    if (text(header, "BodyPartExamined") or text(header, "SeriesDescription").partition(" ")[0]) in _LIMBS:
        return "It is a radiograph of a limb, not of the spine."
    stated = [view for view in _stated_views(header) if view]
    # Seen from the front, a text that lists several views settles nothing.
    if orientation(header) in ("LF", "RF"):
        stated = [view for view in stated if view != _SEVERAL]
    # Where the words are mixed the image comes in, and outlining tells from the picture whether it is a lateral.
    if not stated or _LATERAL in stated or _SEVERAL in stated or _is_lateral_pose(header):
        return None
    return f"It is {stated[0]}, not a lateral."


def _is_lateral_pose(header: Dataset) -> bool:
    """Whether PatientOrientation has the patient's front or back, and the head or feet, along the image's sides."""
    return sorted(text(header, "PatientOrientation").split()) in (
        ["A", "F"],
        ["A", "H"],
        ["F", "P"],
        ["H", "P"],
    )


def _stated_views(header: Dataset) -> Iterator[str | None]:
    """Give the view that each element names, the most dependable first."""
    for code in values(header, "ViewCodeSequence"):
        yield _VIEW_OF_CODE.get(text(code, "CodeValue")) or _named_view(text(code, "CodeMeaning"))
    yield _named_view(text(header, "ViewPosition"))
    yield _named_view(series := text(header, "SeriesDescription"))
    yield _named_view(text(header, "AcquisitionDeviceProcessingDescription"))
    # A protocol is named for the first view of a whole examination, so it counts against no described series.
    protocol = _named_view(text(header, "ProtocolName"))
    if not series or protocol in (_LATERAL, _SEVERAL):
        yield protocol


def _named_view(description: str) -> str | None:
    """Give the view that a text names, or `_SEVERAL` for one such as "AP/LAT" or "AP y L"."""
    if re.search("LATERAL.OBLIQUE", description):
        return _OBLIQUE
    views = [view for view, words in _WORDS.items() if words.search(description)]
    if _LATERAL in views:
        return _SEVERAL if len(views) > 1 else _LATERAL
    if views == [_FRONT] and _LISTED.search(description):
        return _SEVERAL
    return views[-1] if views else None
