"""Run the samples and lay the results out."""

import html
import time
from importlib import resources
from pathlib import Path
from string import Template

from PIL import Image

import crispen
from crispen.errors import UsageError

FILES = resources.files("crispen.demo")
MARK = '<meta name="generator" content="crispen demo">'
SECTION = Template("""<section>
<h2>$title</h2>
<p><code>crispen $command</code> took $seconds s.</p>
<div class="compare" style="aspect-ratio: $width / $height">
<img src="$after" alt="After"><img class="before" src="$source" alt="Before">
<input type="range" value="50" aria-label="How much of the picture before to show">
</div>
<p><a href="$source">Input</a> · <a href="$after">Result at 100%</a></p>
</section>
""")


def _section(folder: Path, title: str, job: str, sample: str) -> str:
    source = folder / sample
    source.write_bytes((FILES / "samples" / sample).read_bytes())
    after, started = folder / f"{source.stem}-after.png", time.perf_counter()
    (crispen.restore_screen if job == "screen" else crispen.upscale)(source, output=after, overwrite=True)
    seconds = f"{time.perf_counter() - started:.1f}"
    with Image.open(after) as result:
        names = {"source": source.name, "after": after.name, "command": f"{job} {sample}"}
        return SECTION.substitute(
            names, title=html.escape(title), seconds=seconds, width=result.width, height=result.height
        )


def make_demo(folder: Path) -> Path:
    """Returns the page. It writes only into an empty folder or an earlier demo."""
    page = folder / "index.html"
    if folder.is_dir() and any(folder.iterdir()) and not (page.is_file() and MARK.encode() in page.read_bytes()):
        raise UsageError(f"{folder} holds other files; give the demo a new folder with -o")
    folder.mkdir(parents=True, exist_ok=True)
    page.write_text(MARK, "utf-8")  # claims the folder, in case this run is cut short
    sections = [
        _section(folder, "A photo of a screen becomes a screenshot", "screen", "screen.jpg"),
        _section(folder, "A small, compressed picture, enlarged four times", "upscale", "small.jpg"),
    ]
    page.write_text(
        Template((FILES / "page.html").read_text("utf-8")).substitute(mark=MARK, sections="".join(sections)), "utf-8"
    )
    return page
