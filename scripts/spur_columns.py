"""The bodies that the networks are trained on, with how far each anterior corner reaches beyond the body's box.

`scripts/fit_spurs.py` fits to them too. Here a lip grades into a spur, with no gap between the two.
"""

import numpy as np

from scripts.spur_outlines import SpurredOutlines
from spinegui.geometry.outlines import as_complex, unit
from spinegui.geometry.rings import evenly, smoothed
from spinegui.records import Array
from spinegui.simulation.column import PLACES, Vertebra, stack_column

_MIDDLES = [PLACES[level] for level in ("C5", "C5", "C5", "T3", "T8", "T12", "L3", "L3")]
_ROUNDING = (0.012, 0.008)
"""By so much a plain upper and lower corner stay behind their box's, in depths. A lower one is more of a lip."""


def simulate_columns(count: int, rng: np.random.Generator) -> SpurredOutlines:
    """Makes short columns until they have so many bodies, each rounded a little, as by tracing."""
    vertebrae: list[Vertebra] = []
    while len(vertebrae) < count:
        vertebrae += stack_column(rng.choice(_MIDDLES), 2, np.zeros(2), rng)[1]
    rings, boxes, reaches = [], [], []
    for each in vertebrae[:count]:
        ring, box = (
            as_complex((points - each.body.centre) @ each.body.axes.T) / each.body.depth
            for points in (each.outline, each.box)
        )
        rings.append(smoothed(evenly(ring, 256), rng.uniform(0.5, 2)))
        boxes.append(box)
        reaches.append([_reach(ring, box), _reach(ring.conj(), box[::-1].conj())])
    lengths = np.add(reaches, _ROUNDING).clip(0)
    return SpurredOutlines(np.array(rings), np.array(boxes), lengths, np.full((count, 2), np.nan))


def _reach(ring: Array, box: Array) -> float:
    """Gives how far a ring reaches beyond the upper anterior corner of its box."""
    points, wall = ((each - box[1]) / unit(box[1] - box[0]) for each in (ring, box[2]))
    ahead = points.real - points.imag.clip(0) * wall.real / wall.imag
    rise = -points.imag
    # Behind the corner, a rise is ever more likely to be the endplate's own.
    reach = np.where(ahead > 0, np.hypot(ahead, rise.clip(0)), np.where(rise > 0, rise + ahead / 2, ahead))
    return float(reach[(ahead > -0.15) & (points.imag < 0.4 * wall.imag)].max(initial=-1))
