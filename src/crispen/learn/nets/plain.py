"""SRCNN (Dong et al. 2014) and VDSR (Kim et al. 2016): a plain stack on the bicubic picture.

Both take RGB here, not luma alone, since a photo of a screen is wrong in colour too.
"""

from dataclasses import dataclass
from itertools import pairwise
from typing import ClassVar, Literal

from torch import Tensor, nn

from crispen.learn.nets.layers import conv, enlarged
from crispen.runtime.model import Traits


@dataclass(frozen=True)
class SRCNNSpec:
    width: int = 64
    scale: int = 4
    kind: Literal["srcnn"] = "srcnn"
    multiple: ClassVar[int] = 1

    @property
    def traits(self) -> Traits:
        return Traits(self.scale, 1, 3 + 8 // self.scale)

    def build(self) -> "Stack":
        return Stack([3, self.width, self.width // 2, 3], [9, 5, 5], self.scale, residual=False)


@dataclass(frozen=True)
class VDSRSpec:
    width: int = 64
    depth: int = 20
    scale: int = 4
    kind: Literal["vdsr"] = "vdsr"
    multiple: ClassVar[int] = 1

    @property
    def traits(self) -> Traits:
        return Traits(self.scale, 1, 3 + self.depth // self.scale)

    def build(self) -> "Stack":
        return Stack([3, *[self.width] * (self.depth - 1), 3], [3] * self.depth, self.scale, residual=True)


class Stack(nn.Module):
    def __init__(self, widths: list[int], sizes: list[int], scale: int, residual: bool) -> None:
        super().__init__()
        self.scale, self.residual = scale, residual
        *layers, self.tail = (
            conv(*pair, size, bias=not residual) for pair, size in zip(pairwise(widths), sizes, strict=True)
        )
        for layer in layers:
            nn.init.kaiming_normal_(layer.weight)  # or nothing reaches the end of a stack without skips
        self.head = nn.Sequential(layers[0], nn.ReLU())
        self.body = nn.Sequential(*(part for layer in layers[1:] for part in (layer, nn.ReLU())))

    def forward(self, x: Tensor) -> Tensor:
        x = enlarged(x, self.scale)
        return self.tail(self.body(self.head(x - 0.5))).float() + (x if self.residual else 0.5)
