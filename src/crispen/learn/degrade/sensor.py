"""What a sensor and its firmware do to light: noise, the colour mosaic, smoothing and sharpening."""

import torch
from torch import Tensor
from torch.nn import functional as F

from crispen.learn.degrade.optics import gaussian_blur
from crispen.learn.device import placed
from crispen.learn.dice import Dice


def luma(x: Tensor) -> Tensor:
    return 0.299 * x[:, :1] + 0.587 * x[:, 1:2] + 0.114 * x[:, 2:]


def add_noise(dice: Dice, x: Tensor, most: float) -> Tensor:
    """Grey or coloured, white or clumped, even or dependent on brightness; up to `most` levels of 255."""
    count = len(x)
    noise = dice.normal(*x.shape)
    noise = torch.lerp(noise, noise[:, :1], dice.each(count, -0.6, 1.6).clamp(0, 1))
    if dice.chance(0.35):
        noise = gaussian_blur(noise, dice.between(0.45, 0.9))
        noise = noise / noise.std() * 0.7
    level = x.clamp(0, 1)
    response = dice.pick([torch.ones_like(level), (2 * level + 0.1).sqrt(), 1.4 - level], [2, 1, 1])
    return (x + noise * response * dice.each_log(count, most / 6, most) / 255).clamp(0, 1)


def add_blotches(dice: Dice, x: Tensor, most: float) -> Tensor:
    """The broad coloured patches that a camera's own noise reduction leaves; up to `most` levels of 255."""
    noise = gaussian_blur(dice.normal(*x.shape), dice.log_between(0.8, 2.5))
    noise = noise - luma(noise) * dice.each(len(x), 0.7, 1)
    return (x + noise / noise.std() * dice.each_log(len(x), most / 5, most) / 255).clamp(0, 1)


def through_bayer(dice: Dice, x: Tensor) -> Tensor:
    """Keep one colour a pixel and rebuild the rest from colour differences. Sides must be even."""
    sites = placed([[[1, 0], [0, 0]], [[0, 1], [1, 0]], [[0, 0], [0, 1]]], x.device).to(x.dtype)
    mask = sites.roll((dice.below(2), dice.below(2)), (1, 2)).repeat(1, x.shape[2] // 2, x.shape[3] // 2)
    raw = (x * mask).sum(1, keepdim=True)
    p = F.pad(raw, (2, 2, 2, 2), mode="reflect")
    left, right, up, down = p[..., 2:-2, 1:-3], p[..., 2:-2, 3:-1], p[..., 1:-3, 2:-2], p[..., 3:-1, 2:-2]
    bend_x, bend_y = 2 * raw - p[..., 2:-2, :-4] - p[..., 2:-2, 4:], 2 * raw - p[..., :-4, 2:-2] - p[..., 4:, 2:-2]
    rough_x, rough_y = (left - right).abs() + bend_x.abs() + 0.01, (up - down).abs() + bend_y.abs() + 0.01
    guess = torch.lerp((left + right) / 2 + bend_x / 4, (up + down) / 2 + bend_y / 4, rough_x / (rough_x + rough_y))
    green = torch.lerp(guess, raw, mask[1])
    p = F.pad((raw - green) * mask, (1, 1, 1, 1), mode="reflect")
    rows = p[..., 1:-1, :] + (p[..., :-2, :] + p[..., 2:, :]) / 2
    return green + rows[..., 1:-1] + (rows[..., :-2] + rows[..., 2:]) / 2


def roughen(dice: Dice, x: Tensor) -> Tensor:
    """Ragged edges: the stairs of sharpening that forbids halos, or pixels that crude demosaicing has displaced."""
    count, _, height, width = x.shape
    if dice.chance(0.55):
        steep = x + dice.each(count, 0.5, 3.5) * (x - gaussian_blur(x, dice.between(0.5, 0.9)))
        return steep.clamp(-F.max_pool2d(-x, 3, 1, 1), F.max_pool2d(x, 3, 1, 1))
    zipper = dice.normal(count, 2, 2, 2).repeat(1, 1, height // 2, width // 2)
    zipper = zipper - zipper.mean((2, 3), keepdim=True)
    shifts = (zipper if dice.chance(0.5) else dice.normal(count, 2, height, width)) * dice.each(count, 0.05, 0.3)
    down, across = torch.gradient(x, dim=(2, 3))
    return (x + shifts[:, :1] * down + shifts[:, 1:] * across).clamp(0, 1)


def smooth_chroma(dice: Dice, x: Tensor) -> Tensor:
    grey = luma(x)
    return grey + gaussian_blur(x - grey, dice.between(0.5, 1.6))


def sharpen(dice: Dice, x: Tensor, most: float) -> Tensor:
    grey = luma(x)
    return (x + dice.each(len(x), 0.1, most) * (grey - gaussian_blur(grey, dice.between(0.6, 1.6)))).clamp(0, 1)


def to_levels(x: Tensor) -> Tensor:
    """As stored in 8 bits."""
    return (x.clamp(0, 1) * 255).round() / 255
