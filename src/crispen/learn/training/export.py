"""Write a network as ONNX for any input size, and check the file against PyTorch before keeping it."""

import dataclasses
import json
import logging
import tempfile
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from torch import Tensor, nn

from crispen.atomic import atomic_write
from crispen.errors import CrispenError
from crispen.learn.backend import InformedNetwork, load_network
from crispen.learn.nets.blur import BlurNet
from crispen.learn.nets.durcan import DuRCAN
from crispen.learn.nets.tone import ToneNet
from crispen.learn.nets.unet import UNet, UNetSpec
from crispen.learn.recipe import Recipe
from crispen.learn.schema import parse
from crispen.learn.training.balance import balanced
from crispen.learn.training.quantise import ByteUNet, quantise
from crispen.learn.training.quantise_check import check_int8, sample_pairs
from crispen.learn.weights import is_ours, load_weights
from crispen.runtime.catalogue import SHIPPED, int8_twin, weights_file
from crispen.runtime.loading import model_file
from crispen.runtime.model import to_batch
from crispen.runtime.onnx_backend import FORMAT, Graph
from crispen.sensor.kernels import TILE

FLOAT_TOLERANCE = 1e-3
Inputs = Callable[[int, int], tuple[Tensor, ...]]
"""Makes example inputs for a picture of so many rows and columns."""


class _ToneOnPicture(nn.Module):
    def __init__(self, network: ToneNet) -> None:
        super().__init__()
        self.network = network

    def forward(self, thumbnail: Tensor, picture: Tensor, rows: Tensor, columns: Tensor) -> Tensor:
        return self.network.correct(thumbnail, picture, rows, columns)


class _DuRCANOnTile(nn.Module):
    def __init__(self, network: DuRCAN) -> None:
        super().__init__()
        self.network = network

    def forward(self, tile: Tensor, means: Tensor, known: Tensor) -> tuple[Tensor, Tensor]:
        return self.network.with_means(tile, means, known)


@contextmanager
def _quietly() -> Iterator[None]:
    """The exporter and the quantiser give advice that users cannot act on."""
    before = logging.root.manager.disable
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.disable(before)


def _to_onnx(network: nn.Module, inputs: Inputs, multiple: int) -> onnx.ModelProto:
    """The axes that change with the picture's size are left free."""
    example, other = inputs(4 * multiple, 6 * multiple), inputs(5 * multiple, 7 * multiple)
    free = [
        {axis: torch.export.Dim.DYNAMIC for axis in range(one.ndim) if one.shape[axis] != two.shape[axis]}
        for one, two in zip(example, other, strict=True)
    ]
    try:
        with _quietly():
            program = torch.onnx.export(
                network.eval(), example, dynamic_shapes=free, opset_version=18, dynamo=True, verbose=False
            )
    except torch.onnx.OnnxExporterError as error:
        raise CrispenError(
            "this architecture cannot be exported for any input size; --model takes its checkpoint as it is"
        ) from error
    assert program is not None
    return program.model_proto


def _halve_storage(graph: onnx.GraphProto) -> None:
    """Store in 16 bits the weights that lose nothing by it, as shipped ones do. They are widened on loading."""
    for tensor in graph.initializer:
        values, name = onnx.numpy_helper.to_array(tensor), tensor.name
        if values.dtype == np.float32 and values.size > 1000 and (values.astype(np.float16) == values).all():
            tensor.CopyFrom(onnx.numpy_helper.from_array(values.astype(np.float16), f"{name}.half"))
            graph.node.insert(0, onnx.helper.make_node("Cast", [tensor.name], [name], to=onnx.TensorProto.FLOAT))


def _stamped(model: onnx.ModelProto, record: dict[str, Any]) -> bytes:
    """With our record, and without the exporter's notes, which hold the paths of the machine that it ran on."""
    graph = model.graph
    for part in (graph, *graph.node, *graph.value_info, *graph.input, *graph.output, *graph.initializer):
        del part.metadata_props[:]
    _halve_storage(graph)
    onnx.helper.set_model_props(model, {"crispen": json.dumps(record)})
    return model.SerializeToString()


def _largest_difference(network: nn.Module, path: Path, inputs: tuple[Tensor, ...]) -> float:
    with torch.no_grad():
        outputs = network(*inputs)
    expected = (outputs[0] if isinstance(outputs, tuple) else outputs).numpy()
    result = Graph(path)(*(tensor.numpy() for tensor in inputs))
    return (
        float(np.abs(result - expected).max() / max(1, np.abs(expected).max()))
        if result.shape == expected.shape
        else np.inf
    )


def _prepared(network: nn.Module, fixed_side: int | None) -> tuple[nn.Module, Inputs]:
    generator = torch.Generator().manual_seed(0)

    def picture(height: int, width: int) -> Tensor:
        return torch.rand(1, 3, height, width, generator=generator)

    if isinstance(network, InformedNetwork):
        raise CrispenError(
            "a network that is told the kernel cannot be exported; --model takes its checkpoint as it is"
        )
    if isinstance(network, DuRCAN) and network.attention:
        means = torch.rand(2, network.head.out_channels, generator=generator)
        return _DuRCANOnTile(network), lambda height, width: (
            picture(height, width),
            means,
            torch.tensor([True, False]),
        )
    if isinstance(network, BlurNet):  # any number of tiles, one of them blank
        return network, lambda height, width: (
            torch.rand(1, height // 8, TILE, TILE, generator=generator).index_fill(1, torch.tensor(0), 0),
        )
    if fixed_side is None:
        return network, lambda height, width: (picture(height, width),)
    thumbnail = picture(fixed_side, fixed_side)
    if isinstance(network, ToneNet):
        return _ToneOnPicture(network), lambda h, w: (
            thumbnail,
            picture(h, w),
            torch.linspace(0, 1, h),
            torch.linspace(0, 1, w),
        )
    return network, lambda height, width: (thumbnail,)


def _blank_bytes(height: int, width: int) -> tuple[Tensor, ...]:
    return (torch.zeros(1, height, width, 3, dtype=torch.uint8),)


def _sparing(spec: UNetSpec) -> list[bool]:
    """Whether to leave the finest level in float, in the order to try.

    A network that keeps the size removes noise by subtracting it, so rounding there goes straight into smooth areas.
    """
    if len(spec.widths) == 1:
        return [False]
    return [True] if spec.scale == 1 else [False, True]


def export_model(name: str, output: Path, data: Path | None = None) -> Iterator[str]:
    """Yields a line about each file. Our U-Nets also get an int8 twin, if it passes its checks."""
    source = weights_file(name) if name in SHIPPED or Path(name).is_dir() else model_file(name, "upscale")
    network, traits = load_network(source)
    history = load_weights(source).history if is_ours(source) else []
    recipe = parse(Recipe, history[-1]["recipe"], "recipe") if history else None
    record = {"format": FORMAT} | ({"traits": dataclasses.asdict(traits)} if traits else {})
    multiple = max(8, traits.multiple if traits else 0)

    module, inputs = _prepared(network, recipe.crop if recipe and not traits else None)
    with atomic_write(output) as draft:
        draft.write_bytes(_stamped(_to_onnx(module, inputs, multiple), record))
        difference = _largest_difference(module, draft, inputs(7 * multiple, 5 * multiple))
        if not difference <= FLOAT_TOLERANCE:
            raise CrispenError(f"the ONNX form differs from PyTorch by {difference:.2g}, so it was not written")
        int8_twin(output).unlink(missing_ok=True)
    yield f"wrote {output}; it differs from PyTorch by at most {difference:.1g}"

    if isinstance(network, UNet) and recipe:
        with tempfile.TemporaryDirectory() as scratch, _quietly():
            pictures = [picture for picture, _ in sample_pairs(recipe, data, seed=0)]
            even = balanced(network, [torch.from_numpy(to_batch(picture)) for picture in pictures])
            tests = sample_pairs(recipe, data, seed=1)
            for spare_finest in _sparing(network.spec):
                exported = _to_onnx(ByteUNet(even, spare_finest), _blank_bytes, multiple)
                content = _stamped(quantise(exported, pictures, Path(scratch), spare_finest), record)
                (trial := Path(scratch, "trial.onnx")).write_bytes(content)
                if (verdict := check_int8(network, Graph(trial), tests)).passed:
                    break
        if verdict.passed:
            with atomic_write(int8_twin(output)) as draft:
                draft.write_bytes(content)
        yield f"wrote {int8_twin(output)}; {verdict}" if verdict.passed else f"no int8 form was written; {verdict}"
