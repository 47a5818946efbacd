"""Everything a run needs to go on as if it had never stopped."""

import pickle
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Protocol

import torch

from crispen.atomic import atomic_write
from crispen.errors import CrispenError, UsageError
from crispen.learn.recipe import Recipe
from crispen.learn.schema import parse

FORMAT = 1


class Stateful(Protocol):
    def state_dict(self) -> dict[str, Any]: ...
    def load_state_dict(self, state: dict[str, Any], /) -> Any: ...


@dataclass
class Tally:
    """`core_seconds` is processor time over all threads and processes; `seconds` is time on the clock."""

    steps: int = 0
    seconds: float = 0
    core_seconds: float = 0


def save_checkpoint(
    path: Path, recipe: Recipe, tally: Tally, earlier: list[dict[str, Any]], parts: list[Stateful]
) -> None:
    record = {"format": FORMAT, "recipe": asdict(recipe), "tally": asdict(tally), "earlier": earlier}
    with atomic_write(path) as partial:
        torch.save(record | {"parts": [part.state_dict() for part in parts]}, partial)


def load_checkpoint(path: Path, recipe: Recipe, parts: list[Stateful]) -> tuple[Tally, list[dict[str, Any]]]:
    """Fill `parts`; return the tally and the history of the weights that the run started from."""
    try:
        record = torch.load(path, map_location="cpu", weights_only=True)
    except (RuntimeError, OSError, EOFError, pickle.UnpicklingError) as error:
        raise CrispenError(f"{path} is damaged; start a new run from the weights beside it") from error
    if record["format"] > FORMAT:
        raise CrispenError(f"{path} was made by a newer crispen; upgrade to resume it")
    before, now = asdict(parse(Recipe, record["recipe"], "recipe")), asdict(recipe)
    if changed := [key for key in now if now[key] != before[key] and key not in ("budget", "save_every_seconds")]:
        raise UsageError(f"{path.parent} holds a run with another {changed[0]}; choose another folder")
    for part, state in zip(parts, record["parts"], strict=True):
        part.load_state_dict(state)
    return Tally(**record["tally"]), record["earlier"]
