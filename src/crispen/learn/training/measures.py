"""Measures of a result against its target, from which the objectives are built."""

from torch import Tensor
from torch.nn import functional as F

from crispen.learn.degrade.sensor import luma


def each_mean(x: Tensor) -> Tensor:
    """One number for each picture of a batch."""
    return x.mean(tuple(range(1, x.ndim)))


def psnr(results: Tensor, targets: Tensor) -> Tensor:
    """Per picture, capped at 50 dB so that one blank crop cannot sway a mean."""
    return -10 * each_mean((results.clamp(0, 1) - targets) ** 2).clamp(min=1e-5).log10()


def dissimilarity(results: Tensor, targets: Tensor) -> Tensor:
    """One minus SSIM's contrast and structure terms, on luma, in 8×8 windows every 4 pixels."""

    def local_mean(x: Tensor) -> Tensor:
        return F.avg_pool2d(F.avg_pool2d(x, 4), 2, 1)

    def variance(x: Tensor) -> Tensor:
        return local_mean(x * x) - local_mean(x) ** 2

    a, b = luma(results), luma(targets)
    return each_mean(variance(a - b) / (variance(a) + variance(b) + 0.03**2))


def laplacian(x: Tensor) -> Tensor:
    return x[..., 1:-1, 2:] + x[..., 1:-1, :-2] + x[..., 2:, 1:-1] + x[..., :-2, 1:-1] - 4 * x[..., 1:-1, 1:-1]


def weave(error: Tensor) -> Tensor:
    """The fine part of the error that repeats every four pixels, as what a ×4 network draws by itself does."""
    fine = laplacian(error)
    height, width = (side // 4 * 4 for side in fine.shape[2:])
    local = F.avg_pool2d(F.pixel_unshuffle(fine[..., :height, :width], 4), 4, ceil_mode=True)
    # True detail hides a faint pattern from a small window, but cancels over the whole crop.
    return each_mean(local.abs()) + 4 * each_mean(local.mean((2, 3)).abs())
