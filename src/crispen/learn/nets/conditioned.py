"""The U-Net, told what `inspect` found: the blur's second moments and the noise level."""

from dataclasses import dataclass
from typing import Literal

import torch
from torch import Tensor, nn

from crispen.learn.degrade.pairs import second_moments
from crispen.learn.nets.unet import UNet, UNetSpec

LEAST_NOISE = 2.0  # levels. An estimated kernel is a little off, and networks that are told less noise ring


@dataclass(frozen=True)
class ConditionedSpec(UNetSpec):
    kind: Literal["conditioned"] = "conditioned"  # type: ignore[assignment]

    @property
    def blind(self) -> UNetSpec:
        """A run can start from this one's weights, and then at first gives what it gives."""
        return UNetSpec(self.widths, self.blocks_down, self.blocks_up, self.scale, self.fold)

    def build(self) -> "Conditioned":
        return Conditioned(self)


class Conditioned(UNet):
    def __init__(self, spec: ConditionedSpec) -> None:
        super().__init__(spec)
        last = nn.Linear(32, 2 * spec.widths[0])
        for parameter in last.parameters():
            nn.init.zeros_(parameter)
        self.hint = nn.Sequential(nn.Linear(4, 32), nn.ReLU(), last)

    def forward(self, x: Tensor, camera: Tensor) -> Tensor:  # type: ignore[override]
        moments = second_moments(camera) / 8 - camera.new_tensor([1, 1, 0])
        noise = (camera[:, 1, 0, :1].clamp(min=LEAST_NOISE) / 4).log()
        gain, shift = self.hint(torch.cat([moments, noise], 1))[..., None, None].chunk(2, 1)
        return self.finished(x, self.features(x, lambda first: first * (1 + gain) + shift))

    restore = forward
