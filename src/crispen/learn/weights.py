"""Trained weights on disk: a safetensors file that says which network it fits and how it was trained."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor, nn

from crispen.errors import CrispenError, check_format
from crispen.learn.nets.specs import NetworkSpec
from crispen.learn.schema import parse
from crispen.reports import write_file

FORMAT = 1


@dataclass(frozen=True)
class Weights:
    """`history` has one entry for each run that led here: its recipe, steps, compute and last figures."""

    spec: NetworkSpec
    tensors: dict[str, Tensor]
    history: list[dict[str, Any]]

    def network(self) -> nn.Module:
        network = self.spec.build()
        network.load_state_dict(self.tensors)
        return network.eval()

    def save(self, path: Path) -> None:
        record = {"format": FORMAT, "network": asdict(self.spec), "history": self.history}
        tensors = {name: tensor.detach().cpu().contiguous() for name, tensor in self.tensors.items()}
        write_file(path, save(tensors, {"crispen": json.dumps(record)}))


def load_weights(path: Path) -> Weights:
    try:
        with safe_open(path, "pt") as file:
            record = json.loads((file.metadata() or {})["crispen"])
            tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
    except (OSError, SafetensorError, KeyError, ValueError) as error:
        raise CrispenError(f"{path} is not a readable file of crispen weights") from error
    check_format(path, record["format"], FORMAT)
    return Weights(parse(NetworkSpec, record["network"], "network"), tensors, record["history"])


def is_ours(path: Path) -> bool:
    try:
        with safe_open(path, "pt") as file:
            return "crispen" in (file.metadata() or {})
    except (OSError, SafetensorError):
        return False
