"""DPSR (Zhang et al. 2019): closed-form deblurring and a noise-aware enlarger in turn. Keys are the official ones."""

from dataclasses import dataclass
from typing import ClassVar, Literal, Self

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from crispen.learn.device import has_fast_bf16
from crispen.learn.nets.layers import ResBlock, Skip, conv
from crispen.learn.nets.spectra import made_periodic, response, with_sampling
from crispen.learn.nets.unet import cubic
from crispen.runtime.model import Traits
from crispen.sensor.kernels import SCALE

ITERATIONS = 15
FIRST_LEVEL, LAST_LEVEL = 49 / 255, 2.55 / 255


@dataclass(frozen=True)
class DPSRSpec:
    width: int = 96
    blocks: int = 16
    kind: Literal["dpsr"] = "dpsr"
    multiple: ClassVar[int] = 1
    traits: ClassVar[Traits] = Traits(SCALE)

    @classmethod
    def of_official(cls, state: dict[str, Tensor]) -> Self | None:
        if (
            not {"model.1.sub.0.res.0.weight", "model.10.weight"} <= state.keys()
            or state["model.0.weight"].shape[1] != 4
        ):
            return None
        return cls(len(state["model.0.weight"]), sum(key.endswith("res.0.weight") for key in state))

    def build(self) -> "DPSR":
        return DPSR(self)


def after_bicubic(kernels: Tensor, size: tuple[int, int]) -> Tensor:
    """DPSR's blur follows a bicubic reduction, on the small grid. This is its spectrum for crispen's kernels."""
    taps = cubic((torch.arange(4 * SCALE, device=kernels.device) - 2 * SCALE + 0.5) / SCALE) / SCALE
    return response(with_sampling(kernels), size, SCALE) / response(torch.outer(taps, taps), size, SCALE)


def deblurred(y: Tensor, guess: Tensor, blur: Tensor, weight: Tensor) -> Tensor:
    """The z that minimises |y - blurred(z)|² + weight |z - guess|². `blur` is a spectrum."""
    spectrum = blur.conj() * torch.fft.fft2(y) + weight * torch.fft.fft2(guess)
    return torch.fft.ifft2(spectrum / (blur.abs() ** 2 + weight)).real


class DPSR(nn.Module):
    def __init__(self, spec: DPSRSpec) -> None:
        super().__init__()
        width = spec.width
        self.model = nn.Sequential(
            conv(4, width),
            Skip(*(ResBlock(width) for _ in range(spec.blocks)), conv(width, width)),
            *(layer for _ in range(2) for layer in (conv(width, 4 * width), nn.PixelShuffle(2), nn.ReLU(inplace=True))),
            *(conv(width, width), nn.ReLU(inplace=True), conv(width, 3, bias=False)),
        )

    def _enlarge(self, y: Tensor, noise: Tensor) -> Tensor:
        return self.model(torch.cat([y, noise.expand(len(y), 1, *y.shape[2:])], 1)).float()

    def forward(self, y: Tensor, camera: Tensor) -> Tensor:
        """The enlarger alone, which is all that is trained."""
        return self._enlarge(y, camera[:, 1:, :1, :1] / 255)

    def restore(self, y: Tensor, camera: Tensor) -> Tensor:
        height, width = y.shape[2:]
        guess = y = made_periodic(y)
        blur, noise = after_bicubic(camera[:, :1], (y.shape[2], y.shape[3])), camera[:, 1:, :1, :1] / 255
        levels, is_quick = np.geomspace(FIRST_LEVEL, LAST_LEVEL, ITERATIONS).tolist(), has_fast_bf16(y.is_cuda)
        for level in levels:
            weight = noise.clamp(min=0.001) ** 2 / (3 * level**2)
            sharper = deblurred(y, guess, blur, weight)
            # All passes but the last only steer the next, for which bf16 is exact enough.
            with torch.autocast(y.device.type, torch.bfloat16, enabled=is_quick and level > levels[-1]):
                x = self._enlarge(sharper, y.new_tensor(level)).clamp(0, 1)
            guess = F.interpolate(x, y.shape[2:], mode="bicubic", antialias=True)
        return x[..., : SCALE * height, : SCALE * width]
