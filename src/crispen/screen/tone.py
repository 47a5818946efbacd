"""Correct a cleaned screen's exposure, cast and shading."""

import cv2
import numpy as np

from crispen.runtime.loading import load_tone_stage
from crispen.runtime.model import from_batch, to_batch
from crispen.screen.paper import whiten_paper

PIXELS_A_RUN = 500_000


def correct_tone(pixels: np.ndarray, strength: float, model: str = "screen") -> np.ndarray:
    if strength == 0:
        return pixels
    stage, (height, width) = load_tone_stage(model), pixels.shape[:2]

    def centres(count: int) -> np.ndarray:
        return (np.arange(count, dtype=np.float32) + 0.5) / count

    # Single pixels, since averaging would lose the black of the ink.
    samples = centres(stage.inputs[0].shape[-1])
    thumbnail = to_batch(pixels[(samples * height).astype(int)][:, (samples * width).astype(int)])
    result, step = np.empty_like(pixels), max(1, PIXELS_A_RUN // width)
    for top in range(0, height, step):
        rows = slice(top, top + step)
        result[rows] = from_batch(
            stage(thumbnail, to_batch(pixels[rows]), centres(height)[rows], centres(width)), pixels.dtype
        )
    result = whiten_paper(result)
    return result if strength == 1 else cv2.addWeighted(result, strength, pixels, 1 - strength, 0)
