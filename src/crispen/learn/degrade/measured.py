"""One real camera, as RealSR (Ji et al. 2020) copies it: a pool of its kernels, and patches of its own noise."""

from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from crispen.errors import CrispenError
from crispen.learn.content.library import Library
from crispen.learn.degrade import optics, sensor
from crispen.learn.degrade.blur import MARGIN, sampled
from crispen.learn.degrade.jpeg import jpeg, stored_quality
from crispen.learn.degrade.pairs import Pairs, Source, camera_planes
from crispen.learn.dice import Dice
from crispen.sensor.clusters import load_clusters
from crispen.sensor.kernels import LUMA, SCALE

PATCHES_A_PHOTO = 12


@dataclass(frozen=True)
class Sample:
    """What one photo tells of its camera. `quality` is its JPEG quality, if it has one."""

    kernel: Tensor
    noise: float
    grains: Tensor
    quality: float | None
    grey: bool


def noise_patches(pixels: np.ndarray, side: int) -> np.ndarray:
    """The flattest patches, without their shading."""
    pixels = np.pad(pixels, [(0, max(0, side - length)) for length in pixels.shape[:2]] + [(0, 0)], "symmetric")
    tops, lefts = (
        np.linspace(0, length - side, min(30, 2 * length // side)).astype(int) for length in pixels.shape[:2]
    )
    patches = np.array([pixels[top : top + side, left : left + side] for top in tops for left in lefts], np.float32)
    grains = np.array([patch - cv2.GaussianBlur(patch, (0, 0), 3) for patch in patches])
    spreads, clipped = (grains @ LUMA).std((1, 2)), abs((patches @ LUMA).mean((1, 2)) - 128) > 112
    return grains[np.lexsort((spreads, clipped))[:PATCHES_A_PHOTO]]


def _without_texture(samples: list[Sample]) -> list[Sample]:
    """Scale down patches that vary by more than the noise. That is at least what the calmest photos show everywhere.

    The estimate alone misses stripes and clumps, which are the very noise that needs adapting to.
    """
    spreads = [sensor.luma(sample.grains).std((1, 2, 3), keepdim=True) + 1e-8 for sample in samples]
    floor = 1.2 * float(np.quantile([float(spread.min()) for spread in spreads], 0.2)) if samples else 0
    return [
        replace(sample, grains=sample.grains * (max(sample.noise / 255, floor) / spread).clamp(max=1))
        for sample, spread in zip(samples, spreads, strict=True)
    ]


def _doubted(dice: Dice, sample: Sample, doubt: float) -> Sample:
    zoom = sample.kernel.new_tensor([[[1, 0, 0], [0, 1, 0]]]) / dice.between(1 - doubt, 1 + doubt / 3)
    grid = F.affine_grid(zoom, [1, *sample.kernel.shape], align_corners=True)
    kernel = F.grid_sample(sample.kernel[None], grid, "bicubic", align_corners=True)[0].clamp(min=0)
    quality = sample.quality and sample.quality * dice.between(1 - doubt, 1)
    return replace(sample, kernel=kernel / kernel.sum(), quality=quality)


def _photos(folder: Path) -> list[Path]:
    from crispen.batch.inputs import find_inputs

    return (
        [item.path for item in find_inputs([folder], "upscale", None, follow_links=True)[0]] if folder.is_dir() else []
    )


@dataclass(frozen=True)
class MeasuredSpec:
    """The camera's photos are in the data's `sensor` folder. With `clusters`, only those of `cluster` count.

    `doubt` allows for errors in what was measured: by up to that share, kernels are narrowed and compression is
    made worse. A model that takes the blur for wider than it is rings, and sharpens blocks.
    """

    method: Literal["blur", "kernelgan"] = "blur"
    clusters: str | None = None
    cluster: int = 0
    doubt: float = 0.0
    share: float = 1.0
    kind: Literal["measured"] = "measured"

    def _samples(self, files: list[Path], crop: int, device: torch.device) -> list[Sample]:
        from crispen.images.header import read_header
        from crispen.images.read import read_picture
        from crispen.images.view import own_rgb
        from crispen.sensor.job import Inspect

        job, clusters, samples = Inspect(self.method), self.clusters and load_clusters(Path(self.clusters)), []
        for file in files:
            pixels = own_rgb(read_picture(header := read_header(file)).pages[0])  # just as `upscale` will see it
            quality = stored_quality(file) if header.kind == "jpeg" else None
            with suppress(CrispenError):  # too small or flat to tell
                found = job.measure(pixels)
                if not clusters or clusters.nearest(found.kernel) == self.cluster:
                    grains = torch.from_numpy(noise_patches(pixels, crop)).permute(0, 3, 1, 2) / 255
                    kernel, grey = torch.tensor(found.kernel[None]).float(), not np.ptp(pixels[::4, ::4], axis=2).any()
                    samples.append(Sample(kernel.to(device), found.noise, grains.float().to(device), quality, grey))
        return _without_texture(samples)

    def source(self, library: Library, crop: int) -> Source:
        samples = self._samples(library.listed("sensor", _photos), crop, library.device)
        if not samples and library.held_out:  # a small cluster may have no photo among the held-out ones
            samples = self._samples(library.listed("sensor", _photos, held_out=False), crop, library.device)
        if not samples:
            which = f" of cluster {self.cluster}" if self.clusters else ""
            raise CrispenError(f"the data's sensor folder has no photo{which} with enough edges to tell its blur")

        def draw(dice: Dice, count: int) -> Pairs:
            sample, truth = dice.pick(samples), library.crops(dice, count, SCALE * (crop + 2 * MARGIN))
            truth = sensor.luma(truth).expand_as(truth) if sample.grey else truth
            patches = (dice.pick(sample.grains.unbind()) * dice.pick([-1, 1]) for _ in truth)
            # Shifted and flipped but never turned, since a sensor's stripes have a direction.
            grains = torch.stack([one.roll(dice.below(crop), 1).flip(dice.pick([1, 2])) for one in patches])
            sample = _doubted(dice, sample, self.doubt) if self.doubt else sample
            x = optics.trim(sampled(truth, sample.kernel[None]), MARGIN) + grains * dice.each(count, 0.7, 1.3)
            if sample.quality:
                x = jpeg(x, x.new_full((count, 1, 1, 1), sample.quality), True, (dice.below(16), dice.below(16)))
            camera = camera_planes(sample.kernel.expand(count, -1, -1, -1), x.new_tensor(sample.noise))
            return Pairs(sensor.to_levels(x), optics.trim(truth, SCALE * MARGIN), camera)

        return draw
