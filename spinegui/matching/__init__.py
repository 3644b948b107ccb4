"""The search engine: from outlines to samples, from samples to an index, from a probe to a ranking.

docs/method.md gives the formulas.
"""

from spinegui.matching.alignment import Alignment, align
from spinegui.matching.index import INDEX_VERSION, ShapeIndex
from spinegui.matching.precompilation import warm_up
from spinegui.matching.probe import Probe
from spinegui.matching.procrustes import superimpose
from spinegui.matching.ranking import Ranking, search
from spinegui.matching.sampling import SAMPLES, describe
from spinegui.matching.scoring import score

__all__ = [
    "INDEX_VERSION",
    "SAMPLES",
    "Alignment",
    "Probe",
    "Ranking",
    "ShapeIndex",
    "align",
    "describe",
    "score",
    "search",
    "superimpose",
    "warm_up",
]
