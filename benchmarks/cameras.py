"""Simulated cameras whose true pictures are known. They share no code with the simulators that models train on."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image

from crispen.evaluate.metrics import bicubic
from crispen.images.view import view_file
from crispen.sensor.kernels import OFFSETS


class Shot(NamedTuple):
    given: np.ndarray
    truth: np.ndarray
    kernel: np.ndarray | None = None


@dataclass(frozen=True)
class Camera:
    """Blur is in the truth's pixels, and varies by 15% between shots. A high `power` makes it a disc; none is bicubic.

    `noise` is in levels; `clumps` blurs it, and `lines` is its share that runs along whole rows.
    """

    along: float = 0
    across: float = 0
    degrees: float = 0
    power: float = 1
    noise: float = 0
    clumps: float = 0
    lines: float = 0
    quality: int | None = None

    def shoot(self, truth: np.ndarray, file: Path, random: np.random.Generator) -> Shot:
        """Keeps the photo as `file`, with the suffix of its format."""
        truth, kernel = truth[: len(truth) // 4 * 4, : truth.shape[1] // 4 * 4], None
        if self.along:
            turned = (OFFSETS + 1j * OFFSETS[:, None]) * np.exp(-1j * np.radians(self.degrees))
            turned /= random.uniform(0.85, 1.15)
            kernel = np.exp(-((((turned.real / self.along) ** 2 + (turned.imag / self.across) ** 2) / 2) ** self.power))
            blurred = cv2.filter2D(np.float32(truth), -1, kernel := kernel / kernel.sum())
            small = np.mean([blurred[y::4, x::4] for y in (1, 2) for x in (1, 2)], 0)
        else:
            small = bicubic(truth, 0.25)
        grain = random.normal(size=small.shape)
        grain = cv2.GaussianBlur(grain, (0, 0), self.clumps) if self.clumps else grain
        grain = (1 - self.lines) * grain / grain.std() + self.lines * random.normal(size=(len(small), 1, 1))
        file = file.with_suffix(".jpg" if self.quality else ".png")
        file.parent.mkdir(parents=True, exist_ok=True)
        photo = Image.fromarray((small + self.noise * grain).clip(0, 255).round().astype(np.uint8))
        photo.save(file, quality=self.quality)
        return Shot(view_file(file), truth, kernel)

    def shoot_all(self, pictures: Sequence[np.ndarray], folder: Path) -> list[Shot]:
        random = np.random.default_rng(0)
        return [self.shoot(truth, folder / f"{number:03}", random) for number, truth in enumerate(pictures)]


USUAL = {
    "phone": Camera(1.5, 1.5, noise=2, quality=92),
    "microscope": Camera(3.6, 3.6, noise=1.5),
    "dashcam": Camera(4.4, 1.7, noise=3, quality=82),
    "cctv": Camera(2.3, 2.3, noise=8, quality=72),
}
UNUSUAL = {
    "defocused": Camera(5.5, 5.5, power=2.5, noise=1),
    "smeared": Camera(5.5, 1.3, degrees=35, noise=1.5),
    "striped": Camera(2.6, 2.6, noise=9, clumps=0.8, lines=0.5),
}
