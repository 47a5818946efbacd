"""The figures on the two DuRCAN cards."""

import argparse
from collections.abc import Iterable
from pathlib import Path

import cv2
import numpy as np
import torch
from cameras import Shot
from claims import reduced
from lab import print_row
from real_screens import flattened_pairs

from crispen.evaluate.metrics import bicubic, fidelity
from crispen.images.view import view_file
from crispen.learn.content.library import picture_files
from crispen.learn.weights import load_weights
from crispen.runtime.catalogue import weights_file


def enlarged(model: str, shots: Iterable[Shot]) -> list[np.ndarray]:
    """By the network alone, without what `upscale` and `screen` do around it."""
    if model == "bicubic":
        return [bicubic(shot.given, 4) for shot in shots]
    weights = load_weights(weights_file(model))
    network = weights.spec.build().eval()
    network.load_state_dict(weights.tensors)
    with torch.inference_mode():
        results = (network(torch.tensor(shot.given).permute(2, 0, 1)[None] / 255)[0] for shot in shots)
        return [(255 * result).round().byte().permute(1, 2, 0).contiguous().numpy() for result in results]


def rgb_psnr(model: str, shots: list[Shot]) -> np.ndarray:
    return np.array([cv2.PSNR(result, shot.truth) for result, shot in zip(enlarged(model, shots), shots, strict=True)])


def chroma(pictures: Iterable[np.ndarray]) -> str:
    labs = (cv2.cvtColor(picture / np.float32(255), cv2.COLOR_RGB2Lab) for picture in pictures)
    return f"{np.mean([np.hypot(lab[..., 1], lab[..., 2]).mean() for lab in labs]):.1f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("screens", type=Path)
    parser.add_argument("set14", type=Path)
    parser.add_argument("--model", default="durcan")
    options = parser.parse_args()

    sets = {name: [reduced(*pair) for pair in pairs] for name, pairs in flattened_pairs(options.screens).items()}
    gains = [rgb_psnr(options.model, shots) - rgb_psnr("bicubic", shots) for shots in sets.values()]
    print_row("All", *sets)
    print_row(*(f"{gain.mean():+.2f}" for gain in (np.concatenate(gains), *gains)))

    shots = [reduced(picture, picture) for picture in map(view_file, picture_files(options.set14))]
    print_row("", "Luma PSNR", f"Mean chroma (true: {chroma(shot.truth for shot in shots)})")
    for model in ("durcan-colour", options.model, "bicubic"):
        results = enlarged(model, shots)
        scores = [fidelity(result, shot.truth, 4)["psnr"] for result, shot in zip(results, shots, strict=True)]
        print_row(model, f"{np.mean(scores):.2f}", chroma(results))


if __name__ == "__main__":
    main()
