"""How near `crispen capture align` comes to the listed corners of real photos: python benchmarks/alignment.py SCREENS

SCREENS is described in real_screens.py. Each set with corners is matched against all of its own pictures.
"""

import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from crispen.images.resample import size_of
from crispen.images.view import view_file
from crispen.screen.geometry import frame, homography, mapped

NEAR = 2  # pixels of the photo


def box_corners(box: list[int]) -> np.ndarray:
    left, top, right, bottom = box
    return np.array([[left, top], [right, top], [right, bottom], [left, bottom]], float)


def aligned(folder: Path, cases: list[dict]) -> dict[str, dict]:
    """The command's JSON rows, by the photo's name."""
    with tempfile.TemporaryDirectory() as scratch:
        for side in ("photo", "shown"):
            Path(scratch, side).mkdir()
            for case in cases:
                shutil.copy(folder / case[side], Path(scratch, side))
        command = ["crispen", "capture", "align", "photo", "shown", "-o", "pairs", "--json"]
        lines = subprocess.run(command, cwd=scratch, capture_output=True, check=False).stdout.splitlines()
    return {Path(row["input"]).name: row for row in map(json.loads, lines)}


def main(folder: Path) -> None:
    cases = [case for case in json.loads((folder / "cases.json").read_bytes()) if case["corners"]]
    print(f"| Set | Photos | Paired | Mismatched | Mean within {NEAR} pixels | All four |\n{'|---' * 6}|")
    for name in sorted({case["set"] for case in cases}):
        members = [case for case in cases if case["set"] == name]
        rows, errors, mismatched = aligned(folder, members), [], 0
        for case in members:
            if "picture" not in (row := rows[Path(case["photo"]).name]):
                continue
            mismatched += Path(row["picture"]).name != Path(case["shown"]).name
            whole = frame(size_of(view_file(folder / case["shown"])))
            found = mapped(box_corners(case["box"]), homography(whole, np.array(row["corners"])))
            errors.append(np.linalg.norm(found - case["corners"], axis=1))
        on_average, all_four = (sum(measure(error) <= NEAR for error in errors) for measure in (np.mean, np.max))
        print(f"| {name} | {len(members)} | {len(errors)} | {mismatched} | {on_average} | {all_four} |")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
