"""Figures for one result, by the protocol that super-resolution papers share. Pixels are 8-bit RGB."""

from dataclasses import dataclass

import cv2
import numpy as np
from PIL import Image

STUDIO_LUMA = np.array([65.481, 128.553, 24.966], np.float32) / 255
MOST_DECIBELS = 100
SSIM_WINDOW = 11


@dataclass(frozen=True)
class Metric:
    """`sign` is 1 where more is better."""

    title: str
    sign: int
    digits: int
    meaning: str


METRICS = {
    "psnr": Metric("PSNR", 1, 2, "nearness to the truth, in dB of luma; it favours blur"),
    "ssim": Metric("SSIM", 1, 3, "likeness of structure to the truth"),
    "perceptual": Metric("Perceptual", -1, 3, "distance from the truth in a classifier's features"),
    "niqe": Metric("NIQE", -1, 2, "distance from the statistics of good photographs; grain can fool it"),
    "consistency": Metric("Consistency", 1, 2, "the reduced result against the input, in dB; cleaning lowers it"),
    "seconds": Metric("Seconds", -1, 3, "for one image, without loading the model or files"),
}


def luma(pixels: np.ndarray) -> np.ndarray:
    return pixels @ STUDIO_LUMA + 16


def bicubic(pixels: np.ndarray, ratio: float) -> np.ndarray:
    """MATLAB's `imresize`: Pillow's filter, but with mirrored edges and one rounding."""
    (height, width), border = pixels.shape[:2], int(2 / min(ratio, 1)) + 1
    size, box = (round(width * ratio), round(height * ratio)), (border, border, border + width, border + height)
    planes = (Image.fromarray(np.pad(np.float32(plane), border, "symmetric")) for plane in pixels.transpose(2, 0, 1))
    resized = (np.asarray(plane.resize(size, Image.Resampling.BICUBIC, box)) for plane in planes)
    return np.dstack([(plane + 0.5).clip(0, 255).astype(np.uint8) for plane in resized])


def psnr(a: np.ndarray, b: np.ndarray) -> float:
    return min(MOST_DECIBELS, float(10 * np.log10(255**2 / (np.mean((a - b) ** 2, dtype=float) + 1e-12))))


def ssim(a: np.ndarray, b: np.ndarray) -> float:
    def local(plane: np.ndarray) -> np.ndarray:
        return cv2.GaussianBlur(plane, (SSIM_WINDOW, SSIM_WINDOW), 1.5)[5:-5, 5:-5]

    a, b = a.astype(float), b.astype(float)
    mean_a, mean_b = local(a), local(b)
    product, squares = mean_a * mean_b, mean_a**2 + mean_b**2
    brightness = (2 * product + 2.55**2) / (squares + 2.55**2)
    return float(
        np.mean(brightness * (2 * (local(a * b) - product) + 7.65**2) / (local(a * a + b * b) - squares + 7.65**2))
    )


def fidelity(result: np.ndarray, truth: np.ndarray, scale: int) -> dict[str, float]:
    """On luma, without a border of `scale` pixels. Empty if too little is left."""
    a, b = (luma(pixels[scale:-scale, scale:-scale]) for pixels in (result, truth))
    return {"psnr": psnr(a, b), "ssim": ssim(a, b)} if min(a.shape) >= SSIM_WINDOW else {}


def consistency(result: np.ndarray, given: np.ndarray, scale: int) -> float:
    return psnr(luma(bicubic(result, 1 / scale)), luma(given))
