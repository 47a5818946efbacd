"""What the training experiments share. Each takes DATA and a WORK folder, and goes on where it was stopped."""

import argparse
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from pathlib import Path

import numpy as np
import torch
from cameras import Camera, Shot

import crispen
from crispen.evaluate.comparison import Case
from crispen.evaluate.judge import Judge
from crispen.evaluate.metrics import bicubic
from crispen.evaluate.summary import Table, summarise
from crispen.images.view import view_file
from crispen.learn.content.library import ContentSpec, Library, picture_files
from crispen.learn.device import use_threads
from crispen.learn.recipe import Recipe
from crispen.learn.training.loop import Run
from crispen.learn.weights import load_weights
from crispen.runtime.catalogue import ONNX, WEIGHTS

Enlarger = Callable[[Shot], np.ndarray]
QUICK = (
    "optimiser = { kind = 'muon', adam_rate = 0.0015, muon_rate = 0.004, betas = [0.9, 0.99], warm_up = 0.03,"
    " decay = 0.7, average = 0.99, halve_at = [] }"
)
"""The papers' Adam at 1e-4 needs days. This schedule makes minutes tell."""


class Lab:
    def __init__(self, description: str | None, **options: object) -> None:
        """`options` are further command-line options, with their defaults."""
        parser = argparse.ArgumentParser(description=description)
        parser.add_argument("data", type=Path)
        parser.add_argument("work", type=Path)
        for name, default in {"threads": 1, **options}.items():
            parser.add_argument(f"--{name}", type=type(default), default=default, help="default: %(default)s")
        self.options = parser.parse_args()
        self.data, self.work = self.options.data.resolve(), self.options.work.resolve()
        use_threads(self.options.threads)

    def photos(self, held_out: bool) -> list[Path]:
        return Library(self.data, ContentSpec(), torch.device("cpu"), held_out).listed("photos", picture_files)

    @cached_property
    def test_pictures(self) -> list[np.ndarray]:
        """Those that no run trains on."""
        return list(map(view_file, self.photos(held_out=True)))

    def scenes(self, count: int) -> list[np.ndarray]:
        """Four training photos each, so that a camera's small picture of them is enough to tell its blur."""
        files, random = self.photos(held_out=False), np.random.default_rng(0)
        fours = ([view_file(file)[:512, :512] for file in random.choice(files, 4)] for _ in range(count))
        return [np.vstack([np.hstack(four[:2]), np.hstack(four[2:])]) for four in fours]

    def data_with(self, name: str, cameras: Mapping[str, Camera], count: int = 30) -> Path:
        """A data folder with photos of these cameras in `sensor`."""
        folder = self.work / name
        for label, camera in cameras.items():
            camera.shoot_all(self.scenes(count), folder / "sensor" / label)
        for part in self.data.iterdir():
            if not (folder / part.name).exists():
                (folder / part.name).symlink_to(part)
        return folder

    def trained(self, name: str | Path, recipe: Recipe, data: Path | None = None) -> Path:
        """The run's folder."""
        folder = self.work / name
        if not (done := folder / "done").exists() or done.read_text() != repr(recipe):
            Run(recipe, data or self.data, folder).train(lambda *_: None)
            done.write_text(repr(recipe))
        last = load_weights(folder / WEIGHTS).history[-1]
        print(f"{name}: {last['steps']} steps, {last['core_seconds']:.0f} core-seconds, {last['figures']}", flush=True)
        return folder


def adapted(inputs: Path, model: Path, *options: object) -> bool:
    """Run `crispen adapt` unless `model` is there already. If it hands over none, it has said why."""
    if not (model / ONNX).exists():
        subprocess.run([sys.executable, "-m", "crispen", "adapt", inputs, "-o", model, *map(str, options)])
    return (model / ONNX).exists()


def enlarger(model: str | Path) -> Enlarger:
    if model == "bicubic":
        return lambda shot: bicubic(shot.given, 4)
    return lambda shot: crispen.upscale(shot.given, model=model)


def scored(enlargers: Mapping[str, Enlarger], shots: Sequence[Shot], judge: Judge) -> Table:
    """Gains are over the first enlarger."""
    cases = [
        Case(
            0,
            "",
            "",
            (0, 0),
            False,
            {n: judge.scores(run(shot), shot.given, shot.truth, 4) for n, run in enlargers.items()},
        )
        for shot in shots
    ]
    return summarise(cases, list(enlargers))


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)
