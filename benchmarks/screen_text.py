"""How far Tesseract's reading of a photo, and of its result, is from its reading of the shown page. Takes SCREENS."""

import os
import subprocess
import sys
from difflib import SequenceMatcher
from pathlib import Path

import numpy as np
from real_screens import flattened_pairs

import crispen
from crispen.images.view import encoded

SURE, LEAST_WORDS = 90, 10  # Tesseract finds letters in any photograph, but is sure of them only on a page


def words(pixels: np.ndarray) -> list[tuple[str, float]]:
    """Each with Tesseract's confidence."""
    command, one_thread = ["tesseract", "-", "-", "--psm", "6", "tsv"], os.environ | {"OMP_THREAD_LIMIT": "1"}
    done = subprocess.run(command, input=encoded(pixels), capture_output=True, check=True, env=one_thread)
    rows = (line.split("\t") for line in done.stdout.decode().splitlines()[1:])
    return [(row[11].strip(), float(row[10])) for row in rows]


def difference(one: list[tuple[str, float]], other: list[tuple[str, float]]) -> float:
    texts = ("".join(word for word, _ in reading) for reading in (one, other))
    return 1 - SequenceMatcher(None, *texts, autojunk=False).ratio()


def main(folder: Path) -> None:
    rows = []
    for name, pairs in flattened_pairs(folder).items():
        for number, (photo, shown) in enumerate(pairs):
            truth = words(shown)
            if sum(len(word) > 2 and confidence > SURE for word, confidence in truth) >= LEAST_WORDS:
                both = photo, crispen.restore_screen(photo, crop=False)
                rows.append([difference(truth, words(one)) for one in both])
                print(f"{name} {number}: {rows[-1][0]:.1%} in the photo, {rows[-1][1]:.1%} in the result", flush=True)
    before, after = np.mean(rows, 0)
    print(f"{len(rows)} pages: {before:.1%} in the photos, {after:.1%} in the results")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
