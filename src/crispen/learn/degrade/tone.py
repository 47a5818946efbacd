"""How brightness and colour drift between a display and a photo of it."""

from dataclasses import dataclass
from typing import Literal

import torch
from torch import Tensor
from torch.nn import functional as F

from crispen.learn.content.library import Library
from crispen.learn.degrade.optics import gaussian_blur, smooth_field
from crispen.learn.degrade.pairs import Pairs, Source
from crispen.learn.degrade.sensor import luma, to_levels
from crispen.learn.device import placed
from crispen.learn.dice import Dice


@dataclass(frozen=True)
class ToneSpec:
    """Thumbnails of whole pictures, off in tone and otherwise clean."""

    share: float = 1.0
    kind: Literal["tone"] = "tone"

    def source(self, library: Library, crop: int) -> Source:
        def draw(dice: Dice, count: int) -> Pairs:
            shown = torch.stack([_shown_thumbnail(dice, library, crop) for _ in range(count)])
            return Pairs(to_levels(as_cleaned(dice, drift(dice, shown))), shown)

        return draw


def random_thumbnail(dice: Dice, picture: Tensor, side: int, least: float = 0.5) -> Tensor:
    """Single pixels from a large part of an 8-bit picture. Averaging would lose the black of the ink."""
    for axis in (1, 2):
        length = picture.shape[axis] * dice.between(least, 1)
        start = dice.between(0, picture.shape[axis] - length)
        picture = picture.index_select(axis, (start + torch.arange(side, device=picture.device) * length / side).long())
    return (picture.flip(2) if dice.chance(0.5) else picture).float() / 255


def _shown_thumbnail(dice: Dice, library: Library, side: int) -> Tensor:
    picture, sort = library.picture(dice)
    thumbnail = random_thumbnail(dice, picture, side)
    if sort != "photos":
        return thumbnail
    # The photos are crops, and a whole picture more often reaches from black to white.
    darkest, lightest = thumbnail[:, ::3, ::3].aminmax()
    stretched = (thumbnail - darkest.clamp(max=0.15)) / (lightest.clamp(min=0.6) - darkest.clamp(max=0.15))
    return regraded(dice, (stretched.clamp(0, 1) if dice.chance(0.7) else thumbnail)[None])[0]


def regraded(dice: Dice, x: Tensor) -> Tensor:
    """From muted to as vivid as a wallpaper, so that a network takes no colour for a fault and learns none by heart."""
    count = len(x)
    x = x ** (0.1 * dice.normal(count, 1, 1, 1) + 0.035 * dice.normal(count, 3, 1, 1)).exp()
    return torch.lerp(luma(x), x, dice.each_log(count, 0.6, 1.9)).clamp(0, 1)


def as_cleaned(dice: Dice, x: Tensor) -> Tensor:
    """The slight softness and grain that are left when the texture stage has run."""
    return torch.lerp(x, gaussian_blur(x, 0.6), dice.each(len(x), 0, 0.4)) + dice.normal(*x.shape) * dice.each(
        len(x), 0, 0.006
    )


def _spots(dice: Dice, count: int, side: int, least: float, most: float) -> Tensor:
    line = torch.linspace(0, 1, side, device=dice.device)
    across, down = (
        (axis - dice.each(count, 0, 1)) / dice.each_log(count, least, most) for axis in (line, line[:, None])
    )
    return 1 / (1 + across**2 + down**2) ** 2


def drift(dice: Dice, shown: Tensor, unevenness: float = 1) -> Tensor:
    """Display, room and camera in turn, each with a strength from mild to severe.

    `unevenness` scales shading and glare down, for a crop that covers little of the screen.
    """
    count, side = len(shown), shown.shape[-1]
    severity, line = dice.each(count, 0.15, 1.25), torch.linspace(-1, 1, side, device=dice.device)
    cool = placed([-0.6, -0.15, 1.0], dice.device).view(1, 3, 1, 1)

    def spread(sigma: float, channels: int = 1) -> Tensor:
        return dice.normal(count, channels, 1, 1) * sigma * severity

    # Cheap panels are brighter and bluer in the mid-tones than sRGB, and change with the viewing angle.
    cheap = dice.each_chance(count, 0.3) * dice.each(count, 0, 1)
    gamma = 2.2 * (spread(0.12) + spread(0.025, 3) + spread(0.06) * line[:, None] - cheap * (0.12 + 0.22 * cool)).exp()
    light = (shown + 1e-4) ** gamma
    projector = dice.each_chance(count, 0.12)
    hot_spot = projector * dice.each(count, 0, 0.8) * _spots(dice, count, side, 0.3, 0.9)
    vignette = dice.each(count, 0, 0.22) * (line**2 + line[:, None] ** 2)
    shading = smooth_field(dice, count, 1, side, 3) * 0.09 + smooth_field(dice, count, 3, side, 2) * 0.025 - vignette
    ambient = dice.each_log(count, 3e-4, 0.02) * severity + projector * dice.each_log(count, 0.02, 0.25)
    glare = dice.each_chance(count, 0.25) * dice.each_log(count, 0.01, 0.25) * _spots(dice, count, side, 0.08, 0.8)
    light = (
        light * ((shading * severity + hot_spot) * unevenness).exp()
        + (ambient + glare * unevenness**2) * (spread(0.15, 3) + spread(0.2) * cool).exp()
    )

    # White balance follows the room, whose lamps are mostly warmer than a display.
    cast = (spread(0.1) + 0.02 + dice.each_chance(count, 0.25) * dice.each(count, 0, 0.55)) * cool + spread(0.035, 3)
    light = light * cast.exp()
    metered = (0.3 / luma(light).mean((2, 3), keepdim=True)).log().clamp(-0.9, 1) * dice.each(count, 0, 0.8)
    light = light * (metered + spread(0.25)).exp()
    shoulder = dice.each_log(count, 2.5, 12)
    x = (light / (1 + light**shoulder) ** (1 / shoulder)) ** (1 / 2.2)
    x = torch.lerp(x, x * x * (3 - 2 * x), 0.12 + spread(0.25))
    black = dice.each_chance(count, 0.4) * dice.each(count, 0, 0.08)
    x = (x - black) / (1 - black)
    local_mean = F.interpolate(F.adaptive_avg_pool2d(luma(x), 6), (side, side), mode="bilinear")
    x = x * (1 + dice.each_chance(count, 0.4) * dice.each(count, 0, 0.35) * (0.5 - local_mean))
    return torch.lerp(luma(x), x, (0.03 + spread(0.16)).exp()).clamp(0, 1)
