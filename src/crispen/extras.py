"""The door to code that needs the `train` extra."""

from collections.abc import Iterator
from contextlib import contextmanager

from crispen.errors import CrispenError


@contextmanager
def needs_train_extra(purpose: str) -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise CrispenError(
            f"{purpose} needs crispen's train extra ({error.name} is missing): "
            'run pip install ".[train]" in the folder that you installed crispen from'
        ) from error
