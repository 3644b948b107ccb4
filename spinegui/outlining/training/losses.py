"""How wrong a network's answers to a batch of samples are."""

import torch
from torch import Tensor
from torch.nn import functional

from spinegui.outlining import layout

Batch = dict[str, Tensor]

_OFFSETS = torch.from_numpy(
    (layout.cell_centres((layout.CORNER_CROP,) * 2, 1) - layout.CORNER_PLACE) / layout.CORNER_DEPTH
)
"""Of each pixel of a corner's crop from the corner, in depths."""
_EMPHASIS = 0.4 + 2 * torch.exp(-(((_OFFSETS - 0.04 - 0.08j).abs() / 0.3) ** 2))
_ALONG = torch.stack([(_OFFSETS * turn).real for turn in (1, 0.87 + 0.5j, 0.57 + 0.82j)])
_ALONG.clamp_(max=0.42)[:, (_OFFSETS.imag > 0.25) | (_OFFSETS.real < -0.15)] = -0.3
"""How far each pixel near the corner lies along the ways that spurs grow: forwards, and more and more upwards."""
_WALL = (_OFFSETS.imag > 0.1) & (_OFFSETS.imag < 0.36) & (_OFFSETS.real > -0.3)
"""The wall under the corner, from which a spur is measured."""


def finder_loss(outputs: list[Tensor], batch: Batch) -> dict[str, Tensor]:
    said, right = outputs[0].float().permute(0, 2, 3, 1), batch["answers"].permute(0, 2, 3, 1)
    core = functional.binary_cross_entropy_with_logits(
        said[..., layout.CORE], right[..., layout.CORE], batch["counted"] * (1 + right[..., layout.CORE])
    )
    inside = batch["inside"] > 0
    said, right, weights = said[inside], right[inside], batch["inside"][inside]
    weights = weights / (weights.sum() + 1)
    misses = functional.smooth_l1_loss(said, right, reduction="none", beta=0.05)
    logits = functional.binary_cross_entropy_with_logits(said, right.clamp(0, 1), reduction="none")
    kinds = functional.cross_entropy(
        said[:, layout.KIND],
        right[:, layout.KIND.start].long(),
        reduction="none",
        ignore_index=-1,
        label_smoothing=0.02,
    )
    return {
        "core": 14 * core,
        "box": weights
        @ (
            misses[:, layout.OFFSET].sum(1) + 1.5 * misses[:, layout.SIZE].sum(1) + 2 * misses[:, layout.TILT]
        ),
        "pose": 0.5 * weights @ logits[:, layout.RIGHT : layout.INVERTED + 1].sum(1),
        "kind": 0.5 * weights @ kinds,
    }


def outliner_loss(outputs: list[Tensor], batch: Batch) -> dict[str, Tensor]:
    mask, heat, verdicts = (output.float() for output in outputs)
    whole = (batch["verdict"] == layout.WHOLE).float()
    whole /= whole.sum() + 1e-3
    # The logit is the distance from the edge, near enough, so it can be interpolated between pixels.
    logits = functional.interpolate(layout.MASK_GAIN * mask, scale_factor=2.0, mode="bilinear")[:, 0]
    # The front, where the spurs are, counts double.
    emphasis = torch.sigmoid((torch.arange(layout.CROP) - 0.6 * layout.CROP) / 4) + 1
    edge = functional.binary_cross_entropy_with_logits(
        logits, batch["mask"], emphasis * batch["counted"], reduction="none"
    )
    shares = heat.flatten(2).softmax(2).view(heat.shape)
    places = (torch.arange(heat.shape[2]) + 0.5) * layout.STRIDE
    corners = torch.stack([shares.sum(2) @ places, shares.sum(3) @ places], dim=2)
    return {
        "mask": 30 * whole @ edge.mean((1, 2)),
        "corners": 0.12 * whole @ (corners - batch["corners"]).abs().mean((1, 2)),
        "verdict": 0.6 * functional.cross_entropy(verdicts[layout.VERDICT].mean((2, 3)), batch["verdict"]),
    }


def corner_loss(outputs: list[Tensor], batch: Batch) -> dict[str, Tensor]:
    logits = _corner_logits(outputs)
    weights = batch["weight"][:, None]
    edge = functional.binary_cross_entropy_with_logits(logits, batch["mask"], weights[..., None] * _EMPHASIS)
    said, right = _reach(logits.detach() > 0), _reach(batch["mask"] > 0.5)
    # A long spur may be further out and still be the same spur.
    allowed = 0.035 + 0.3 * (torch.minimum(said, right) - batch["plain"][:, None]).clamp(0).amax(1)
    wall_error = (((logits.detach() > 0).float() - batch["mask"]).abs() * _WALL).sum((1, 2))
    wall_error /= _WALL.any(1).sum() * layout.CORNER_DEPTH
    wrong = torch.sigmoid((torch.maximum((said - right).abs().amax(1), wall_error) - allowed) / 0.006)
    wrong = torch.maximum(wrong, batch["hidden"])
    # So that a tip counts for more than its few pixels.
    soft = _soft_reach(functional.logsigmoid(4 * logits)), _soft_reach(batch["mask"].log())
    return {
        "mask": 30 * edge,
        "tip": 5 * (weights * functional.smooth_l1_loss(*soft, reduction="none", beta=0.01)).mean(),
        "wrong": 0.8 * functional.binary_cross_entropy_with_logits(outputs[1].float().mean((1, 2, 3)), wrong),
    }


def _corner_logits(outputs: list[Tensor]) -> Tensor:
    return layout.MASK_GAIN * functional.pixel_shuffle(outputs[0].float(), 2)[:, 0]


def _reach(masks: Tensor) -> Tensor:
    """(n, 3): how far the bone of (n, h, w) masks reaches along each of `_ALONG`."""
    return torch.where(masks[:, None], _ALONG, -0.3).amax((2, 3))


def _soft_reach(log_shares: Tensor) -> Tensor:
    """As `_reach`, by a soft maximum, from the logarithm of each pixel's share of bone."""
    return (40 * _ALONG + log_shares[:, None].clamp(min=-60)).flatten(2).logsumexp(2) / 40
