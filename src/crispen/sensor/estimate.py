"""An image's blur and noise, from the image alone."""

from dataclasses import dataclass

import numpy as np

from crispen.errors import CrispenError
from crispen.runtime.loading import load_stage
from crispen.runtime.model import checked
from crispen.sensor.kernels import LUMA, TILE, gaussian

MOST_TILES = 64
LEAST_EDGES = 24


class UntellableError(CrispenError):
    """The image holds too little to go by."""


@dataclass(frozen=True)
class Estimate:
    """`noise` is the standard deviation of brightness noise, compression's included, in levels of 255."""

    kernel: np.ndarray
    noise: float


def _edge_counts(tiles: np.ndarray) -> np.ndarray:
    """Steps between 4×4 blocks that stand out from the tile's own grain."""
    blocks = tiles.reshape(-1, TILE // 4, 4, TILE // 4, 4).mean((2, 4))
    grain = np.median(abs(np.diff(tiles[:, ::4])).reshape(len(tiles), -1), 1)[:, None, None]
    return np.add(*((abs(np.diff(blocks, axis=axis)) > 5 + 1.5 * grain).sum((1, 2)) for axis in (1, 2)))


def telling_tiles(pixels: np.ndarray) -> np.ndarray:
    """Grey tiles with edges, in levels, from all over the image. Raises if there is too little to go by."""
    height, width = pixels.shape[:2]
    if min(height, width) < TILE:
        raise UntellableError(f"at {width}×{height} it is too small to tell its blur; the least is {TILE}×{TILE}")
    tops, lefts = (np.linspace(0, length - TILE, min(24, -(-length // TILE))).astype(int) for length in (height, width))
    tiles = np.stack([pixels[top : top + TILE, left : left + TILE] @ LUMA for top in tops for left in lefts])
    counts = _edge_counts(tiles)
    if counts.sum() < LEAST_EDGES:
        raise UntellableError("it is too flat to tell its blur: it has hardly any edges")
    return tiles[np.argsort(-counts, kind="stable")[: min(MOST_TILES, np.count_nonzero(counts))]]


def estimate(pixels: np.ndarray) -> Estimate:
    """`pixels` are 8-bit RGB."""
    kernel, noise = checked(load_stage("blur")(telling_tiles(pixels)[None].round() / np.float32(255)))[0]
    return Estimate(kernel.astype(float), float(noise[0, 0]))


def estimate_or_assume(pixels: np.ndarray) -> Estimate:
    """For work that must go on: a sharp camera with little noise, where the image cannot tell."""
    try:
        return estimate(pixels)
    except UntellableError:
        return Estimate(gaussian(1.5, 1.5), 2)
