"""Tell by its name which input a true image or another tool's result belongs to."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from crispen.batch.inputs import Input, find_inputs, folded
from crispen.pairs.pairset import TAG

BOUNDARY = re.compile(r"[-_. (@]|x(?=\d)|$")


@dataclass(frozen=True)
class Partners:
    """`files` are by the input's path. `strays` says why each other file of the folder was not used."""

    files: dict[Path, Path]
    strays: dict[Path, str]


def _owners(file: Input, named: dict[str, list[Input]], folders: set[str]) -> list[Input]:
    name, parent = folded(file.path.name), folded(file.place.parent)
    for end in reversed(list(BOUNDARY.finditer(name))):
        alike = named.get(name[: end.start()], [])
        if owners := [item for item in alike if parent not in folders or folded(item.place.parent) == parent]:
            return owners
    return []


def find_partners(inputs: Sequence[Input], folder: Path) -> Partners:
    """A file belongs to the input with the longest name that its own begins with: a_out.png to a.jpg.

    Tags such as x4 and _LR are ignored. A file in a sub-folder that the inputs have too belongs to one of those.
    """
    named: dict[str, list[Input]] = defaultdict(list)
    for item in inputs:
        path = item.path
        for name in set(map(folded, (path.name, f"{path.stem}-{path.suffix[1:]}", path.stem, TAG.sub("", path.stem)))):
            named[name].append(item)
    claims, strays, folders = defaultdict(list), {}, {folded(item.place.parent) for item in inputs}
    for file in find_inputs([folder], "compare", None, follow_links=True)[0]:
        owners = _owners(file, named, folders)
        if len(owners) == 1:
            claims[owners[0].path].append(file.path)
        else:
            strays[file.path] = (
                f"it could belong to {owners[0].path} or {owners[1].path}" if owners else "no input has its name"
            )
    for path, files in claims.items():
        strays |= dict.fromkeys(files if files[1:] else [], f"{len(files)} files here could belong to {path}")
    return Partners({path: files[0] for path, files in claims.items() if not files[1:]}, strays)
