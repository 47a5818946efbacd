"""An input as it is compared, and other files of the same scene brought into line with it."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import pyvips

from crispen.errors import CrispenError
from crispen.images.header import field, open_with_vips, read_header
from crispen.images.picture import Picture, to_array, to_vips
from crispen.images.read import read_file, read_picture
from crispen.images.view import colour_profile, own_rgb, plain_rgb, srgb_pixels, value_range, without_alpha

DIM_SPAN = 2**14  # 16-bit data within this came from a sensor of fewer bits, and would look black


def _thumbnail(pixels: np.ndarray) -> np.ndarray:
    return cv2.resize(pixels, (16, 16), interpolation=cv2.INTER_AREA).astype(np.float32)


def _levels(picture: Picture, stretch: tuple[float, float] | None) -> np.ndarray:
    return own_rgb(picture.pages[0], stretch) if stretch else plain_rgb(picture.pages[0])


@dataclass(frozen=True)
class Original:
    """`shape` is the input's height and width. One larger than `side` is judged on its middle."""

    shape: tuple[int, ...]
    side: int
    thumbnail: np.ndarray
    profile: bytes | None
    orientation: int
    stretch: tuple[float, float] | None

    def middle(self, pixels: np.ndarray, scale: int = 1) -> np.ndarray:
        top, left = (max(0, length - self.side) // 2 for length in self.shape)
        return pixels[top * scale : (top + self.side) * scale, left * scale : (left + self.side) * scale]

    def _readings(self, picture: Picture) -> list[np.ndarray]:
        """Many tools ignore an input's rotation and colour profile, and leave the tags out of their result."""
        pixels = _levels(picture, self.stretch)
        profiles = [own] if (own := colour_profile(picture)) else dict.fromkeys([None, self.profile])
        readings = [srgb_pixels(pixels, profile) for profile in profiles]
        for reading in list(readings) if self.orientation != 1 else []:
            (tagged := to_vips(reading).copy()).set_type(pyvips.GValue.gint_type, "orientation", self.orientation)
            readings.append(to_array(tagged.autorot()))
        return readings

    def partner(self, file: Path, scale: int) -> np.ndarray:
        """A truth or a result. A few spare rows and columns are cut off, as they are from the benchmarks."""
        try:
            readings, (height, width) = self._readings(read_file(file)), (scale * length for length in self.shape)
        except CrispenError as error:
            raise CrispenError(f"{file}: {error}") from error
        fitting = [
            one[:height, :width] for one in readings if 0 <= len(one) - height < scale > one.shape[1] - width >= 0
        ]
        if not fitting:
            raise CrispenError(f"{file} is {readings[0].shape[1]}×{len(readings[0])}, and should be {width}×{height}")
        return self.middle(min(fitting, key=lambda one: abs(_thumbnail(one) - self.thumbnail).mean()), scale)


def read_original(path: Path, side: int) -> tuple[Original, np.ndarray]:
    """With its pixels: upright 8-bit sRGB."""
    picture = read_picture(header := read_header(path))
    page, profile = picture.pages[0], colour_profile(picture)
    used = value_range(without_alpha(page)) if page.dtype == np.uint16 else None
    stretch = used if used and used[1] <= DIM_SPAN else None
    pixels = srgb_pixels(_levels(picture, stretch), profile)
    orientation = 1 if header.by_pillow else field(open_with_vips(path, header.kind), "orientation", 1)
    return Original(pixels.shape[:2], side, _thumbnail(pixels), profile, orientation, stretch), pixels
