"""A flattened photo of a screen. The target keeps the photo's tone, which a separate stage corrects."""

from dataclasses import dataclass
from typing import Literal

import torch
from torch import Tensor

from crispen.learn.content.library import Library
from crispen.learn.degrade import moire, optics, sensor
from crispen.learn.degrade.jpeg import random_jpeg
from crispen.learn.degrade.pairs import Pairs, Source
from crispen.learn.degrade.tone import drift, regraded
from crispen.learn.dice import Dice

MARGIN = 8


@dataclass(frozen=True)
class ScreenSpec:
    """`clean` is the share of untouched screenshots, and `far` that of screens with fewer pixels than the result.

    With `scale` above 1 the pairs are the paper's: a reduced photo, and the picture in its own tone.
    """

    clean: float = 0.07
    far: float = 0.25
    scale: int = 1
    share: float = 1.0
    kind: Literal["screen"] = "screen"

    def source(self, library: Library, crop: int) -> Source:
        def draw_reduced(dice: Dice, count: int) -> Pairs:
            shown = library.crops(dice, count, self.scale * (crop + 4))
            photos = photograph_screen(dice, drift(dice, shown, unevenness=0.3), dice.log_between(0.5, 1.5))
            return Pairs(
                sensor.to_levels(optics.trim(optics.resize(photos, crop + 4), 2)), optics.trim(shown, 2 * self.scale)
            )

        def draw(dice: Dice, count: int) -> Pairs:
            if dice.chance(self.clean):
                shown = sensor.to_levels(_on_screen(dice, library, count, crop))
                return Pairs(shown, shown)
            shown = _on_screen(dice, library, count, crop + 2 * MARGIN)
            shown = drift(dice, regraded(dice, shown) if dice.chance(0.4) else shown, unevenness=0.3)
            zoom = dice.log_between(0.25, 0.9) if dice.chance(self.far) else dice.log_between(0.9, 1.7)
            return Pairs(optics.trim(photograph_screen(dice, shown, zoom), MARGIN), optics.trim(shown, MARGIN))

        return draw if self.scale == 1 else draw_reduced


def _on_screen(dice: Dice, library: Library, count: int, side: int) -> Tensor:
    """Often resampled or soft. A network that has seen only crisp strokes breaks up small, soft print to get them."""
    least, most = dice.pick([(1, 1), (1, 1.6), (0.25, 1)], [4, 4, 2])
    shown = optics.resize(library.crops(dice, count, round(side * dice.between(least, most))), side).clamp(0, 1)
    return optics.gaussian_blur(shown, dice.between(0.45, 0.9)) if dice.chance(0.18) else shown


def photograph_screen(dice: Dice, shown: Tensor, zoom: float) -> Tensor:
    """Square pictures through a sensor with `zoom` pixels to each of theirs, and back to their own size."""
    count, side = len(shown), shown.shape[-1]
    sensor_side = 16 * max(1, round(side * zoom / 16))
    blur = dice.each(count, 0.25, dice.pick([0.6, 1.0, 1.5], [3, 4, 2])) * (1 if zoom > 0.5 else 1.2)
    light = optics.to_linear(shown) if (in_light := dice.chance(0.5)) else shown
    light = optics.convolve(light, optics.lens_kernels(dice, blur, 6))
    if dice.chance(0.1):
        light = optics.convolve(light, optics.shake_kernels(dice, dice.each(count, 1.5, 6), 4))
    if dice.chance(0.2):  # the glow round light text on a dark theme
        light = torch.lerp(light, optics.gaussian_blur(light, dice.between(2, 5)), dice.each(count, 0.02, 0.2))
    x = optics.from_linear(light) if in_light else light
    for probability, pattern in ((0.62, moire.bands), (0.25, moire.bands), (0.08, moire.flicker)):
        if dice.chance(probability):
            # The camera's colour matrix carries the brightest channel's waves into the others.
            carrier = torch.lerp(x, x.amax(1, keepdim=True), dice.each(count, -0.7, 0.9).clamp(min=0))
            x = x + pattern(dice, count, side) * (carrier + 0.05) * (1 - dice.each(count, 0, 0.8) * x**4)
    x = optics.resize(x, sensor_side).clamp(0, 1)
    if dice.chance(0.65 if zoom > 0.6 else 0.25):
        x = (x * moire.lattice(dice, count, sensor_side).sqrt()).clamp(0, 1)
    if dice.chance(0.8):
        x = sensor.add_noise(dice, x, dice.pick([3, 9]))
    if dice.chance(0.7):
        x = sensor.through_bayer(dice, x)
    if dice.chance(0.6):
        x = sensor.smooth_chroma(dice, x)
    if dice.chance(0.45):
        x = sensor.sharpen(dice, x, 1.0)
    if dice.chance(0.8):
        x = random_jpeg(dice, x, dice.pick([55, 80]))
    return sensor.to_levels(optics.resize(x, side, antialias=dice.chance(0.8)))
