"""The door to code that needs an extra."""

from collections.abc import Iterator
from contextlib import contextmanager

from crispen.errors import CrispenError


@contextmanager
def needs_extra(purpose: str, extra: str = "train") -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise CrispenError(
            f"{purpose} needs crispen's {extra} extra ({error.name} is missing): "
            f'run pip install ".[{extra}]" in the folder that you installed crispen from'
        ) from error
