"""The three networks, described once and run by two builders: one computes in PyTorch, one writes ONNX."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Protocol

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper
from torch import Tensor, nn
from torch.nn import functional

from spinegui.errors import InputError
from spinegui.outlining import layout


class Builder(Protocol):
    def conv(
        self, name: str, x: Any, width: int, size: int = 3, stride: int = 1, last: bool = False
    ) -> Any: ...
    def relu(self, x: Any) -> Any: ...
    def add(self, x: Any, y: Any) -> Any: ...
    def doubled(self, x: Any) -> Any: ...


Design = Callable[[Builder, Any], list[Any]]

_KERNEL_SPREAD = 0.07
"""The root mean square of a normalised layer's weights, about as training leaves it. It sets the size of a step."""


def finder(b: Builder, x: Any) -> list[Any]:
    """(n, 1, h, w), both multiples of 32, to the channels of `layout` at a quarter of that size."""
    x = b.relu(b.conv("stem", x, 16, 5, 2))
    stages = _descend(b, x, ((32, 1), (64, 2), (128, 2), (160, 1)))
    return [b.conv("answers", _ascend(b, stages, (128, 64, 48))[-1], layout.FINDER_CHANNELS, 1, last=True)]


def outliner(b: Builder, x: Any) -> list[Any]:
    """(n, 1, 128, 128) to the mask at half that size, the corners' heat at a quarter, and verdicts."""
    x = b.relu(b.conv("stem", x, 24, 5, 2))
    stages = [x, *_descend(b, x, ((48, 1), (80, 2), (128, 2)))]
    *_, middle, fine = _ascend(b, stages, (80, 48, 24))
    return [
        b.conv("mask", fine, 1, last=True),
        b.conv("corners", middle, 4, 1, last=True),
        b.conv("verdicts", stages[-1], 3, 1, last=True),
    ]


def corner(b: Builder, x: Any) -> list[Any]:
    """(n, 2, 96, 96) to the mask, four pixels a cell, and the odds that its tip is wrong."""
    x = b.relu(b.conv("stem", x, 24, 5, 2))
    stages = [x, *_descend(b, x, ((40, 1), (64, 2), (96, 1)))]
    coarse, _, fine = _ascend(b, stages, (64, 40, 16))
    verdict = b.relu(b.conv("judge", coarse, 32, stride=2))
    return [b.conv("mask", fine, 4, last=True), b.conv("wrong", verdict, 1, 1, last=True)]


def _descend(b: Builder, x: Any, stages: tuple[tuple[int, int], ...]) -> list[Any]:
    """Each stage halves the size, and has so many channels and residual blocks."""
    outputs = []
    for n, (width, blocks) in enumerate(stages):
        x = b.relu(b.conv(f"down{n}", x, width, stride=2))
        for block in range(blocks):
            inner = b.relu(b.conv(f"block{n}{block}a", x, width))
            x = b.relu(b.add(b.conv(f"block{n}{block}b", inner, width), x))
        outputs.append(x)
    return outputs


def _ascend(b: Builder, stages: list[Any], widths: tuple[int, ...]) -> list[Any]:
    x, outputs = stages[-1], []
    for n, (skipped, width) in enumerate(zip(stages[-2::-1], widths, strict=True)):
        x = b.relu(b.add(b.conv(f"skip{n}", skipped, width, 1), b.doubled(b.conv(f"up{n}", x, width, 1))))
        outputs.append(x := b.relu(b.conv(f"merge{n}", x, width)))
    return outputs


class Network(nn.Module):
    """A design in PyTorch. A new one has batch normalisation; one read from a model has it folded in."""

    def __init__(self, design: Design, stored: bytes | None = None) -> None:
        super().__init__()
        self.design = design
        self.layers = nn.ModuleDict()
        self._fresh, self._unfolding = stored is None, False
        with torch.no_grad():
            self(torch.zeros(2, layout.INPUTS[design.__name__], 64, 64))
        if stored is None and "answers" in self.layers:  # Few cells are the core of a body.
            self.layers["answers"].bias.data[layout.CORE] = -3
        if stored is not None:
            weights = {
                each.name: numpy_helper.to_array(each)
                for each in onnx.load_from_string(stored).graph.initializer
            }
            try:
                self.layers.load_state_dict(
                    {name: torch.tensor(weights[name]) for name in self.layers.state_dict()}
                )
            except (KeyError, RuntimeError):
                raise InputError(
                    "This model has networks of another design, which cannot be taught."
                ) from None
        self.to(memory_format=torch.channels_last)

    @torch.no_grad()
    def unfold(self, pictures: Tensor) -> None:
        """Gives a stored network its batch normalisation back, as it is for these pictures. No answer changes."""
        self._unfolding = True
        self(pictures)
        self._unfolding = False

    def forward(self, pictures: Tensor) -> list[Tensor]:
        return self.design(self, pictures.contiguous(memory_format=torch.channels_last))

    def conv(
        self, name: str, x: Tensor, width: int, size: int = 3, stride: int = 1, last: bool = False
    ) -> Tensor:
        if name not in self.layers:
            plain = last or not self._fresh
            layer = nn.Conv2d(x.shape[1], width, size, stride, size // 2, bias=plain)
            gain = 0.2 if name.endswith("b") else 1  # A block starts near the identity.
            self.layers[name] = layer if plain else _normalised(layer, gain, 0)
        if self._unfolding and not last:
            self.layers[name] = _unfolded(self.layers[name], x)
        return self.layers[name](x)

    def relu(self, x: Tensor) -> Tensor:
        return x.relu_()

    def add(self, x: Tensor, y: Tensor) -> Tensor:
        return x.add_(y)

    def doubled(self, x: Tensor) -> Tensor:
        return functional.interpolate(x, scale_factor=2.0)

    def to_onnx(self) -> bytes:
        return _Graph(self).serialised()


def _normalised(layer: nn.Module, gain: Tensor | float, shift: Tensor | float) -> nn.Sequential:
    """Follows a convolution with batch normalisation, after which its channels have this spread and mean."""
    norm = nn.BatchNorm2d(len(layer.get_parameter("weight")), momentum=0.03)
    norm.weight.data[:], norm.bias.data[:] = gain, shift
    return nn.Sequential(layer, norm)


def _unfolded(layer: Any, x: Tensor) -> nn.Sequential:
    """Makes of a plain convolution a normalised one that gives the same for `x`."""
    variance, mean = torch.var_mean(layer(x), (0, 2, 3), correction=0)
    layer.weight *= _KERNEL_SPREAD / (layer.weight.square().mean((1, 2, 3), keepdim=True).sqrt() + 1e-9)
    layer.bias = None
    unfolded: Any = _normalised(layer, variance.sqrt(), mean)
    unfolded[1].running_var, unfolded[1].running_mean = torch.var_mean(layer(x), (0, 2, 3), correction=0)
    return unfolded


class _Graph:
    """Writes a network as ONNX, with its weights in 16 bits."""

    def __init__(self, network: Network) -> None:
        self._network = network
        self._nodes: list[onnx.NodeProto] = []
        self._weights = [numpy_helper.from_array(np.array([1, 1, 2, 2], np.float32), "twice")]

    def serialised(self) -> bytes:
        def tensor(name: str) -> onnx.ValueInfoProto:
            return helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, [None] * 4)

        outputs = [tensor(name) for name in self._network.design(self, "pictures")]
        graph = helper.make_graph(
            self._nodes, self._network.design.__name__, [tensor("pictures")], outputs, self._weights
        )
        return helper.make_model(
            graph, ir_version=8, opset_imports=[helper.make_opsetid("", 17)]
        ).SerializeToString()

    def conv(self, name: str, x: str, width: int, size: int = 3, stride: int = 1, last: bool = False) -> str:
        layer: Any = self._network.layers[name]
        if isinstance(layer, nn.Sequential):
            conv, norm = layer
            parts = nn.utils.fuse_conv_bn_weights(
                conv.weight, None, norm.running_mean, norm.running_var, norm.eps, norm.weight, norm.bias
            )
        else:
            parts = layer.weight, layer.bias
        inputs = []
        for part, values in zip(("weight", "bias"), parts, strict=True):
            self._weights.append(
                numpy_helper.from_array(values.detach().contiguous().half().numpy(), f"{name}.{part}")
            )
            inputs.append(self._node("Cast", [f"{name}.{part}"], to=onnx.TensorProto.FLOAT))
        return self._node(
            "Conv", [x, *inputs], kernel_shape=[size] * 2, strides=[stride] * 2, pads=[size // 2] * 4
        )

    def relu(self, x: str) -> str:
        return self._node("Relu", [x])

    def add(self, x: str, y: str) -> str:
        return self._node("Add", [x, y])

    def doubled(self, x: str) -> str:
        return self._node(
            "Resize", [x, "", "twice"], coordinate_transformation_mode="asymmetric", nearest_mode="floor"
        )

    def _node(self, kind: str, inputs: list[str], **attributes: Any) -> str:
        self._nodes.append(helper.make_node(kind, inputs, [name := f"value{len(self._nodes)}"], **attributes))
        return name
