"""Fit grey, 16-bit and transparent pixels to a network that knows only RGB from 0 to 1."""

import numpy as np

from crispen.images.view import own_rgb, value_range
from crispen.runtime.model import Model, fitted_to


class Fitted:
    """`model` for tiles of `planes`, which are grey or RGB in 8 or 16 bits."""

    def __init__(self, model: Model, planes: np.ndarray) -> None:
        self.model = fitted_to(model, lambda: own_rgb(planes))
        self.traits = self.model.traits
        self.range = value_range(planes) if planes.dtype == np.uint16 else None

    def __call__(self, pixels: np.ndarray) -> np.ndarray:
        grey = pixels.shape[2] == 1
        pixels = pixels.repeat(3, axis=2) if grey else pixels
        channels = slice(1, 2) if grey else slice(3)
        if self.range is None:
            return self.model(pixels)[..., channels]
        low, span = self.range
        result = self.model((pixels.astype(np.float32) - low) / span)[..., channels]
        return (result * span + (low + 0.5)).clip(0, 65535).astype(np.uint16)


def bleed_under_alpha(colour: np.ndarray, alpha: np.ndarray) -> np.ndarray:
    """Replace hidden colours, often black, by the visible ones near them, so that edges get no dark fringe."""
    import cv2

    def filled(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
        height, width = weights.shape[:2]
        if height * width == 1 or weights.min() >= 1:
            return values
        sums, totals = (np.atleast_3d(cv2.pyrDown(plane)) for plane in (values * weights, weights))
        coarse = filled(sums / np.maximum(totals, 1e-9), np.minimum(8 * totals, 1))
        around = np.atleast_3d(cv2.resize(coarse, (width, height)))
        return around + weights * (values - around)

    # Nearly transparent pixels have lost their colour to rounding in many editors.
    trust = np.minimum(alpha * np.float32(16 / np.iinfo(alpha.dtype).max), 1)
    return (filled(colour.astype(np.float32), trust) + 0.5).astype(colour.dtype)
