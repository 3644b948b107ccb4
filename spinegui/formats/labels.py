"""What a label says of the thing it names: a vertebral body, something else, or perhaps something else."""

import re
import unicodedata
from collections import Counter
from functools import lru_cache

from spinegui.formats.found import Found
from spinegui.formats.json_values import tally
from spinegui.formats.levels import split_level
from spinegui.records import LEVELS, Note


def _any_of(words: str, unspaced: str = "") -> re.Pattern[str]:
    """Match any of the words, also in the plural. `unspaced` are of languages that do not part their words."""
    choices = [rf"(?<![^\W\d_])({'|'.join(words.split())})(e?s|e?n|e|ы|и)?(?![^\W\d_])", *unspaced.split()]
    return re.compile("|".join(choices))


_OTHER = _any_of(
    "disc disk ivd intervertebral screw rod cage implant hardware plate wire prosthesis femoral femur hip "
    "acetabulum pelvis ilium iliac coccyx rib sternum clavicle scapula skull occiput mandible hyoid spinous "
    "spinosus process pedicle lamina facet arch foramen foramina canal cord thecal aorta trachea marker ruler "
    "background text ignore scale fh lung heart diaphragm aac bandscheibe schraube implantat dornfortsatz "
    "femurkopf hüftkopf disque fémorale épineuse disco dischi tornillo parafuso vite espinosa spinoso "
    "tussenwervelschijf диск винт имплант отросток",
    "femoralhead pediclescrew spinousprocess 椎间盘 椎间隙 椎間板 椎間盤 추간판 디스크 螺钉 スクリュー 나사 股骨头 "
    "大腿骨 棘突 극돌기 椎弓 椎管",
)
_DOUBTFUL = _any_of(
    "osteophyte osteophyt spondylophyt syndesmophyte spur endplate cement calcification stenosis sp sacrum column "
    "kreuzbein sakrum deckplatte grundplatte ostéophyte osteofito osteófito osteofita sacro остеофит крестец",
    "骨赘 骨贅 骨棘 骨刺 골극 骶骨 仙骨 终板 終板",
)
_QUALIFIED = _any_of("with without no non w/o")
_BODY = _any_of("vertebra vertebral body")


def _words(label: str) -> str:
    return unicodedata.normalize("NFKC", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", label)).lower()


def _joins_two_levels(label: str) -> bool:
    """Whether a label names two neighbouring levels, as that of a disc does: `L4-L5`, `L4/5` or `L5S1`."""
    upper, rest = split_level(re.sub(r"(?<=\d)(?=[A-Za-z]\d)", "-", label))
    if upper not in LEVELS[:-1]:
        return False
    lower = LEVELS[LEVELS.index(upper) + 1]
    return split_level(rest)[0] == lower or bool(
        re.search(rf"\d\s*[-/–]\s*{lower[1:]}$", label) and lower[1:] != "1"
    )


@lru_cache(maxsize=1024)
def names_something_else(label: str) -> bool:
    """Whether a label names no vertebral body, as `disc`, `L4 screw` and `L1-L2` do. `L4 with screw` names one."""
    words = _words(label)
    thing, qualified = _OTHER.search(words), _QUALIFIED.search(words)
    if thing and not (qualified and qualified.start() < thing.start()):
        return not re.search(r"end[\s_-]plate|excluded", words)
    return _joins_two_levels(label)


@lru_cache(maxsize=1024)
def doubt_of(label: str) -> str | None:
    """Say why a label may not name a body, if so. `osteophyte` may name the spur alone, or a body that has one."""
    words = _words(label).replace("end plate", "endplate")
    is_body = _QUALIFIED.search(words) or (_BODY.search(words) and not re.search("column|endplate", words))
    if _DOUBTFUL.search(words) and not is_body:
        return f"Its label, {label}, may not name a vertebral body."
    return None


def judge_labels(found: Found) -> None:
    """Pass over the shapes whose label names something else, and doubt those whose label may."""
    others: Counter[str] = Counter()
    kept = []
    for shape in found.shapes:
        if shape.level and not shape.review:
            if names_something_else(shape.level):
                others[shape.level] += 1
                continue
            shape.doubt = shape.doubt or doubt_of(shape.level)
        kept.append(shape)
    if others:
        cause = f"Labels that name no vertebral body: {tally(others)}."
        found.notes.append(Note("passed over", str(found.shapes[0].film.origin), cause))
        found.shapes = kept
        found.drop_empty_films()
