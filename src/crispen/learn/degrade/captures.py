"""Real photos of screens as training pairs, for the texture stage or the tone stage."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import torch
from torch import Tensor

from crispen.learn.content.captures import in_photo_tone, read_captures, realigned
from crispen.learn.content.library import Library, random_turn, random_window
from crispen.learn.degrade.optics import resize
from crispen.learn.degrade.pairs import Pairs, Source
from crispen.learn.degrade.sensor import to_levels
from crispen.learn.degrade.tone import as_cleaned, random_thumbnail
from crispen.learn.dice import Dice


@dataclass(frozen=True)
class CapturesSpec:
    """Both stages meet at the shown picture in the photo's tone: one learns to reach it, the other to leave it."""

    stage: Literal["texture", "tone"]
    share: float = 1.0
    kind: Literal["captures"] = "captures"

    def source(self, library: Library, crop: int) -> Source:
        stacks = []
        for photo, shown in read_captures(library.folder / "captures", library.held_out):
            if self.stage == "texture":
                stacks.append(np.dstack([photo, in_photo_tone(realigned(shown, photo), photo)]))
            else:
                stacks.append(np.dstack([in_photo_tone(shown, photo), shown]))
        pairs = library.tensors(stacks)

        def draw(dice: Dice, count: int) -> Pairs:
            if self.stage == "texture":
                return _patches(dice, pairs, count, crop)
            both = torch.stack(
                [random_turn(dice, random_thumbnail(dice, dice.pick(pairs), crop, 0.35)) for _ in range(count)]
            )
            return Pairs(to_levels(as_cleaned(dice, both[:, :3])), both[:, 3:])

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
        both = both[:, [2, 1, 0, 5, 4, 3]]
    both = both * dice.each(count, 0.8, 1, 3).repeat(1, 2, 1, 1) * dice.each(count, 0.9, 1.2)
    return Pairs(to_levels(both[:, :3]), both[:, 3:].clamp(0, 1))
