"""Everything a run needs to go on as if it had never stopped."""

import io
import pickle
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Protocol

import torch
from filelock import FileLock, Timeout

from crispen.errors import CrispenError, UsageError, check_format
from crispen.learn.recipe import Recipe
from crispen.learn.schema import parse
from crispen.reports import write_file
from crispen.runtime.catalogue import WEIGHTS, weights_file

FORMAT = 1
CHECKPOINT = "checkpoint.pt"


class Stateful(Protocol):
    def state_dict(self) -> dict[str, Any]: ...
    def load_state_dict(self, state: dict[str, Any], /) -> Any: ...


@dataclass
class Tally:
    """`core_seconds` is processor time over all threads and processes; `seconds` is time on the clock."""

    steps: int = 0
    seconds: float = 0
    core_seconds: float = 0


@contextmanager
def sole_run_in(folder: Path) -> Iterator[None]:
    """Two runs would overwrite each other's checkpoints. The lock goes with the process, however that dies."""
    try:
        with FileLock(folder / ".lock", blocking=False):
            yield
    except Timeout as error:
        raise CrispenError(f"another run is training in {folder}") from error


def check_nothing_is_lost(folder: Path, recipe: Recipe) -> None:
    weights = folder / WEIGHTS
    if not weights.exists() or (folder / CHECKPOINT).exists():
        return
    if not recipe.start or weights_file(recipe.start).resolve() != weights.resolve():
        raise UsageError(f"{folder} holds weights that a new run would replace; choose another folder")


def save_checkpoint(
    path: Path, recipe: Recipe, tally: Tally, earlier: list[dict[str, Any]], parts: list[Stateful]
) -> None:
    record = {"format": FORMAT, "recipe": asdict(recipe), "tally": asdict(tally), "earlier": earlier}
    content = io.BytesIO()  # PyTorch's own writer hides a full disk behind a RuntimeError
    torch.save(record | {"parts": [part.state_dict() for part in parts]}, content)
    write_file(path, content.getvalue())


def load_checkpoint(path: Path, recipe: Recipe, parts: list[Stateful]) -> tuple[Tally, list[dict[str, Any]]]:
    """Fill `parts`; return the tally and the history of the weights that the run started from."""
    try:
        record = torch.load(path, map_location="cpu", weights_only=True)
    except (RuntimeError, OSError, EOFError, pickle.UnpicklingError) as error:
        raise CrispenError(f"{path} is damaged; start a new run from the weights beside it") from error
    check_format(path, record["format"], FORMAT)
    before, now = asdict(parse(Recipe, record["recipe"], "recipe")), asdict(recipe)
    if changed := [key for key in now if now[key] != before[key] and key not in ("budget", "save_every_seconds")]:
        raise UsageError(f"{path.parent} holds a run with another {changed[0]}; choose another folder")
    for part, state in zip(parts, record["parts"], strict=True):
        part.load_state_dict(state)
    return Tally(**record["tally"]), record["earlier"]
