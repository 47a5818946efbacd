"""Decoded pixels, and their passage to and from libvips, Pillow and arrays."""

import io
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
import pyvips

from crispen.errors import UsageError

if TYPE_CHECKING:
    from PIL import Image

    from crispen.images.tiff import TiffFacts

Fields = dict[str, tuple[int, Any]]
"""Metadata by libvips's names, each with its GType and value."""

PROFILE = "icc-profile-data"


@dataclass(frozen=True)
class Metadata:
    """`resolution` is in pixels a millimetre, where the file states one."""

    fields: Fields = field(default_factory=dict)
    resolution: tuple[float, float] | None = None
    tiff: "TiffFacts | None" = None

    def get(self, name: str, default: Any = None) -> Any:
        return self.fields[name][1] if name in self.fields else default


@dataclass(frozen=True)
class Picture:
    """Upright pages of (height, width, channels) in uint8 or uint16: grey or RGB, then straight alpha if any."""

    pages: list[np.ndarray]
    metadata: Metadata = field(default_factory=Metadata)


def interpretation(channels: int, dtype: np.dtype) -> str:
    return (("b-w", "grey16") if channels < 3 else ("srgb", "rgb16"))[dtype.itemsize - 1]


def to_vips(pixels: np.ndarray) -> pyvips.Image:
    height, width, channels = pixels.shape
    memory = np.ascontiguousarray(pixels).data
    image = pyvips.Image.new_from_memory(memory, width, height, channels, "uchar" if pixels.itemsize == 1 else "ushort")
    return image.copy(interpretation=interpretation(channels, pixels.dtype))


def to_array(image: pyvips.Image) -> np.ndarray:
    dtype = {"uchar": np.uint8, "ushort": np.uint16}[image.format]
    return np.frombuffer(image.write_to_memory(), dtype).reshape(image.height, image.width, image.bands)


def in_8_bits(image: pyvips.Image) -> pyvips.Image:
    if image.format == "uchar":
        return image
    return (image / 257 + 0.5).cast("uchar").copy(interpretation=interpretation(image.bands, np.dtype(np.uint8)))


def on_white(image: pyvips.Image) -> pyvips.Image:
    """8 bits without alpha."""
    image = in_8_bits(image)
    return image.flatten(background=255) if image.hasalpha() else image


def profile_fields(profile: bytes | None) -> Fields:
    return {PROFILE: (pyvips.GValue.blob_type, profile)} if profile else {}


def from_pillow(image: "Image.Image") -> Picture:
    from PIL import ImageCms, ImageOps

    image = ImageOps.exif_transpose(image)
    profile = image.info.get("icc_profile")
    if image.mode == "F" or (image.mode == "I" and (np.asarray(image) >> 16).any()):
        raise UsageError("the image has float, signed or 32-bit samples; convert it to 8 or 16 bits")
    if image.mode.startswith("I"):
        pixels = np.asarray(image).astype(np.uint16)
    elif image.mode == "CMYK" and profile:
        pixels, profile = (
            np.asarray(
                ImageCms.profileToProfile(image, io.BytesIO(profile), ImageCms.createProfile("sRGB"), outputMode="RGB")
            ),
            None,
        )
    else:
        mode = "L" if image.mode in ("1", "L", "LA") else "RGB"
        pixels = np.asarray(image.convert(mode + "A" * image.has_transparency_data))
    return Picture([np.atleast_3d(pixels)], Metadata(profile_fields(profile)))


def to_pillow(image: pyvips.Image, profile: bytes | None = None) -> "Image.Image":
    """Pillow holds 16 bits only for plain grey."""
    from PIL import Image

    result = Image.fromarray(to_array(image)[..., 0] if image.bands == 1 else to_array(in_8_bits(image)))
    if profile:
        result.info["icc_profile"] = profile
    return result
