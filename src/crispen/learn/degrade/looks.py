"""The tone of real photos of screens, lent to other pictures. A network learns a few pairs by heart, but not these."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional as F

from crispen.learn.degrade.optics import gaussian_blur, resize
from crispen.learn.dice import Dice

SIDE = 48
KNOTS = 9  # along each axis of the colour cube
REACH = 0.07  # how far a colour speaks for others
CHOICE = 0.07  # how unlike a picture may be to the one whose look it gets


def _summary(pictures: Tensor) -> Tensor:
    """What a camera's exposure and white balance go by."""
    return torch.cat([pictures.mean((2, 3)), pictures.std((2, 3)).mean(1, keepdim=True)], 1)


def _recoloured(pictures: Tensor, shifts: Tensor) -> Tensor:
    places = (2 * pictures - 1).flip(1).permute(0, 2, 3, 1)[:, None]
    return pictures + F.grid_sample(shifts, places, align_corners=True, padding_mode="border")[:, :, 0]


def _shifts(photo: Tensor, shown: Tensor) -> Tensor:
    """How each colour of the cube moves. One that the picture lacks moves as the nearest that it has."""
    line = torch.linspace(0, 1, KNOTS, device=photo.device)
    distances = torch.cdist(torch.cartesian_prod(line, line, line), shown.flatten(1).T)
    weights = torch.softmax(-((distances / REACH) ** 2) / 2, 1)
    return ((photo - shown).flatten(1) @ weights.T).view(3, KNOTS, KNOTS, KNOTS)


@dataclass(frozen=True)
class Looks:
    """For each pair: a summary of its picture, a shift for each colour, and a gain for each place."""

    summaries: Tensor
    shifts: Tensor
    shadings: Tensor

    @classmethod
    def of(cls, pairs: Sequence[Tensor]) -> "Looks":
        """Each pair is a photo's three 8-bit planes, then its picture's."""
        small = [F.interpolate(pair[None], (SIDE, SIDE), mode="nearest-exact") for pair in pairs]
        photos, shown = (torch.cat(small) / 255).chunk(2, 1)
        shifts = torch.stack(list(map(_shifts, photos, shown)))
        wanted, reached = (gaussian_blur(x, SIDE / 10).clamp(min=0) + 0.1 for x in (photos, _recoloured(shown, shifts)))
        return cls(_summary(shown), shifts, wanted / reached)

    def lent_to(self, dice: Dice, pictures: Tensor) -> Tensor:
        """Each picture gets the look of a pair that is about as bright and as warm."""
        unlikeness = (torch.cdist(_summary(pictures), self.summaries) / CHOICE) ** 2 / 2
        chosen = (unlikeness + 2 * dice.normal(*unlikeness.shape)).argmin(1)
        shadings = resize(self.shadings[chosen], pictures.shape[-1])
        return (_recoloured(pictures, self.shifts[chosen]) * shadings).clamp(0, 1)
