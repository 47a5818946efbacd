"""A recipe names a network, its sources of pairs, an objective and a budget."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from pathlib import Path
from typing import Any

from torch import Tensor

from crispen.errors import UsageError
from crispen.learn.content.library import ContentSpec
from crispen.learn.degrade.blur import BlurSpec
from crispen.learn.degrade.camera import CameraSpec
from crispen.learn.degrade.captures import CapturesSpec
from crispen.learn.degrade.known import BicubicSpec, BlurredSpec
from crispen.learn.degrade.measured import MeasuredSpec
from crispen.learn.degrade.pairs import Pairs
from crispen.learn.degrade.scenes import ScenesSpec
from crispen.learn.degrade.screen import ScreenSpec
from crispen.learn.degrade.tone import ToneSpec
from crispen.learn.nets.specs import InformedSpec, NetworkSpec
from crispen.learn.schema import parse
from crispen.learn.training.critics import CriticSpec
from crispen.learn.training.ddgan import DDGANSpec
from crispen.learn.training.objectives import CautiousSpec, KernelSpec, MaskSpec, PixelSpec
from crispen.learn.training.optimisers import OptimiserSpec

PACKAGED = Path(__file__).parent / "recipes"

SourceSpec = (
    CameraSpec | ScreenSpec | ToneSpec | CapturesSpec | ScenesSpec | BlurSpec | BicubicSpec | BlurredSpec | MeasuredSpec
)
ObjectiveSpec = PixelSpec | CautiousSpec | MaskSpec | KernelSpec


@dataclass(frozen=True)
class Budget:
    """Give one of them. `minutes` are on the clock; `core_minutes` are of processor time, fair on a busy machine."""

    steps: int | None = None
    minutes: float | None = None
    core_minutes: float | None = None

    def __post_init__(self) -> None:
        if sum(map(bool, (self.steps, self.minutes, self.core_minutes))) != 1:
            raise UsageError("the budget is a positive number of either steps or minutes or core_minutes")

    def spent(self, step: int, seconds: float, core_seconds: float) -> float:
        if self.core_minutes:
            return core_seconds / 60 / self.core_minutes
        return step / self.steps if self.steps else seconds / 60 / (self.minutes or 1)

    def shared_by(self, count: int) -> "Budget":
        minutes, core_minutes = (whole and whole / count for whole in (self.minutes, self.core_minutes))
        return Budget(self.steps and max(1, self.steps // count), minutes, core_minutes)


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
    ddgan: DDGANSpec | None = None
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
        if self.is_informed and {source.kind for source in self.sources} - {"bicubic", "blurred", "measured"}:
            raise UsageError("this network is told the kernel, so its sources must be bicubic, blurred or measured")
        if self.ddgan and (self.is_informed or not self.network.traits or self.crop * self.network.traits.scale % 8):
            raise UsageError("DD-GAN needs a blind restorer whose result's side is a multiple of 8")

    @property
    def is_informed(self) -> bool:
        return isinstance(self.network, InformedSpec)

    def inputs(self, pairs: Pairs) -> list[Tensor | None]:
        """What the network is called with."""
        return [pairs.inputs, pairs.camera] if self.is_informed else [pairs.inputs]


def _table(name: str, through: tuple[Path, ...] = ()) -> dict[str, Any]:
    """A recipe with a `base` is laid over that one."""
    packaged = {file.stem: file for file in sorted(PACKAGED.rglob("*.toml"))}
    file = packaged.get(name, through[-1].parent / name if through else Path(name)).resolve()
    if not file.is_file():
        raise UsageError(f"{name} is neither a file nor one of the recipes {', '.join(packaged)}")
    if file in through:
        raise UsageError(f"{name} is its own base")
    table = tomllib.loads(file.read_text("utf-8-sig"))
    return _overlaid(_table(str(table.pop("base")), (*through, file)), table) if "base" in table else table


def _overlaid(table: dict[str, Any], change: dict[str, Any]) -> dict[str, Any]:
    """Tables merge, unless they are budgets or of different kinds. `false` removes a table."""
    table = dict(table)
    for key, value in change.items():
        old = table.pop(key, None)
        if isinstance(old, dict) and isinstance(value, dict) and key != "budget":
            is_other = key in ("network", "objective") and value.get("kind", old.get("kind")) != old.get("kind")
            table[key] = value if is_other else _overlaid(old, value)
        elif not (isinstance(old, dict) and value is False):
            table[key] = value
    return table


def load_recipe(name: str, changes: Sequence[str] = (), start: str | None = None) -> Recipe:
    """A packaged recipe or a TOML file, with `changes` (lines of TOML, such as `batch = 64`) laid over it."""
    try:
        table = reduce(_overlaid, map(tomllib.loads, changes), _table(name))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise UsageError(f"the recipe is not valid TOML in UTF-8: {error}") from error
    return parse(Recipe, table | ({"start": start} if start else {}), "recipe")
