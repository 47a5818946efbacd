"""A picture's first page as a viewer shows it, for work that compares or measures rather than keeps it."""

from pathlib import Path

import numpy as np

from crispen.images.picture import PROFILE, Picture, on_white, to_array, to_vips
from crispen.images.read import read_file
from crispen.images.write import in_srgb


def plain_rgb(page: np.ndarray) -> np.ndarray:
    """8 bits, three channels, on white."""
    if page.shape[2] != 3 or page.dtype != np.uint8:
        page = to_array(on_white(to_vips(page)))
    return np.ascontiguousarray(page if page.shape[2] == 3 else page.repeat(3, axis=2))


def colour_profile(picture: Picture) -> bytes | None:
    return picture.metadata.get(PROFILE) if picture.pages[0].shape[2] > 2 else None


def srgb_pixels(pixels: np.ndarray, profile: bytes | None) -> np.ndarray:
    return to_array(in_srgb(to_vips(pixels), profile)) if profile else pixels


def as_viewed(picture: Picture) -> np.ndarray:
    return srgb_pixels(plain_rgb(picture.pages[0]), colour_profile(picture))


def view_file(path: Path) -> np.ndarray:
    return as_viewed(read_file(path))


def encoded(pixels: np.ndarray, suffix: str = ".png") -> bytes:
    """A PNG or JPEG file with no metadata."""
    options = {"compression": 2, "filter": "up"} if suffix == ".png" else {"Q": 90, "subsample_mode": "off"}
    return to_vips(np.atleast_3d(pixels)).write_to_buffer(suffix, keep=0, **options)
