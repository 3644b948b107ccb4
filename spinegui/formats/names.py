"""Names of films, from file names as any system writes them."""

import re
import unicodedata
from pathlib import Path

_ENDING = re.compile(
    r"(?<=.)\.(dcm|dicom|dic|ima|png|jpe?g|jp2|tiff?|bmp|gif|webp|json|txt|csv|tsv|xlsx)$", re.I
)
_MASK_AFFIX = re.compile(
    r"^(mask|label|seg|gt)([ _.-]|(?=\d))|[ _.-](masks?|labels?|seg|segmentation|gt)$", re.I
)
_IMAGE_AFFIX = re.compile(r"^(image|img|xray)([ _.-]|(?=\d))|[ _.-](image|img|xray|0000)$", re.I)
_ROBOFLOW_COPY = re.compile(r"(.+?)(_(png|jpe?g|bmp|tiff?|webp))?\.rf\.[0-9a-z]{20,32}", re.I)
_ANNOTATION_FOLDER = re.compile(
    r"(?<![^ _-])(masks?|labels?|annotations?|segmentation(s|class|object)?|seg|gt)(?=(Tr|Ts)?$)", re.I
)


def file_name(reference: str) -> str:
    """Give the last part of a path with either kind of slash."""
    return reference.replace("\\", "/").rpartition("/")[2]


def film_name(reference: str) -> str:
    """Give a file's name without its ending. The last part of `1.2.840.5` is no ending."""
    return unicodedata.normalize("NFC", _ENDING.sub("", file_name(reference)))


def comparable_name(name: str) -> str:
    """Fold a name, so that those that Windows or macOS would take for the same file are equal."""
    return unicodedata.normalize("NFC", name).casefold()


def is_annotation_folder(name: str) -> bool:
    """Whether a folder is named as `masks`, `labels`, `labelsTr`, `SegmentationClass` and their like."""
    return bool(_ANNOTATION_FOLDER.search(name))


def image_folder(name: str) -> str:
    """Name the twin of an annotation folder: `train_images` for `train_masks`, and `imagesTr` for `labelsTr`."""
    return _ANNOTATION_FOLDER.sub("images", name)


def film_of_image(path: Path) -> str:
    """Give the name of the film that an image shows: `a` for `img_a.png`, and for nnU-Net's `a_0000.png`."""
    return _IMAGE_AFFIX.sub("", film_name(path.name))


def film_of_mask(path: Path) -> str:
    """Give the name of the film that a mask belongs to: `a` for `a_mask.png` or `mask_a.png`."""
    return _MASK_AFFIX.sub("", film_name(path.name))


def is_named_as_mask(path: Path) -> bool:
    return film_of_mask(path) != film_name(path.name) or is_annotation_folder(path.parent.name)


def copied_film(film: str) -> str | None:
    """Give the name of the film that Roboflow has copied, if it has: `a` for `a_png.rf.HASH`."""
    match = _ROBOFLOW_COPY.fullmatch(film) if ".rf." in film else None
    return match[1] if match else None


def is_buu_front_view(film: str) -> bool:
    """Whether a film is a front view of BUU-LSPINE, whose names tell it by their last digit, as in 0001-F-037Y0."""
    return film.endswith("Y0") and bool(re.fullmatch(r"\d+-[FM]-\d+Y0", film))
