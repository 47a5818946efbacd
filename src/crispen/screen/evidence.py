"""Whether a camera made a picture at all. A true screenshot must come out as it went in."""

import cv2
import numpy as np

JUMP = 48
LEAST_JUMPS = 30
CLIFF_SHARE = 0.08
CLEAN, PHOTOGRAPHED = 0.5, 1.0
MOST_SKEW = 3  # pixels


def _has_cliffs(lines: np.ndarray) -> bool:
    red, green, blue = cv2.split(cv2.absdiff(lines[:, 1:], lines[:, :-1]))
    steps = np.maximum(np.maximum(red, green), blue)
    still = (steps[:, :-3] | steps[:, 1:-2] | steps[:, 2:-1]) == 0
    jumps = steps[:, 3:] > JUMP
    edges = int(np.count_nonzero(jumps & (steps[:, 2:-1] <= JUMP)))
    return bool(np.count_nonzero(still & jumps) > CLIFF_SHARE * max(LEAST_JUMPS, edges))


def is_rendered(pixels: np.ndarray) -> bool:
    """Software draws cliffs: a run of identical pixels, then a jump. A lens rounds them, and noise breaks the run.

    Overexposed paper is flat too, but climbs to it by steps, across and down alike.
    """
    stride = max(1, max(pixels.shape[:2]) // 400)
    return min(pixels.shape[:2]) >= 8 and all(
        _has_cliffs(np.ascontiguousarray(turned[::stride])) for turned in (pixels, pixels.transpose(1, 0, 2))
    )


def is_askew(corners: np.ndarray | None) -> bool:
    """Whether any side is neither level nor upright, as none would be in a screenshot."""
    return corners is not None and bool(abs(corners - np.roll(corners, 1, 0)).min(1).max() > MOST_SKEW)


def camera_evidence(flat: np.ndarray, cleaned: np.ndarray) -> float:
    """From 0 to 1, by how much the texture stage found to remove."""
    change = np.mean(cv2.mean(cv2.absdiff(flat, cleaned))[:3])
    return float(np.interp(change, [CLEAN, PHOTOGRAPHED], [0, 1]))
