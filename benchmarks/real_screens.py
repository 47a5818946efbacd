"""Real photos of screens, with what the screens showed.

The folder's cases.json lists each photo's `set`, `photo` and `shown` files, the `box` of the picture that is in view,
its `corners` in the photo (or null, if that is flat already), and the `size` to judge at.
"""

import json
from collections import defaultdict
from pathlib import Path

import cv2
import numpy as np

from crispen.images.view import view_file
from crispen.screen.flatten import flatten

Pair = tuple[np.ndarray, np.ndarray]


def flattened_pairs(folder: Path) -> dict[str, list[Pair]]:
    """By set: each flattened photo, and the picture at its size."""
    sets = defaultdict(list)
    for case in json.loads((folder / "cases.json").read_bytes()):
        (left, top, right, bottom), size = case["box"], tuple(case["size"])
        photo, shown = (view_file(folder / case[side]) for side in ("photo", "shown"))
        flat = flatten(photo, np.array(case["corners"], float), size) if case["corners"] else photo
        sets[case["set"]].append((flat, cv2.resize(shown[top:bottom, left:right], size, interpolation=cv2.INTER_AREA)))
    return dict(sets)
