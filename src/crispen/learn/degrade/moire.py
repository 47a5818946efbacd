"""The patterns that a display leaves in a photo: its lattice, colour bands and flicker stripes."""

import math

import torch
from torch import Tensor

from crispen.learn.degrade.optics import smooth_field
from crispen.learn.device import placed
from crispen.learn.dice import Dice

TURN = 2 * math.pi


def _axes(dice: Dice, angle: Tensor, side: int) -> tuple[Tensor, Tensor]:
    line = torch.arange(side, device=dice.device) - side / 2
    return line * angle.cos() + line[:, None] * angle.sin(), line[:, None] * angle.cos() - line * angle.sin()


def _thirds(dice: Dice) -> Tensor:
    """The red, green and blue stripes lie a third of a pixel apart."""
    return placed([-1.0, 0.0, 1.0], dice.device).view(1, 3, 1, 1) * dice.pick([-TURN, TURN]) / 3


def lattice(dice: Dice, count: int, side: int) -> Tensor:
    """The display's first harmonics at the sensor's pixels, as a factor on linear light.

    Near 1/2 cycle a pixel the Bayer mosaic aliases them into colour bands, and near 1 the pixel grid does.
    """
    low, high = dice.pick([(0.1, 0.45), (0.45, 0.55), (0.55, 0.92), (0.92, 1.08)], [4, 3, 1.5, 1.5])
    frequency = dice.each(count, low, high)
    x, y = _axes(dice, dice.normal(count, 1, 1, 1) * dice.pick([0.015, 0.05, 0.15]), side)
    depth = 1 + (x * dice.normal(count, 1, 1, 1) + y * dice.normal(count, 1, 1, 1)) * 8e-5
    u, v = (
        TURN * (frequency * dice.each(count, 0.97, 1.03) * axis / depth + dice.each(count, 0, 1)) for axis in (x, y)
    )
    u, v = (v, u) if dice.chance(0.3) else (u, v)
    stripes, rows = u + _thirds(dice), v.cos() * dice.each(count, 0.1, 1)
    pattern = stripes.cos() * dice.each(count, 0.2, 1) + (u.cos() * dice.each(count, 0, 0.6) + rows)
    pattern = (
        pattern + (2 * stripes).cos() * dice.each(count, 0, 0.25) + stripes.cos() * rows * dice.each(count, 0, 0.5)
    )
    return (1 + pattern * dice.each_log(count, 0.03, 0.5 if high < 0.5 else 0.25)).clamp(min=0)


def bands(dice: Dice, count: int, side: int) -> Tensor:
    """Curved, chirped waves that fade in and out, as a relative change of the picture's values."""
    period = dice.each_log(count, 7, 150)
    x, y = _axes(dice, dice.each(count, 0, TURN), side)
    bend = [dice.normal(count, 1, 1, 1) * dice.each_log(count, 3e-4, 7e-3) for _ in range(3)]
    along = x + bend[0] * x * x + bend[1] * x * y + 2 * bend[2] * y * y
    phase = TURN * (along / period + dice.each(count, 0, 1)) + smooth_field(dice, count, 1, side, 3) * dice.each(
        count, 0, 1.2
    )
    # Besides rainbows, the mosaic gives green against magenta, and orange against blue.
    hues = dice.pick(
        [_thirds(dice), dice.each(count, 0, TURN, 3), _thirds(dice).abs() * 1.5, _thirds(dice) * 0.75], [4, 2, 2, 1]
    )
    wave = (phase + hues).cos() + (2 * phase + hues * 2).cos() * dice.each(count, -0.3, 0.3)
    wave = wave - wave.mean(1, keepdim=True) * dice.each(count, -0.2, 0.8)
    wave = wave + phase.sin() * dice.each_chance(count, 0.55) * dice.each(count, -1, 1) * (period < 80)
    wave = torch.lerp(wave, phase.sin() * 0.6, dice.each_chance(count, 0.15) * (period < 60))  # some have no colour
    if dice.chance(0.2):  # a demosaicer that switches direction gives bands with hard edges
        wave = (wave * dice.each(count, 1, 3)).tanh()
    if dice.chance(0.2):  # the lattice's other axis breaks them into beads
        crossing = TURN * (y + bend[1] * x * x + bend[0] * x * y) / (period * dice.each_log(count, 0.3, 1.5) + 3)
        wave = wave + (phase + crossing + hues).cos() * dice.each(count, 0.2, 0.7)
    envelope = (1 + 0.5 * smooth_field(dice, count, 1, side, 3)).clamp(0, 2)
    return wave * envelope * dice.each_log(count, 0.012, 0.15) * dice.each(count, 0.6, 1.2, 3)


def flicker(dice: Dice, count: int, side: int) -> Tensor:
    """Straight stripes from a pulsed backlight under a rolling shutter, as a relative change."""
    angle = dice.normal(count, 1, 1, 1) * 0.04 + dice.each_chance(count, 0.6) * TURN / 4
    wave = (TURN * (_axes(dice, angle, side)[0] / dice.each_log(count, 10, 100) + dice.each(count, 0, 1))).cos()
    return (wave * dice.each(count, 1, 2.5)).tanh() * dice.each_log(count, 0.015, 0.1)
