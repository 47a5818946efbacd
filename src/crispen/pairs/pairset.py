"""A pair set on disk: photo/ and shown/ as `crispen capture align` writes them, or plain LR and HR folders."""

import json
import re
from pathlib import Path
from typing import NamedTuple

from crispen.errors import CrispenError, check_format
from crispen.images.formats import READABLE_SUFFIXES

FORMAT = 1
MANIFEST = "pairs.json"
SIDES = (re.compile(r"^photos?$|(^|[-_ ])lr($|[-_ ])", re.I), re.compile(r"^shown$|(^|[-_ ])hr($|[-_ ])", re.I))
TAG = re.compile(r"([-_]?x\d|[-_][lh]r\d?)$", re.I)


class Pair(NamedTuple):
    photo: Path
    shown: Path


def _sides(folder: Path) -> list[list[Path]]:
    inner = sorted(entry for entry in folder.iterdir() if entry.is_dir()) if folder.is_dir() else []
    return [[entry for entry in inner if pattern.search(entry.name)] for pattern in SIDES]


def is_pair_set(folder: Path) -> bool:
    return all(_sides(folder))


def _by_name(folder: Path) -> dict[str, Path]:
    """DIV2K keeps each scale in a folder of its own, and names 0001.png's partner 0001x4.png."""
    folder = next((entry for entry in folder.iterdir() if entry.name.lower() == "x4"), folder)
    files: dict[str, Path] = {}
    for file in sorted(folder.rglob("*")):
        if file.suffix.lower() in READABLE_SUFFIXES and file.name[0] != ".":
            name = (file.parent.relative_to(folder) / TAG.sub("", file.stem)).as_posix()
            if files.setdefault(name, file) != file:
                raise CrispenError(f"{files[name]} and {file} would be the same side of one pair")
    return files


def open_pair_set(folder: Path) -> list[Pair]:
    if not is_pair_set(folder):
        raise CrispenError(f"{folder} is not a pair set: it needs photo and shown folders, or LR and HR")
    if (folder / MANIFEST).is_file():
        check_format(folder, read_manifest(folder)["format"], FORMAT)
    for side in _sides(folder):
        if len(side) > 1:
            raise CrispenError(f"{side[0]} and {side[1]} could each be one side of the pairs; keep one of them there")
    photos, shown = (_by_name(side[0]) for side in _sides(folder))
    if alone := sorted(photos.keys() ^ shown.keys()):
        others = f", nor have {len(alone) - 1} more files" if alone[1:] else ""
        raise CrispenError(f"{(photos | shown)[alone[0]]} has no partner of its name{others}")
    if not photos:
        raise CrispenError(f"{folder} holds no pairs")
    return [Pair(photos[name], shown[name]) for name in sorted(photos)]


def read_manifest(folder: Path) -> dict:
    try:
        return {"format": FORMAT, "pairs": []} | json.loads((folder / MANIFEST).read_bytes())
    except (ValueError, TypeError) as error:
        raise CrispenError(f"{folder / MANIFEST} is damaged; the pairs work without it") from error
