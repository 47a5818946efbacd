"""Test the camera-screen paper's claims at a reduced width, with the same processor time for every arm.

Prints the tables, and writes them with the paper's figures to WORK/report.html.
"""

import time
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

import jinja2
import numpy as np
import torch
from cameras import Shot
from claims_arms import ARMS, CLAIMS, PAPER_SIZES, Claim, paper_recipe
from claims_figures import figures
from lab import Lab, enlarger, print_row
from real_screens import flattened_pairs

from crispen.evaluate.metrics import bicubic, fidelity
from crispen.evaluate.summary import margin
from crispen.images.view import view_file
from crispen.learn.content.library import picture_files
from crispen.learn.weights import load_weights
from crispen.reports import write_file
from crispen.runtime.catalogue import WEIGHTS

DEVICES = ("uhdm", "phone-a", "phone-b")
TIMED_SIDE = 128
Rows = Iterator[Sequence[object]]


def reduced(photo: np.ndarray, truth: np.ndarray) -> Shot:
    whole = np.s_[: len(truth) // 4 * 4, : truth.shape[1] // 4 * 4]
    return Shot(bicubic(photo[whole], 0.25), truth[whole])


def full_sizes() -> Rows:
    yield "Network", "Parameters, paper", "Ours", "Seconds, paper", f"Ours, {TIMED_SIDE}×{TIMED_SIDE}"
    for name, (parameters, seconds) in PAPER_SIZES.items():
        network, picture = paper_recipe(name).network.build().eval(), torch.rand(1, 3, TIMED_SIDE, TIMED_SIDE)
        with torch.inference_mode():
            network(picture[..., :16, :16])
            start = time.process_time()
            network(picture)
            ours = time.process_time() - start
        count = sum(map(torch.numel, network.parameters()))
        yield name, f"{parameters}K", f"{count / 1e3:.0f}K", seconds, f"{ours:.2f}"


class Trial:
    def __init__(self, lab: Lab) -> None:
        self.lab, pairs = lab, flattened_pairs(lab.options.screens)
        self.devices = {name: [reduced(*pair) for pair in pairs[name]] for name in DEVICES}
        self.classic = {
            folder.name: [reduced(picture, picture) for picture in map(view_file, picture_files(folder))]
            for folder in sorted(lab.options.classic.iterdir(), key=lambda folder: (len(folder.name), folder.name))
        }
        self.scores = cache(self._scores)

    def train(self) -> None:
        for name, arm in ARMS.items():
            self.lab.trained(name, arm.recipe(self.lab.work, self.lab.options.minutes))

    def _scores(self, name: str, is_classic: bool) -> dict[str, np.ndarray]:
        """By set: each image's PSNR and SSIM."""
        run = enlarger(name if name == "bicubic" else self.lab.work / name)
        return {
            label: np.array([list(fidelity(run(shot), shot.truth, 4).values()) for shot in shots])
            for label, shots in (self.classic if is_classic else self.devices).items()
        }

    def arms(self, is_classic: bool) -> Rows:
        yield "Arm", "Steps", *(self.classic if is_classic else self.devices)
        for name in ("bicubic", *(name for name, arm in ARMS.items() if arm.is_classic == is_classic)):
            steps = load_weights(self.lab.work / name / WEIGHTS).history[-1]["steps"] if name in ARMS else ""
            means = (scores.mean(0) for scores in self.scores(name, is_classic).values())
            yield name, steps, *(f"{psnr:.2f} / {ssim:.4f}" for psnr, ssim in means)

    def _psnr(self, name: str, claim: Claim) -> np.ndarray:
        sets = self.scores(name, ARMS[claim.better].is_classic)
        return np.concatenate([scores[:, 0] for label, scores in sets.items() if label in (claim.sets or sets)])

    def verdicts(self) -> Rows:
        """A difference must exceed both its interval over images and the largest gap between two seeds of one arm."""
        yield "Table", "Claim", "Paper, dB", "Ours, dB", "Between seeds", "Verdict"
        for claim in CLAIMS:
            gains = self._psnr(claim.better, claim) - self._psnr(claim.worse, claim)
            twins = [
                (name, arm.twin)
                for name, arm in ARMS.items()
                if arm.twin and arm.is_classic == ARMS[claim.better].is_classic
            ]
            spread = max(abs((self._psnr(one, claim) - self._psnr(other, claim)).mean()) for one, other in twins)
            gain, interval = gains.mean(), margin(gains) or 0
            verdict = "cannot be told" if abs(gain) <= max(spread, interval) else "held" if gain > 0 else "failed"
            paper = "" if claim.paper is None else f"{claim.paper:+.2f}"
            yield claim.table, claim.words, paper, f"{gain:+.2f} ± {interval:.2f}", f"{spread:.2f}", verdict


def main() -> None:
    lab = Lab(__doc__, screens=Path("screens"), classic=Path("classic"), minutes=round(300 / len(ARMS), 1))
    trial = Trial(lab)
    trial.train()
    tables = {
        "Claims": list(trial.verdicts()),
        "Photos of screens: PSNR / SSIM": list(trial.arms(is_classic=False)),
        "Bicubic reduction: PSNR / SSIM": list(trial.arms(is_classic=True)),
        "Table IV, at full size": list(full_sizes()),
    }
    for title, rows in tables.items():
        print(f"\n{title}")
        for row in rows:
            print_row(*row)
    page = jinja2.Template(Path(__file__).with_suffix(".html").read_text("utf-8"), autoescape=True)
    write_file(lab.work / "report.html", page.render(tables=tables, figures=figures(lab, trial.devices[DEVICES[0]])))


if __name__ == "__main__":
    main()
