"""A comparison on disk: comparison.json, and every picture under a number, with no metadata."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

from crispen.errors import UsageError, check_format
from crispen.reports import write_file

FORMAT = 1
RECORD, PICTURES, VOTES = "comparison.json", "pictures", "study.sqlite"
Scores = dict[str, float]


@dataclass(frozen=True)
class Case:
    """One input. `size` is its results', and `scores` are by model."""

    number: int
    name: str
    source: str
    size: tuple[int, int]
    cropped: bool
    scores: dict[str, Scores] = field(default_factory=dict)


@dataclass(frozen=True)
class Comparison:
    """Every case has a result of every model. `megabytes` is each model's peak memory, where crispen ran it."""

    folder: Path
    scale: int
    models: list[str]
    cases: list[Case]
    megabytes: dict[str, float]
    problems: list[dict[str, str]]
    notes: list[str]

    def result(self, case: Case, model: str) -> Path:
        return picture_file(self.folder, case, self.models.index(model))

    def sources(self) -> dict[str, list[Case]]:
        return {
            name: [case for case in self.cases if case.source == name]
            for name in sorted({c.source for c in self.cases})
        }

    def save(self, summary: list[dict]) -> None:
        record = {key: value for key, value in asdict(self).items() if key != "folder"}
        write_file(self.folder / RECORD, json.dumps({"format": FORMAT, **record, "summary": summary}, indent=1))


def picture_file(folder: Path, case: Case, which: int | str) -> Path:
    """`which` is a model's place in the list, `input` or `truth`."""
    return folder / PICTURES / str(case.number) / f"{which}.png"


def open_comparison(folder: Path) -> Comparison:
    try:
        record = json.loads((folder / RECORD).read_bytes())
        check_format(folder, record.pop("format"), FORMAT)
        del record["summary"]
        return Comparison(folder, **record | {"cases": [Case(**case) for case in record["cases"]]})
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise UsageError(f"{folder} holds no comparison; `crispen compare` makes one") from error
