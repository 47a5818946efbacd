"""The textbook degradations, whose kernel and noise are known and come with the pair."""

from dataclasses import dataclass
from typing import Literal

import torch
from torch import Tensor

from crispen.learn.content.library import Library
from crispen.learn.degrade import optics, sensor
from crispen.learn.degrade.blur import MARGIN, random_kernels, sampled
from crispen.learn.degrade.pairs import Pairs, Source, camera_planes
from crispen.learn.dice import Dice
from crispen.sensor.kernels import SCALE, SIDE


def _noisy(dice: Dice, x: Tensor, truth: Tensor, kernels: Tensor, most: float) -> Pairs:
    noise = dice.each(len(x), 0, most)
    return Pairs(sensor.to_levels(x + dice.normal(*x.shape) * noise / 255), truth, camera_planes(kernels, noise))


@dataclass(frozen=True)
class BicubicSpec:
    """`noise` is the most, in levels of 255. The kernel that comes with these pairs is blank."""

    scale: int = 4
    noise: float = 0.0
    share: float = 1.0
    kind: Literal["bicubic"] = "bicubic"

    def source(self, library: Library, crop: int) -> Source:
        def draw(dice: Dice, count: int) -> Pairs:
            truth = library.crops(dice, count, self.scale * (crop + 4))
            small, blank = optics.trim(optics.resize(truth, crop + 4), 2), torch.zeros(count, 1, SIDE, SIDE).to(truth)
            return _noisy(dice, small, optics.trim(truth, 2 * self.scale), blank, self.noise)

        return draw


@dataclass(frozen=True)
class BlurredSpec:
    """USRNet's: oval Gaussians with a standard deviation up to `most_blur`, or smears; then white noise."""

    most_blur: float = 3.5
    smeared: float = 0.5
    noise: float = 25.0
    share: float = 1.0
    kind: Literal["blurred"] = "blurred"

    def source(self, library: Library, crop: int) -> Source:
        def draw(dice: Dice, count: int) -> Pairs:
            truth = library.crops(dice, count, SCALE * (crop + 2 * MARGIN))
            kernels = random_kernels(dice, count, self.most_blur, self.smeared, discs=0)
            small = optics.trim(sampled(truth, kernels), MARGIN)
            return _noisy(dice, small, optics.trim(truth, SCALE * MARGIN), kernels, self.noise)

        return draw
