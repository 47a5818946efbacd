"""What both kinds of adaptation share: held-back data, a short run, and the hand-over."""

import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np

from crispen.atomic import atomic_write
from crispen.errors import CrispenError
from crispen.learn.recipe import Budget, Recipe, load_recipe
from crispen.learn.training.export import export_model
from crispen.learn.training.loop import Run
from crispen.learn.weights import load_weights
from crispen.runtime.catalogue import ONNX, WEIGHTS, int8_twin, weights_file

LEAST_ITEMS = 4
MOST_HELD_BACK = 12
LEAST_GAIN = 0.02  # dB


@dataclass(frozen=True)
class Verdict:
    """PSNR on what was held back. `flat` is that of the photos as they came, where there is a truth to compare with.

    `doubt` is the gain's standard error: a gain on one picture that is lost on the next says nothing of new ones.
    """

    before: float
    after: float
    held_back: str
    flat: float | None = None
    doubt: float = 0.0

    @classmethod
    def of_pictures(cls, before: np.ndarray, after: np.ndarray, held_back: str, flat: float) -> Self:
        doubt = np.std(after - before) / np.sqrt(max(1, len(before) - 1))
        return cls(float(before.mean()), float(after.mean()), held_back, flat, float(doubt))

    @property
    def sure_gain(self) -> float:
        return self.after - self.before - self.doubt

    @property
    def is_better(self) -> bool:
        return self.sure_gain > LEAST_GAIN

    def __str__(self) -> str:
        untouched = "" if self.flat is None else f"; the photos themselves have {self.flat:.2f}"
        doubt = f", give or take {self.doubt:.2f}" if self.doubt else ""
        return f"on {self.held_back}: {self.before:.2f} dB before, {self.after:.2f} after{doubt}{untouched}"


def hold_back[T](items: Sequence[T], what: str) -> tuple[list[T], list[T]]:
    """Those to train on, and a fifth, from all through the list, to judge by."""
    if len(items) < LEAST_ITEMS:
        raise CrispenError(f"adapting needs at least {LEAST_ITEMS} usable {what}, and there are {len(items)}")
    count = min(MOST_HELD_BACK, round(len(items) / 5))
    held = set(((np.arange(count) + 0.5) * len(items) / count).astype(int))
    return [item for at, item in enumerate(items) if at not in held], [items[at] for at in sorted(held)]


@dataclass(frozen=True)
class Workshop:
    """`folder` is temporary. `advance` is told shares of the `minutes`."""

    folder: Path
    minutes: float
    device: str
    advance: Callable[[float], None]

    @property
    def data(self) -> Path:
        return self.folder / "data"

    def recipe(self, name: str, start: str, share: float = 1) -> Recipe:
        recipe, network = load_recipe(name, start=start), load_weights(weights_file(start)).spec
        wanted, given = recipe.network.traits, network.traits
        if network.kind != recipe.network.kind or (wanted and given and wanted.scale != given.scale):
            raise CrispenError(f"{start} is a model for another job than these inputs are for")
        return replace(recipe, network=network, budget=Budget(minutes=self.minutes * share))

    def train(self, recipe: Recipe, name: str) -> Run:
        run, told = Run(recipe, self.data, self.folder / name, self.device), 0.0

        def report(spent: float, step: int, figures: dict[str, float] | None) -> None:
            nonlocal told
            self.advance((spent - told) * (recipe.budget.minutes or 0) / self.minutes)
            told = spent

        run.train(report)
        return run

    def export(self, name: str) -> Path:
        for _ in export_model(str(self.folder / name / WEIGHTS), self.folder / name / ONNX, self.data):
            pass
        return self.folder / name


def copy_model(weights: Path, folder: Path) -> None:
    """With the ONNX files that lie beside `weights`. Any others of those names in `folder` are another model's."""
    onnx = weights.with_name(ONNX) if weights.name == WEIGHTS else weights.with_suffix(".onnx")
    for source, target in (
        (weights, folder / WEIGHTS),
        (int8_twin(onnx), int8_twin(folder / ONNX)),
        (onnx, folder / ONNX),
    ):
        if source.is_file():
            with atomic_write(target) as draft:
                shutil.copyfile(source, draft)
        else:
            target.unlink(missing_ok=True)
