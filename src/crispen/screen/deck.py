"""Bind restored screens into a PDF, searchable if Tesseract is installed."""

import io
import os
import re
import shutil
import subprocess
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import cv2
import numpy as np
import pyvips
from pypdf import PdfReader, PdfWriter

from crispen.errors import CrispenError
from crispen.images.header import Header, field, open_with_vips
from crispen.images.picture import to_array, to_pillow
from crispen.images.record import Record, in_xmp
from crispen.images.resample import fitted, size_of

PAGE_BYTES = 400_000
PAGE_INCHES = 13 + 1 / 3
QUALITIES = (92, 85, 75, 62, 50, 35)


def _shot_at(header: Header) -> str:
    """Sortable as text, and empty if the photo has no time."""
    if header.by_pillow:
        return ""
    image = open_with_vips(header.path, header.kind)
    time, fraction = (
        field(image, f"exif-ifd2-{tag}", "").partition(" (")[0] for tag in ("DateTimeOriginal", "SubSecTimeOriginal")
    )
    return f"{time}.{fraction.strip():0<6}" if re.match("[12]", time) else ""


def shooting_order(headers: Sequence[Header], names: Sequence[str]) -> list[int]:
    """By name, with numbers as numbers; then those that have a time are sorted by it among their own places."""
    keys = [re.sub(r"\d+", lambda digits: digits[0].zfill(20), name.casefold()) for name in names]
    by_name = sorted(range(len(keys)), key=keys.__getitem__)
    times = [_shot_at(headers[index]) for index in by_name]
    by_time = iter(sorted((index for index, time in enumerate(times) if time), key=times.__getitem__))
    return [by_name[next(by_time) if time else index] for index, time in enumerate(times)]


@cache
def _reads_english(tesseract: str | None) -> bool:
    """Some systems install the languages apart from the program."""
    return bool(tesseract and b"eng" in subprocess.run([tesseract, "--list-langs"], capture_output=True).stdout.split())


def _dark_on_white(pixels: np.ndarray) -> np.ndarray:
    """Distance from the local background. Tesseract misses a light title on a banner above dark text."""
    background = cv2.resize(cv2.medianBlur(fitted(pixels, 240), 13), size_of(pixels), interpolation=cv2.INTER_NEAREST)
    return 255 - cv2.cvtColor(cv2.absdiff(pixels, background), cv2.COLOR_RGB2GRAY)


def _text_layer(image: pyvips.Image, dpi: int) -> bytes:
    ink = cv2.imencode(".pgm", _dark_on_white(to_array(image)))[1].tobytes()
    command = ["tesseract", "-", "-", "--dpi", str(dpi), "-c", "textonly_pdf=1", "pdf"]
    environment = os.environ | {"OMP_THREAD_LIMIT": "1"}  # pages already run side by side
    done = subprocess.run(command, input=ink, capture_output=True, env=environment)
    if done.returncode:
        raise CrispenError(f"Tesseract failed: {' '.join(done.stderr.decode(errors='replace').split())[:200]}")
    return done.stdout


def make_page(image: pyvips.Image) -> bytes:
    """A PDF of one page, at the best quality that fits the page's allowance."""
    dpi, picture = max(72, round(max(image.width, image.height) / PAGE_INCHES)), to_pillow(image)
    for quality in QUALITIES:
        page = io.BytesIO()
        picture.save(page, "PDF", resolution=dpi, quality=quality, subsampling=0 if quality > 80 else 2, optimize=True)
        if page.getbuffer().nbytes <= PAGE_BYTES:
            break
    if not _reads_english(shutil.which("tesseract")):
        return page.getvalue()
    writer, searchable = PdfWriter(clone_from=page), io.BytesIO()
    writer.pages[0].merge_page(PdfReader(io.BytesIO(_text_layer(image, dpi))).pages[0])
    writer.pages[0].compress_content_streams()
    writer.write(searchable)
    return searchable.getvalue()


def bind(pages: Sequence[bytes], path: Path, record: Record | None = None) -> None:
    writer = PdfWriter()
    for page in pages:
        writer.add_page(PdfReader(io.BytesIO(page)).pages[0])
    if record:
        writer.xmp_metadata = in_xmp(record)
    with path.open("wb") as file:
        writer.write(file)
