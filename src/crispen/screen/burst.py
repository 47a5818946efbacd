"""Merge several photos of one screen. Their noise and moiré differ, and the picture does not."""

from collections.abc import Sequence
from contextlib import suppress

import cv2
import numpy as np

from crispen.images.resample import fitted, size_of
from crispen.screen.flatten import blank_unseen, flatten
from crispen.screen.matching import features, grey_view, locate

DIFFERENT = 0.3  # of the picture's contrast
CHANGED = 0.13  # what other small or grey print makes
MOST_DIFFERENT = 0.004  # of its area
LEAST_SHARPNESS = 0.8  # of the leading shot's
BLURRED = "it is more blurred than the other shots"
NO_MATCH = "it does not line up with the other shots"
OTHER_CONTENT = "it shows something else than the other shots"


def _sharpness(pixels: np.ndarray) -> float:
    """How much steeper its strongest edges are than they would be if blurred, which hardly depends on what it shows."""
    grey = cv2.cvtColor(fitted(pixels, 1200), cv2.COLOR_RGB2GRAY).astype(np.float32)
    fine, coarse = (
        cv2.morphologyEx(cv2.GaussianBlur(grey, (0, 0), sigma), cv2.MORPH_GRADIENT, np.ones((3, 3)))[::2, ::2] ** 2
        for sigma in (0.8, 2.5)
    )
    edges = cv2.dilate(coarse, np.ones((3, 3))) >= np.quantile(coarse, 0.97)
    return float(np.sqrt((fine[edges].mean() + 1) / (coarse[edges].mean() + 1)))


def leaders(photos: Sequence[np.ndarray]) -> list[int]:
    """The photos to try building on: in their own order, but with blurred ones last."""
    sharpness = list(map(_sharpness, photos))
    return sorted(range(len(photos)), key=lambda index: sharpness[index] < LEAST_SHARPNESS * max(sharpness))


def _aligned(reference: np.ndarray, shot: np.ndarray) -> np.ndarray:
    """Take out what a homography cannot: lens distortion and rolling shutter, as a very smooth flow."""
    fixed, moving = (cv2.GaussianBlur(grey_view(pixels), (0, 0), 1.2) for pixels in (reference, shot))
    with suppress(cv2.error):  # too small to have a flow
        flow = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM).calc(fixed, moving, None)
        edges = cv2.morphologyEx(fixed, cv2.MORPH_GRADIENT, np.ones((3, 3))).astype(np.float32) ** 2 * (
            abs(flow).max(2) < 4
        )
        sums = cv2.GaussianBlur(
            cv2.resize(np.dstack([flow * edges[..., None], edges]), (48, 48), interpolation=cv2.INTER_AREA), (0, 0), 3
        )
        shift = cv2.resize(sums[..., :2] / (sums[..., 2:] + 5), size_of(shot)) * (shot.shape[1] / fixed.shape[1])
        grid = np.indices(shot.shape[:2], np.float32)[::-1].transpose(1, 2, 0)
        return cv2.remap(shot, grid + shift, None, cv2.INTER_LANCZOS4, borderMode=cv2.BORDER_REPLICATE)
    return shot


def _exposed_like(reference: np.ndarray, shot: np.ndarray) -> np.ndarray:
    means = [
        cv2.GaussianBlur(cv2.resize(pixels, (32, 32), interpolation=cv2.INTER_AREA).astype(np.float32), (0, 0), 3) + 20
        for pixels in (reference, shot)
    ]
    return (shot + np.float32(20)) * cv2.resize(means[0] / means[1], size_of(shot)) - 20


def _difference(reference: np.ndarray, shot: np.ndarray) -> np.ndarray:
    """In brightness, relative to the picture's contrast, blurred enough to forgive focus and lattice."""
    grey, other = (cv2.cvtColor(pixels.astype(np.float32), cv2.COLOR_RGB2GRAY) for pixels in (reference, shot))
    contrast = max(40, float(np.ptp(np.quantile(grey[::3, ::3], [0.003, 0.997]))))
    return abs(cv2.GaussianBlur(grey - other, (0, 0), max(1.2, max(grey.shape) / 1200))) / contrast


def merge(reference: np.ndarray, photos: Sequence[np.ndarray]) -> tuple[np.ndarray, dict[int, str]]:
    """Average the flattened `reference` with the same screen in `photos`; say which of them were left out, and why."""
    if not photos:
        return reference, {}
    known, sharpness = features(reference), _sharpness(reference)
    total, weights = reference.astype(np.float32), np.ones((*reference.shape[:2], 1), np.float32)
    left_out = {}
    for index, photo in enumerate(photos):
        corners = locate(known, features(photo))
        if corners is None:
            left_out[index] = NO_MATCH
            continue
        seen = np.full_like(reference, 255)
        blank_unseen(seen, corners, size_of(photo))
        shot = np.where(seen, flatten(photo, corners, size_of(reference)), reference)
        shot = _exposed_like(reference, _aligned(reference, shot))
        if _sharpness(shot) < LEAST_SHARPNESS * sharpness:
            left_out[index] = BLURRED
            continue
        if ((difference := _difference(reference, shot)) > DIFFERENT).mean() > MOST_DIFFERENT:
            left_out[index] = OTHER_CONTENT
            continue
        # What did change, such as a pointer or a figure, is taken from the reference alone.
        moire = 3 * np.quantile(difference[::4, ::4], 0.7)
        differs = (difference > np.clip(moire, CHANGED, DIFFERENT)).astype(np.float32)
        weight = (1 - cv2.blur(cv2.dilate(differs, np.ones((21, 21))), (7, 7)))[..., None] * (seen[..., :1] > 0)
        total += shot * weight
        weights += weight
    return (total / weights + 0.5).clip(0, 255).astype(np.uint8), left_out
