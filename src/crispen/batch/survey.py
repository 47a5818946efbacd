"""Work on many items, a few at a time and in order, so that reading and computing overlap."""

import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from crispen.batch.inputs import Input
from crispen.batch.outcome import Outcome, failure
from crispen.runtime.tiling import Advance, ignore_progress

WORKERS = 3


def overlapped[Item, Made](
    work: Callable[[Item], Made], items: Iterable[Item], stopped: threading.Event | None = None
) -> Iterator[Made]:
    """`stopped` is set if the caller gives up, for work in hand to notice."""
    with ThreadPoolExecutor(WORKERS) as pool:
        try:
            yield from pool.map(work, items, buffersize=4 * WORKERS)
        except BaseException:
            if stopped:
                stopped.set()
            pool.shutdown(cancel_futures=True)
            raise


def survey[Made](
    inputs: Sequence[Input],
    examine: Callable[[Path], Made],
    failed: Callable[[Outcome], None],
    advance: Advance = ignore_progress,
) -> Iterator[tuple[Input, Made]]:
    """What `examine` makes of each file. One bad file goes to `failed`, and never stops the others."""

    def attempt(item: Input) -> Made | Exception:
        try:
            return examine(item.path)
        except Exception as error:
            return error

    for item, made in zip(inputs, overlapped(attempt, inputs), strict=True):
        advance(1 / len(inputs))
        if isinstance(made, Exception):
            failed(failure(item.path, made))
        else:
            yield item, made
