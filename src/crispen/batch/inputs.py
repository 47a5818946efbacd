"""From the files and folders that the user named to the images in them."""

import os
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from crispen.batch.outcome import Outcome
from crispen.digests import digest
from crispen.images.formats import READABLE_SUFFIXES
from crispen.images.record import read_record
from crispen.reports import is_claimed


@dataclass(frozen=True)
class Input:
    """`place` is its path within a mirrored output folder."""

    path: Path
    place: Path
    named: bool

    @property
    def source(self) -> str:
        """The sub-folder that it is in, which stands for the camera that it came from."""
        return self.place.parts[0] if len(self.place.parts) > 1 else self.path.absolute().parent.name


def folded(name: Path | str) -> str:
    """The same for names that are one file on a Mac or on Windows."""
    return unicodedata.normalize("NFC", str(name)).casefold()


def _walk(folder: Path, output: Path | None, failures: list[Outcome], follow_links: bool) -> Iterator[Path]:
    """Hidden files, such as the `._` twins that macOS leaves, are not the user's pictures. Nor are our reports."""

    def unreadable(error: OSError) -> None:
        failures.append(Outcome(Path(error.filename), error=error.strerror))

    def is_wanted(inner: Path) -> bool:
        is_loop = inner.is_symlink() and any(inner.resolve() == outer.resolve() for outer in inner.absolute().parents)
        return inner.name[0] != "." and inner.resolve() != output and not is_loop and not is_claimed(inner)

    for parent, folders, files in os.walk(folder, onerror=unreadable, followlinks=follow_links):
        folders[:] = sorted(name for name in folders if is_wanted(Path(parent, name)))
        for name in sorted(files):
            if name[0] != "." and Path(name).suffix.lower() in READABLE_SUFFIXES:
                yield Path(parent, name)


def _without_results(inputs: list[Input], job: str, output: Path | None) -> list[Input]:
    """A result of this job is no input if it lies where results go, or its own source is among the inputs."""
    records = {item.path: read_record(item.path) for item in inputs if not item.named}
    made = {path: record for path, record in records.items() if record and record.get("job") == job}
    results = {path for path in made if output is None or path.resolve().is_relative_to(output)}
    # A burst's result records several sources as one, but lies beside the first and is named after it.
    named_after = {(item.path.parent, f"{item.path.stem}_{job}") for item in inputs} if made else set()
    results |= {path for path in made if (path.parent, path.stem) in named_after}
    if len(results) < len(made):
        sources = set()
        for item in inputs:
            with suppress(OSError):  # reported when it is planned
                sources.add(digest([item.path]))
        results |= {path for path, record in made.items() if record.get("source") in sources}
    return [item for item in inputs if item.path not in results]


def find_inputs(
    paths: Sequence[Path], job: str, output: Path | None, follow_links: bool = False
) -> tuple[list[Input], list[Outcome]]:
    """The images, each once, and the folders that could not be listed or hold none."""
    found: dict[str, Input] = {}
    failures: list[Outcome] = []
    output = output and output.resolve()
    for path in paths:
        if os.path.isdir(path):  # noqa: PTH112  (Path.is_dir raises where access is denied)
            top = Path(path.resolve().name if len(paths) > 1 else "")
            items = [
                Input(file, top / file.relative_to(path), False) for file in _walk(path, output, failures, follow_links)
            ]
            if not (items := _without_results(items, job, output)):
                failures.append(Outcome(path, error=f"the folder holds no images, other than results of crispen {job}"))
        else:
            items = [Input(path, Path(path.name), True)]
        for item in items:
            found.setdefault(os.path.abspath(item.path), item)  # noqa: PTH100  (links are separate inputs)
    return list(found.values()), failures
