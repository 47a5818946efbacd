"""What libvips does not tell or keep of a TIFF: the meaning of its channels and pages, and its pixel size."""

import re
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

import tifffile
from tifffile import EXTRASAMPLE, PHOTOMETRIC, SAMPLEFORMAT

from crispen.errors import CrispenError

COLOUR_CHANNELS = {
    PHOTOMETRIC.MINISBLACK: 1,
    PHOTOMETRIC.MINISWHITE: 1,
    PHOTOMETRIC.PALETTE: 1,
    PHOTOMETRIC.RGB: 3,
    PHOTOMETRIC.YCBCR: 3,
    PHOTOMETRIC.SEPARATED: 4,
}


@dataclass(frozen=True)
class TiffFacts:
    """`resolution` is pixels per `unit`. ImageJ leaves the unit out and names it in the description."""

    pages: int
    resolution: tuple[float, float]
    unit: int


def _check_samples(page: tifffile.TiffPage, scientific: bool) -> None:
    if page.sampleformat != SAMPLEFORMAT.UINT or page.bitspersample not in (1, 2, 4, 8, 16):
        kind = {SAMPLEFORMAT.UINT: "unsigned", SAMPLEFORMAT.INT: "signed"}.get(SAMPLEFORMAT(page.sampleformat), "float")
        raise CrispenError(f"its samples are {page.bitspersample}-bit {kind}; save it as 8 or 16-bit unsigned")
    colours = PHOTOMETRIC(page.photometric)
    if colours not in COLOUR_CHANNELS:
        raise CrispenError(f"its colour type is {colours.name}; save it as grey, RGB or CMYK")
    extra = page.samplesperpixel - COLOUR_CHANNELS[colours]
    is_alpha = tuple(page.extrasamples) in ((EXTRASAMPLE.ASSOCALPHA,), (EXTRASAMPLE.UNASSALPHA,)) and not scientific
    if extra > 1 or (extra == 1 and not is_alpha):
        raise CrispenError(
            f"it has {page.samplesperpixel} channels that are not colour and alpha; save each channel as a page"
        )


def examine(path: Path) -> TiffFacts:
    """Refuse what would come out wrong. Thumbnails and pyramid levels after the pages are left out."""
    with tifffile.TiffFile(path, is_lsm=False) as file:
        first = file.pages.first
        if first.is_dng or (first.is_reduced and first.subifds):
            raise CrispenError("it is a camera's raw file; develop it to JPEG or TIFF first")
        _check_samples(first, file.is_ome)
        pages = [page.aspage() for page in file.pages]
        while len(pages) > 1 and pages[-1].is_reduced:
            pages.pop()
        if len({(page.shape, page.dtype, page.photometric) for page in pages}) > 1:
            raise CrispenError("its pages differ in size or colour type; save them as separate files")
        if (claimed := (file.imagej_metadata or {}).get("images", 1)) > len(pages):
            raise CrispenError(
                f"only {len(pages)} of its {claimed} ImageJ pages are indexed; it is cut short or over 4 GB"
            )
        return TiffFacts(len(pages), first.resolution, int(first.resolutionunit))


def rescaled_description(description: str, size: tuple[int, int], factors: tuple[float, float]) -> str:
    """OME-XML and tifffile both state the picture's size there, and OME a pixel's size and its file's name too."""
    if description.startswith('{"shape"'):
        return ""
    if "<OME" not in description:
        return description
    for axis, length, factor in zip("XY", size, factors, strict=True):
        description = re.sub(rf"""\bSize{axis}=["']\d+["']""", f'Size{axis}="{length}"', description)
        pixel_size = re.compile(rf"""\bPhysicalSize{axis}=["']([^"']+)["']""")
        for match in list(pixel_size.finditer(description))[::-1]:
            description = f"{description[: match.start(1)]}{float(match[1]) / factor:.12g}{description[match.end(1) :]}"
    if own := re.search(r"""<OME\b[^>]*\bUUID=["']([^"']+)""", description):
        description = re.sub(rf"<UUID\b[^>]*>{re.escape(own[1])}</UUID>", "", description)
    return description


def set_resolution(path: Path, resolution: tuple[float, float], unit: int) -> None:
    """libvips knows only inches and centimetres."""
    with path.open("r+b") as handle, tifffile.TiffFile(handle) as file:
        for page in file.pages:
            tags = page.aspage().tags
            tags["ResolutionUnit"].overwrite(unit)
            for name, value in zip(("XResolution", "YResolution"), resolution, strict=True):
                ratio = Fraction(min(value, 2**31)).limit_denominator(max(1, int(2**31 / max(1, value))))
                tags[name].overwrite((ratio.numerator, ratio.denominator))
