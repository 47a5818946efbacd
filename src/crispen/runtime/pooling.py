"""Tile a network that pools over the whole picture, and still get the untiled result."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from crispen.runtime.model import Model, Traits, from_batch, to_batch
from crispen.runtime.tiling import padded, tile_rows

Network = Callable[[np.ndarray, np.ndarray, np.ndarray], list[np.ndarray]]
"""(batch, means, which means are known) to the result and the feature maps that the means are taken over."""


@dataclass(frozen=True)
class Pooled:
    """Each pooling depends on the one before it, so a picture of several tiles takes one more pass for each."""

    network: Network
    traits: Traits
    means: tuple[np.ndarray, ...] = ()

    def _run(self, pixels: np.ndarray) -> list[np.ndarray]:
        known = np.arange(self.traits.pools) < len(self.means)
        means = np.zeros((self.traits.pools, self.traits.pooled_width), np.float32)
        means[known] = np.reshape(self.means, (-1, self.traits.pooled_width))
        return self.network(to_batch(pixels), means, known)

    def __call__(self, pixels: np.ndarray) -> np.ndarray:
        return from_batch(self._run(pixels)[0], pixels.dtype)

    def for_picture(self, pixels: np.ndarray) -> Model:
        tiles, model = [tile for row in tile_rows(pixels, self.traits) for tile in row], self
        for which in range(self.traits.pools if tiles[1:] else 0):
            maps = ((model._run(padded(tile.pixels, self.traits))[1][which], tile) for tile in tiles)
            total = np.sum([features[:, tile.rows, tile.columns].sum((1, 2), float) for features, tile in maps], 0)
            model = replace(model, means=(*model.means, total / pixels[..., 0].size))
        return model
