"""Portable pages and tables, in which users' text stays text."""

import base64
import csv
import io
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from crispen.atomic import atomic_write
from crispen.errors import UsageError

if TYPE_CHECKING:
    import jinja2

PAGES = Path(__file__).parent / "pages"


def data_url(content: bytes, kind: str = "png") -> str:
    return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"


@cache
def _templates() -> "jinja2.Environment":
    import jinja2

    loader = jinja2.FileSystemLoader(PAGES)
    return jinja2.Environment(loader=loader, autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True)


def render(template: str, **values: Any) -> str:
    return _templates().get_template(template).render(values)


def as_csv(rows: Iterable[Sequence[Any]]) -> str:
    """With the mark that makes Excel read UTF-8. Text that a spreadsheet would run as a formula gets an apostrophe."""
    text = io.StringIO()
    csv.writer(text).writerows(
        [f"'{cell}" if isinstance(cell, str) and cell.startswith(tuple("=+-@\t\r")) else cell for cell in row]
        for row in rows
    )
    return "\ufeff" + text.getvalue()


def write_file(path: Path, content: str | bytes) -> None:
    """A file name that is not valid Unicode is written with question marks."""
    with atomic_write(path) as draft:
        draft.write_bytes(content if isinstance(content, bytes) else content.encode(errors="replace"))


def is_claimed(folder: Path) -> bool:
    """Whether it holds results. A draft that a kill left behind has the same prefix, and a suffix."""
    return any(not mark.suffix for mark in folder.glob(".crispen-*"))


def claim_folder(folder: Path, command: str, overwrite: bool) -> None:
    """Results go into a new or empty folder; with `overwrite`, also into one that the same command made."""
    mark = folder / f".crispen-{command}"
    if folder.is_file():
        raise UsageError(f"{folder} is a file, and the results need a folder")
    if folder.is_dir() and any(entry != mark for entry in folder.iterdir()):
        if not mark.exists():
            raise UsageError(f"{folder} holds other files; give a new folder with -o")
        if not overwrite:
            raise UsageError(f"{folder} holds earlier results; --overwrite replaces them")
    folder.mkdir(parents=True, exist_ok=True)
    mark.touch()
