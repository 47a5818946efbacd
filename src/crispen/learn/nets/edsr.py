"""EDSR (Lim et al. 2017)."""

from dataclasses import dataclass
from typing import ClassVar, Literal

from torch import Tensor, nn

from crispen.learn.nets.layers import ResBlock, Skip, conv, shuffle_up
from crispen.runtime.model import Traits

MEAN = (0.4488, 0.4371, 0.4040)


@dataclass(frozen=True)
class EDSRSpec:
    width: int = 256
    blocks: int = 32
    scale: int = 4
    kind: Literal["edsr"] = "edsr"
    multiple: ClassVar[int] = 1

    @property
    def traits(self) -> Traits:
        return Traits(self.scale, 1, 5 + 2 * self.blocks)

    def build(self) -> "EDSR":
        return EDSR(self)


class EDSR(nn.Module):
    def __init__(self, spec: EDSRSpec) -> None:
        super().__init__()
        width = spec.width
        self.head = conv(3, width)
        self.body = Skip(*(ResBlock(width, gain=0.1) for _ in range(spec.blocks)), conv(width, width))
        self.up, self.tail = shuffle_up(width, spec.scale), conv(width, 3)

    def forward(self, x: Tensor) -> Tensor:
        mean = x.new_tensor(MEAN).view(3, 1, 1)
        return self.tail(self.up(self.body(self.head(x - mean)))).float() + mean
