"""The restorer: a small U-Net that adds a correction to the interpolated input.

It has only convolutions, ReLU and additions, which run well in int8, and no global pooling,
so a tile with enough margin gives exactly the pixels of the whole picture.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from crispen.errors import UsageError
from crispen.runtime.model import Traits


@dataclass(frozen=True)
class UNetSpec:
    """Level i has `widths[i]` channels at 1 / (fold * 2**i) of the input's size."""

    widths: tuple[int, ...]
    blocks_down: tuple[int, ...]
    blocks_up: tuple[int, ...]
    scale: int = 1
    fold: int = 1
    kind: Literal["unet"] = "unet"

    def __post_init__(self) -> None:
        if not len(self.widths) == len(self.blocks_down) == len(self.blocks_up) + 1:
            raise UsageError("a unet needs blocks_down for every width, and blocks_up for all but the last")
        if min(self.scale, self.fold) != 1:
            raise UsageError("a unet either enlarges (scale) or folds its input (fold); the other must be 1")

    @property
    def multiple(self) -> int:
        """Input sides must be multiples of this."""
        return self.fold * 2 ** (len(self.widths) - 1)

    @property
    def margin(self) -> int:
        """How far an input pixel can influence the output, in input pixels."""
        blocks = [down + up for down, up in zip(self.blocks_down, (*self.blocks_up, 0), strict=True)]
        reach = self.fold * (2 + sum(2 * count * 2**level for level, count in enumerate(blocks))) + self.multiple - 1
        return -(-reach // self.multiple) * self.multiple

    @property
    def traits(self) -> Traits:
        return Traits(self.scale, self.multiple, self.margin, tile=max(512 * self.fold, 6 * self.margin))

    def extends(self, other: object) -> bool:
        """Whether this is `other` with blocks added."""
        if not isinstance(other, UNetSpec) or other.widths != self.widths:
            return False
        counts = zip(self.blocks_down + self.blocks_up, other.blocks_down + other.blocks_up, strict=True)
        alike = replace(other, blocks_down=self.blocks_down, blocks_up=self.blocks_up) == self
        return alike and all(ours >= theirs for ours, theirs in counts)

    def build(self) -> "UNet":
        return UNet(self)


class Block(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.first = nn.Conv2d(width, width, 3, padding=1)
        self.second = nn.Conv2d(width, width, 3, padding=1)

    def forward(self, x: Tensor) -> Tensor:
        return x + self.second(F.relu(self.first(x), inplace=True))


def blocks(width: int, count: int) -> nn.Sequential:
    return nn.Sequential(*(Block(width) for _ in range(count)))


def cubic(offsets: Tensor) -> Tensor:
    """The bicubic filter (a = -0.5)."""
    distance = offsets.abs()
    near = 1.5 * distance**3 - 2.5 * distance**2 + 1
    far = -0.5 * distance**3 + 2.5 * distance**2 - 4 * distance + 2
    return torch.where(distance <= 1, near, far) * (distance < 2)


def bicubic_filters(scale: int) -> Tensor:
    """Bicubic enlargement as 5×5 filters whose outputs are pixel-shuffled."""
    taps = cubic((torch.arange(scale)[:, None] + 0.5) / scale - 0.5 - torch.arange(-2, 3))
    return torch.einsum("cd,iy,jx->cijdyx", torch.eye(3), taps, taps).reshape(3 * scale**2, 3, 5, 5)


class UNet(nn.Module):
    bicubic: Tensor

    def __init__(self, spec: UNetSpec) -> None:
        super().__init__()
        self.spec = spec
        widths, top = spec.widths, spec.widths[0]
        self.head = nn.Conv2d(3, top, 3 * spec.fold, stride=spec.fold, padding=spec.fold)
        self.encoders = nn.ModuleList(map(blocks, widths, spec.blocks_down))
        self.downs = nn.ModuleList(nn.Conv2d(fine, coarse, 2, stride=2) for fine, coarse in pairwise(widths))
        self.ups = nn.ModuleList(nn.Conv2d(coarse, 4 * fine, 1) for fine, coarse in pairwise(widths))
        self.decoders = nn.ModuleList(map(blocks, widths, spec.blocks_up))
        self.shuffle: nn.Module = nn.PixelShuffle(2)
        self.neck = nn.Conv2d(top, 64, 3, padding=1)
        self.tail = nn.Conv2d(64, 3 * (spec.scale * spec.fold) ** 2, 1)
        self.register_buffer("bicubic", bicubic_filters(spec.scale), persistent=False)
        with torch.no_grad():
            for parameter in self.tail.parameters():
                parameter.mul_(0.02)

    def grow_from(self, tensors: dict[str, Tensor]) -> None:
        """Take a shallower network's weights. The added blocks begin by changing nothing."""
        silent = {name: torch.zeros_like(tensor) for name, tensor in self.state_dict().items() if ".second." in name}
        self.load_state_dict(silent | tensors, strict=False)

    def features(self, x: Tensor, steer: Callable[[Tensor], Tensor] = lambda first: first) -> Tensor:
        """All that may run in int8."""
        x, skips = steer(self.encoders[0](self.head(2 * x - 1))), []
        for down, encoder in zip(self.downs, list(self.encoders)[1:], strict=True):
            skips.append(x)
            x = encoder(down(x))
        for up, decoder in reversed(list(zip(self.ups, self.decoders, strict=True))):
            x = decoder(skips.pop() + self.shuffle(up(x)))
        return F.relu(self.neck(x), inplace=True)

    def forward(self, x: Tensor) -> Tensor:
        return self.finished(x, self.features(x))

    def finished(self, x: Tensor, features: Tensor) -> Tensor:
        correction = self.tail(features).float()
        if self.spec.scale == 1:
            return x + F.pixel_shuffle(correction, self.spec.fold)
        with torch.autocast(x.device.type, enabled=False):  # bf16 would band the picture itself
            base = F.conv2d(F.pad(x, (2, 2, 2, 2), mode="replicate"), self.bicubic)
        return F.pixel_shuffle(base + correction, self.spec.scale)
