"""From what `--model` says to a loaded model, which is kept for the next call."""

from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path

from crispen.digests import digest
from crispen.errors import CrispenError, UsageError
from crispen.extras import needs_extra
from crispen.runtime.catalogue import CLUSTERS, ONNX, SHIPPED, TONE, WEIGHTS
from crispen.runtime.model import Model
from crispen.runtime.onnx_backend import Graph, load_onnx_model

HUB_PREFIX = "hf:"


@cache
def _download(name: str) -> Path:
    parts = name.removeprefix(HUB_PREFIX).split("/", 2)
    if len(parts) < 3:
        raise UsageError(f"a Hugging Face model is named {HUB_PREFIX}OWNER/REPOSITORY/FILE, not {name}")
    with needs_extra("a model from Hugging Face"):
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
    for path in (Path(name), Path(name, ONNX), Path(name, WEIGHTS)):
        if path.is_file():
            return path
    raise UsageError(f"{name} is neither a model's file or folder, nor a model for {job}: {', '.join(suited)}")


def experts_folder(name: str) -> Path | None:
    """Where a routed model's clusters and experts lie; None for any other model."""
    folder = SHIPPED[name].file("") if name in SHIPPED else Path(name)
    return folder if (folder / CLUSTERS).is_file() else None


def model_identity(name: str, job: str) -> str:
    """What a result records. A file is known by its content, since a run rewrites its weights under one name."""
    if name in SHIPPED or name.startswith(HUB_PREFIX):
        return name
    if Path(name).is_dir():
        return digest(sorted(file for file in Path(name).rglob("*") if file.name in (ONNX, WEIGHTS, CLUSTERS)))
    return digest([model_file(name, job)])


def _open(path: Path, device: str) -> Model:
    if path.suffix.lower() == ".onnx":
        return load_onnx_model(path, device)
    with needs_extra(f"{path.name}, a PyTorch checkpoint,"):
        from crispen.learn.backend import load_checkpoint_model

        return load_checkpoint_model(path, device)


@lru_cache(maxsize=4)
def _load(files: tuple[tuple[Path, int], ...], device: str) -> list[Model]:
    return [_open(path, device) for path, _ in files]


def load_models(names: Sequence[str], job: str, device: str) -> list[Model]:
    """They are kept as one, so that many experts do not push each other out."""
    paths = [model_file(name, job).absolute() for name in names]
    return _load(tuple((path, path.stat().st_mtime_ns) for path in paths), device)


def load_model(name: str, job: str, device: str = "auto") -> Model:
    return load_models([name], job, device)[0]


@cache
def load_stage(name: str) -> Graph:
    """A small shipped network that always runs on the CPU."""
    return Graph(SHIPPED[name].file(".onnx"))


@lru_cache(maxsize=4)
def _load_graph(path: Path, modified: int) -> Graph:
    return Graph(path)


def load_tone_stage(model: str) -> Graph:
    """A screen model's folder may bring its own."""
    own = Path(model, TONE, ONNX).absolute()
    return (
        _load_graph(own, own.stat().st_mtime_ns)
        if model not in SHIPPED and own.is_file()
        else load_stage("screen-tone")
    )
