"""Seeded randomness, so that a batch depends on its seed alone."""

import math
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor


class Dice:
    """Single numbers are drawn on the host and tensors on `device`, so no choice waits for a GPU."""

    def __init__(self, seed: Sequence[int], device: torch.device | str = "cpu") -> None:
        self.host = np.random.default_rng(seed)
        self.device = torch.device(device)
        self._generator = torch.Generator(device).manual_seed(int(self.host.integers(2**62)))

    def chance(self, probability: float) -> bool:
        return self.host.random() < probability

    def between(self, low: float, high: float) -> float:
        return self.host.uniform(low, high)

    def log_between(self, low: float, high: float) -> float:
        return math.exp(self.between(math.log(low), math.log(high)))

    def below(self, limit: int) -> int:
        return int(self.host.integers(limit))

    def pick[T](self, options: Sequence[T], weights: Sequence[float] | None = None) -> T:
        if weights is None:
            return options[self.below(len(options))]
        return options[self.host.choice(len(options), p=np.divide(weights, sum(weights)))]

    def shuffled[T](self, options: Sequence[T]) -> list[T]:
        return [options[index] for index in self.host.permutation(len(options)).tolist()]

    def normal(self, *shape: int) -> Tensor:
        return torch.randn(shape, generator=self._generator, device=self.device)

    def each(self, count: int, low: float, high: float, channels: int = 1) -> Tensor:
        """A uniform value per picture, shaped to broadcast over a batch."""
        return low + (high - low) * torch.rand((count, channels, 1, 1), generator=self._generator, device=self.device)

    def each_log(self, count: int, low: float, high: float) -> Tensor:
        return self.each(count, math.log(low), math.log(high)).exp()

    def each_chance(self, count: int, probability: float) -> Tensor:
        """1.0 for some pictures and 0.0 for the rest."""
        return (self.each(count, 0, 1) < probability).float()
