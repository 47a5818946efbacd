"""Openly licensed fonts to render with."""

import re
from functools import cache
from pathlib import Path

from PIL import ImageFont

SYSTEM_FONTS = Path("/usr/share/fonts")

# Liberation and its twins (Arimo, Tinos, Cousine) are left out: the text benchmark is set in them.
FAMILIES = re.compile(
    r"(DejaVu(Sans|Serif)|NotoSans-|NotoSerif-|OpenSans-|Roboto|Lato-|FiraCode|Inter-|Carlito|Caladea|Free(Sans|Serif|Mono)"
    r"|Nimbus|C059|P052|URW(Bookman|Gothic)|JetBrainsMono-|Hack-|Cantarell|lm(roman|sans|mono)1[02]-)"
)
HAN_FAMILIES = re.compile("DroidSansFallbackFull|gbsn00lp")
HAIRLINES = re.compile("Thin|Hairline|ExtraLight|Math")


def find_fonts(folder: Path, families: re.Pattern[str] = FAMILIES) -> list[Path]:
    """Font files of those families under `folder`."""
    files = sorted(file for file in folder.rglob("*") if file.suffix in (".ttf", ".otf"))
    return [file for file in files if families.match(file.name) and not HAIRLINES.search(file.name)]


def font_weights(files: list[Path]) -> list[float]:
    """Upright regular faces are most of what people read, though few of the files."""
    return [0.15 if re.search("Italic|Oblique|italic|oblique", file.name) else
            0.4 if re.search("Bold|bold|Black|Heavy|Light|Demi", file.name) else 1.0 for file in files]  # fmt: skip


@cache
def load_font(file: Path | None, size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    """`None` is Pillow's built-in font."""
    return (
        ImageFont.truetype(file, size, layout_engine=ImageFont.Layout.BASIC) if file else ImageFont.load_default(size)
    )
