"""What every source of training pairs provides."""

from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor

from crispen.learn.dice import Dice


class Pairs(NamedTuple):
    """Batches of what the network is given and what it should give; for some, also the `camera_planes`."""

    inputs: Tensor
    targets: Tensor
    camera: Tensor | None = None


def camera_planes(kernels: Tensor, noise: Tensor) -> Tensor:
    """(count, 2, 33, 33): each kernel, and its noise in levels of 255 in every entry."""
    return torch.cat([kernels, noise.expand_as(kernels)], 1)


Source = Callable[[Dice, int], Pairs]
"""Makes so many pairs. They share an order of steps, and differ in the steps' strengths."""
