"""What became of one input."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from crispen.errors import CrispenError
from crispen.images.header import reason

LOST_FIRST = "the corners are those of the first photo, which could not be used"


@dataclass(frozen=True)
class Outcome:
    input: Path
    output: Path | None = None
    error: str | None = None
    skipped: str | None = None
    note: str | None = None
    facts: dict[str, Any] = field(default_factory=dict)

    @property
    def state(self) -> str:
        if self.skipped:
            return "already done" if self.output else "left out"
        return "failed" if self.error else "written"

    def row(self) -> dict[str, Any]:
        """As `--json` prints it."""
        row = {
            "input": str(self.input),
            "output": self.output and str(self.output),
            "error": self.error,
            "skipped": self.skipped,
        }
        return {key: value for key, value in row.items() if value is not None} | self.facts


def failure(path: Path, error: Exception) -> Outcome:
    if isinstance(error, CrispenError):
        message = str(error)
    elif isinstance(error, MemoryError):
        message = "there is not enough memory for it"
    elif isinstance(error, OSError):
        message = f"the result could not be written: {reason(error)}"
    else:
        message = f"{type(error).__name__}: {reason(error)}"
    return Outcome(path, error=message)
