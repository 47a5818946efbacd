"""NIQE (Mittal et al. 2013): how far a picture's local statistics are from those of pristine photographs."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from zipfile import BadZipFile

import cv2
import numpy as np
from PIL import Image

from crispen.errors import UsageError
from crispen.evaluate.metrics import luma

OWN = Path(__file__).with_name("pristine.npz")
KEYS = ("mu_pris_param", "cov_pris_param")  # as in the published file
BLOCK, FEATURES = 96, 36
SHARP_SHARE = 0.75
SHAPES = np.arange(0.2, 10.001, 0.001)


@cache
def _gammas() -> np.ndarray:
    return np.array([[math.gamma(order / shape) for shape in SHAPES] for order in (1, 2, 3)])


def _fit(blocks: np.ndarray) -> tuple[np.ndarray, ...]:
    """Each block's asymmetric generalised Gaussian: shape, mean, and left and right spread."""
    x = blocks.reshape(len(blocks), -1)
    sides = np.minimum(x, 0), np.maximum(x, 0)
    energies = [np.einsum("ij,ij->i", side, side) for side in sides]
    left, right = (
        np.sqrt(energy / [cv2.countNonZero(row) for row in side]) for energy, side in zip(energies, sides, strict=True)
    )
    skew = left / right
    ratio = abs(x).sum(1) ** 2 / (x.shape[1] * sum(energies)) * (skew**3 + 1) * (skew + 1) / (skew**2 + 1) ** 2
    ratios = _gammas()[1] ** 2 / (_gammas()[0] * _gammas()[2])
    nearest = np.searchsorted((ratios[1:] + ratios[:-1]) / 2, ratio)
    first, second, third = _gammas()[:, nearest]
    left, right = (spread * np.sqrt(first / third) for spread in (left, right))
    return SHAPES[nearest], (right - left) * second / first, left, right


def _one_scale(plane: np.ndarray, side: int) -> tuple[np.ndarray, np.ndarray]:
    def local(values: np.ndarray) -> np.ndarray:
        return cv2.GaussianBlur(values, (7, 7), 7 / 6, borderType=cv2.BORDER_REPLICATE)

    def in_blocks(values: np.ndarray) -> np.ndarray:
        return np.float32(values).reshape(len(values) // side, side, -1, side).swapaxes(1, 2).reshape(-1, side, side)

    mean = local(plane)
    deviation = np.sqrt(abs(local(plane * plane) - mean * mean))
    blocks = in_blocks((plane - mean) / (deviation + 1))
    shape, _, left, right = _fit(blocks)
    products = [_fit(blocks * np.roll(blocks, step, (1, 2))) for step in ((0, 1), (1, 0), (1, 1), (1, -1))]
    columns = [shape, (left + right) / 2, *(column for fit in products for column in fit)]
    return np.column_stack(columns), in_blocks(deviation).mean((1, 2))


def _features(pixels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A row for each block that is not blank, and its sharpness."""
    height, width = (length // BLOCK * BLOCK for length in pixels.shape[:2])
    if not height * width:
        return np.empty((0, FEATURES)), np.empty(0)
    plane = luma(pixels[:height, :width]).round()
    half = np.asarray(Image.fromarray(plane).resize((width // 2, height // 2), Image.Resampling.BICUBIC), float)
    with np.errstate(invalid="ignore", divide="ignore"):
        (fine, sharpness), (coarse, _) = _one_scale(plane.astype(float), BLOCK), _one_scale(half, BLOCK // 2)
    rows = np.hstack([fine, coarse])
    usable = np.isfinite(rows).all(1)
    return rows[usable], sharpness[usable]


@dataclass(frozen=True)
class Pristine:
    mean: np.ndarray
    covariance: np.ndarray

    def niqe(self, pixels: np.ndarray) -> float | None:
        """None for a picture with under two usable blocks."""
        if len(rows := _features(pixels)[0]) < 2:
            return None
        gap = self.mean - rows.mean(0)
        return float(np.sqrt(gap @ np.linalg.pinv((self.covariance + np.cov(rows.T)) / 2) @ gap))

    def save(self, path: Path) -> None:
        np.savez(path, allow_pickle=False, **dict(zip(KEYS, (self.mean, self.covariance), strict=True)))


def fit_pristine(pictures: Iterable[np.ndarray]) -> Pristine:
    """On the sharpest blocks of each picture."""
    found = map(_features, pictures)
    rows = np.vstack([rows[sharpness > SHARP_SHARE * sharpness.max(initial=0)] for rows, sharpness in found])
    return Pristine(rows.mean(0), np.cov(rows.T))


def load_pristine(path: Path = OWN) -> Pristine:
    try:
        with np.load(path) as file:
            return Pristine(file[KEYS[0]].reshape(FEATURES), file[KEYS[1]].reshape(FEATURES, FEATURES))
    except (OSError, ValueError, KeyError, TypeError, EOFError, BadZipFile) as error:
        raise UsageError(f"{path} is not a readable .npz file with {' and '.join(KEYS)}") from error
