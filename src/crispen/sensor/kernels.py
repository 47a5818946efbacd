"""Blur kernels, in crispen's one convention.

A kernel is the picture of a point of light: 33×33, centred on its middle entry, summing to 1, on a grid four times
finer than the image's. The image is the scene convolved with it, then averaged over the central 2×2 of each 4×4 block.
"""

import math

import numpy as np

SCALE = 4
SIDE = 33
TILE = 64  # the side of the image tiles that a kernel is estimated from
LUMA = np.array([0.299, 0.587, 0.114], np.float32)
RADIUS = SIDE // 2
OFFSETS = np.arange(SIDE) - RADIUS
# Standard deviations in image pixels. An ideal pixel's own area gives 0.29.
GRADES = ((0.45, "sharp"), (0.7, "slightly soft"), (1.0, "soft"), (math.inf, "blurred"))
DIRECTIONS = ("horizontally", "down to the right", "vertically", "up to the right")
LEAST_STRETCH = 1.35


def gaussian(along: float, across: float, degrees: float = 0) -> np.ndarray:
    turned = (OFFSETS + 1j * OFFSETS[:, None]) * np.exp(-1j * np.radians(degrees))
    kernel = np.exp(-((turned.real / along) ** 2 + (turned.imag / across) ** 2) / 2)
    return kernel / kernel.sum()


def covariance(kernel: np.ndarray) -> np.ndarray:
    """2×2, for x to the right and y down."""
    x, y = np.meshgrid(np.arange(kernel.shape[1]), np.arange(kernel.shape[0]))
    return np.cov([x.ravel(), y.ravel()], aweights=kernel.ravel(), bias=True)


def describe(kernel: np.ndarray) -> str:
    variances, axes = np.linalg.eigh(covariance(kernel))
    narrow, wide = np.sqrt(variances.clip(1e-6)) / SCALE
    grade = next(name for limit, name in GRADES if wide < limit)
    if wide < LEAST_STRETCH * narrow or grade == "sharp":
        return f"{grade}, about evenly (sigma {math.sqrt((wide**2 + narrow**2) / 2):.2f} px)"
    direction = DIRECTIONS[round(math.atan2(axes[1, 1], axes[0, 1]) / (math.pi / 4)) % 4]
    return f"{grade}, smeared {direction} (sigma {wide:.2f} px along, {narrow:.2f} across)"
