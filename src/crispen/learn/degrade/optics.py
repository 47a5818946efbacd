"""Blur and resampling, on batches in [0, 1]."""

import math

import torch
from torch import Tensor
from torch.nn import functional as F

from crispen.learn.dice import Dice


def to_linear(x: Tensor) -> Tensor:
    """Gamma 2 stands in for sRGB: it is close, and several times cheaper."""
    return x * x


def from_linear(x: Tensor) -> Tensor:
    return x.clamp(0, 1).sqrt()


def resize(x: Tensor, side: int, mode: str = "bicubic", antialias: bool = True) -> Tensor:
    return x if x.shape[-2:] == (side, side) else F.interpolate(x, (side, side), mode=mode, antialias=antialias)


def random_resize(dice: Dice, x: Tensor, side: int) -> Tensor:
    """As careful or careless software does it."""
    mode, antialias = dice.pick(
        [("bicubic", True), ("bilinear", True), ("bicubic", False), ("bilinear", False)], [4, 2, 1, 2]
    )
    return resize(x, side, mode, antialias)


def trim(x: Tensor, margin: int) -> Tensor:
    return x[..., margin:-margin, margin:-margin]


def rotated_grid(dice: Dice, count: int, radius: int) -> tuple[Tensor, Tensor]:
    line = torch.arange(-radius, radius + 1.0, device=dice.device)
    angle = dice.each(count, 0, math.pi)
    return line * angle.cos() + line[:, None] * angle.sin(), line[:, None] * angle.cos() - line * angle.sin()


def lens_kernels(dice: Dice, sigma: Tensor, radius: int) -> Tensor:
    """Centred kernels about `sigma` wide: round or oval, from long-tailed to flat-topped, some with a halo."""
    count = len(sigma)
    along, across = rotated_grid(dice, count, radius)
    stretch = (dice.each_chance(count, 0.4) * dice.each(count, 0, 0.4)).exp()
    distance = ((along / stretch) ** 2 + (across * stretch) ** 2) / (2 * sigma**2)
    core = (-(distance ** dice.each_log(count, 0.7, 1.6))).clamp(min=-30).exp()
    halo = (-distance / 6).clamp(min=-30).exp() * dice.each_chance(count, 0.35) * dice.each(count, 0, 0.08)
    return (core + halo) / (core + halo).sum((2, 3), keepdim=True)


def shake_kernels(dice: Dice, length: Tensor, radius: int) -> Tensor:
    """Straight smears, `length` pixels long."""
    along, across = rotated_grid(dice, len(length), radius)
    kernels = (length / 2 + 0.5 - along.abs()).clamp(0, 1) * (1.2 - across.abs()).clamp(0, 1)
    return kernels / kernels.sum((2, 3), keepdim=True)


def convolve(x: Tensor, kernels: Tensor) -> Tensor:
    """One kernel a picture. Edges wrap round, so callers work with a margin and trim it."""
    radius, size = kernels.shape[-1] // 2, x.shape[-2:]
    padded = F.pad(kernels, (0, size[1] - kernels.shape[-1], 0, size[0] - kernels.shape[-1]))
    return torch.fft.irfft2(torch.fft.rfft2(x) * torch.fft.rfft2(padded.roll((-radius, -radius), (2, 3))), size)


def gaussian_blur(x: Tensor, sigma: float) -> Tensor:
    """Separable, as two matrix products; weights are renormalised at the edges."""

    def matrix(length: int) -> Tensor:
        line = torch.arange(length, device=x.device)
        distance = (line[:, None] - line) ** 2 / (2 * sigma**2)
        weights = (-distance.clamp(max=20)).exp() * (distance < 20)  # exact zeros: denormals are slow
        return weights / weights.sum(1, keepdim=True)

    return matrix(x.shape[-2]) @ x @ matrix(x.shape[-1]).T


def smooth_field(dice: Dice, count: int, channels: int, side: int, cells: int) -> Tensor:
    """Random hills of about unit height, `cells` of them across."""
    return F.interpolate(dice.normal(count, channels, cells, cells), (side, side), mode="bicubic", align_corners=True)
