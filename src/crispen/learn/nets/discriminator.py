"""A patch discriminator that judges fine detail only."""

from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional as F
from torch.nn.utils.parametrizations import spectral_norm


def _coarse(x: Tensor) -> Tensor:
    return F.interpolate(F.avg_pool2d(x, 4), x.shape[2:], mode="bilinear")


class DetailDiscriminator(nn.Module):
    """It sees a picture's detail beside the truth's coarse form.

    So it cannot ask for other colours, and it can tell that an area out of focus should have no texture.
    """

    def __init__(self, width: int) -> None:
        super().__init__()
        layers = [nn.Conv2d(*pair, 4, 2, 1) for pair in pairwise([6, width, 2 * width, 3 * width])]
        self.stages = nn.ModuleList(
            nn.Sequential(spectral_norm(layer), nn.LeakyReLU(0.2, inplace=True)) for layer in layers
        )
        self.verdicts = nn.ModuleList(
            nn.Sequential(
                spectral_norm(nn.Conv2d(depth, 2 * width, 3, padding=1)), nn.LeakyReLU(0.2), nn.Conv2d(2 * width, 1, 1)
            )
            for depth in (2 * width, 3 * width)
        )

    def forward(self, pictures: Tensor, truths: Tensor) -> Tensor:
        """Logits that patches are real, at two sizes of patch."""
        x = self.stages[0](torch.cat([12 * (pictures - _coarse(pictures)), 2 * _coarse(truths) - 1], 1))
        logits = []
        for stage, verdict in zip(list(self.stages)[1:], self.verdicts, strict=True):
            x = stage(x)
            logits.append(verdict(x).float())
        return logits[0] + F.interpolate(logits[1], logits[0].shape[2:])
