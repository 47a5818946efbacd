"""The formats that crispen writes, and what each can hold."""

from dataclasses import dataclass

from crispen.errors import CrispenError, UsageError

MOST_PIXELS_IN = 250_000_000
MOST_PIXELS_OUT = 1_000_000_000


@dataclass(frozen=True)
class Shape:
    """Several pages are the frames of an animation if `animated`, and otherwise a stack."""

    width: int
    height: int
    pages: int = 1
    animated: bool = False

    @property
    def pixels(self) -> int:
        return self.width * self.height * self.pages

    def __str__(self) -> str:
        return f"{self.width}×{self.height}" + (f" in {self.pages} pages" if self.pages > 1 else "")

    def check_limit(self, most: int, subject: str) -> None:
        if self.pixels > most:
            raise CrispenError(f"{subject} {self} is {self.pixels / 1e6:,.0f} MP; the limit is {most // 10**6:,} MP")


@dataclass(frozen=True)
class Format:
    name: str
    suffixes: tuple[str, ...]
    longest_side: int
    stacks: bool = False
    animations: bool = False

    def __reduce__(self) -> str:
        """Formats are told apart by identity, which must survive the trip to a worker."""
        return self.name.upper()

    def objection(self, shape: Shape) -> str | None:
        """Why a result of this shape cannot be stored, if it cannot."""
        if max(shape.width, shape.height) > self.longest_side:
            return (
                f"{self.name.upper()} holds at most {self.longest_side:,} pixels a side, not {shape}; try --format tiff"
            )
        if shape.pages > 1 and not (self.stacks or (self.animations and shape.animated)):
            return f"{self.name.upper()} holds one picture, not {shape.pages} pages; try --format tiff"
        return None


PNG = Format("png", (".png",), 1_000_000, animations=True)
JPEG = Format("jpeg", (".jpg", ".jpeg"), 65_500)
TIFF = Format("tiff", (".tif", ".tiff"), 10_000_000, stacks=True)
WEBP = Format("webp", (".webp",), 16_383, animations=True)
AVIF = Format("avif", (".avif",), 16_384)
GIF = Format("gif", (".gif",), 65_535, animations=True)
BMP = Format("bmp", (".bmp",), 1_000_000)
PDF = Format("pdf", (".pdf",), 65_500, stacks=True)  # only `screen` writes it, and nothing reads it
FORMATS = {format.name: format for format in (PNG, JPEG, TIFF, WEBP, AVIF, GIF, BMP)}
BY_SUFFIX = {suffix: format for format in FORMATS.values() for suffix in format.suffixes}
READABLE_SUFFIXES = {*BY_SUFFIX, ".heic", ".heif", ".hif", ".mpo", ".jfif", ".jpe", ".apng"}
WRITTEN = ", ".join(suffix[1:] for suffix in BY_SUFFIX)


def format_named(name: str | None) -> Format | None:
    format = BY_SUFFIX.get(f".{name}".lower())
    if name and format is None:
        raise UsageError(f"the format must be one of {WRITTEN}, not {name}")
    return format
