"""Run a model over a picture of any size in bounded memory, with no seams."""

from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from crispen.runtime.model import Model, Traits, fitted_to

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


class Tile(NamedTuple):
    """`pixels` have margins; `rows` and `columns` are the part of them that is this tile's own."""

    pixels: np.ndarray
    rows: slice
    columns: slice


def padded(pixels: np.ndarray, traits: Traits) -> np.ndarray:
    extra = [
        -(-max(length, SMALLEST_TILE) // traits.multiple) * traits.multiple - length for length in pixels.shape[:2]
    ]
    return np.pad(pixels, ((0, extra[0]), (0, extra[1]), (0, 0)), "edge") if any(extra) else pixels


def tile_rows(pixels: np.ndarray, traits: Traits) -> Iterator[list[Tile]]:
    def tile(top: int, bottom: int, left: int, right: int) -> Tile:
        y, x = max(0, top - traits.margin), max(0, left - traits.margin)
        part = pixels[y : bottom + traits.margin, x : right + traits.margin]
        return Tile(part, slice(top - y, bottom - y), slice(left - x, right - x))

    columns = _spans(pixels.shape[1], 2 * traits.tile, traits)
    for rows in _spans(len(pixels), max(traits.multiple, traits.tile**2 // columns[0][1]), traits):
        yield [tile(*rows, *span) for span in columns]


def run_in_strips(model: Model, pixels: np.ndarray, advance: Advance = ignore_progress) -> Iterator[np.ndarray]:
    """The result from top to bottom, a row of tiles at a time."""
    model, scale = fitted_to(model, lambda: pixels), model.traits.scale
    for row in tile_rows(pixels, model.traits):
        results = []
        for part, rows, columns in row:
            result = model(padded(part, model.traits))
            results.append(result[rows.start * scale : rows.stop * scale, columns.start * scale : columns.stop * scale])
            advance(part[rows, columns].size / pixels.size)
        yield results[0] if len(results) == 1 else np.concatenate(results, axis=1)
