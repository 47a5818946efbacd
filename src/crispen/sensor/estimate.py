"""An image's blur and noise, from the image alone."""

from dataclasses import dataclass

import numpy as np

from crispen.enlarge.planes import value_range
from crispen.errors import CrispenError
from crispen.images.picture import Picture
from crispen.images.view import plain_rgb
from crispen.runtime.loading import load_stage
from crispen.runtime.model import checked
from crispen.sensor.kernels import TILE

MOST_TILES = 64
LEAST_EDGES = 24
LUMA = np.array([0.299, 0.587, 0.114], np.float32)


@dataclass(frozen=True)
class Estimate:
    """`noise` is the standard deviation of brightness noise, compression's included, in levels of 255."""

    kernel: np.ndarray
    noise: float


def own_rgb(picture: Picture) -> np.ndarray:
    """The first page as the enlarger sees it: its own values in 8 bits, with 16 bits stretched to their range."""
    page = picture.pages[0]
    if page.dtype == np.uint16:
        colour = page[..., : 3 if page.shape[2] > 2 else 1]
        low, span = value_range(colour)
        page = ((colour - np.float32(low)) * np.float32(255 / span) + 0.5).clip(0, 255).astype(np.uint8)
    return plain_rgb(page)


def _edge_counts(tiles: np.ndarray) -> np.ndarray:
    """Steps between 4×4 blocks that stand out from the tile's own grain."""
    blocks = tiles.reshape(-1, TILE // 4, 4, TILE // 4, 4).mean((2, 4))
    grain = np.median(abs(np.diff(tiles[:, ::4])).reshape(len(tiles), -1), 1)[:, None, None]
    return sum((abs(np.diff(blocks, axis=axis)) > 5 + 1.5 * grain).sum((1, 2)) for axis in (1, 2))


def telling_tiles(pixels: np.ndarray) -> np.ndarray:
    """Grey tiles with edges, in levels, from all over the image. Raises if there is too little to go by."""
    height, width = pixels.shape[:2]
    if min(height, width) < TILE:
        raise CrispenError(f"at {width}×{height} it is too small to tell its blur; the least is {TILE}×{TILE}")
    tops, lefts = (np.linspace(0, length - TILE, min(24, -(-length // TILE))).astype(int) for length in (height, width))
    tiles = np.stack([pixels[top : top + TILE, left : left + TILE] @ LUMA for top in tops for left in lefts])
    counts = _edge_counts(tiles)
    if counts.sum() < LEAST_EDGES:
        raise CrispenError("it is too flat to tell its blur: it has hardly any edges")
    return tiles[np.argsort(-counts, kind="stable")[: min(MOST_TILES, np.count_nonzero(counts))]]


def estimate(pixels: np.ndarray) -> Estimate:
    """`pixels` are 8-bit RGB."""
    kernel, noise = checked(load_stage("blur")(telling_tiles(pixels)[None].round() / np.float32(255)))[0]
    return Estimate(kernel.astype(float), float(noise[0, 0]))
