"""A recipe names a network, its sources of pairs, an objective and a budget."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from crispen.errors import UsageError
from crispen.learn.content.library import ContentSpec
from crispen.learn.degrade.blur import BlurSpec
from crispen.learn.degrade.camera import CameraSpec
from crispen.learn.degrade.captures import CapturesSpec
from crispen.learn.degrade.scenes import ScenesSpec
from crispen.learn.degrade.screen import ScreenSpec
from crispen.learn.degrade.tone import ToneSpec
from crispen.learn.nets.blur import BlurNetSpec
from crispen.learn.nets.finder import FinderSpec
from crispen.learn.nets.tone import ToneNetSpec
from crispen.learn.nets.unet import UNetSpec
from crispen.learn.schema import parse
from crispen.learn.training.critics import AdversarialSpec, PerceptualSpec
from crispen.learn.training.objectives import CautiousSpec, KernelSpec, MaskSpec, PixelSpec
from crispen.learn.training.optimisers import OptimiserSpec

PACKAGED = Path(__file__).parent / "recipes"

NetworkSpec = UNetSpec | ToneNetSpec | FinderSpec | BlurNetSpec
SourceSpec = CameraSpec | ScreenSpec | ToneSpec | CapturesSpec | ScenesSpec | BlurSpec
ObjectiveSpec = PixelSpec | CautiousSpec | MaskSpec | KernelSpec
CriticSpec = PerceptualSpec | AdversarialSpec


@dataclass(frozen=True)
class Budget:
    """Training ends at `steps` or after `minutes` on the clock; give one of them."""

    steps: int | None = None
    minutes: float | None = None

    def __post_init__(self) -> None:
        if bool(self.steps) == bool(self.minutes):
            raise UsageError("the budget is a positive number of either steps or minutes")

    def spent(self, step: int, seconds: float) -> float:
        return step / self.steps if self.steps else seconds / 60 / (self.minutes or 1)


@dataclass(frozen=True)
class Recipe:
    """`crop` is the side of the network's input; `start` is a shipped model's name or a weights file."""

    network: NetworkSpec
    sources: tuple[SourceSpec, ...]
    objective: ObjectiveSpec
    budget: Budget
    crop: int
    batch: int
    critics: tuple[CriticSpec, ...] = ()
    content: ContentSpec = ContentSpec()
    optimiser: OptimiserSpec = OptimiserSpec()
    start: str | None = None
    reuse: int = 1
    seed: int = 0
    save_every_seconds: float = 120

    def __post_init__(self) -> None:
        if min(self.crop, self.batch, self.reuse, sum(source.share for source in self.sources)) <= 0:
            raise UsageError("crop, batch, reuse and the sources' total share must be above 0")
        if self.crop % self.network.multiple:
            raise UsageError(f"crop must be a multiple of {self.network.multiple} for this network")


def load_recipe(name: str, changes: Sequence[str] = (), start: str | None = None) -> Recipe:
    """A packaged recipe or a TOML file, with `changes` (lines of TOML, such as `batch = 64`) laid over it."""
    packaged = {file.stem: file for file in sorted(PACKAGED.glob("*.toml"))}
    file = packaged.get(name, Path(name))
    if not file.is_file():
        raise UsageError(f"{name} is neither a file nor one of the recipes {', '.join(packaged)}")
    try:
        table = tomllib.loads(file.read_text("utf-8-sig"))
        for change in changes:
            _overlay(table, tomllib.loads(change))
    except ValueError as error:
        raise UsageError(f"the recipe is not valid TOML in UTF-8: {error}") from error
    return parse(Recipe, table | ({"start": start} if start else {}), "recipe")


def _overlay(table: dict[str, Any], change: dict[str, Any]) -> None:
    for key, value in change.items():
        if isinstance(value, dict) and isinstance(table.get(key), dict) and key != "budget":
            _overlay(table[key], value)
        else:
            table[key] = value
