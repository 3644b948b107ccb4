"""How wrong a network's answers to a batch of samples are."""

import torch
from torch import Tensor
from torch.nn import functional

from spinegui.outlining import layout

Batch = dict[str, Tensor]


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
    outlined, cornered = (batch["known"] / (batch["known"].sum(0) + 1e-3)).T
    # The logit is the distance from the edge, near enough, so it can be interpolated between pixels.
    logits = functional.interpolate(layout.MASK_GAIN * mask, scale_factor=2.0, mode="bilinear")[:, 0]
    # The front, where the spurs are, counts double.
    emphasis = torch.sigmoid((torch.arange(layout.CROP) - 0.6 * layout.CROP) / 4) + 1
    edge = functional.binary_cross_entropy_with_logits(logits, batch["mask"], emphasis, reduction="none")
    shares = heat.flatten(2).softmax(2).view(heat.shape)
    places = (torch.arange(heat.shape[2]) + 0.5) * layout.STRIDE
    corners = torch.stack([shares.sum(2) @ places, shares.sum(3) @ places], dim=2)
    return {
        "mask": 30 * outlined @ edge.mean((1, 2)),
        "corners": 0.12 * cornered @ (corners - batch["corners"]).abs().mean((1, 2)),
        "verdict": 0.6 * functional.cross_entropy(verdicts[layout.VERDICT].mean((2, 3)), batch["verdict"]),
    }
