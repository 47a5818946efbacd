"""Hand a plan's results to a Dask cluster whose workers see the same files, under the same paths."""

from collections.abc import Generator
from itertools import islice

from distributed import Client, Future, KilledWorker, as_completed

from crispen.batch.outcome import Outcome, failure
from crispen.batch.plan import Plan, Task
from crispen.batch.run import Runner
from crispen.errors import CrispenError
from crispen.images.header import reason
from crispen.job import Job
from crispen.runtime.tiling import Advance

SECONDS_TO_CONNECT = 10
MOST_IN_FLIGHT = 2000


def _carry_out(task: Task, job: Job, overwrite: bool) -> list[Outcome]:
    return list(Runner(Plan(overwrite, [task]), job).outcomes())


def outcomes_on_cluster(address: str, plan: Plan, job: Job, advance: Advance) -> Generator[Outcome, None, None]:
    """As `Runner.outcomes`, but in the order of finishing. Dask gives a dead worker's tasks to another."""
    yield from plan.settled
    try:
        client = Client(address, timeout=SECONDS_TO_CONNECT, set_as_default=False)
    except (OSError, ValueError) as error:
        raise CrispenError(f"no Dask scheduler answers at {address}: {reason(error)}") from error
    waiting, pixels = iter(plan.tasks), sum(task.pixels for task in plan.tasks)
    in_flight: dict[Future, Task] = {}
    with client:
        finished = as_completed(loop=client.loop)

        def submit(count: int) -> None:
            for task in islice(waiting, count):
                in_flight[future := client.submit(_carry_out, task, job, plan.overwrite, pure=False)] = task
                finished.add(future)

        submit(MOST_IN_FLIGHT)
        for future in finished:
            task = in_flight.pop(future)
            try:
                outcomes = future.result()
            except Exception as error:
                cause = CrispenError("each worker that took it died") if isinstance(error, KilledWorker) else error
                outcomes = [failure(path, cause) for path in task.inputs]
            advance(task.pixels / pixels)
            submit(1)
            yield from outcomes
