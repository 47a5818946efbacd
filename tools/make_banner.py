"""Draw the README's before/after picture from the demo's screen sample."""

from pathlib import Path

from PIL import Image

import crispen

ROOT = Path(__file__).parents[1]
SAMPLE = ROOT / "src/crispen/demo/samples/screen.jpg"

banner = Image.new("RGB", (1612, 450), (128, 128, 128))
for left, picture in ((0, Image.open(SAMPLE)), (812, crispen.restore_screen(SAMPLE))):
    banner.paste(picture.resize((800, 450), Image.Resampling.LANCZOS), (left, 0))
banner.save(ROOT / "docs/before-after.jpg", quality=90, subsampling=0)
