"""Encode a result with its metadata and record."""

import os
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

import pyvips

from crispen.errors import CrispenError
from crispen.images.formats import AVIF, BMP, GIF, JPEG, PNG, TIFF, WEBP, Format
from crispen.images.header import reason
from crispen.images.picture import PROFILE, Metadata, in_8_bits, on_white, to_pillow
from crispen.images.record import Record, as_element, in_xmp

JPEG_SEGMENT = 60_000


@dataclass(frozen=True)
class Result:
    """Pages may be streams, which can be read only once."""

    pages: list[pyvips.Image]
    metadata: Metadata
    lossless: bool = True


def in_srgb(image: pyvips.Image, profile: bytes | None) -> pyvips.Image:
    """An 8-bit image as a colour-managed viewer shows it; such viewers ignore a broken profile."""
    if profile and image.bands > 2:
        tagged = image.copy()
        tagged.set_type(pyvips.GValue.blob_type, PROFILE, profile)
        return tagged.icc_transform("srgb", embedded=True, input_profile="srgb")
    return image


def _labelled(result: Result, format: Format, record: Record) -> pyvips.Image:
    pages, metadata = result.pages, result.metadata
    image = pages[0] if len(pages) == 1 else pyvips.Image.arrayjoin(pages, across=1)
    if format is JPEG:
        image = on_white(image)
    elif format in (WEBP, GIF):
        image = in_8_bits(image) if format is WEBP else in_srgb(in_8_bits(image), metadata.get(PROFILE))
    image = image.copy()
    for name, (gtype, value) in metadata.fields.items():
        image.set_type(gtype, name, value)
    # Setting the EXIF block brings back all of its tags, the old orientation and thumbnail among them.
    for name in set(image.get_fields()) - metadata.fields.keys():
        if name.startswith(("exif-", "orientation", "jpeg-thumbnail")):
            image.remove(name)
    xres, yres = metadata.resolution or (72 / 25.4, 72 / 25.4)
    image = image.copy(xres=xres, yres=yres)
    xmp = in_xmp(record, metadata.get("xmp-data"))
    image.set_type(
        pyvips.GValue.blob_type, "xmp-data", in_xmp(record) if format is JPEG and len(xmp) > JPEG_SEGMENT else xmp
    )
    image.set_type(pyvips.GValue.gint_type, "page-height", pages[0].height)
    return image


def _saver(format: Format, image: pyvips.Image, lossless: bool) -> tuple[str, dict[str, Any]]:
    deep = image.format == "ushort"
    huge = image.width * image.height * image.bands * (1 + deep) > 3.5e9
    av1 = {"compression": "av1", "bitdepth": 12 if deep else 8}
    savers: dict[Format, tuple[str, dict[str, Any]]] = {
        PNG: ("png", {"compression": 2, "filter": "up"}),
        JPEG: ("jpeg", {"Q": 95, "subsample_mode": "off"}),
        TIFF: ("tiff", {"compression": "deflate", "level": 2, "bigtiff": huge}),
        WEBP: ("webp", {"lossless": True, "effort": 1, "Q": 25} if lossless else {"Q": 95, "effort": 2}),
        AVIF: ("heif", av1 | {"Q": 85, "effort": 1, "subsample_mode": "off"}),
        GIF: ("gif", {"effort": 4}),
    }
    return savers[format]


def _add_png_text(file: BinaryIO, text: bytes) -> None:
    """Just before the closing chunk. libvips compresses all text, where a quick search would not find the record."""
    body = b"tEXtcrispen\0" + text
    file.seek(-12, os.SEEK_END)
    closing = file.read()
    file.seek(-12, os.SEEK_END)
    file.write((len(body) - 4).to_bytes(4) + body + zlib.crc32(body).to_bytes(4) + closing)


def _save_with_vips(result: Result, path: Path, format: Format, record: Record) -> None:
    image, metadata = _labelled(result, format, record), result.metadata
    saver, options = _saver(format, image, result.lossless)
    needs_exif = metadata.get("exif-data") or (metadata.resolution and format is not PNG)
    keep = pyvips.ForeignKeep.ALL & ~(0 if needs_exif else pyvips.ForeignKeep.EXIF)
    with path.open("w+b") as file:
        getattr(image, f"{saver}save_target")(pyvips.Target.new_to_descriptor(file.fileno()), keep=keep, **options)
        if format is PNG:
            _add_png_text(file, as_element(record))
        elif format is GIF:  # like BMP, it has no XMP, and its readers stop before the end of the file
            file.seek(0, os.SEEK_END)
            file.write(as_element(record))
    if format is TIFF and (facts := result.metadata.tiff):
        from crispen.images.tiff import set_resolution

        set_resolution(path, facts.resolution, facts.unit)


def _save_with_pillow(result: Result, path: Path, format: Format, record: Record) -> None:
    """BMP and animated PNG, which libvips does not write."""
    from PIL import PngImagePlugin

    metadata = result.metadata
    options: dict[str, Any] = {"dpi": [25.4 * value for value in metadata.resolution]} if metadata.resolution else {}
    with path.open("wb") as file:
        if format is BMP:
            to_pillow(in_srgb(on_white(result.pages[0]), metadata.get(PROFILE))).save(file, "BMP", **options)
            file.write(as_element(record))
            return
        notes = PngImagePlugin.PngInfo()
        notes.add_itxt("XML:com.adobe.xmp", in_xmp(record, metadata.get("xmp-data")))
        first, *rest = (to_pillow(page, metadata.get(PROFILE)) for page in result.pages)
        options |= {"duration": metadata.get("delay", 100), "loop": metadata.get("loop", 0), "compress_level": 2}
        first.save(file, "PNG", save_all=True, append_images=rest, pnginfo=notes, **options)


def write_result(result: Result, path: Path, format: Format, record: Record) -> None:
    by_pillow = format is BMP or (format is PNG and len(result.pages) > 1)
    try:
        (_save_with_pillow if by_pillow else _save_with_vips)(result, path, format, record)
    except pyvips.Error as error:
        raise CrispenError(f"the result could not be written: {reason(error)}") from error
