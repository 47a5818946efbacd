"""Carry out a plan. A few results are in hand at once, so that reading, computing and writing overlap."""

import threading
import time
from collections.abc import Callable, Generator
from dataclasses import replace
from pathlib import Path

from crispen.atomic import atomic_write
from crispen.batch.outcome import LOST_FIRST, Outcome, failure
from crispen.batch.plan import Plan, Task, is_done, record_for
from crispen.batch.survey import overlapped
from crispen.errors import CancelledError, CrispenError
from crispen.images.formats import PDF
from crispen.images.header import Header
from crispen.images.read import read_picture
from crispen.images.write import Result, write_result
from crispen.job import Job
from crispen.runtime.tiling import Advance, ignore_progress


class Runner:
    """`advance` is told shares of the whole plan, from several threads."""

    def __init__(self, plan: Plan, job: Job, advance: Advance = ignore_progress) -> None:
        self.plan, self.job, self.advance = plan, job, advance
        self.pixels, self.stopped = sum(task.pixels for task in plan.tasks), threading.Event()

    def outcomes(self) -> Generator[Outcome, None, None]:
        """One for each input. Closing the iterator stops the work in hand."""
        yield from self.plan.settled
        if self.plan.tasks and self.plan.tasks[0].format is PDF:
            yield from self._bind(self.plan.tasks[0])
        else:
            for outcomes in overlapped(self._write, self.plan.tasks, self.stopped):
                yield from outcomes

    def _make(self, task: Task, group: list[Header], store: Callable[[Result, bool], None]) -> list[Outcome]:
        """Restore one group and hand it to `store`, with whether a file failed. That never stops the others."""
        started, outcomes, pictures = time.perf_counter(), [], {}

        def advance(share: float) -> None:
            if self.stopped.is_set():
                raise CancelledError("stopped")
            self.advance(share * task.pixels / len(task.groups) / self.pixels)

        for header in group:
            try:
                pictures[header.path] = read_picture(header)
            except Exception as error:
                outcomes.append(failure(header.path, error))
        if not pictures or (self.job.needs_first and group[0].path not in pictures):
            return outcomes + [Outcome(path, error=LOST_FIRST) for path in pictures]
        try:
            with self.job.run(list(pictures.values()), advance) as (result, details):
                store(replace(result, lossless=group[0].lossless), bool(outcomes))
        except Exception as error:
            return outcomes + [failure(path, error) for path in pictures]
        facts = {"model": self.job.model, "seconds": round(time.perf_counter() - started, 3)} | details.facts
        for index, path in enumerate(pictures):
            left_out = details.left_out.get(index)
            outcomes.append(
                Outcome(path, skipped=left_out)
                if left_out
                else Outcome(path, task.output, note=details.note, facts=facts)
            )
        return outcomes

    def _save(self, task: Task, write: Callable[[Path], None]) -> None:
        # `is_done` raises if another file has taken the name meanwhile.
        with atomic_write(task.output, lambda: self.plan.overwrite or is_done(task, self.job)) as draft:
            write(draft)

    def _write(self, task: Task) -> list[Outcome]:
        def store(result: Result, partial: bool) -> None:
            record = record_for(self.job, task.inputs, partial)
            self._save(task, lambda draft: write_result(result, draft, task.format, record))

        return self._make(task, task.groups[0], store)

    def _bind(self, task: Task) -> list[Outcome]:
        from crispen.screen import deck

        def make_pages(group: list[Header]) -> tuple[list[bytes], list[Outcome]]:
            pages: list[bytes] = []
            return pages, self._make(task, group, lambda result, _: pages.extend(map(deck.make_page, result.pages)))

        made = list(overlapped(make_pages, task.groups, self.stopped))
        pages, outcomes = [page for part, _ in made for page in part], [outcome for _, part in made for outcome in part]
        try:
            if pages:
                record = record_for(self.job, task.inputs, any(outcome.error for outcome in outcomes))
                self._save(task, lambda draft: deck.bind(pages, draft, record))
        except (CrispenError, OSError) as error:
            return [failure(outcome.input, error) if outcome.output else outcome for outcome in outcomes]
        return outcomes
