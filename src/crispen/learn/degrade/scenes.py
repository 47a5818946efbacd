"""Rooms with a laptop, monitor, TV, phone or projection in them, and close-ups with none, for the finder.

The target is the display's whole rectangle, even where a hand covers it. In a close-up that is every pixel.
"""

import math
from dataclasses import dataclass
from typing import Literal

import torch
from torch import Tensor
from torch.nn import functional as F

from crispen.learn.content.library import Library, random_turn
from crispen.learn.degrade import optics, sensor
from crispen.learn.degrade.pairs import Pairs, Source
from crispen.learn.degrade.tone import drift
from crispen.learn.dice import Dice


@dataclass(frozen=True)
class ScenesSpec:
    close_ups: float = 0.24
    share: float = 1.0
    kind: Literal["scenes"] = "scenes"

    def source(self, library: Library, crop: int) -> Source:
        def draw(dice: Dice, count: int) -> Pairs:
            painter = Painter(dice, library, count, crop)
            photo, mask = painter.close_up() if dice.chance(self.close_ups) else painter.scene()
            return Pairs(_snapshot(dice, photo), mask)

        return draw


@dataclass(frozen=True)
class Plane:
    """Where each pixel falls on a flat thing in the scene, whose own height is 1, and a pixel's size there."""

    u: Tensor
    v: Tensor
    pixel: Tensor

    def box(
        self,
        half_width: Tensor | float,
        half_height: Tensor | float,
        down: Tensor | float = 0,
        radius: Tensor | None = None,
    ) -> Tensor:
        """Coverage by a rectangle centred `down` below the origin."""
        across, along = self.u.abs() - half_width, (self.v - down).abs() - half_height
        distance = torch.maximum(across, along)
        if radius is not None:
            distance = (
                torch.hypot((across + radius).clamp(min=0), (along + radius).clamp(min=0))
                - radius
                + (distance + radius).clamp(max=0)
            )
        return (0.5 - distance / self.pixel).clamp(0, 1)


class Painter:
    def __init__(self, dice: Dice, library: Library, count: int, side: int) -> None:
        self.dice, self.library, self.count, self.side = dice, library, count, side
        line = (torch.arange(side, device=dice.device) + 0.5) / side - 0.5
        self.stretch = self.each(-0.55, 0.7).exp()  # the photo's shape before it was squashed to a square
        self.x, self.y = line * self.stretch, line[:, None]

    def each(self, low: float, high: float, channels: int = 1) -> Tensor:
        return self.dice.each(self.count, low, high, channels)

    def spread(self, sigma: float, channels: int = 1) -> Tensor:
        return self.dice.normal(self.count, channels, 1, 1) * sigma

    def field(self, channels: int = 1, cells: int = 3) -> Tensor:
        return optics.smooth_field(self.dice, self.count, channels, self.side, cells)

    def pictures(self, photos_only: bool, side: int, least: float = 0.6) -> Tensor:
        dice, pictures = self.dice, []
        for _ in range(self.count):
            picture, sort = (dice.pick(self.library.photos), "photos") if photos_only else self.library.picture(dice)
            height, width = (max(1, round(length * dice.between(least, 1))) for length in picture.shape[1:])
            top, left = dice.below(picture.shape[1] - height + 1), dice.below(picture.shape[2] - width + 1)
            part = picture[None, :, top : top + height, left : left + width]
            part = F.avg_pool2d(F.interpolate(part, (2 * side, 2 * side)).float(), 2)[0]
            pictures.append(random_turn(dice, part) if sort == "photos" and dice.chance(0.5) else part)
        return torch.stack(pictures) / 255

    def with_toolbars(self, content: Tensor) -> Tensor:
        """Dark bars with small marks at the top or bottom, which are screen though they look much like bezel."""
        side = content.shape[-1]
        down = torch.linspace(0, 1, side, device=self.dice.device)[:, None]
        top, bottom = (self.each(0.03, most) * self.dice.each_chance(self.count, 0.25) for most in (0.14, 0.08))
        marks = optics.smooth_field(self.dice, self.count, 1, side, 48) * ((down * self.each(100, 200)).sin() > 0)
        bars = self.paint(0.1, 0.5, 0.25) + (marks - 0.5).clamp(0, 1) * self.each(0.1, 0.6)
        return torch.where((down < top) | (down > 1 - bottom), bars.clamp(0, 1), content)

    def plane(self, height: Tensor, x: Tensor, y: Tensor, roll: Tensor, slant: float) -> Plane:
        dx, dy = (self.x - x) / height, (self.y - y) / height
        u, v = dx * roll.cos() + dy * roll.sin(), dy * roll.cos() - dx * roll.sin()
        depth = (1 + (u * self.spread(slant) + v * self.spread(slant)) * height.sqrt()).clamp(min=0.15)
        return Plane(
            (u + v * self.spread(slant / 3)) / depth, (v + u * self.spread(slant / 3)) / depth, 1 / (height * self.side)
        )

    def paint(self, darkest: float, brightest: float, colourful: float) -> Tensor:
        return self.dice.each_log(self.count, darkest, brightest) * self.spread(colourful, 3).exp()

    def room(self, roll: Tensor) -> Tensor:
        """Walls, furniture, shelves and framed pictures: plenty of rectangles that are not screens."""
        dice, texture = self.dice, self.pictures(True, self.side, 0.6)
        wall = self.paint(0.3, 0.95, 0.08) * (1 + 0.15 * self.field() + 0.03 * self.field(1, 12))
        room = torch.lerp(wall, texture, self.each(-1, 2.3).clamp(0, 1))
        for _ in range(dice.pick([0, 1, 2, 4, 7])):
            plane = self.plane(
                dice.each_log(self.count, 0.1, 1), self.each(-0.6, 0.6) * self.stretch, self.each(-0.6, 0.7), roll, 0.08
            )
            half_width = dice.each_log(self.count, 0.15, 2)
            texture = texture.flip(dice.pick([2, 3])).roll(dice.below(self.side), 3)
            surface = torch.lerp(self.paint(0.06, 0.9, 0.15), texture**1.5, self.each(-0.4, 1.4).clamp(0, 1))
            if dice.chance(0.35):
                slats = (dice.pick([plane.u, plane.v]) * self.each(8, 50)).sin()
                surface = surface * (1 - self.each(0.2, 0.9) * (4 * slats - 2).clamp(0, 1))
            if dice.chance(0.3):
                room = torch.lerp(room, self.paint(0.1, 1, 0.12), plane.box(half_width + 0.06, 0.56))
            room = torch.lerp(room, surface, plane.box(half_width, 0.5))
        return room

    def close_up(self) -> tuple[Tensor, Tensor]:
        content = self.pictures(False, self.side)
        if self.dice.chance(0.2):  # a window, or a picture on a slide: lit like all around it, and with no bezel
            plane = self.plane(self.each(0.3, 0.8), self.spread(0.12), self.spread(0.1), self.spread(0.01), 0.005)
            inner = plane.box(self.each(0.4, 0.8) * self.stretch, 0.5, radius=self.each(0, 0.03))
            content = torch.lerp(content, self.pictures(False, self.side), inner)
        if self.dice.chance(0.6):
            plane = self.plane(self.each(1.05, 1.3), self.spread(0.01), self.spread(0.01), self.spread(0.04), 0.06)
            content = _mapped(content, plane.u / self.stretch * 2, plane.v * 2, "reflection")
        return drift(self.dice, content) if self.dice.chance(0.75) else content, torch.ones_like(content[:, :1])

    def scene(self) -> tuple[Tensor, Tensor]:
        dice = self.dice
        device = dice.pick(["tv", "monitor", "laptop", "phone", "projector"], [3.5, 1.5, 2, 1.5, 1])
        half_width = (self.each(0.42, 0.78) if device == "phone" and dice.chance(0.7) else self.each(1.1, 2)) / 2
        fill = self.each(0.55, 1.03) if dice.chance(0.5) else dice.each_log(self.count, 0.16, 0.65)
        height = fill * torch.clamp(self.stretch / (2 * half_width), max=1)
        x, y = (
            self.each(-0.5, 0.5) * (0.8 * room + 0.06) for room in (self.stretch - 2 * half_width * height, 1 - height)
        )
        roll = self.spread(dice.pick([0.02, 0.06, 0.14]))
        plane = self.plane(height, x, y, roll, dice.pick([0.04, 0.09, 0.16]))
        lamp = dice.each_log(self.count, *dice.pick([(0.65, 1.3), (0.25, 0.7), (0.02, 0.25)], [6, 2.5, 1.5]))
        lamp = lamp * (self.each(-0.15, 0.7) * torch.tensor([0.5, 0, -1.2], device=dice.device).view(3, 1, 1)).exp()

        photo, radius = self.room(roll), self.each(0, 0.06) if device == "phone" else None
        photo = self._body(photo, plane, half_width, device, radius) * lamp * (1 + 0.15 * self.field()).clamp(min=0.3)
        content = drift(dice, self.with_toolbars(self.pictures(device == "tv" and dice.chance(0.7), 96)))
        content = content ** dice.each_log(self.count, 0.8, dice.pick([1.2, 2.6])) * dice.each_log(
            self.count, 0.65, dice.pick([1.15, 1.4, 4])
        )
        content = _mapped(content, plane.u / half_width, plane.v * 2, "border") + self.paint(0.005, 0.12, 0.15)
        if device == "projector":
            content = torch.hypot(content * 0.85, photo)
        lit = plane.box(half_width, 0.5, radius=radius)
        photo = torch.lerp(photo, content, lit)
        glow = F.interpolate(
            optics.gaussian_blur(F.avg_pool2d(content * lit, 4), dice.log_between(0.6, 5)),
            scale_factor=4,
            mode="bilinear",
        )
        photo = (
            photo
            + glow
            * (1 - lit)
            * dice.each_log(self.count, 0.02, 0.9)
            * (self.each(-0.1, 0.5) * torch.tensor([-1, 0, 1], device=dice.device).view(3, 1, 1)).exp()
        )
        if dice.chance(0.25):  # a hand or a head over one edge
            angle = self.each(0, 2 * math.pi)
            distance = torch.hypot(
                (plane.u - 1.2 * half_width * angle.cos()) / self.each(0.08, 0.3),
                (plane.v - 0.65 * angle.sin().abs()) / self.each(0.1, 0.4),
            )
            skin = self.paint(0.05, 0.85, 0.05) * torch.tensor([1, 0.76, 0.62], device=dice.device).view(3, 1, 1) * lamp
            photo = torch.lerp(
                photo,
                skin * (1.2 - 0.4 * distance.clamp(max=1)),
                ((1 - distance + 0.2 * self.field(1, 12)) * 12).clamp(0, 1),
            )
        return photo, plane.box(half_width, 0.5)

    def _body(self, photo: Tensor, plane: Plane, half_width: Tensor, device: str, radius: Tensor | None) -> Tensor:
        """The device without its picture."""
        dice = self.dice
        if device == "projector":
            border, cloth = self.each(0, 0.15), self.paint(0.5, 0.9, 0.03)
            photo = torch.lerp(photo, self.paint(0.05, 0.9, 0.03), plane.box(half_width + border + 0.03, 0.53 + border))
            return torch.lerp(photo, cloth, plane.box(half_width + border, 0.5 + border))
        bezel = dice.each_log(self.count, 0.012, 0.22 if device == "tv" else 0.09)
        chin = self.each(0, 0.06) * (device != "phone")
        shell = self.paint(0.015, 0.22, 0.08) if dice.chance(0.8) else self.paint(0.3, 0.9, 0.04)
        shell = shell * (1 + 0.25 * self.field(1, 5)).clamp(min=0.2)
        if device == "laptop":
            below = (plane.v - 0.5 - bezel - 2 * chin).clamp(min=0)
            deck = Plane(plane.u / (1 + below * self.each(0.2, 0.9)), plane.v, plane.pixel)
            photo = torch.lerp(
                photo, self.paint(0.06, 0.8, 0.04), deck.box(half_width + bezel, 0.4, 0.9 + bezel + 2 * chin)
            )
            keys = ((deck.u * 55).sin() > -0.7) & ((below.sqrt() * 70).sin() > -0.6)
            photo = torch.lerp(
                photo, self.paint(0.02, 0.5, 0.04), deck.box(half_width * 0.92, 0.16, 0.75 + bezel + 2 * chin) * keys
            )
        elif device != "phone" and dice.chance(0.75):
            foot = self.each(0.58, 0.85) + bezel
            if dice.chance(0.5):  # a cabinet beneath, or all round
                photo = torch.lerp(
                    photo,
                    self.paint(0.04, 0.6, 0.2) * (0.5 + self.each(0, 6) * photo.flip(2) ** 3),
                    plane.box(half_width * self.each(1.1, 2), self.each(0.4, 1.6), foot + 0.3),
                )
            photo = torch.lerp(
                photo,
                shell,
                torch.maximum(
                    plane.box(self.each(0.04, 0.2), 0.2, foot - 0.2), plane.box(self.each(0.2, 0.5), 0.025, foot)
                ),
            )
        outer, rim = (self.each(0, 0.03) if radius is None else radius + bezel), self.each(-0.02, 0.025).clamp(min=0)
        photo = torch.lerp(
            photo,
            self.paint(0.05, 0.8, 0.08),
            plane.box(half_width + bezel + rim, 0.5 + bezel + chin + rim, chin, outer),
        )
        photo = torch.lerp(photo, shell, plane.box(half_width + bezel, 0.5 + bezel + chin, chin, outer))
        if dice.chance(0.5):
            photo = torch.lerp(
                photo, self.paint(0.15, 0.9, 0.03), plane.box(self.each(0.02, 0.08), 0.01, 0.5 + bezel / 2 + chin)
            )
        return photo


def _mapped(pictures: Tensor, across: Tensor, down: Tensor, beyond: str) -> Tensor:
    return F.grid_sample(
        pictures, torch.stack([across[:, 0], down[:, 0]], -1), padding_mode=beyond, align_corners=False
    )


def _snapshot(dice: Dice, photo: Tensor) -> Tensor:
    count = len(photo)
    if dice.chance(0.12):
        photo = optics.convolve(photo, optics.shake_kernels(dice, dice.each(count, 1, 6), 4))
    photo = optics.gaussian_blur(photo, dice.pick([0.3, 0.45, 0.7, 1.2], [4, 3, 2, 1])).clamp(0, 1)
    black = dice.each(count, -0.04, 0.05)
    photo = ((photo - black) / (1 - black)).clamp(0, 1)
    return sensor.to_levels(sensor.add_noise(dice, photo, 3) if dice.chance(0.5) else photo)
