"""A progress bar on a terminal; elsewhere, a line now and then."""

import sys
import threading
import time
from datetime import timedelta
from typing import Any, Self

SECONDS_BETWEEN_LINES = 10


class Progress:
    def __init__(self, title: str, done: float = 0, seconds_between_lines: float = SECONDS_BETWEEN_LINES) -> None:
        self.title, self.first, self.done, self.interval = title, done, done, seconds_between_lines
        self.started = self.told = time.monotonic()
        self.lock = threading.Lock()
        self.bar: Any = None

    def __enter__(self) -> Self:
        if sys.stderr.isatty():
            from rich import console, progress

            columns = (progress.TextColumn("{task.description}", markup=False), progress.BarColumn())
            screen = console.Console(stderr=True, soft_wrap=True)
            self.bar = progress.Progress(*columns, console=screen, transient=True, redirect_stdout=sys.stdout.isatty())
            self.bar.start()
            self.task = self.bar.add_task(self.title, total=1, completed=self.done)
        return self

    def __exit__(self, *exception: object) -> None:
        if self.bar:
            self.bar.stop()

    def advance(self, share: float) -> None:
        with self.lock:
            self.done, now = min(1, self.done + share), time.monotonic()
            left = (now - self.started) * (1 - self.done) / max(self.done - self.first, 1e-6)
            status = f"{self.title}: {self.done:.0%}, {timedelta(seconds=round(left))} left"
            if self.bar:
                self.bar.update(self.task, completed=self.done, description=status)
            elif now - self.told > self.interval:
                self.told = now
                say(status)


def printable(text: str) -> str:
    """Control characters in a file's name must not reach the terminal."""
    return "".join(character if character.isprintable() else repr(character)[1:-1] for character in text)


def say(message: str) -> None:
    print(printable(message), file=sys.stderr)
