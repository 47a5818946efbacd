"""Blur as a product of spectra, for the networks that are told the kernel."""

import torch
from torch import Tensor
from torch.nn import functional as F

from crispen.sensor.kernels import SCALE

EXTENSION = 8


def response(kernels: Tensor, size: tuple[int, int], step: int = 1) -> Tensor:
    """The spectrum of centred kernels, on a grid of `size` whose pixels are `step` entries apart."""

    def waves(length: int) -> Tensor:
        offsets = torch.arange(kernels.shape[-1], device=kernels.device) - (kernels.shape[-1] - 1) / 2
        return torch.exp(-2j * torch.pi * torch.fft.fftfreq(length, step, device=kernels.device)[:, None] * offsets)

    return waves(size[0]) @ kernels.to(torch.complex64) @ waves(size[1]).T


def with_sampling(kernels: Tensor) -> Tensor:
    """Including the mean over 2×2 entries by which crispen samples after blurring."""
    return F.avg_pool2d(F.pad(kernels, (1, 1, 1, 1)), 2, 1)


def for_decimation(kernels: Tensor) -> Tensor:
    """crispen's kernels as USRNet takes them: for keeping pixels 0, 4, 8..., so 1.5 entries before the centre."""
    return F.pad(with_sampling(kernels), (0, 3, 0, 3))


def made_periodic(x: Tensor) -> Tensor:
    """Extended down and to the right by ramps to the opposite edges, since a spectrum wraps round."""
    for axis in (2, 3):
        count = EXTENSION + -x.shape[axis] % (EXTENSION // SCALE)
        ramp = torch.linspace(0, 1, count + 2, device=x.device)[1:-1].view([-1, 1][: 4 - axis])
        x = torch.cat([x, torch.lerp(x.narrow(axis, -1, 1), x.narrow(axis, 0, 1), ramp)], axis)
    return x
