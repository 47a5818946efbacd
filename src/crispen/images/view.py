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


def without_alpha(page: np.ndarray) -> np.ndarray:
    return page[..., : 3 if page.shape[2] > 2 else 1]


def value_range(planes: np.ndarray) -> tuple[float, float]:
    """The range that 16-bit data really uses. A few hot pixels are left outside it, and pass through unclipped."""
    step = max(1, int((planes.size / 1e6) ** 0.5))
    low, high = np.quantile(planes[::step, ::step], [0.0001, 0.9999])
    return float(low), float(max(high - low, (int(planes.max()) - int(planes.min())) / 16, 1))


def own_rgb(page: np.ndarray, stretch: tuple[float, float] | None = None) -> np.ndarray:
    """A page as the enlarger sees it: its own values in 8 bits, with 16 bits stretched to their range."""
    if page.dtype == np.uint16:
        colour = without_alpha(page)
        low, span = stretch or value_range(colour)
        page = ((colour - np.float32(low)) * np.float32(255 / span) + 0.5).clip(0, 255).astype(np.uint8)
    return plain_rgb(page)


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
