"""RCAN (Zhang et al. 2018) and the RRDB network of ESRGAN and RealSR, as spandrel builds them."""

from dataclasses import dataclass
from typing import ClassVar, Literal

from torch import Tensor, nn

from crispen.runtime.model import Traits


class _OnCopy(nn.Module):
    """spandrel's RCAN scales its input in place."""

    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network = network

    def forward(self, x: Tensor) -> Tensor:
        return self.network(x.clone()).float()


@dataclass(frozen=True)
class RCANSpec:
    width: int = 64
    groups: int = 10
    blocks: int = 20
    scale: int = 4
    kind: Literal["rcan"] = "rcan"
    multiple: ClassVar[int] = 1

    @property
    def traits(self) -> Traits:
        return Traits(self.scale)

    def build(self) -> nn.Module:
        from spandrel.architectures.RCAN import RCAN

        sizes = {"n_feats": self.width, "n_resgroups": self.groups, "n_resblocks": self.blocks}
        return _OnCopy(RCAN(scale=self.scale, reduction=min(16, self.width), **sizes))


@dataclass(frozen=True)
class RRDBSpec:
    width: int = 64
    blocks: int = 23
    scale: int = 4
    kind: Literal["rrdb"] = "rrdb"
    multiple: ClassVar[int] = 1

    @property
    def traits(self) -> Traits:
        return Traits(self.scale)

    def build(self) -> nn.Module:
        from spandrel.architectures.ESRGAN import ESRGAN

        return _OnCopy(ESRGAN(num_filters=self.width, num_blocks=self.blocks, scale=self.scale))
