"""Decide each result's name and format, and refuse what cannot work, before any work starts."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

from crispen.batch.inputs import Input, find_inputs, folded
from crispen.batch.outcome import LOST_FIRST, Outcome, failure
from crispen.errors import CrispenError, UsageError, check_format
from crispen.images.formats import BY_SUFFIX, MOST_PIXELS_OUT, PDF, READABLE_SUFFIXES, WRITTEN, Format, format_named
from crispen.images.header import Header, read_header
from crispen.images.record import FORMAT, Record, make_record, read_record
from crispen.job import Job


@dataclass(frozen=True)
class Destination:
    """The user's choices: `-o`, `--format`, `--overwrite` and `--burst`."""

    output: Path | None = None
    format: str | None = None
    overwrite: bool = False
    burst: bool = False


@dataclass(frozen=True)
class Task:
    """One result. Each group of inputs makes one picture; only a PDF has several groups."""

    groups: list[list[Header]]
    output: Path
    format: Format
    pixels: int

    @property
    def inputs(self) -> list[Path]:
        return [header.path for group in self.groups for header in group]


@dataclass
class Plan:
    """`settled` has the inputs that need no work: refused, or done before."""

    overwrite: bool
    tasks: list[Task] = field(default_factory=list)
    settled: list[Outcome] = field(default_factory=list)


def _chosen(destination: Destination, job: Job, one_result: bool) -> tuple[Format | None, bool]:
    """The format, if the user chose one, and whether the output is the file itself."""
    output, format = destination.output, format_named(destination.format)
    if output is None or output.is_dir():
        return format, False
    suffix = output.suffix.lower()
    named = PDF if suffix == ".pdf" else BY_SUFFIX.get(suffix)
    if named is PDF and job.name != "screen":
        raise UsageError("only crispen screen binds a PDF")
    if named is PDF or (named and one_result):
        if format and format is not named:
            raise UsageError(f"the format {destination.format} does not match the name {output.name}")
        return named, True
    if one_result and suffix in READABLE_SUFFIXES:
        raise UsageError(f"crispen does not write {suffix} files; it writes {WRITTEN}")
    if output.exists():
        raise UsageError(f"{output} is a file, and the results need a folder")
    return format, False


def _default_path(item: Input, format: Format, job: Job, folder: Path | None) -> Path:
    place = folder / item.place if folder else item.path
    beside = place.parent.resolve() == item.path.parent.resolve()
    suffix = place.suffix if place.suffix.lower() in format.suffixes else format.suffixes[0]
    return place.with_name(f"{place.stem}_{job.label}{suffix}" if beside else place.stem + suffix)


def _folded(path: Path) -> str:
    return folded(path.absolute())


def _distinct(paths: list[Path], sources: list[Path]) -> list[Path]:
    """Where names collide, add the input's suffix, and then a number: a.jpg and a.png give a-jpg.png and a-png.png."""
    uses = Counter(map(_folded, paths))
    taken, result = set(uses), []
    for path, source in zip(paths, sources, strict=True):
        if uses[_folded(path)] > 1:
            stem = f"{path.stem}-{source.suffix[1:].lower()}"
            names = (path.with_stem(stem if number == 1 else f"{stem}-{number}") for number in count(1))
            path = next(name for name in names if _folded(name) not in taken)
            taken.add(_folded(path))
        result.append(path)
    return result


def _identity(path: Path) -> tuple[int, int] | None:
    try:
        return path.stat().st_dev, path.stat().st_ino
    except OSError:
        return None


def _result_pixels(header: Header, job: Job, format: Format, burst: bool) -> int:
    shape = job.result_shape(header.shape)
    shape.check_limit(MOST_PIXELS_OUT, "its result of")
    if burst and shape.pages > 1:
        raise CrispenError(f"it has {shape.pages} pages, and a burst takes one photo from each file")
    if objection := format.objection(shape):
        raise CrispenError(objection)
    return shape.pixels


def record_for(job: Job, inputs: Sequence[Path], partial: bool = False) -> Record:
    """A deck or a burst is `partial` if one of its inputs failed."""
    return make_record(job.settings() | ({"partial": True} if partial else {}), inputs)


def is_done(task: Task, job: Job) -> bool:
    """Whether the result exists already, and whole. Any other file of that name is an error."""
    if not os.path.lexists(task.output):
        return False
    found, wanted = read_record(task.output), record_for(job, task.inputs)
    if found in (wanted, wanted | {"partial": True}):
        return found == wanted
    if found is None:
        why = "crispen did not make it"
    else:
        check_format(task.output, found.get("format", FORMAT), FORMAT)
        why = (
            "was made from another input" if found.get("source") != wanted["source"] else "was made with other settings"
        )
    raise CrispenError(f"{task.output} exists and {why}; --overwrite replaces it")


def make_plan(paths: Sequence[Path], job: Job, destination: Destination) -> Plan:
    one_result = destination.burst or (len(paths) == 1 and not os.path.isdir(paths[0]))  # noqa: PTH112
    chosen, is_file = _chosen(destination, job, one_result)
    inputs, failures = find_inputs(paths, job.name, destination.output)
    plan, tasks = Plan(destination.overwrite, settled=failures), []
    for item in inputs:
        try:
            header = read_header(item.path)
            format = chosen or job.default_format(header)
            pixels = _result_pixels(header, job, format, destination.burst)
        except CrispenError as error:
            plan.settled.append(failure(item.path, error))
            continue
        output = (
            destination.output
            if is_file and destination.output
            else _default_path(item, format, job, destination.output)
        )
        tasks.append(Task([[header]], output, format, pixels))

    headers = [task.groups[0][0] for task in tasks]
    if tasks and destination.burst and job.needs_first and headers[0].path != inputs[0].path:
        plan.settled += [Outcome(header.path, error=LOST_FIRST) for header in headers]
        return plan
    if tasks and destination.burst:
        tasks = [Task([headers], tasks[0].output, tasks[0].format, tasks[0].pixels)]
    elif tasks and chosen is PDF:
        from crispen.screen.deck import shooting_order

        groups = [[headers[index]] for index in shooting_order(headers, [str(header.path) for header in headers])]
        tasks = [Task(groups, tasks[0].output, PDF, sum(task.pixels for task in tasks))]

    protected = {_identity(item.path) for item in inputs} - {None}
    for task, output in zip(
        tasks, _distinct([task.output for task in tasks], [task.inputs[0] for task in tasks]), strict=True
    ):
        task = Task(task.groups, output, task.format, task.pixels)
        try:
            if _identity(output) in protected:
                raise CrispenError(f"{output} is an input, and is never overwritten; choose another output")
            if destination.overwrite or not is_done(task, job):
                plan.tasks.append(task)
            else:
                plan.settled += [Outcome(path, output, skipped="already done") for path in task.inputs]
        except (CrispenError, OSError) as error:
            plan.settled += [failure(path, error) for path in task.inputs]
    return plan
