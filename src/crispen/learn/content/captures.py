"""Real pairs of a screen's photo and what it showed, made exact enough to learn from."""

import cv2
import numpy as np

from crispen.errors import CrispenError
from crispen.fitting import monomials, robust_fit
from crispen.learn.content.library import read_picture
from crispen.pairs.pairset import Pair


def in_photo_tone(shown: np.ndarray, photo: np.ndarray) -> np.ndarray:
    """`shown` with the photo's colours and shading, and none of its moiré."""

    def reduced(image: np.ndarray) -> np.ndarray:
        return cv2.resize(image.astype(np.float32), None, fx=1 / 7, fy=1 / 7, interpolation=cv2.INTER_AREA)

    colours = shown / np.float32(127.5) - 1
    terms = np.concatenate([monomials(colours, 2), colours * colours * colours], 2)
    small_terms = np.dstack([reduced(terms[..., index]) for index in range(terms.shape[2])])
    fit = robust_fit(small_terms, reduced(photo), np.ones(small_terms.shape[:2]), 12)
    wanted, reached = (cv2.GaussianBlur(image, (0, 0), 5).clip(0) + 40 for image in (reduced(photo), small_terms @ fit))
    ratio = wanted / reached
    shading = ratio.mean(2, keepdims=True)
    tint = cv2.GaussianBlur(ratio / shading, (0, 0), 11)  # smoother, or it would keep the broadest bands
    gain = cv2.resize(shading * tint, photo.shape[1::-1], interpolation=cv2.INTER_CUBIC)
    return ((terms @ fit + 40) * gain - 40).round().clip(0, 255).astype(np.uint8)


def realigned(shown: np.ndarray, photo: np.ndarray) -> np.ndarray:
    """`shown` bent onto the photo. A homography leaves a pixel or two of lens distortion, which would teach blur."""
    fixed, moving = (
        cv2.GaussianBlur(cv2.cvtColor(image, cv2.COLOR_RGB2GRAY), (0, 0), 1)
        for image in (photo, in_photo_tone(shown, photo))
    )
    flow = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM).calc(fixed, moving, None)
    pixels = np.indices(fixed.shape, np.float32)[::-1].transpose(1, 2, 0)
    terms = monomials(pixels / np.float32(max(fixed.shape) / 2) - 1, 4)
    edges = np.minimum(cv2.morphologyEx(moving, cv2.MORPH_GRADIENT, np.ones((5, 5))), 40).astype(float) ** 2 + 1
    flow, edges = flow[::6, ::6], edges[::6, ::6]
    shift = (terms @ robust_fit(terms[::6, ::6], flow, edges * (abs(flow).max(2) < 8) + 1e-6, 0.5)).clip(-8, 8)
    return cv2.remap(shown, pixels + shift, None, cv2.INTER_LANCZOS4, borderMode=cv2.BORDER_REFLECT)


def read_pair(pair: Pair) -> tuple[np.ndarray, np.ndarray]:
    """The photo, and the picture cut to a whole number of times its size."""
    photo, shown = map(read_picture, pair)
    scale = round(len(shown) / len(photo))
    if not all(
        0 <= large - scale * small < scale for small, large in zip(photo.shape[:2], shown.shape[:2], strict=True)
    ):
        raise CrispenError(f"{pair.shown} is neither the size of {pair.photo} nor a whole number of times as large")
    return photo, shown[: scale * photo.shape[0], : scale * photo.shape[1]]
