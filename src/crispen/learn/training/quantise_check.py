"""Whether int8 is as good as float: in PSNR, and on a smooth sky, where banding shows first."""

from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np
import torch

from crispen.learn.content.library import Library
from crispen.learn.degrade.camera import CameraSpec
from crispen.learn.degrade.captures import CapturesSpec
from crispen.learn.degrade.measured import MeasuredSpec
from crispen.learn.degrade.screen import ScreenSpec
from crispen.learn.nets.unet import UNet
from crispen.learn.recipe import Recipe
from crispen.learn.training.feed import STEPS_PER_POOL, make_feed
from crispen.runtime.model import from_batch, to_batch
from crispen.runtime.onnx_backend import Graph

MOST_DECIBELS = 0.1
MOST_BANDING = 1.0
Pair = tuple[np.ndarray, np.ndarray]


@dataclass(frozen=True)
class Verdict:
    """`banding` is the largest wander from the float result across the sky, in 8-bit levels."""

    decibels: float
    banding: float

    @property
    def passed(self) -> bool:
        return self.decibels < MOST_DECIBELS and self.banding < MOST_BANDING

    def __str__(self) -> str:
        return (
            f"it costs {self.decibels:.3f} dB (limit {MOST_DECIBELS}) "
            f"and bands by {self.banding:.2f} levels (limit {MOST_BANDING})"
        )


def sample_pairs(recipe: Recipe, data: Path | None, seed: int) -> list[Pair]:
    """8-bit pairs like those of the recipe, from held-out content; from rendered pages alone if there is no data."""
    if data is None:
        simulated = tuple(source for source in recipe.sources if not isinstance(source, CapturesSpec | MeasuredSpec))
        simulated = simulated or (ScreenSpec() if recipe.network.traits.scale == 1 else CameraSpec(),)  # type: ignore[union-attr]
        recipe = replace(recipe, content=replace(recipe.content, photos=0, screenshots=0, pages=1), sources=simulated)
    library = Library(data or Path(), recipe.content, torch.device("cpu"), held_out=True)
    feed = make_feed(replace(recipe, batch=8, reuse=1), library)
    batches = [feed.batch(seed * STEPS_PER_POOL + step) for step in range(STEPS_PER_POOL)]
    byte = np.dtype(np.uint8)
    return [
        (from_batch(x[None].numpy(), byte), from_batch(y[None].numpy(), byte))
        for batch in batches
        for x, y in zip(batch.inputs, batch.targets, strict=True)
    ]


def check_int8(network: UNet, graph: Graph, pairs: list[Pair]) -> Verdict:
    @torch.no_grad()
    def both(pixels: np.ndarray) -> list[np.ndarray]:
        exact = from_batch(network(torch.from_numpy(to_batch(pixels))).numpy(), pixels.dtype)
        return [exact.astype(np.float32), graph(pixels[None])[0].astype(np.float32)]

    # One squared level is added, as rounding would, so that an all but perfect crop does not decide the mean.
    errors = np.array([[np.mean((result - truth) ** 2) + 1 for result in both(pixels)] for pixels, truth in pairs])
    sky = np.linspace([60, 110, 190], [205, 220, 240], 256)[:, None].repeat(128, 1).round().astype(np.uint8)
    exact, quantised = both(sky)
    wander = cv2.blur(quantised - exact, (16, 16))[32:-32, 32:-32]
    return Verdict(
        float(10 * np.log10(errors[:, 1] / errors[:, 0]).mean()), float(abs(wander - wander.mean((0, 1))).max())
    )
