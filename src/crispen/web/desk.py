"""The web app's photos and queued work, kept in a temporary folder."""

import secrets
import shutil
import tempfile
import threading
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from crispen.batch.outcome import Outcome
from crispen.batch.plan import Destination, make_plan
from crispen.batch.run import Runner
from crispen.errors import CancelledError
from crispen.images.header import Header, read_header
from crispen.job import Job

WORKERS = 2


@dataclass(frozen=True)
class Photo:
    """`name` is the user's, and is never part of a path."""

    name: str
    header: Header

    @property
    def stem(self) -> str:
        base = self.name.replace("\\", "/").rpartition("/")[2]
        return "".join(filter(str.isprintable, base.rpartition(".")[0] or base)).lstrip(". ")[:120] or "photo"


@dataclass
class Order:
    """One job on one photo, or on a burst."""

    photos: list[Photo]
    job: Job
    folder: Path
    progress: float = 0
    cancelled: threading.Event = field(default_factory=threading.Event)
    future: Future[Outcome] = field(default_factory=Future)

    @property
    def outcome(self) -> Outcome | None:
        return self.future.result() if self.future.done() and not self.future.cancelled() else None

    @property
    def result(self) -> Path | None:
        return self.outcome.output if self.outcome else None

    def file_name(self, result: Path) -> str:
        return f"{self.photos[0].stem}_{self.job.label}{result.suffix}"

    def status(self) -> dict[str, Any]:
        row: dict[str, Any] = {"id": self.folder.name, "progress": round(self.progress, 3)}
        if (outcome := self.outcome) is None:
            return row | {"state": "running" if self.future.running() else "queued"}
        if outcome.output is None:
            return row | {"state": "failed", "error": outcome.error}
        shape = read_header(outcome.output).shape
        found = {"name": self.file_name(outcome.output), "width": shape.width, "height": shape.height}
        return row | {"state": "done", "note": outcome.note} | found | outcome.facts

    def carry_out(self, format: str | None) -> Outcome:
        def advance(share: float) -> None:
            if self.cancelled.is_set():
                raise CancelledError("it was cancelled")
            self.progress = min(1, self.progress + share)

        destination = Destination(self.folder, format, burst=len(self.photos) > 1)
        plan = make_plan([photo.header.path for photo in self.photos], self.job, destination)
        outcomes = list(Runner(plan, self.job, advance).outcomes())
        best = min(outcomes, key=lambda outcome: (outcome.output is None, outcome.error is None))
        names = {photo.header.path: photo.stem for photo in self.photos}
        unused = [f"{names[one.input]} was left out: {one.error or one.skipped}" for one in outcomes if not one.output]
        return replace(best, note="; ".join(filter(None, [best.note, *unused])) or None)


class Desk:
    """All that decodes pixels runs on two pools, which is what bounds memory however many requests come at once.

    Previews and bundles have one of their own, so that they do not wait behind the jobs.
    """

    def __init__(self) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix="crispen-"))
        self.pool, self.errands = ThreadPoolExecutor(WORKERS), ThreadPoolExecutor(1)
        self.photos: dict[str, Photo] = {}
        self.orders: dict[str, Order] = {}

    def new_path(self) -> Path:
        return self.folder / secrets.token_hex(12)

    def order(self, photos: list[Photo], job: Job, format: str | None) -> Order:
        order = Order(photos, job, self.new_path())
        order.future = self.pool.submit(order.carry_out, format)
        self.orders[order.folder.name] = order
        return order

    def cancel(self, order: Order) -> None:
        """Stop it if it runs, and forget it."""
        self.orders.pop(order.folder.name, None)
        order.cancelled.set()
        order.future.cancel()
        order.future.add_done_callback(lambda _: shutil.rmtree(order.folder, ignore_errors=True))

    def remove(self, photo: Photo) -> None:
        for order in list(self.orders.values()):
            if photo in order.photos:
                self.cancel(order)
        self.photos.pop(photo.header.path.name, None)
        photo.header.path.unlink(missing_ok=True)

    def close(self) -> None:
        for order in list(self.orders.values()):
            self.cancel(order)
        for pool in (self.pool, self.errands):
            pool.shutdown(cancel_futures=True)
        shutil.rmtree(self.folder, ignore_errors=True)
