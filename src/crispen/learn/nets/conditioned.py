"""The U-Net, told what `inspect` found: the blur's second moments and the noise level."""

from dataclasses import dataclass
from typing import Literal

import torch
from torch import Tensor, nn

from crispen.learn.nets.unet import UNet, UNetSpec
from crispen.sensor.kernels import OFFSETS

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
        at = camera.new_tensor(OFFSETS)
        moments = [
            (camera[:, 0] * weights).sum((1, 2)) / 8 for weights in (at * at, (at * at)[:, None], at * at[:, None])
        ]
        noise = (camera[:, 1, 0, 0].clamp(min=LEAST_NOISE) / 4).log()
        gain, shift = self.hint(torch.stack([moments[0] - 1, moments[1] - 1, moments[2], noise], 1))[
            ..., None, None
        ].chunk(2, 1)
        return self.finished(x, self.features(x, lambda first: first * (1 + gain) + shift))

    restore = forward
