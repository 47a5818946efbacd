"""Tell by its name which input a true image or another tool's result belongs to."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from crispen.batch.inputs import Input, find_inputs
from crispen.pairs.pairset import TAG

BOUNDARY = re.compile(r"[-_. (@]|(?<=\d)x(?=\d)|$")


@dataclass(frozen=True)
class Partners:
    """`files` are by the input's path. `strays` says why each other file of the folder was not used."""

    files: dict[Path, Path]
    strays: dict[Path, str]


def _folded(name: Path | str) -> str:
    return unicodedata.normalize("NFC", str(name)).casefold()


def find_partners(inputs: Sequence[Input], folder: Path) -> Partners:
    """A file belongs to the input with the longest name that its own begins with: a_out.png to a.jpg.

    Tags such as x4 and _LR are ignored. Sub-folders must agree, unless the file lies in none.
    """
    named: dict[str, list[Input]] = defaultdict(list)
    for item in inputs:
        for name in {item.path.name, item.path.stem, TAG.sub("", item.path.stem)}:
            named[_folded(name)].append(item)
    claims, strays = defaultdict(list), {}
    for file in find_inputs([folder], "compare", None)[0]:
        stem, parent = _folded(file.path.stem), _folded(file.place.parent)
        owners: list[Input] = []
        for end in reversed(list(BOUNDARY.finditer(stem))):
            alike = named.get(stem[: end.start()], [])
            beside = [item for item in alike if _folded(item.place.parent) == parent]
            if owners := beside or (alike if parent == "." else []):
                break
        if len(owners) == 1:
            claims[owners[0].path].append(file.path)
        else:
            strays[file.path] = (
                f"it could belong to {owners[0].path} or {owners[1].path}" if owners else "no input has its name"
            )
    for path, files in claims.items():
        strays |= dict.fromkeys(files if files[1:] else [], f"{len(files)} files here could belong to {path}")
    return Partners({path: files[0] for path, files in claims.items() if not files[1:]}, strays)
