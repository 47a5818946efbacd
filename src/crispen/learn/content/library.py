"""The clean pictures of a data folder, held on the training device."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np
import torch
from PIL import Image, ImageOps
from torch import Tensor
from torch.nn import functional as F

from crispen.errors import CrispenError
from crispen.learn.content.fonts import FAMILIES, HAN_FAMILIES, SYSTEM_FONTS, find_fonts
from crispen.learn.content.pages import render_page
from crispen.learn.content.signs import render_sign
from crispen.learn.device import in_threads, placed
from crispen.learn.dice import Dice

SUFFIXES = (".png", ".jpg", ".jpeg", ".webp", ".avif", ".bmp", ".tif", ".tiff")
SORTS = ("photos", "screenshots", "pages", "signs")
HELD_OUT, HELD_OUT_EVERY = "held-out", 25


@dataclass(frozen=True)
class ContentSpec:
    """How often each sort of picture is drawn, and how pages and signs are rendered.

    `prefer_busy` keeps the busier of two crops, for jobs where blank paper teaches little.
    The share `soft_photos` is enlarged first. A network that has seen no soft scene takes one for blur, and overshoots.
    """

    photos: float = 1.0
    screenshots: float = 0.0
    pages: float = 0.0
    signs: float = 0.0
    prefer_busy: bool = True
    soft_photos: float = 0.0
    page_count: int = 600
    smallest_text: int = 10
    largest_text: int = 48


def picture_files(folder: Path) -> list[Path]:
    files = sorted(file for file in folder.rglob("*") if file.suffix.lower() in SUFFIXES and file.name[0] != ".")
    if not files:
        raise CrispenError(f"{folder} holds no pictures, and the recipe needs them")
    return files


def read_picture(file: Path) -> np.ndarray:
    """Upright, in 8 bits. Not through libvips, which training must do without."""
    try:
        picture = cv2.imdecode(np.fromfile(file, np.uint8), cv2.IMREAD_COLOR_RGB)
    except (OSError, cv2.error) as error:
        raise CrispenError(f"{file} cannot be read") from error
    if picture is None:
        raise CrispenError(f"{file} is damaged, or is not a picture")
    return picture


def random_window(dice: Dice, picture: Tensor, side: int) -> Tensor:
    """A square from a (channels, height, width) picture, which is repeated if it is too small."""
    if min(picture.shape[1:]) < side:
        picture = picture.repeat(1, -(-side // picture.shape[1]), -(-side // picture.shape[2]))
    top, left = (dice.below(length - side + 1) for length in picture.shape[1:])
    return picture[:, top : top + side, left : left + side]


def random_turn(dice: Dice, picture: Tensor) -> Tensor:
    picture = picture.flip([axis for axis in (-2, -1) if dice.chance(0.5)])
    return picture.transpose(-2, -1) if dice.chance(0.5) else picture


class Library:
    """Photos, screenshots, and rendered pages and signs as 8-bit (3, height, width) tensors, made at first use."""

    def __init__(self, folder: Path, spec: ContentSpec, device: torch.device, held_out: bool, seed: int = 0) -> None:
        self.folder, self.spec, self.device, self.held_out, self.seed = folder, spec, device, held_out, seed

    def tensors(self, pictures: Sequence[np.ndarray]) -> list[Tensor]:
        return [torch.from_numpy(picture).to(self.device).permute(2, 0, 1).contiguous() for picture in pictures]

    def listed[T](self, name: str, lister: Callable[[Path], list[T]], held_out: bool | None = None) -> list[T]:
        """For validation: held-out/NAME if there is one, else every 25th item. A single item has to serve for both."""
        held_out, apart = self.held_out if held_out is None else held_out, self.folder / HELD_OUT / name
        if apart.is_dir():
            return lister(apart if held_out else self.folder / name)
        items = lister(self.folder / name)
        return [item for index, item in enumerate(items) if (index % HELD_OUT_EVERY == 0) == held_out] or items

    def _read(self, name: str) -> list[np.ndarray]:
        return in_threads(read_picture, self.listed(name, picture_files))

    @cached_property
    def photos(self) -> list[Tensor]:
        """Each also comes reduced, which is sharper and hides its own compression."""
        photos = self._read("photos")
        reduced = in_threads(lambda one: ImageOps.scale(Image.fromarray(one), 0.7, Image.Resampling.LANCZOS), photos)
        return self.tensors(photos + list(map(np.array, reduced)))

    @cached_property
    def screenshots(self) -> list[Tensor]:
        return self.tensors(self._read("screenshots"))

    def _fonts(self, families: re.Pattern[str]) -> list[Path]:
        return find_fonts(self.folder / "fonts", families) or find_fonts(SYSTEM_FONTS, families)

    def _rendered(self, render: Callable[[Dice, int], np.ndarray]) -> list[Tensor]:
        """`render` is given the size of the text."""

        def one(number: int) -> np.ndarray:
            dice = Dice([0 if self.held_out else self.seed, self.held_out, number])
            return render(dice, round(dice.log_between(self.spec.smallest_text, self.spec.largest_text)))

        count = 1 + self.spec.page_count // (HELD_OUT_EVERY if self.held_out else 1)
        return self.tensors(in_threads(one, range(count)))

    @cached_property
    def pages(self) -> list[Tensor]:
        fonts = self._fonts(FAMILIES)
        photos = [photo.permute(1, 2, 0).cpu().numpy() for photo in self.photos] if self.spec.photos else []
        return self._rendered(lambda dice, size: render_page(dice, (704, 448), size, fonts, photos))

    @cached_property
    def signs(self) -> list[Tensor]:
        fonts, han_fonts = self._fonts(FAMILIES), self._fonts(HAN_FAMILIES)
        return self._rendered(lambda dice, size: render_sign(dice, size, fonts, han_fonts))

    def picture(self, dice: Dice) -> tuple[Tensor, str]:
        """A whole picture, and its sort."""
        sort = dice.pick(SORTS, [getattr(self.spec, sort) for sort in SORTS])
        return dice.pick(getattr(self, sort)), sort

    def crops(self, dice: Dice, count: int, side: int) -> Tensor:
        """Squares in [0, 1]."""
        crops = []
        for _ in range(count):
            picture, sort = self.picture(dice)
            is_soft = sort == "photos" and self.spec.soft_photos and dice.chance(self.spec.soft_photos)
            window = round(side / dice.log_between(1.15, 3)) if is_soft else side
            crop = random_window(dice, picture, window)
            if self.spec.prefer_busy:
                other = random_window(dice, picture, window)
                busy = [one[1, ::8, ::4].float().diff().abs().mean() for one in (crop, other)]
                crop = torch.where(busy[0] > busy[1], crop, other)
            if is_soft:
                crop = F.interpolate(crop[None].float(), side, mode="bicubic")[0].clamp(0, 255).round().byte()
            crop = random_turn(dice, crop) if sort == "photos" or dice.chance(0.1) else crop
            if dice.chance(0.2):
                crop = crop[placed(dice.pick([[2, 1, 0], [1, 2, 0], [2, 0, 1], [1, 1, 1]]), self.device)]
            crops.append(crop)
        return torch.stack(crops).float().div_(255)
