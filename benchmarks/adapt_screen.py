"""What `crispen adapt PAIRS` gains on a real device from ten pairs, on the six or so that it never sees."""

import argparse
from pathlib import Path

import cv2
import numpy as np
from lab import adapted
from real_screens import flattened_pairs

from crispen.images.view import encoded
from crispen.reports import write_file
from crispen.runtime.tiling import ignore_progress
from crispen.screen.job import RestoreScreen

TAUGHT = 10


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("screens", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--sets", default="phone-a,phone-b")
    parser.add_argument("--minutes", default="10")
    options = parser.parse_args()
    sets = flattened_pairs(options.screens)
    for name in options.sets.split(","):
        pairs = [sets[name][index] for index in np.random.default_rng(0).permutation(len(sets[name]))]
        folder, model = options.work / name / "pairs", options.work / name / "model"
        for number, pair in enumerate(pairs[:TAUGHT]):
            for side, pixels in zip(("photo", "shown"), pair, strict=True):
                write_file(folder / side / f"{number}.png", encoded(pixels))
        for used in ("screen", str(model))[: 1 + adapted(folder, model, "--minutes", options.minutes)]:
            job = RestoreScreen(model=used)
            gains = [
                cv2.PSNR(job.cleaned(photo, ignore_progress, is_photo=True), shown) - cv2.PSNR(photo, shown)
                for photo, shown in pairs[TAUGHT:]
            ]
            print(
                f"{name}, {used}: {np.mean(gains):+.2f} dB over the flattened photo; {np.round(gains, 1)}", flush=True
            )


if __name__ == "__main__":
    main()
