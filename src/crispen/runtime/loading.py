"""From what `--model` says to a loaded model, which is kept for the next call."""

import hashlib
from functools import cache, lru_cache
from pathlib import Path

from crispen.errors import CrispenError, UsageError
from crispen.extras import needs_train_extra
from crispen.runtime.catalogue import SHIPPED
from crispen.runtime.model import Model
from crispen.runtime.onnx_backend import Graph, OnnxModel, choose_device

HUB_PREFIX = "hf:"


@cache
def _download(name: str) -> Path:
    parts = name.removeprefix(HUB_PREFIX).split("/", 2)
    if len(parts) < 3:
        raise UsageError(f"a Hugging Face model is named {HUB_PREFIX}OWNER/REPOSITORY/FILE, not {name}")
    with needs_train_extra("a model from Hugging Face"):
        from huggingface_hub import hf_hub_download
    try:
        return Path(hf_hub_download("/".join(parts[:2]), parts[2]))
    except Exception as error:  # the network, the hub and the cache each raise their own
        raise CrispenError(f"{name} could not be fetched: {str(error).strip().splitlines()[0]}") from error


def model_file(name: str, job: str) -> Path:
    suited = [model.name for model in SHIPPED.values() if model.job == job]
    if name in suited:
        return SHIPPED[name].file(".onnx")
    if name.startswith(HUB_PREFIX):
        return _download(name)
    if not Path(name).is_file():
        raise UsageError(f"{name} is neither a file nor a model for {job}: {', '.join(suited)}")
    return Path(name)


def model_identity(name: str, job: str) -> str:
    """What a result records. A file is known by its content, since a run rewrites its weights under one name."""
    if name in SHIPPED or name.startswith(HUB_PREFIX):
        return name
    with model_file(name, job).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:16]


@lru_cache(maxsize=4)
def _load(path: Path, modified: int, device: str) -> Model:
    if path.suffix.lower() == ".onnx":
        return OnnxModel(path, choose_device(device))
    with needs_train_extra(f"{path.name}, a PyTorch checkpoint,"):
        from crispen.learn.backend import TorchModel

        return TorchModel(path, device)


def load_model(name: str, job: str, device: str = "auto") -> Model:
    path = model_file(name, job).absolute()
    return _load(path, path.stat().st_mtime_ns, device)


@cache
def load_stage(name: str) -> Graph:
    """A small shipped network that always runs on the CPU."""
    return Graph(SHIPPED[name].file(".onnx"))
