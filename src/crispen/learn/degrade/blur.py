"""Tiles with a known kernel and noise level, for the network that `crispen inspect` runs."""

from dataclasses import dataclass
from typing import Literal

import torch
from torch import Tensor
from torch.nn import functional as F

from crispen.learn.content.library import Library
from crispen.learn.degrade import optics, sensor
from crispen.learn.degrade.jpeg import random_jpeg
from crispen.learn.degrade.pairs import Pairs, Source, camera_planes
from crispen.learn.dice import Dice
from crispen.sensor.kernels import RADIUS, SCALE

MARGIN = RADIUS // SCALE
TILES = 3


def sampled(truth: Tensor, kernels: Tensor) -> Tensor:
    """The image that `crispen.sensor.kernels` defines. Its outer `MARGIN` pixels have wrapped round."""
    return F.avg_pool2d(optics.convolve(truth, kernels)[..., 1:, 1:], 2, SCALE)


def random_kernels(dice: Dice, count: int, most: float = 5.2, smeared: float = 0.15, discs: float = 0.2) -> Tensor:
    """Round and oval blurs with a standard deviation up to `most`: some out of focus, some smeared by motion."""
    along, across = optics.rotated_grid(dice, count, RADIUS)
    first, second = (0.5 + (most - 0.5) * dice.each(count, 0, 1) ** 0.7 for _ in range(2))
    second = torch.lerp(second, first, dice.each_chance(count, 0.35)).clamp(first / 3, first * 3)
    power = dice.each_log(count, 0.75, 1.6) ** dice.each_chance(count, 0.4)
    power = torch.lerp(power, dice.each_log(count, 1.8, 5), disc := dice.each_chance(count, discs))
    first, second = (width * (1 + 0.3 * disc) for width in (first, second))  # a disc of that width is narrower
    kernels = (-((((along / first) ** 2 + (across / second) ** 2) / 2) ** power)).clamp(min=-30).exp()
    smears = optics.shake_kernels(dice, dice.each(count, 4, 22), RADIUS)
    smears = optics.gaussian_blur(smears, dice.between(0.6, 2.2))
    kernels = torch.where(dice.each_chance(count, smeared) > 0, smears, kernels)
    return kernels / kernels.sum((2, 3), keepdim=True)


@dataclass(frozen=True)
class BlurSpec:
    """An input's channels are grey tiles through one camera. A target's are its kernel and its noise in levels."""

    share: float = 1.0
    kind: Literal["blur"] = "blur"

    def source(self, library: Library, crop: int) -> Source:
        def draw(dice: Dice, count: int) -> Pairs:
            truth = sensor.luma(library.crops(dice, count * TILES, SCALE * (crop + 2 * MARGIN)))
            kernels = random_kernels(dice, count)
            clean = optics.trim(sampled(truth.unflatten(0, (count, TILES))[:, :, 0], kernels), MARGIN)
            clean = clean * dice.each(count, 0.4, 1.6, TILES).clamp(max=1)
            grain = dice.normal(*clean.shape)
            if dice.chance(0.3):
                grain = optics.gaussian_blur(grain, dice.between(0.4, 0.8))
            noise = dice.each_log(count, 0.5, 20) * dice.each_chance(count, 0.55)
            tiles = sensor.to_levels(clean + grain / grain.std() * noise / 255)
            if dice.chance(0.3):
                strip = tiles.flatten(1, 2)[:, None].expand(-1, 3, -1, -1)
                tiles = sensor.to_levels(random_jpeg(dice, strip, 40)[:, 0].reshape(tiles.shape))
            noise = (tiles - clean).std((1, 2, 3), keepdim=True) * 255
            return Pairs(tiles, camera_planes(kernels, noise))

        return draw
