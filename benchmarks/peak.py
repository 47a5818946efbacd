"""How near the shipped networks come to the fastest int8 arithmetic that ONNX Runtime can do on this processor."""

import tempfile
import timeit
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import onnx
import torch
from torch.utils.flop_counter import FlopCounterMode

from crispen.learn.weights import load_weights
from crispen.runtime.catalogue import SHIPPED, weights_file
from crispen.runtime.loading import load_model
from crispen.runtime.onnx_backend import Graph

ROWS, DEPTH = 4096, 1024
PRODUCT = f"""<ir_version: 9, opset_import: ["" : 18]>
product (uint8[{ROWS}, {DEPTH}] x) => (int32[{ROWS}, {DEPTH}] y) {{ y = MatMulInteger(x, weights) }}"""


def rate(operations: float, call: Callable[[], object]) -> float:
    return operations / min(timeit.repeat(call, number=1, repeat=12)) / 1e9


def main() -> None:
    random, product = np.random.default_rng(0), onnx.parser.parse_model(PRODUCT)
    weights = random.integers(-64, 64, (DEPTH, DEPTH), np.int8)
    product.graph.initializer.append(onnx.numpy_helper.from_array(weights, "weights"))
    with tempfile.TemporaryDirectory() as folder:
        onnx.save(product, file := Path(folder, "product.onnx"))
        peak = rate(2 * ROWS * DEPTH**2, partial(Graph(file), random.integers(0, 256, (ROWS, DEPTH), np.uint8)))
    print(f"one large matrix product: {peak:.0f} GOP/s")
    for name in ("photo", "screen"):
        model = load_model(name, SHIPPED[name].job, "cpu")
        with FlopCounterMode(display=False) as counter:
            load_weights(weights_file(name)).network()(torch.zeros(1, 3, 64, 64))
        each, side = counter.get_total_flops() / 64**2, model.traits.tile
        found = rate(each * side**2, partial(model, random.integers(0, 256, (side, side, 3), np.uint8)))
        print(f"{name}: {each / 1e3:.0f} thousand operations a pixel, {found:.0f} GOP/s, {found / peak:.0%} of that")


if __name__ == "__main__":
    main()
