"""Merge several photos of one screen. Their noise and moiré differ, and the picture does not."""

from collections.abc import Sequence
from contextlib import suppress

import cv2
import numpy as np

from crispen.screen.flatten import blank_unseen, flatten, size_of
from crispen.screen.matching import features, grey_view, locate

DIFFERENT = 0.3  # of the picture's contrast
MOST_DIFFERENT = 0.004  # of its area
NO_MATCH = "it does not line up with the other shots"
OTHER_CONTENT = "it shows something else than the other shots"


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
    known = features(reference)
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
        differs = (_difference(reference, shot) > DIFFERENT).astype(np.float32)
        if differs.mean() > MOST_DIFFERENT:
            left_out[index] = OTHER_CONTENT
            continue
        # What did change, such as a pointer or a clock, is taken from the reference alone.
        weight = (1 - cv2.blur(cv2.dilate(differs, np.ones((21, 21))), (7, 7)))[..., None] * (seen[..., :1] > 0)
        total += shot * weight
        weights += weight
    return (total / weights + 0.5).clip(0, 255).astype(np.uint8), left_out
