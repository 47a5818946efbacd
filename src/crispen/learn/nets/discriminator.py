"""Discriminators: ours, which judges fine detail only, and those of the papers."""

from collections.abc import Callable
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


class Plain(nn.Sequential):
    """The papers' discriminators, which see the picture alone."""

    def forward(self, pictures: Tensor, truths: Tensor) -> Tensor:  # type: ignore[override]
        return super().forward(2 * pictures - 1).float()


def _stages(widths: list[int], size: int, strides: list[int], normalised: bool, bias: bool = True) -> list[nn.Module]:
    layers: list[nn.Module] = []
    for (inputs, outputs), stride in zip(pairwise([3, *widths]), strides, strict=True):
        norm = [nn.BatchNorm2d(outputs)] if normalised and layers else []
        layers += [nn.Conv2d(inputs, outputs, size, stride, 1, bias=bias or not norm), *norm, nn.LeakyReLU(0.2)]
    return layers


def _verdict(depth: int, side: int, hidden: int) -> list[nn.Module]:
    dense = [nn.Linear(depth * side**2, hidden), nn.LeakyReLU(0.2), nn.Linear(hidden, 1)]
    return [nn.AdaptiveAvgPool2d(side), nn.Flatten(), *dense]


def srgan(width: int) -> nn.Module:
    """As DD-GAN has it, with a global mean before the dense layers."""
    widths = [width * factor for factor in (1, 1, 2, 2, 4, 4, 8, 8)]
    return Plain(*_stages(widths, 3, [1, 2] * 4, True), *_verdict(8 * width, 1, 16 * width))


def patch(width: int) -> nn.Module:
    """RealSR's."""
    widths = [width * factor for factor in (1, 2, 4, 8)]
    return Plain(*_stages(widths, 4, [2, 2, 2, 1], True, bias=False), nn.Conv2d(8 * width, 1, 4, 1, 1))


def enhancenet(width: int) -> nn.Module:
    widths = [width * factor for factor in (1, 1, 2, 2, 4, 4, 8, 8, 16, 16)]
    return Plain(*_stages(widths, 3, [1, 2] * 5, False), *_verdict(16 * width, 4, 32 * width))


DISCRIMINATORS: dict[str, Callable[[int], nn.Module]] = {
    "detail": DetailDiscriminator,
    "srgan": srgan,
    "patch": patch,
    "enhancenet": enhancenet,
}
