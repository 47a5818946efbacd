"""Make a run's weights a shipped model: python tools/ship.py NAME RUN_FOLDER DATA_FOLDER. Then update its card."""

import sys
from dataclasses import replace
from pathlib import Path

from crispen.learn.training.export import export_model
from crispen.learn.weights import load_weights
from crispen.runtime.catalogue import SHIPPED


def main(name: str, run: str, data: str) -> None:
    weights, model = load_weights(Path(run, "weights.safetensors")), SHIPPED[name]
    # Filters are stored in 16 bits, which halves the package.
    tensors = {key: tensor.half() if tensor.ndim == 4 else tensor for key, tensor in weights.tensors.items()}
    replace(weights, tensors=tensors).save(model.file(".safetensors"))
    for line in export_model(name, model.file(".onnx"), Path(data)):
        print(line)
    for entry in weights.history:
        print(f"{entry['steps']} steps, {entry['core_seconds'] / 3600:.2f} core-hours, {entry['figures']}")


if __name__ == "__main__":
    main(*sys.argv[1:])
