"""Run the samples and lay the results out."""

import time
from importlib import resources
from pathlib import Path
from typing import Any

import crispen
from crispen.images.header import read_header
from crispen.reports import claim_folder, render, write_file

SAMPLES = resources.files("crispen.demo") / "samples"


def _section(folder: Path, title: str, job: str, sample: str) -> dict[str, Any]:
    write_file(source := folder / sample, (SAMPLES / sample).read_bytes())
    after, started = folder / f"{source.stem}-after.png", time.perf_counter()
    (crispen.restore_screen if job == "screen" else crispen.upscale)(source, output=after, overwrite=True)
    seconds, shape = time.perf_counter() - started, read_header(after).shape
    return {"title": title, "job": job, "before": sample, "after": after.name, "seconds": seconds, "shape": shape}


def make_demo(folder: Path) -> Path:
    """Returns the page."""
    claim_folder(folder, "demo", overwrite=True)
    sections = [
        _section(folder, "A photo of a screen becomes a screenshot", "screen", "screen.jpg"),
        _section(folder, "A small, compressed picture, enlarged four times", "upscale", "small.jpg"),
    ]
    write_file(page := folder / "index.html", render("demo.html", sections=sections))
    return page
