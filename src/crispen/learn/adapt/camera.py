"""Adapt an enlarger to one camera, from its photos alone."""

import shutil
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from crispen.images.read import read_file
from crispen.images.resample import fitted, reduced
from crispen.images.view import encoded, own_rgb
from crispen.learn.adapt.workshop import Verdict, Workshop, copy_model, hold_back
from crispen.learn.content.library import HELD_OUT
from crispen.learn.training.validation import held_out_figures
from crispen.learn.weights import load_weights
from crispen.reports import write_file
from crispen.runtime.catalogue import WEIGHTS, weights_file
from crispen.sensor.estimate import estimate
from crispen.sensor.kernels import covariance

MOST_PHOTOS, MOST_CLEAN = 100, 600
CLEAN_SIDE = 768
JUDGING_BATCHES = 48


def _spread(files: Sequence[Path], most: int) -> list[Path]:
    return [files[index] for index in np.linspace(0, len(files) - 1, min(most, len(files)), dtype=int)]


def _cleaned_up(pixels: np.ndarray) -> np.ndarray:
    """Reduced until its own blur and noise hardly show: at least to half, as RealSR does."""
    blur = np.sqrt(np.linalg.eigvalsh(covariance(estimate(pixels).kernel))[1])
    factor = np.clip(blur, 2, 4)
    return fitted(reduced(pixels, (round(pixels.shape[1] / factor), round(len(pixels) / factor))), CLEAN_SIDE)


def _lay_out(photos: Sequence[Path], clean: Sequence[Path], data: Path) -> None:
    (data / "sensor").mkdir(parents=True)
    for number, file in enumerate(photos):
        shutil.copyfile(file, data / "sensor" / f"{number}{file.suffix}")
    for number, file in enumerate(clean or photos):
        pixels = own_rgb(read_file(file).pages[0])
        write_file(
            data / "photos" / f"{number}.png", encoded(fitted(pixels, CLEAN_SIDE) if clean else _cleaned_up(pixels))
        )


def adapt_camera(photos: Sequence[Path], clean: Sequence[Path], start: str, output: Path, shop: Workshop) -> Verdict:
    """With no truth to be had, it is judged on pairs made with held-back photos' kernels and noise."""
    recipe = shop.recipe("adapt-camera", start)
    taught, held = hold_back(_spread(photos, MOST_PHOTOS), "photos")
    content = hold_back(_spread(clean, MOST_CLEAN), "clean pictures") if clean else ([], [])
    _lay_out(taught, content[0], shop.data)
    _lay_out(held, content[1], shop.data / HELD_OUT)
    run = shop.train(recipe, "camera")
    networks = load_weights(weights_file(start)).network().to(run.accelerator.device), run.average
    before, after = (held_out_figures(one, run.held_out, recipe, JUDGING_BATCHES)["psnr"] for one in networks)
    verdict = Verdict(before, after, f"pairs simulated from {len(held)} of {len(taught) + len(held)} photos, held back")
    if verdict.is_better:
        copy_model(shop.export("camera") / WEIGHTS, output)
    return verdict
