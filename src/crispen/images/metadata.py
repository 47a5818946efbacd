"""Carry a picture's metadata over to its enlargement."""

import dataclasses
import re

import pyvips

from crispen.images.picture import Metadata

# The picture is now upright, and libvips writes the size and resolution itself.
STALE_EXIF = re.compile(r"exif-ifd(1-|0-(Orientation|ImageWidth|ImageLength)|2-(FocalPlane|Subject(Area|Location)))")
STALE_XMP = re.compile(
    rb"""\s(tiff:(Orientation|ImageWidth|ImageLength|[XY]Resolution)|exif:Pixel[XY]Dimension)=("[^"]*"|'[^']*')"""
    rb"|<(?P<tag>tiff:(Orientation|ImageWidth|ImageLength|[XY]Resolution)|exif:Pixel[XY]Dimension)>[^<]*</(?P=tag)>"
    # A motion photo's video and a gain map are not carried over, so nothing may point to them.
    rb"""|\s(G?Camera:(MotionPhoto|MicroVideo)\w*|hdrgm:\w+)="[^"]*"|<Container:Directory>.*?</Container:Directory>""",
    re.DOTALL,
)


def rescaled(metadata: Metadata, size: tuple[int, int], factors: tuple[float, float]) -> Metadata:
    """For a result of `size` that has `factors` times as many pixels across and down."""

    def scaled(pair: tuple[float, float]) -> tuple[float, float]:
        return pair[0] * factors[0], pair[1] * factors[1]

    fields = {name: entry for name, entry in metadata.fields.items() if not STALE_EXIF.match(name)}
    if xmp := metadata.get("xmp-data"):
        fields["xmp-data"] = (pyvips.GValue.blob_type, STALE_XMP.sub(b"", xmp))
    tiff = metadata.tiff
    if tiff:
        from crispen.images.tiff import rescaled_description

        tiff = dataclasses.replace(tiff, resolution=scaled(tiff.resolution))
        if description := metadata.get("image-description"):
            fields["image-description"] = (pyvips.GValue.gstr_type, rescaled_description(description, size, factors))
    return Metadata(fields, metadata.resolution and scaled(metadata.resolution), tiff)
