"""Batches for any step, as a function of the seed alone, so that a checkpoint needs no loader state."""

from collections.abc import Sequence

import torch

from crispen.learn.content.library import Library
from crispen.learn.degrade.pairs import Pairs, Source
from crispen.learn.device import placed
from crispen.learn.dice import Dice
from crispen.learn.recipe import Recipe

STEPS_PER_POOL = 16


class Feed:
    """Makes a pool of pairs in many small groups and deals it out, so each batch mixes many kinds of damage.

    With `reuse` above 1 the pool is dealt again, mirrored, which pays when simulating costs as much as learning.
    """

    def __init__(
        self,
        sources: Sequence[Source],
        shares: Sequence[float],
        batch: int,
        seed: Sequence[int],
        device: torch.device,
        reuse: int = 1,
    ) -> None:
        self.sources, self.shares, self.size = sources, shares, batch
        self.seed, self.device, self.reuse = seed, device, reuse
        self.group = min(batch, 64) if device.type == "cuda" else max(1, min(batch // 2, 8))
        self._number = -1

    def _fill(self, number: int) -> None:
        dice, total, group = Dice([*self.seed, number], self.device), self.size * STEPS_PER_POOL, self.group
        groups = [dice.pick(self.sources, self.shares)(dice, group) for _ in range(-(-total // group))]
        self._pool = [
            torch.cat(parts) for parts in zip(*groups, strict=True) if all(part is not None for part in parts)
        ]
        deals = [torch.from_numpy(dice.host.permutation(total)) for _ in range(self.reuse)]
        self._order = placed(torch.cat(deals), self.device).view(-1, self.size)
        self._number = number

    def batch(self, step: int) -> Pairs:
        number, position = divmod(step, STEPS_PER_POOL * self.reuse)
        if number != self._number:
            self._fill(number)
        parts = [part[self._order[position]] for part in self._pool]
        if position // STEPS_PER_POOL % 2:
            parts = [part.flip(-1) for part in parts]
        return Pairs(*(part.contiguous(memory_format=torch.channels_last) for part in parts))


def make_feed(recipe: Recipe, library: Library, rank: int = 0) -> Feed:
    sources = [spec.source(library, recipe.crop) for spec in recipe.sources]
    seed = [1, 0, 0] if library.held_out else [0, recipe.seed, rank]
    return Feed(sources, [spec.share for spec in recipe.sources], recipe.batch, seed, library.device, recipe.reuse)
