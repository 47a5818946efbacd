"""What every source of training pairs provides."""

from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor

from crispen.learn.dice import Dice
from crispen.sensor.kernels import OFFSETS


class Pairs(NamedTuple):
    """Batches of what the network is given and what it should give; for some, also the `camera_planes`."""

    inputs: Tensor
    targets: Tensor
    camera: Tensor | None = None


def camera_planes(kernels: Tensor, noise: Tensor) -> Tensor:
    """(count, 2, 33, 33): each kernel, and its noise in levels of 255 in every entry."""
    return torch.cat([kernels, noise.expand_as(kernels)], 1)


def second_moments(camera: Tensor) -> Tensor:
    """(count, 3): xx, yy and xy of the kernels in `camera_planes`, in squared pixels."""
    at = camera.new_tensor(OFFSETS)
    weights = at * at, (at * at)[:, None], at * at[:, None]
    return torch.stack([(camera[:, 0] * weight).sum((1, 2)) for weight in weights], 1)


Source = Callable[[Dice, int], Pairs]
"""Makes so many pairs. They share an order of steps, and differ in the steps' strengths."""
