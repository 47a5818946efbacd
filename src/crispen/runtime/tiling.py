"""Run a model over a picture of any size in bounded memory, with no seams."""

from collections.abc import Callable, Iterator
from itertools import pairwise

import numpy as np

from crispen.runtime.model import Model, Traits

SMALLEST_TILE = 16  # no network has learned what to do with a picture that is all border

Advance = Callable[[float], None]
"""Told the share of a job that has just been done. It may raise to stop the job."""


def ignore_progress(share: float) -> None:
    """The `Advance` of a caller that shows none."""


def _spans(length: int, most: int, traits: Traits) -> list[tuple[int, int]]:
    """Equal parts, each beginning on the network's grid."""
    count = -(-length // most)
    cuts = {length * part // count // traits.multiple * traits.multiple for part in range(count)}
    return list(pairwise([*sorted(cuts), length]))


def _run_padded(model: Model, pixels: np.ndarray) -> np.ndarray:
    multiple = model.traits.multiple
    extra = [-(-max(length, SMALLEST_TILE) // multiple) * multiple - length for length in pixels.shape[:2]]
    return model(np.pad(pixels, ((0, extra[0]), (0, extra[1]), (0, 0)), "edge") if any(extra) else pixels)


def run_in_strips(model: Model, pixels: np.ndarray, advance: Advance = ignore_progress) -> Iterator[np.ndarray]:
    """The result from top to bottom, a row of tiles at a time."""
    traits, (height, width) = model.traits, pixels.shape[:2]
    scale, margin = traits.scale, traits.margin
    columns = _spans(width, 2 * traits.tile, traits)
    for top, bottom in _spans(height, max(traits.multiple, traits.tile**2 // columns[0][1]), traits):
        tiles = []
        for left, right in columns:
            y, x = max(0, top - margin), max(0, left - margin)
            result = _run_padded(model, pixels[y : bottom + margin, x : right + margin])
            tiles.append(result[(top - y) * scale : (bottom - y) * scale, (left - x) * scale : (right - x) * scale])
            advance((bottom - top) * (right - left) / (height * width))
        yield tiles[0] if len(tiles) == 1 else np.concatenate(tiles, axis=1)
