"""Run a job on files and tell the user how it went."""

import json
import time
from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from crispen.batch.outcome import Outcome
from crispen.batch.plan import Destination, make_plan
from crispen.batch.run import Runner
from crispen.cli.progress import Progress, say
from crispen.job import Job


def _tell(outcome: Outcome, alone: bool) -> None:
    if message := outcome.error or outcome.note:
        say(f"{outcome.input}: {message}")
    elif outcome.skipped and not outcome.output:
        say(f"{outcome.input}: left out, since {outcome.skipped}")
    if alone and outcome.output:
        say(f"{outcome.output} is already done" if outcome.skipped else f"wrote {outcome.output}")


def run_and_report(paths: Sequence[Path], job: Job, destination: Destination, as_json: bool) -> int:
    """Returns the exit status."""
    started = time.monotonic()
    job.load()
    plan, tally = make_plan(paths, job, destination), Counter[str]()
    count = sum(len(task.inputs) for task in plan.tasks)
    title = f"{count} image{'s' * (count != 1)}, about {sum(task.pixels for task in plan.tasks) / 1e6:,.0f} MP out"
    alone = count + len(plan.settled) == 1
    with Progress(title) as progress, closing(Runner(plan, job, progress.advance).outcomes()) as outcomes:
        for outcome in outcomes:
            tally[
                "failed"
                if outcome.error
                else "written"
                if not outcome.skipped
                else "already done"
                if outcome.output
                else "left out"
            ] += 1
            _tell(outcome, alone)
            if as_json:
                print(json.dumps(outcome.row()), flush=True)
    if not alone:
        where = f" to {destination.output}" if destination.output else " beside the inputs"
        counts = [f"{number} {state}{where if state == 'written' else ''}" for state, number in tally.items()]
        say(f"{', '.join(counts)} ({time.monotonic() - started:.1f} s)")
    return 1 if tally["failed"] else 0
