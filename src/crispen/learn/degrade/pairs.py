"""What every source of training pairs provides."""

from collections.abc import Callable
from typing import NamedTuple

from torch import Tensor

from crispen.learn.dice import Dice


class Pairs(NamedTuple):
    """Batches of what the network is given and what it should give."""

    inputs: Tensor
    targets: Tensor


Source = Callable[[Dice, int], Pairs]
"""Makes so many pairs. They share an order of steps, and differ in the steps' strengths."""
