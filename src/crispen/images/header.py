"""What an image file holds, learned without decoding it."""

import struct
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import pyvips

from crispen.errors import CrispenError
from crispen.images.formats import MOST_PIXELS_IN, Shape

if TYPE_CHECKING:
    from PIL import ImageFile

    from crispen.images.tiff import TiffFacts

Kind = Literal["jpeg", "png", "tiff", "webp", "gif", "bmp", "avif", "heic"]
SIGNATURES: dict[Kind, tuple[bytes, ...]] = {
    "jpeg": (b"\xff\xd8",),
    "png": (b"\x89PNG",),
    "tiff": (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+"),
    "gif": (b"GIF8",),
    "bmp": (b"BM",),
}
LOADERS = {"avif": "heif", "heic": "heif"}

pyvips.cache_set_max(0)  # no operation is ever repeated, and a cache would keep files open


@dataclass(frozen=True)
class Header:
    """`shape` is upright. `by_pillow` marks what libvips cannot open: BMP, and animated PNG and AVIF."""

    path: Path
    kind: Kind
    shape: Shape
    alpha: bool
    by_pillow: bool
    lossless: bool
    tiff: "TiffFacts | None" = None


def reason(error: Exception) -> str:
    """A library's complaint as one line."""
    if isinstance(error, pyvips.Error):
        # Its log also holds harmless probes made for earlier files.
        return next((line for line in error.detail.splitlines() if "bad seek" not in line), error.message)
    return getattr(error, "strerror", None) or " ".join(str(error).split())


@contextmanager
def decoding() -> Iterator[None]:
    try:
        yield
    except (pyvips.Error, OSError, ValueError, SyntaxError, EOFError, RuntimeError, IndexError, struct.error) as error:
        if isinstance(error, OSError) and error.errno:
            raise CrispenError(reason(error)) from error
        raise CrispenError(f"the file is truncated or damaged ({reason(error)})") from error


def _kind_of(start: bytes) -> Kind:
    if start[4:8] == b"ftyp":
        brands = start[8 : int.from_bytes(start[:4])]
        if b"avif" in brands or b"avis" in brands:
            return "avif"
        if b"heic" in brands or b"heix" in brands or b"mif1" in brands:
            return "heic"
    if start[:4] == b"RIFF" and start[8:12] == b"WEBP":
        return "webp"
    for kind, signatures in SIGNATURES.items():
        if start.startswith(signatures):
            return kind
    raise CrispenError("not a JPEG, PNG, WebP, TIFF, BMP, GIF, HEIC or AVIF image" if start else "the file is empty")


def open_with_vips(path: Path, kind: Kind, **options: Any) -> pyvips.Image:
    with path.open("rb") as file:  # by descriptor, so that no character of the name is special
        source = pyvips.Source.new_from_descriptor(file.fileno())
    return getattr(pyvips.Image, f"{LOADERS.get(kind, kind)}load_source")(source, fail_on="error", **options)


def open_with_pillow(path: Path, kind: Kind) -> "ImageFile.ImageFile":
    """By class, because `Image.open` has a lower limit on size than ours."""
    from PIL import AvifImagePlugin, BmpImagePlugin, PngImagePlugin

    if kind == "bmp":
        return BmpImagePlugin.BmpImageFile(path)
    return PngImagePlugin.PngImageFile(path) if kind == "png" else AvifImagePlugin.AvifImageFile(path)


def frame_numbers(image: "ImageFile.ImageFile") -> range:
    """An animated PNG may begin with a still for old viewers, which is not one of its frames."""
    return range(bool(image.info.get("default_image")), getattr(image, "n_frames", 1))


def field(image: pyvips.Image, name: str, default: Any = None) -> Any:
    return image.get(name) if image.get_typeof(name) else default


def read_header(path: Path) -> Header:
    with decoding():
        with path.open("rb") as file:
            start = file.read(1 << 16)
        kind, tiff = _kind_of(start), None
        by_pillow = (
            kind == "bmp"
            or start[4:12] == b"ftypavis"
            or (kind == "png" and b"\0\0\0\x08acTL" in start.partition(b"IDAT")[0])
        )
        if by_pillow:
            with open_with_pillow(path, kind) as opened:
                (width, height), alpha = opened.size, opened.has_transparency_data
                pages = len(frame_numbers(opened))
        else:
            if kind == "tiff":
                from crispen.images.tiff import examine

                tiff = examine(path)
            image = open_with_vips(path, kind)
            width, height = (
                (image.height, image.width) if field(image, "orientation", 1) >= 5 else (image.width, image.height)
            )
            pages = tiff.pages if tiff else field(image, "n-pages", 1) if kind in ("gif", "webp") else 1
            alpha = bool(image.hasalpha())
    shape = Shape(width, height, pages, animated=pages > 1 and kind != "tiff")
    shape.check_limit(MOST_PIXELS_IN, "its size of")
    return Header(path, kind, shape, alpha, by_pillow, kind != "webp" or b"VP8L" in start, tiff)
