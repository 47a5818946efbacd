"""Train a U-Net to bear int8. Nearly all that rounding costs arises in its finest level."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from crispen.learn.dice import Dice
from crispen.learn.nets.unet import Block, UNet

STEPS = 45  # between zero and a peak. Int8 has about 100, but noise that fine is too faint to learn from


def _with_noise(x: Tensor, dice: Dice) -> Tensor:
    """A channel's step is what `balanced` will give it. The peaks have gradients, so rare large values cost too."""
    peaks = F.max_pool2d(x.abs(), 8, ceil_mode=True).float().amax((0, 2, 3), keepdim=True) + 1e-6
    step = (peaks * peaks.max()).sqrt() / STEPS
    noise = dice.each(x[0].numel(), -0.5, 0.5).view(1, *x.shape[2:], -1).permute(0, 3, 1, 2)
    return torch.add(x, (noise * step).to(x.dtype))


@contextmanager
def rounding_noise(network: UNet, dice: Dice) -> Iterator[None]:
    finest = [block for stage in (network.encoders[0], *network.decoders[:1]) for block in stage.children()]
    layers: list[nn.Module] = [network.head, *finest, *(block.first for block in finest if isinstance(block, Block))]
    with ExitStack() as hooks:
        for layer in layers:
            hooks.enter_context(layer.register_forward_hook(lambda _, __, x: _with_noise(x, dice)))
        yield
