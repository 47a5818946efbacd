"""Measures of how crisp and how clean a result's edges are, one number for each picture of a batch."""

import torch
from torch import Tensor
from torch.nn import functional as F

from crispen.learn.degrade.optics import gaussian_blur
from crispen.learn.degrade.sensor import luma
from crispen.learn.training.measures import each_mean

FAINT = 0.025  # a slope, in shares of the full range over two pixels


def edge_area(pictures: Tensor) -> Tensor:
    """About the share of pixels on a slope. One steep step costs less than a ramp, a ring or a ripple."""
    grey = luma(pictures)[:, 0]
    # All four sides of each 2×2 cell. Its diagonals would miss a chequer, which the network would then draw.
    across, down = grey.diff(dim=2) ** 2, grey.diff(dim=1) ** 2
    squares = across[:, 1:] + across[:, :-1] + down[..., 1:] + down[..., :-1]
    slope = (squares + 0.01**2).sqrt()  # the floor spares gentle shading, which would turn to steps
    return each_mean(slope / (slope + 0.06))


def _slope_products(pictures: Tensor) -> Tensor:
    """xx, xy and yy as channels. They are taken at half size, where grain counts for little."""
    grey = F.avg_pool2d(luma(pictures), 2)
    across, down = grey.diff(dim=3), grey.diff(dim=2)
    x, y = (across[..., 1:, :] + across[..., :-1, :]) / 2, (down[..., 1:] + down[..., :-1]) / 2
    return torch.cat([x * x, x * y, y * y], 1)


class TrueEdges:
    """The targets' edges and lines, by their structure tensor. Faults are divided by contrast, so faint edges count."""

    def __init__(self, targets: Tensor) -> None:
        self.targets, self.tensor = targets, gaussian_blur(_slope_products(targets), 2)
        xx, xy, yy = self.tensor.unbind(1)
        energy = xx + yy + 0.003**2
        self.straightness = ((xx - yy) ** 2 + 4 * xy**2) / energy**2
        self.contrast = energy.sqrt() + FAINT
        self.across, self.along = (
            torch.stack(form, 1) / energy[:, None] for form in ([xx, 2 * xy, yy], [yy, -2 * xy, xx])
        )

    def _slope(self, products: Tensor, direction: Tensor) -> Tensor:
        return ((products * direction).sum(1).relu() + 1e-7).sqrt() / self.contrast

    def wobble(self, results: Tensor) -> Tensor:
        """How much the error changes along the edges."""
        return each_mean(self.straightness * self._slope(_slope_products(results - self.targets), self.along))

    def steepness_error(self, results: Tensor) -> Tensor:
        """How far the slope across the edges is from the true one, wherever exactly they are drawn."""
        made, true = (
            self._slope(one, self.across) for one in (gaussian_blur(_slope_products(results), 2), self.tensor)
        )
        boldness = (1 - FAINT / self.contrast) ** 2  # asked for faint edges too, a network makes worms of noise
        return each_mean(self.straightness**2 * boldness * (made - true).abs())
