"""Real photos of screens as training pairs, for the texture stage or the tone stage."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import torch
from PIL import Image
from torch import Tensor

from crispen.errors import CrispenError
from crispen.learn.content.captures import in_photo_tone, read_pair, realigned
from crispen.learn.content.library import Library, random_turn, random_window
from crispen.learn.degrade.optics import resize
from crispen.learn.degrade.pairs import Pairs, Source
from crispen.learn.degrade.sensor import to_levels
from crispen.learn.degrade.tone import as_cleaned, random_thumbnail
from crispen.learn.device import in_threads, placed
from crispen.learn.dice import Dice
from crispen.pairs.pairset import Pair, open_pair_set


@dataclass(frozen=True)
class CapturesSpec:
    """Both stages meet at the shown picture in the photo's tone: one learns to reach it, the other to leave it.

    `whole` is the paper's task: from the photo, `scale` times smaller, to the picture itself.
    """

    stage: Literal["texture", "tone", "whole"]
    scale: int = 4
    share: float = 1.0
    kind: Literal["captures"] = "captures"

    def source(self, library: Library, crop: int) -> Source:
        captures = library.listed("captures", open_pair_set)
        if self.stage == "whole":
            scaled = in_threads(lambda pair: _at_scale(*read_pair(pair), self.scale), captures)
            return _whole(list(map(library.tensors, scaled)), crop, self.scale)
        pairs = library.tensors(in_threads(self._stacked, captures))

        def draw(dice: Dice, count: int) -> Pairs:
            if self.stage == "texture":
                return _patches(dice, pairs, count, crop)
            both = torch.stack(
                [random_turn(dice, random_thumbnail(dice, dice.pick(pairs), crop, 0.35)) for _ in range(count)]
            )
            return Pairs(to_levels(as_cleaned(dice, both[:, :3])), both[:, 3:])

        return draw

    def _stacked(self, pair: Pair) -> np.ndarray:
        """The stage's input and target, as six channels."""
        photo, shown = _at_scale(*read_pair(pair), 1)
        if self.stage == "texture":
            return np.dstack([photo, in_photo_tone(realigned(shown, photo), photo)])
        return np.dstack([in_photo_tone(shown, photo), shown])


def _at_scale(photo: np.ndarray, shown: np.ndarray, scale: int) -> tuple[np.ndarray, np.ndarray]:
    height, width = (length // scale for length in shown.shape[:2])
    box = (0, 0, width * scale * photo.shape[1] / shown.shape[1], height * scale * photo.shape[0] / shown.shape[0])
    resized = Image.fromarray(photo).resize((width, height), Image.Resampling.BICUBIC, box)
    return np.array(resized), shown[: height * scale, : width * scale]


def _whole(pairs: list[list[Tensor]], crop: int, scale: int) -> Source:
    if min(min(photo.shape[1:]) for photo, _ in pairs) < crop:
        raise CrispenError(f"a pair is smaller than the crop, which is {crop} pixels of the photo at 1/{scale} size")

    def one(dice: Dice) -> Tensor:
        photo, shown = dice.pick(pairs)
        y, x = (dice.below(length - crop + 1) for length in photo.shape[1:])
        small = photo[:, y : y + crop, x : x + crop].repeat_interleave(scale, 1).repeat_interleave(scale, 2)
        return random_turn(
            dice, torch.cat([small, shown[:, scale * y : scale * (y + crop), scale * x : scale * (x + crop)]])
        )

    def draw(dice: Dice, count: int) -> Pairs:
        both = torch.stack([one(dice) for _ in range(count)]) / 255
        return Pairs(both[:, :3, ::scale, ::scale], both[:, 3:])

    return draw


def _patches(dice: Dice, pairs: list[Tensor], count: int, crop: int) -> Pairs:
    """Some are enlarged, which makes the real bands as broad as they are in a full-size photo."""
    side = crop if dice.chance(0.75) else round(crop / dice.between(1.2, 3))
    both = (
        torch.stack([random_turn(dice, random_window(dice, dice.pick(pairs), side)) for _ in range(count)]).float()
        / 255
    )
    both = resize(both, crop).clamp(0, 1)
    if dice.chance(0.3):
        both = both[:, placed([2, 1, 0, 5, 4, 3], dice.device)]
    both = both * dice.each(count, 0.8, 1, 3).repeat(1, 2, 1, 1) * dice.each(count, 0.9, 1.2)
    return Pairs(to_levels(both[:, :3]), both[:, 3:].clamp(0, 1))
