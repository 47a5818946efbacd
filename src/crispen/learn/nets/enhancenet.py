"""EnhanceNet (Sajjadi et al. 2017)."""

from dataclasses import dataclass
from typing import ClassVar, Literal

from torch import Tensor, nn

from crispen.learn.nets.layers import ResBlock, conv, doublings, enlarged
from crispen.runtime.model import Traits

MEAN = (0.47614917, 0.45001204, 0.40904046)


@dataclass(frozen=True)
class EnhanceNetSpec:
    width: int = 64
    blocks: int = 10
    scale: int = 4
    kind: Literal["enhancenet"] = "enhancenet"
    multiple: ClassVar[int] = 1

    @property
    def traits(self) -> Traits:
        return Traits(self.scale, 1, 4 + 2 * self.blocks)

    def build(self) -> "EnhanceNet":
        return EnhanceNet(self)


class EnhanceNet(nn.Module):
    def __init__(self, spec: EnhanceNetSpec) -> None:
        super().__init__()
        width, self.scale = spec.width, spec.scale
        self.head = nn.Sequential(conv(3, width), nn.ReLU())
        self.body = nn.Sequential(*(ResBlock(width) for _ in range(spec.blocks)))
        for _ in range(doublings(spec.scale)):
            self.body.extend([nn.Upsample(scale_factor=2), conv(width, width), nn.ReLU()])
        self.body.extend([conv(width, width), nn.ReLU()])
        self.tail = conv(width, 3)

    def forward(self, x: Tensor) -> Tensor:
        return enlarged(x, self.scale) + self.tail(self.body(self.head(x - x.new_tensor(MEAN).view(3, 1, 1))))
