"""A blind vote on a comparison. Raters know results only by their place in an order of their own."""

import random
import secrets
import sqlite3
import unicodedata
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from crispen.errors import CrispenError, UsageError, check_format
from crispen.evaluate.comparison import VOTES, Case, open_comparison, picture_file

FORMAT = 1
LONGEST_NAME = 80
SCHEMA = """
CREATE TABLE IF NOT EXISTS study (id INTEGER PRIMARY KEY CHECK (id = 1), secret TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS raters (
    token TEXT PRIMARY KEY, key TEXT UNIQUE NOT NULL, name TEXT NOT NULL, seed TEXT NOT NULL
);
CREATE TABLE IF NOT EXISTS votes (
    rater TEXT NOT NULL REFERENCES raters, image INTEGER NOT NULL, model TEXT NOT NULL, place INTEGER NOT NULL,
    time TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP, PRIMARY KEY (rater, image)
);
"""


@dataclass(frozen=True)
class Rater:
    """`seed` decides the orders, and never leaves the server."""

    token: str
    name: str
    seed: str


@dataclass(frozen=True)
class Vote:
    rater: str
    case: Case
    model: str
    place: int
    time: str


def _shuffled(items: list, seed: str) -> list:
    """By `random()` alone, whose sequence Python keeps the same in every version."""
    draws = random.Random(seed)
    return sorted(items, key=lambda _: draws.random())


class Study:
    def __init__(self, folder: Path) -> None:
        self.comparison, self.path = open_comparison(folder), folder / VOTES
        self.cases = {case.number: case for case in self.comparison.cases}
        if len(self.comparison.models) < 2:
            raise UsageError("a study needs a comparison of at least two models")
        with self._database() as database:
            check_format(self.path, version := database.execute("PRAGMA user_version").fetchone()[0], FORMAT)
            if not version:
                database.executescript(SCHEMA)
                database.execute("INSERT OR IGNORE INTO study VALUES (1, ?)", [secrets.token_urlsafe(16)])
                database.execute(f"PRAGMA user_version = {FORMAT}")
            self.secret: str = database.execute("SELECT secret FROM study").fetchone()[0]

    @contextmanager
    def _database(self) -> Iterator[sqlite3.Connection]:
        """One transaction, which is on the disk when the block ends."""
        try:
            with closing(sqlite3.connect(self.path, timeout=60)) as database, database:
                yield database
        except sqlite3.Error as error:
            raise CrispenError(f"{VOTES}: {error}") from error

    def join(self, name: str) -> Rater:
        """The same name, however it is spaced or capitalised, is the same rater."""
        name = " ".join("".join(c for c in name if c.isspace() or c.isprintable()).split())
        if not 0 < len(name) <= LONGEST_NAME:
            raise UsageError(f"a name has from 1 to {LONGEST_NAME} characters")
        key = unicodedata.normalize("NFKC", name).casefold()
        with self._database() as database:
            new = secrets.token_hex(12), key, name, secrets.token_hex(12)
            database.execute("INSERT OR IGNORE INTO raters VALUES (?, ?, ?, ?)", new)
            return Rater(*database.execute("SELECT token, name, seed FROM raters WHERE key = ?", [key]).fetchone())

    def rater(self, token: str) -> Rater | None:
        with self._database() as database:
            row = database.execute("SELECT token, name, seed FROM raters WHERE token = ?", [token]).fetchone()
        return Rater(*row) if row else None

    def remaining(self, rater: Rater) -> list[Case]:
        with self._database() as database:
            done = {image for (image,) in database.execute("SELECT image FROM votes WHERE rater = ?", [rater.token])}
        return [case for case in _shuffled(self.comparison.cases, rater.seed) if case.number not in done]

    def _model(self, rater: Rater, image: int, place: int) -> str:
        if image not in self.cases or not 0 <= place < len(self.comparison.models):
            raise UsageError("there is no such picture")
        return _shuffled(self.comparison.models, f"{rater.seed} {image}")[place]

    def picture(self, rater: Rater, image: int, place: int | None) -> bytes:
        """The result in that place, or the input."""
        model, case = self._model(rater, image, place or 0), self.cases[image]
        given = picture_file(self.comparison.folder, case, "input")
        return (given if place is None else self.comparison.result(case, model)).read_bytes()

    def vote(self, rater: Rater, image: int, place: int) -> None:
        """A second vote on an image replaces the first."""
        row = rater.token, image, self._model(rater, image, place), place
        with self._database() as database:
            database.execute("INSERT OR REPLACE INTO votes (rater, image, model, place) VALUES (?, ?, ?, ?)", row)

    def votes(self) -> list[Vote]:
        query = "SELECT name, image, model, place, time FROM votes JOIN raters ON token = rater ORDER BY time, name"
        with self._database() as database:
            return [Vote(name, self.cases[image], *rest) for name, image, *rest in database.execute(query)]
