"""Decode a file into an upright picture."""

from pathlib import Path

import numpy as np
import pyvips

from crispen.images.header import Header, decoding, field, frame_numbers, open_with_pillow, open_with_vips, read_header
from crispen.images.picture import PROFILE, Fields, Metadata, Picture, from_pillow, profile_fields, to_array

KEPT = (
    "exif-",
    "xmp-data",
    "iptc-data",
    PROFILE,
    "image-description",
    "resolution-unit",
    "png-comment-",
    "delay",
    "loop",
)
DISPLAY_P3 = 12  # some phones name their colours by this code instead of a profile
UNSTATED_PNG_RESOLUTION = 2.834


def read_picture(header: Header) -> Picture:
    """Alpha that hides nothing is dropped."""
    with decoding():
        picture = _read_with_pillow(header) if header.by_pillow else _read_with_vips(header)
    if picture.pages[0].shape[2] in (2, 4) and all(
        page[..., -1].min() == np.iinfo(page.dtype).max for page in picture.pages
    ):
        return Picture([page[..., :-1] for page in picture.pages], picture.metadata)
    return picture


def read_file(path: Path) -> Picture:
    return read_picture(read_header(path))


def _read_with_pillow(header: Header) -> Picture:
    frames, delays = [], []
    with open_with_pillow(header.path, header.kind) as image:
        for number in frame_numbers(image):
            image.seek(number)
            frames.append(from_pillow(image.convert("RGBA") if header.shape.animated else image))
            delays.append(round(image.info.get("duration", 100)))
        fields, dpi = frames[0].metadata.fields, image.info.get("dpi")
        if header.shape.animated:
            fields |= {
                "delay": (pyvips.GValue.array_int_type, delays),
                "loop": (pyvips.GValue.gint_type, image.info.get("loop", 0)),
            }
    resolution = (dpi[0] / 25.4, dpi[1] / 25.4) if dpi and min(dpi) > 0 else None
    return Picture([frame.pages[0] for frame in frames], Metadata(fields, resolution))


def _read_with_vips(header: Header) -> Picture:
    count = header.shape.pages
    image = open_with_vips(header.path, header.kind, access="sequential", **({"n": count} if count > 1 else {}))
    orientation = field(image, "orientation", 1)
    fields: Fields = {}
    for name in image.get_fields():
        if name.startswith(KEPT) and not name.endswith("-crispen"):
            try:
                fields[name] = (image.get_typeof(name), image.get(name))
            except UnicodeDecodeError:  # a caption in an old encoding is no reason to refuse a picture
                continue
    stated = "resolution-unit" in fields or (header.kind == "png" and image.xres != UNSTATED_PNG_RESOLUTION)
    resolution = (image.xres, image.yres)[:: -1 if orientation >= 5 else 1] if stated else None
    if header.kind == "heic":  # libvips's wheels read its metadata but have no HEVC decoder
        import pillow_heif

        decoded = pillow_heif.open_heif(header.path, convert_hdr_to_8bit=False)
        pages = [np.atleast_3d(np.asarray(decoded))]
        if PROFILE not in fields and decoded.info.get("nclx_profile", {}).get("color_primaries") == DISPLAY_P3:
            fields |= profile_fields(pyvips.Image.profile_load("p3"))
    else:
        if image.interpretation == "cmyk":
            image = _from_cmyk(image)
            fields.pop(PROFILE, None)
        if orientation == 1:
            pages = np.split(to_array(image), count)
        else:
            image, height = image.copy_memory(), image.height // count
            pages = [to_array(image.crop(0, page * height, image.width, height).autorot()) for page in range(count)]
    return Picture(pages, Metadata(fields, resolution, header.tiff))


def _from_cmyk(image: pyvips.Image) -> pyvips.Image:
    target, white = ("rgb16", 65535) if image.format == "ushort" else ("srgb", 255)
    if field(image, PROFILE):
        return image.colourspace(target)
    # With no profile, browsers take the inks as plain complements, so that is what the owner has seen.
    colour = ((white - image[:3]) * (white - image[3]) / white + 0.5).cast(image.format)
    return (colour.bandjoin(image[4]) if image.bands > 4 else colour).copy(interpretation=target)
