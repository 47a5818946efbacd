"""Make a run's weights a shipped model: python tools/ship.py NAME RUN_FOLDER DATA_FOLDER. Then update its card.

Experts ship as ONNX alone, since a few minutes' training makes them again.
"""

import shutil
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

from crispen.learn.training.export import export_model
from crispen.learn.weights import load_weights
from crispen.reports import write_file
from crispen.runtime.catalogue import CLUSTERS, ONNX, SHIPPED, WEIGHTS, int8_twin
from crispen.sensor.clusters import load_clusters


def ship(run: Path, trainable: Path | None, onnx: Path, data: Path) -> None:
    """Nothing is replaced unless every form of the model could be made."""
    weights = load_weights(run / WEIGHTS)
    # Filters are stored in 16 bits, which halves the package.
    tensors = {key: tensor.half() if tensor.ndim == 4 else tensor for key, tensor in weights.tensors.items()}
    with tempfile.TemporaryDirectory() as scratch:
        halved, exported = Path(scratch, WEIGHTS), Path(scratch, ONNX)
        replace(weights, tensors=tensors).save(halved)
        for line in export_model(str(halved), exported, data):
            print(line)
        if weights.spec.kind == "unet" and not int8_twin(exported).exists():
            sys.exit("nothing was shipped")
        for source, target in ((halved, trainable), (exported, onnx), (int8_twin(exported), int8_twin(onnx))):
            if target and source.exists():
                write_file(target, source.read_bytes())
    for entry in weights.history:
        print(f"{entry['steps']} steps, {entry['core_seconds'] / 3600:.2f} core-hours, {entry['figures']}")


def main(name: str, run: Path, data: Path) -> None:
    model = SHIPPED[name]
    if not (run / CLUSTERS).is_file():
        return ship(run, model.file(".safetensors"), model.file(".onnx"), data)
    with tempfile.TemporaryDirectory() as scratch:
        (clusters := load_clusters(run)).save(Path(scratch, "experts", CLUSTERS))
        for number in map(str, range(len(clusters.centres))):
            ship(run / number, None, Path(scratch, "experts", number, ONNX), data)
        shutil.rmtree(model.file(""), ignore_errors=True)
        shutil.move(Path(scratch, "experts"), model.file(""))


if __name__ == "__main__":
    main(sys.argv[1], *map(Path, sys.argv[2:]))
