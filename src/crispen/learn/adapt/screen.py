"""Adapt both stages of `crispen screen` to one screen and camera, from pairs."""

from collections.abc import Sequence
from itertools import product
from pathlib import Path

import cv2
import numpy as np

from crispen.errors import CrispenError
from crispen.images.header import read_header
from crispen.images.resample import size_of
from crispen.images.view import encoded, view_file
from crispen.learn.adapt.workshop import Verdict, Workshop, copy_model, hold_back
from crispen.learn.content.library import HELD_OUT
from crispen.pairs.pairset import Pair, open_pair_set
from crispen.reports import write_file
from crispen.runtime.catalogue import TONE, WEIGHTS, weights_file
from crispen.runtime.tiling import ignore_progress
from crispen.screen.flatten import flatten
from crispen.screen.geometry import frame
from crispen.screen.job import RestoreScreen

TONE_SHARE = 0.25
MOST_PIXELS = 400_000_000
LEAST_SIDE = 64


def _check(pairs: Sequence[Pair]) -> None:
    pixels = 0
    for pair in pairs:
        try:
            photo, shown = (read_header(side).shape for side in pair)
        except CrispenError as error:
            raise CrispenError(f"the pair {pair.photo.name}: {error}") from error
        pixels += shown.pixels
        if abs(photo.width * shown.height / photo.height - shown.width) > 2 * shown.width / photo.width:
            raise CrispenError(f"{pair.photo} has another shape than its picture; `crispen capture align` makes pairs")
        if min(shown.width, shown.height) < LEAST_SIDE:
            raise CrispenError(f"{pair.shown} is under {LEAST_SIDE} pixels a side, which is too small to learn from")
    if pixels > MOST_PIXELS:
        raise CrispenError(
            f"the pairs hold {pixels / 1e6:,.0f} MP; the limit is {MOST_PIXELS // 10**6} MP, so use fewer"
        )


def _read(pair: Pair) -> tuple[np.ndarray, np.ndarray]:
    photo, shown = map(view_file, pair)
    return flatten(photo, frame(size_of(photo)), size_of(shown)), shown


def _lay_out(pairs: Sequence[Pair], data: Path) -> None:
    for number, pair in enumerate(pairs):
        photo, shown = map(encoded, _read(pair))
        for folder, content in (("captures/photo", photo), ("captures/shown", shown), ("photos", shown)):
            write_file(data / folder / f"{number}.png", content)


def adapt_screen(pair_set: Path, start: str, output: Path, shop: Workshop) -> Verdict:
    """Each stage is kept only where it helps. Nothing is written unless the result is better than `start`."""
    _check(pairs := open_pair_set(pair_set))
    taught, held = hold_back(pairs, "pairs")
    tone_start = str(Path(start, TONE)) if Path(start, TONE).is_dir() else "screen-tone"
    recipes = shop.recipe("adapt-screen", start, 1 - TONE_SHARE), shop.recipe("adapt-tone", tone_start, TONE_SHARE)
    _lay_out(taught, shop.data)
    _lay_out(held, shop.data / HELD_OUT)
    stages = []
    for recipe, name, old in zip(recipes, ("texture", "tone"), (start, tone_start), strict=True):
        shop.train(recipe, name)
        stages.append([weights_file(old), shop.export(name) / WEIGHTS])

    tests, scores = [_read(pair) for pair in held], {}
    for number, (texture, tone) in enumerate(product(*stages)):
        copy_model(texture, trial := shop.folder / f"trial-{number}")
        copy_model(tone, trial / TONE)
        job = RestoreScreen(crop=False, model=str(trial))
        scores[trial] = np.array(
            [cv2.PSNR(job.cleaned(photo, ignore_progress, is_photo=True), shown) for photo, shown in tests]
        )
    before, *adapted = scores
    held_back, flat = f"{len(held)} of {len(pairs)} pairs, held back", np.mean([cv2.PSNR(*pair) for pair in tests])
    verdicts = {trial: Verdict.of_pictures(scores[before], scores[trial], held_back, float(flat)) for trial in adapted}
    best, verdict = max(verdicts.items(), key=lambda entry: entry[1].sure_gain)
    if verdict.is_better:
        copy_model(best / TONE / WEIGHTS, output / TONE)
        copy_model(best / WEIGHTS, output)
    return verdict
