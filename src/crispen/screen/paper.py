"""Make a page's background exactly white. The tone network gets near, and the eye sees the last few levels."""

import cv2
import numpy as np

from crispen.fitting import monomials, robust_fit
from crispen.images.resample import size_of

GRID = 96
REACH = 4
DARKEST_PAPER = 200
MOST_TINT = 36
TOLERANCE = 4
NO_PAGE, PAGE = 0.35, 0.5  # shares of the picture that are bare paper
LEAST_INK = 0.004


def _paper(samples: np.ndarray, pale: np.ndarray) -> np.ndarray:
    """The paper's colour everywhere. Its shading is told from slopes, in which a pale panel's edge is an outlier."""
    terms = monomials((np.indices((GRID, GRID), np.float32).transpose(1, 2, 0) + 0.5) * 2 / GRID - 1, 4)

    def neighbours(plane: np.ndarray, combine: np.ufunc) -> np.ndarray:
        return np.vstack([combine(turned[REACH:], turned[:-REACH]) for turned in (plane, plane.swapaxes(0, 1))])

    slopes = neighbours(terms, np.subtract), neighbours(samples, np.subtract)
    shading = terms @ robust_fit(*slopes, neighbours(pale, np.logical_and) + 1e-6, TOLERANCE / 2)
    level = (samples - shading).mean(2)
    brightest = pale & (abs(level - np.quantile(level[pale], 0.75, method="nearest")) < 1.5 * TOLERANCE)
    guess = shading + np.median((samples - shading)[brightest], 0)
    return terms @ robust_fit(terms, np.where(brightest[..., None], samples, guess), brightest + 0.1, TOLERANCE)


def whiten_paper(pixels: np.ndarray) -> np.ndarray:
    """Acts only where much of the picture is one smooth, pale, neutral surface with sharp marks on it."""
    samples = cv2.resize(pixels, (GRID, GRID), interpolation=cv2.INTER_NEAREST_EXACT).astype(np.float32)
    pale = (samples.min(2) > DARKEST_PAPER) & (np.ptp(samples, axis=2) < MOST_TINT)
    if pale.mean() < NO_PAGE:
        return pixels
    paper = _paper(samples, pale)
    bare = pale & (abs(samples - paper).max(2) < 2 * TOLERANCE)
    # Ink lies in among the paper, unlike the land under a pale sky.
    among_paper = cv2.blur(bare.astype(np.float32), (7, 7)) > 0.6
    ink = (among_paper & ((paper - samples).max(2) > 60)).mean()
    strength = np.interp(bare.mean(), [NO_PAGE, PAGE], [0, 1]) * min(1, ink / LEAST_INK)
    if strength == 0:
        return pixels
    # Far from any paper the fit is only a guess, and the gain is held to what the paper itself needs.
    paper = paper.clip(np.quantile(paper[bare], 0.01, axis=0), 255)
    gain = (1 + strength * (255 / (paper - TOLERANCE) - 1)).astype(np.float32)
    return cv2.multiply(pixels, cv2.resize(gain, size_of(pixels)), dtype=cv2.CV_8U)
