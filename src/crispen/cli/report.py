"""Run a job on files and tell the user how it went."""

import json
import time
from collections import Counter
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path

from crispen.batch.inputs import Input, find_inputs
from crispen.batch.outcome import Outcome
from crispen.batch.plan import Destination, Plan, make_plan
from crispen.batch.run import Runner
from crispen.batch.survey import survey
from crispen.cli.progress import Progress, printable, say
from crispen.extras import needs_extra
from crispen.job import Job
from crispen.runtime.tiling import Advance


class Teller:
    """Says what became of each input, and keeps count."""

    def __init__(self, as_json: bool) -> None:
        self.as_json, self.tally = as_json, Counter[str]()

    @property
    def status(self) -> int:
        return 1 if self.tally["failed"] else 0

    def tell(self, outcome: Outcome) -> None:
        self.tally[outcome.state] += 1
        if message := outcome.error or outcome.note:
            say(f"{outcome.input}: {message}")
        elif outcome.state == "left out":
            say(f"{outcome.input}: left out, since {outcome.skipped}")
        if self.as_json:
            print(json.dumps(outcome.row()), flush=True)

    def inputs(self, paths: Sequence[Path], job: str, output: Path | None = None) -> list[Input]:
        inputs, failures = find_inputs(paths, job, output, follow_links=True)
        for outcome in failures:
            self.tell(outcome)
        return inputs

    def survey[Made](
        self, title: str, paths: Sequence[Path], job: str, examine: Callable[[Path], Made]
    ) -> Iterator[tuple[Input, Made]]:
        with Progress(title) as progress:
            yield from survey(self.inputs(paths, job), examine, self.tell, progress.advance)


def print_table(heads: Sequence[object], rows: Sequence[Sequence[object]]) -> None:
    cells = [[printable(str(cell)) for cell in row] for row in (heads, *rows)]
    first, *widths = (max(map(len, column)) for column in zip(*cells, strict=True))
    for name, *values in cells:
        print(name.ljust(first), *map(str.rjust, values, widths), sep="  ")


def _outcomes_here(plan: Plan, job: Job, advance: Advance) -> Generator[Outcome, None, None]:
    return Runner(plan, job, advance).outcomes()


def run_and_report(
    paths: Sequence[Path], job: Job, destination: Destination, as_json: bool, scheduler: str | None = None
) -> int:
    """Returns the exit status."""
    started = time.monotonic()
    if scheduler:  # its workers are in other folders
        with needs_extra("--scheduler", "dask"):
            from crispen.batch.machines import outcomes_on_cluster
        paths, output = [path.absolute() for path in paths], destination.output
        destination = replace(destination, output=output and output.absolute())
    carry_out = partial(outcomes_on_cluster, scheduler) if scheduler else _outcomes_here
    job.load()
    plan, teller = make_plan(paths, job, destination), Teller(as_json)
    count = sum(len(task.inputs) for task in plan.tasks)
    title = f"{count} image{'s' * (count != 1)}, about {sum(task.pixels for task in plan.tasks) / 1e6:,.0f} MP out"
    alone = count + len(plan.settled) == 1
    with Progress(title) as progress, closing(carry_out(plan, job, progress.advance)) as outcomes:
        for outcome in outcomes:
            teller.tell(outcome)
            if alone and outcome.output:
                say(f"{outcome.output} is already done" if outcome.skipped else f"wrote {outcome.output}")
    if not alone:
        where = f" to {destination.output}" if destination.output else " beside the inputs"
        counts = [f"{number} {state}{where if state == 'written' else ''}" for state, number in teller.tally.items()]
        say(f"{', '.join(counts)} ({time.monotonic() - started:.1f} s)")
    return teller.status
