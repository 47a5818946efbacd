"""What callers know of a model, whatever its architecture or file format."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol, runtime_checkable

import numpy as np

from crispen.errors import CrispenError


@dataclass(frozen=True)
class Traits:
    """Input sides must be multiples of `multiple`. A tile needs `margin` pixels of context round it.

    The defaults suit other people's networks, whose true reach is unknown and whose memory use is high.
    `pools` is how often it takes the mean of `pooled_width` features over the whole picture.
    """

    scale: int
    multiple: int = 16
    margin: int = 32
    tile: int = 256
    pools: int = 0
    pooled_width: int = 0


class Model(Protocol):
    @property
    def traits(self) -> Traits: ...

    def __call__(self, pixels: np.ndarray) -> np.ndarray:
        """RGB (height, width, 3), as uint8 or as float32 in about [0, 1], to the same type."""


@runtime_checkable
class Looking(Protocol):
    """A model that must see the whole picture before it restores any tile."""

    def for_picture(self, pixels: np.ndarray) -> Model:
        """`pixels` are 8-bit RGB."""


def fitted_to(model: Model, picture: Callable[[], np.ndarray]) -> Model:
    return model.for_picture(picture()) if isinstance(model, Looking) else model


def to_batch(pixels: np.ndarray) -> np.ndarray:
    """Pixels as networks take them: (1, 3, height, width) float32."""
    batch = np.ascontiguousarray(pixels.transpose(2, 0, 1)[None], np.float32)
    return batch / 255 if pixels.dtype == np.uint8 else batch


def checked(values: np.ndarray) -> np.ndarray:
    if not np.isfinite(values.sum(dtype=np.float32)):
        raise CrispenError("the model gave NaN instead of pixels; if it ran on a GPU, try --device cpu")
    return values


def from_batch(batch: np.ndarray, dtype: np.dtype) -> np.ndarray:
    planes = checked(batch[0]).astype(np.float32, copy=False)
    if dtype == np.uint8:
        planes = (planes * 255 + 0.5).clip(0, 255).astype(np.uint8)
    return np.stack(list(planes), axis=-1)
