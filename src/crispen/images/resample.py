"""Reduce arrays of pixels."""

import cv2
import numpy as np

from crispen.images.picture import to_array, to_vips

Size = tuple[int, int]


def size_of(pixels: np.ndarray) -> Size:
    return pixels.shape[1], pixels.shape[0]


def reduced(pixels: np.ndarray, size: Size) -> np.ndarray:
    """Lanczos, which unlike a box filter does not fold the display's lattice down into bands."""
    across, down = np.divide(size, size_of(pixels))
    return pixels if size == size_of(pixels) else to_array(to_vips(pixels).resize(across, vscale=down))


def fitted(pixels: np.ndarray, long_side: int) -> np.ndarray:
    """A quick reduced copy, to look for things in."""
    while max(pixels.shape[:2]) >= 2 * long_side and min(pixels.shape[:2]) > 1:
        pixels = cv2.resize(pixels, (pixels.shape[1] // 2, pixels.shape[0] // 2), interpolation=cv2.INTER_LINEAR)
    return pixels
