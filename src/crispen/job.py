"""What the jobs have in common, so that the command line, the API and the web page run each in one way."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import Any, ClassVar, Protocol

from crispen.images.formats import Format, Shape
from crispen.images.header import Header
from crispen.images.picture import Picture
from crispen.images.write import Result
from crispen.runtime.tiling import Advance


@dataclass(frozen=True)
class Details:
    """`facts` join the JSON row, `note` is for the user, and `left_out` says why a picture of several was not used."""

    facts: dict[str, Any] = field(default_factory=dict)
    note: str | None = None
    left_out: dict[int, str] = field(default_factory=dict)


class Job(Protocol):
    """Options, checked when it is made, and the work itself."""

    name: ClassVar[str]

    @property
    def model(self) -> str: ...

    @property
    def label(self) -> str:
        """Added to a result's name when it lies beside its input."""

    @property
    def needs_first(self) -> bool:
        """Whether a burst is of no use without its first picture."""

    def load(self) -> object:
        """Fetch and check all that the work needs, before it starts."""

    def settings(self) -> dict[str, Any]:
        """All that changes the result."""

    def result_shape(self, shape: Shape) -> Shape:
        """As far as it is known before the work; raises if the job cannot take this input."""

    def default_format(self, header: Header) -> Format: ...

    def run(self, pictures: Sequence[Picture], advance: Advance) -> AbstractContextManager[tuple[Result, Details]]:
        """The result must be read inside the block."""
