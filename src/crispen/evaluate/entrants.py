"""What is compared: bicubic, a model, or a folder of another tool's results."""

import multiprocessing
import os
import signal
import time
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import psutil

from crispen.enlarge.job import Upscale
from crispen.errors import CrispenError, UsageError
from crispen.evaluate.metrics import bicubic
from crispen.images.picture import Picture, to_array
from crispen.images.view import encoded, view_file
from crispen.reports import write_file
from crispen.runtime.catalogue import ONNX, SHIPPED, WEIGHTS
from crispen.runtime.loading import experts_folder, model_file
from crispen.runtime.tiling import ignore_progress

BICUBIC = "bicubic"


@dataclass(frozen=True)
class Entrant:
    """`results` is set for another tool's folder."""

    label: str
    name: str
    results: Path | None = None


def _entrant(word: str) -> Entrant:
    label, _, name = ("", "", word) if Path(word).exists() or "=" not in word else word.partition("=")
    path, results = Path(name := os.path.expanduser(name)), None  # noqa: PTH111  (hf:... is no path)
    if name != BICUBIC and not experts_folder(name):
        if name not in SHIPPED and path.is_dir() and not any((path / file).is_file() for file in (ONNX, WEIGHTS)):
            results = path
        else:
            model_file(name, "upscale")
    folder = path.absolute().parent if path.name in (ONNX, WEIGHTS) else path.resolve()
    return Entrant(
        label.strip() or (folder.name if folder.is_dir() and name not in SHIPPED else path.stem), name, results
    )


def parse_entrants(lists: Sequence[str]) -> list[Entrant]:
    """Names or paths between commas, each with LABEL= before it if wanted."""
    words = [word.strip() for text in lists for word in ([text] if Path(text).exists() else text.split(","))]
    entrants = [_entrant(word) for word in words if word]
    uses = Counter(entrant.label for entrant in entrants)
    entrants = [replace(entrant, label=entrant.name) if uses[entrant.label] > 1 else entrant for entrant in entrants]
    if not entrants or len({entrant.label for entrant in entrants}) < len(entrants):
        raise UsageError("give at least one model, and each only once")
    return entrants


def _load(job: Upscale) -> None:
    if job.model != BICUBIC:
        job.load()


def _enlarge(job: Upscale, source: Path, target: Path) -> float:
    _load(job)
    pixels, started = view_file(source), time.perf_counter()
    if job.model == BICUBIC:
        result = bicubic(pixels, job.scale)
    else:
        with job.run([Picture([pixels])], ignore_progress) as (made, _):
            result = to_array(made.pages[0])
    seconds = time.perf_counter() - started
    write_file(target, encoded(result))
    return seconds


class Booth:
    """Runs one model in a process of its own, so that the memory measured is that model's alone."""

    def __init__(self, job: Upscale) -> None:
        self.job, self.megabytes = job, 0.0

    def __enter__(self) -> Self:
        deaf = (signal.SIGINT, signal.SIG_IGN)
        self._pool = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), signal.signal, deaf)
        self._process = psutil.Process(self._pool.submit(os.getpid).result())
        return self

    def __exit__(self, *exception: object) -> None:
        with suppress(psutil.NoSuchProcess):
            self._process.kill()
        self._pool.shutdown()

    def _call(self, function: Any, *arguments: Path) -> Any:
        try:
            future = self._pool.submit(function, self.job, *arguments)
            while not future.done():
                wait([future], 0.01)
                self.megabytes = max(self.megabytes, self._process.memory_info().rss / 1e6)
            return future.result()
        except (BrokenProcessPool, psutil.NoSuchProcess) as error:
            self.__exit__()
            self.__enter__()  # for the images after this one
            raise CrispenError("the model's process died, perhaps for lack of memory") from error

    def load(self) -> None:
        self._call(_load)

    def enlarge(self, source: Path, target: Path) -> float:
        """Returns the seconds that the model took."""
        return self._call(_enlarge, source, target)
