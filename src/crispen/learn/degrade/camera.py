"""Any camera, from an ideal one to a bad one whose pictures have been round the web."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from crispen.learn.content.library import Library
from crispen.learn.degrade import optics, sensor
from crispen.learn.degrade.jpeg import random_jpeg
from crispen.learn.degrade.pairs import Pairs, Source
from crispen.learn.dice import Dice

SCALE = 4
MARGIN = 4  # input pixels lost to the blur's wrapped edges
STEEPEN_REACH = 2


@dataclass(frozen=True)
class CameraSpec:
    """The four shares say how often a picture is ideal, only soft, from a usual camera, or badly worn.

    A worn picture has been resized, at worst from `smallest_copy` of its present size.
    The share `rough` of all but ideal pictures has ragged edges, which teaches a network to straighten them.
    The share `grainy` of them gets noise once more, which teaches it not to take noise for detail.
    `crispness` steepens the edges of the targets, since the photos that they come from are a little soft themselves.
    """

    ideal: float = 0.12
    soft: float = 0.33
    usual: float = 0.37
    worn: float = 0.18
    most_blur: float = 4.8
    smallest_copy: float = 0.6
    rough: float = 0.0
    grainy: float = 0.0
    crispness: float = 0.0
    share: float = 1.0
    kind: Literal["camera"] = "camera"

    def source(self, library: Library, crop: int) -> Source:
        def draw(dice: Dice, count: int) -> Pairs:
            truth = library.crops(dice, count, SCALE * (crop + 2 * MARGIN))
            if dice.chance(0.2):  # dim and hazy scenes
                gain = dice.each(count, 0.35, 1)
                truth = truth * gain + (1 - gain) * dice.each(count, 0, 0.7)
            photos, targets = self.photograph(dice, truth), optics.trim(truth, SCALE * MARGIN - STEEPEN_REACH)
            targets = _steepened(targets, self.crispness) if self.crispness else optics.trim(targets, STEEPEN_REACH)
            return Pairs(optics.trim(photos, MARGIN), targets)

        return draw

    def photograph(self, dice: Dice, truth: Tensor) -> Tensor:
        """Square pictures at a quarter of their size."""
        side = truth.shape[-1] // SCALE
        grade = dice.pick(["ideal", "soft", "usual", "worn"], [self.ideal, self.soft, self.usual, self.worn])
        if grade == "ideal":
            x = optics.resize(truth, side) if dice.chance(0.75) else F.avg_pool2d(truth, SCALE)
        elif grade == "soft":
            x = _expose(dice, truth, side, self.most_blur, compensation=0.75)
            x = _develop(dice, x, noise=2.5, sharpening=0.05, compression=0.3, worst_quality=88)
        elif grade == "usual":
            x = _expose(dice, truth, side, self.most_blur * dice.pick([0.4, 0.4, 0.9]), compensation=0.3)
            x = _develop(dice, x, noise=9, sharpening=0.25, compression=0.8, worst_quality=50)
        else:
            first_side = 2 * round(side * dice.log_between(self.smallest_copy, 1.8) / 2)
            x = _expose(dice, truth, first_side, self.most_blur * 0.6, compensation=0.2)
            x = _develop(dice, x, noise=dice.pick([8, 28]), sharpening=0.4, compression=0.8, worst_quality=30)
            x = optics.random_resize(dice, x, side)
            x = _develop(dice, x, noise=dice.pick([4, 22]), sharpening=0.2, compression=0.8, worst_quality=20)
        if self.grainy and grade != "ideal" and dice.chance(self.grainy):
            x = sensor.add_noise(dice, x, {"soft": 6, "usual": 12, "worn": 20}[grade])
            x = optics.gaussian_blur(x, dice.between(0.35, 0.7)) if dice.chance(0.4) else x
        is_rough = self.rough and grade != "ideal" and dice.chance(self.rough)
        return sensor.to_levels(sensor.roughen(dice, x) if is_rough else x)


def _steepened(x: Tensor, amount: float) -> Tensor:
    """Sharpened, but never beyond the neighbouring values, so that there are no halos. The reach is trimmed off."""
    least, most = x, x
    for _ in range(2 * STEEPEN_REACH):
        for one, other in ((np.s_[..., 1:], np.s_[..., :-1]), (np.s_[..., 1:, :], np.s_[..., :-1, :])):
            least, most = torch.minimum(least[one], least[other]), torch.maximum(most[one], most[other])
    grey = sensor.luma(x)
    return optics.trim(x + amount * (grey - optics.gaussian_blur(grey, 1.6)), STEEPEN_REACH).clamp(least, most)


def _expose(dice: Dice, truth: Tensor, side: int, most_blur: float, compensation: float) -> Tensor:
    """Blur and sample. The blur is done at half size, which is four times cheaper and loses nothing that is kept.

    With the chance `compensation`, the camera sharpens enough to undo its lens at middle frequencies, as most do.
    A network that has not met this takes the missing fine detail for plain blur, and overshoots.
    """
    x, count, in_light = F.avg_pool2d(truth, 2), len(truth), dice.chance(0.25)
    compensated = dice.chance(compensation)
    sigma = dice.each(count, most_blur * 0.3, most_blur) if compensated else dice.each(count, 0.4, most_blur * 0.9)
    x = optics.to_linear(x) if in_light else x
    x = optics.convolve(x, optics.lens_kernels(dice, sigma / 2, 8))
    if dice.chance(0.06):
        x = optics.convolve(x, optics.shake_kernels(dice, dice.each(count, 1.5, 6), 4))
    x = optics.random_resize(dice, optics.from_linear(x) if in_light else x, side)
    if not compensated:
        return x
    radius = dice.between(3.5, 7)
    amount = ((sigma**2 + 1.5) / radius**2 * dice.each(count, 1, 3.5)).clamp(max=3)
    detail = x - optics.gaussian_blur(x, radius * side / truth.shape[-1])
    return (x + amount * (sensor.luma(detail) if dice.chance(0.5) else detail)).clamp(0, 1)


def _develop(
    dice: Dice, x: Tensor, noise: float, sharpening: float, compression: float, worst_quality: float
) -> Tensor:
    """Some of a camera's steps, in any order, and usually compression last."""
    steps: list[tuple[float, Callable[[Tensor], Tensor]]] = [
        (0.65, lambda x: sensor.add_noise(dice, x, noise)),
        (0.25, lambda x: sensor.add_blotches(dice, x, noise**0.7)),
        (0.2, lambda x: sensor.through_bayer(dice, x)),
        (0.1, lambda x: sensor.smooth_chroma(dice, x)),
        (sharpening, lambda x: sensor.sharpen(dice, x, 1.2)),
    ]
    steps = dice.shuffled(steps)
    steps.insert(len(steps) if dice.chance(0.9) else 0, (compression, lambda x: random_jpeg(dice, x, worst_quality)))
    for probability, step in steps:
        x = step(x) if dice.chance(probability) else x
    return torch.clamp(x, 0, 1)
