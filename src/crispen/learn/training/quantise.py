"""The int8 form of a U-Net: bytes in, bytes out, channels last throughout, as processors run it fastest."""

import copy
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import onnx
import torch
from torch import Tensor, nn
from torch.nn import functional as F

import crispen.runtime.onnx_backend  # noqa: F401  (turns telemetry off before ONNX Runtime loads)
from crispen.learn.nets.unet import UNet


def _pixel_major(weights: Tensor, factor: int) -> Tensor:
    """Reorder output channels from PyTorch's (colour, row, column) to (row, column, colour)."""
    return weights.unflatten(0, (-1, factor**2)).transpose(0, 1).flatten(0, 1).contiguous()


def _spread(x: Tensor, factor: int) -> Tensor:
    """Pixel shuffle of one channels-last picture, which moves whole runs of memory."""
    _, height, width, depth = x.shape
    return (
        x.reshape(height, width, factor, depth // factor)
        .transpose(1, 2)
        .reshape(1, height * factor, width * factor, -1)
    )


class _Shuffle(nn.Module):
    def forward(self, x: Tensor) -> Tensor:
        return _spread(x.permute(0, 2, 3, 1), 2).permute(0, 3, 1, 2)


class _LastUp(nn.Module):
    """The step up into a finest level that is in float."""

    def __init__(self, up: nn.Module) -> None:
        super().__init__()
        self.weight, self.bias = nn.Buffer(up.get_parameter("weight").flatten(1)), up.get_parameter("bias")
        self.ones = nn.Buffer(torch.ones(len(self.bias) // 4, 1, 1, 1))

    def forward(self, x: Tensor) -> Tensor:
        x = x.permute(0, 2, 3, 1)
        x = _spread(F.linear(x.flatten(0, 2), self.weight, self.bias).view(*x.shape[:3], -1), 2)
        # ONNX Runtime keeps a convolution's result in its blocked layout, and then fuses the additions that follow.
        return F.conv2d(x.permute(0, 3, 1, 2), self.ones, groups=len(self.ones))


class ByteUNet(nn.Module):
    """The same function as `network`, on (1, height, width, 3) uint8.

    With `spare_finest` it is laid out for a finest level that stays in float.
    """

    def __init__(self, network: UNet, spare_finest: bool = False) -> None:
        super().__init__()
        self.network, self.spare_finest = copy.deepcopy(network).requires_grad_(False), spare_finest
        self.factor = network.spec.scale * network.spec.fold
        for parameter in self.network.ups.parameters():
            parameter.copy_(_pixel_major(parameter, 2))
        self.network.shuffle = nn.Identity()
        self.network.ups = nn.ModuleList(
            _LastUp(up) if spare_finest and level == 0 else nn.Sequential(up, _Shuffle())
            for level, up in enumerate(self.network.ups)
        )
        # Half a level less puts the input exactly on int8's steps. Halfway between them it would lose a bit.
        self.network.head.get_parameter("bias").add_(self.network.head.weight.sum((1, 2, 3)) / 255)
        weight, bias = (_pixel_major(parameter, self.factor) * 255 for parameter in self.network.tail.parameters())
        self.tail, self.bias = nn.Buffer(weight), nn.Buffer(bias + 0.5)
        self.bicubic = nn.Buffer(_pixel_major(network.bicubic, network.spec.scale))

    def _correction(self, features: Tensor) -> Tensor:
        """Each form works in the layout that the features already have: blocked in float, channels last in int8."""
        if self.spare_finest:
            return F.conv2d(features, self.tail, self.bias).permute(0, 2, 3, 1)
        return features.permute(0, 2, 3, 1) @ self.tail.flatten(1).T + self.bias

    def forward(self, pixels: Tensor) -> Tensor:
        levels = pixels.float()
        planes = levels.permute(0, 3, 1, 2)
        correction = self._correction(self.network.features((planes - 0.5) / 255))
        if self.network.spec.scale == 1:
            return (levels + _spread(correction, self.factor)).clamp(0, 255).to(torch.uint8)
        base = F.conv2d(F.pad(planes, (2, 2, 2, 2), mode="replicate"), self.bicubic).permute(0, 2, 3, 1)
        return _spread((base + correction).clamp(0, 255).to(torch.uint8), self.factor)


class _Samples:
    def __init__(self, name: str, pictures: Sequence[np.ndarray]) -> None:
        self._feeds: Iterator[dict[str, np.ndarray]] = ({name: picture[None]} for picture in pictures)

    def get_next(self) -> dict[str, np.ndarray] | None:
        return next(self._feeds, None)


def _layer(graph: onnx.GraphProto, name: str) -> onnx.NodeProto:
    return next(node for node in graph.node if f"network.{name}.weight" in node.input)


def _leading_to(graph: onnx.GraphProto, tensor: str) -> set[str]:
    """The nodes that make `tensor`, from the first convolution on."""
    makers = {output: node for node in graph.node for output in node.output}
    found, pending = set(), [tensor]
    while pending:
        node = makers.get(pending.pop())
        if node and node.name not in found and node.op_type in ("Conv", "Relu", "Add", "Transpose", "Reshape"):
            found.add(node.name)
            pending += node.input[: 2 if node.op_type == "Add" else 1]
    return found


def quantise(
    model: onnx.ModelProto, pictures: Sequence[np.ndarray], scratch: Path, spare_finest: bool
) -> onnx.ModelProto:
    """Quantise an exported `ByteUNet`, with ranges measured on `pictures`.

    The last layer and the image skip stay in float, and with `spare_finest` so does the whole finest level.
    """
    from onnxruntime import quantization

    graph = model.graph
    if spare_finest:
        end = next(node for node in graph.node if node.op_type == "Gemm")
        nodes = _leading_to(graph, end.input[0]) - _leading_to(graph, _layer(graph, "downs.0").output[0])
        steps = {}
    else:
        entry = _layer(graph, "head")
        nodes = _leading_to(graph, next(node for node in graph.node if node.op_type == "MatMul").input[0])
        steps = {entry.input[0]: [{"scale": np.array(2 / 255, np.float32), "zero_point": np.array(128, np.uint8)}]}
    quantization.quantize_static(
        copy.deepcopy(model),
        scratch / "int8.onnx",
        _Samples(graph.input[0].name, pictures),
        nodes_to_quantize=sorted(nodes),
        per_channel=True,
        reduce_range=True,  # AVX2 without VNNI saturates on full 8-bit weights
        activation_type=quantization.QuantType.QUInt8,
        extra_options={"TensorQuantOverrides": steps},
    )
    return onnx.load(scratch / "int8.onnx")
