"""DuRCAN (Yin et al. 2020): dual residual blocks between two channel attentions."""

from dataclasses import dataclass
from typing import ClassVar, Literal

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from crispen.learn.nets.layers import conv, shuffle_up
from crispen.runtime.model import Traits

SIX = ((5, 3), (7, 5), (11, 7), (11, 7), (11, 5), (7, 5))
KERNELS = {
    "6_s": ((3, 3), (5, 3), (7, 5), (7, 5), (7, 3), (5, 3)),
    "6": SIX,
    "12": ((5, 3), (5, 3), (7, 3), (7, 5), (11, 5), (11, 7), (11, 7), (11, 5), (7, 5), (7, 3), (5, 3), (5, 3)),
    "18": tuple(pair for pair in SIX for _ in range(3)),
}


@dataclass(frozen=True)
class DuRCANSpec:
    size: Literal["6_s", "6", "12", "18"] = "12"
    width: int = 64
    attention: bool = True
    scale: int = 4
    kind: Literal["durcan"] = "durcan"
    multiple: ClassVar[int] = 1

    @property
    def traits(self) -> Traits:
        reach = 4 + sum(2 + large // 2 + small // 2 for large, small in KERNELS[self.size])
        return Traits(self.scale, 1, reach, tile=384, pools=2 * self.attention, pooled_width=self.width)

    def build(self) -> "DuRCAN":
        return DuRCAN(self)


class DualBlock(nn.Module):
    def __init__(self, width: int, large: int, small: int) -> None:
        super().__init__()
        self.first, self.second, self.large, self.small = (
            conv(width, width, size, reflect=True) for size in (3, 3, large, small)
        )

    def forward(self, x: Tensor, carried: Tensor) -> tuple[Tensor, Tensor]:
        carried = F.relu(self.large(F.relu(x + self.second(F.relu(self.first(x))))) + carried)
        return F.relu(self.small(carried) + x), carried


def _attention(width: int) -> nn.Module:
    narrow = max(1, width // 8)
    return nn.Sequential(conv(width, narrow, 1), nn.ReLU(), conv(narrow, width, 1), nn.Sigmoid())


class DuRCAN(nn.Module):
    def __init__(self, spec: DuRCANSpec) -> None:
        super().__init__()
        width = spec.width
        self.head = conv(3, width)
        self.attention = nn.ModuleList(_attention(width) for _ in range(2 * spec.attention))
        self.blocks = nn.ModuleList(DualBlock(width, *sizes) for sizes in KERNELS[spec.size])
        self.up = nn.Sequential(conv(width, width), shuffle_up(width, spec.scale))
        self.tail = conv(width, 3)

    def with_means(self, x: Tensor, means: Tensor, known: Tensor) -> tuple[Tensor, Tensor]:
        """For a tile: each attention that is `known` uses the whole picture's `means`. Also gives what they pool."""
        pooled = []

        def attended(x: Tensor, which: int) -> Tensor:
            pooled.append(x)
            if not self.attention:
                return x
            mean = torch.where(known[which], means[which].reshape(1, -1, 1, 1), x.mean((2, 3), keepdim=True))
            return x * self.attention[which](mean)

        carried = self.head(2 * x - 1)
        x = attended(carried, 0)
        for block in self.blocks:
            x, carried = block(x, carried)
        return self.tail(self.up(attended(x, 1) + carried)).float().tanh() / 2 + 0.5, torch.cat(pooled)

    def forward(self, x: Tensor) -> Tensor:
        return self.with_means(x, x.new_zeros(2, 1), x.new_zeros(2, dtype=torch.bool))[0]
