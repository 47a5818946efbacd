"""Turn matched photos into a pair set, with a report."""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from crispen.batch.outcome import Outcome, failure
from crispen.batch.survey import overlapped
from crispen.errors import CrispenError
from crispen.images.resample import reduced, size_of
from crispen.images.view import encoded, view_file
from crispen.pairs.match import Match
from crispen.pairs.pairset import FORMAT, MANIFEST, read_manifest
from crispen.reports import data_url, render, write_file
from crispen.screen import burst
from crispen.screen.flatten import flatten
from crispen.screen.geometry import UNIT_SQUARE, frame, homography, mapped, side_lengths

SIDES = ("photo", "shown")
BINS = 64
Shot = tuple[Path, Match]


@dataclass(frozen=True)
class Written:
    """`histograms` has the photo's and the picture's, for each of red, green and blue."""

    name: str
    outcomes: list[Outcome]
    histograms: np.ndarray
    preview: str


def _pair(shots: Sequence[Shot], reduction: int) -> tuple[np.ndarray, np.ndarray, dict[Path, str]]:
    """At the picture's size, or the photo's if that is less. Later shots take the first one's brightness."""
    (first, match), others = shots[0], [path for path, _ in shots[1:]]
    shown, (left, top, right, bottom) = view_file(match.picture), match.box
    extent = np.array([right - left, bottom - top])
    corners = mapped(UNIT_SQUARE * extent + np.array([left, top]), homography(frame(size_of(shown)), match.corners))
    seen = side_lengths(corners).sum() / (2 * extent.sum()) * reduction
    width, height = np.maximum(1, extent * min(1, seen) // reduction).astype(int).tolist()
    size = (width * reduction, height * reduction)
    photo, left_out = burst.merge(flatten(view_file(first), corners, size), [view_file(path) for path in others])
    why_not = {others[index]: why for index, why in left_out.items()}
    return reduced(photo, (width, height)), reduced(shown[top:bottom, left:right], size), why_not


def _write_pair(folder: Path, name: str, shots: Sequence[Shot], reduction: int) -> Written | list[Outcome]:
    try:
        *images, left_out = _pair(sorted(shots, key=lambda shot: -shot[1].likeness), reduction)
    except (CrispenError, cv2.error) as error:
        return [failure(path, error) for path, _ in shots]
    for side, pixels in zip(SIDES, images, strict=True):
        write_file(folder / side / name, encoded(pixels))
    outcomes = [
        Outcome(path, error=left_out[path])
        if path in left_out
        else Outcome(path, folder / "photo" / name, facts=_facts(match))
        for path, match in shots
    ]
    histograms = [[cv2.calcHist([image], [colour], None, [BINS], [0, 256]) for colour in range(3)] for image in images]
    shares = np.reshape(histograms, (2, 3, BINS)) / np.sum(histograms, 2).reshape(2, 3, 1)
    preview = (max(1, round(120 * images[0].shape[1] / images[0].shape[0])), 120)
    previews = np.hstack([cv2.resize(image, preview, interpolation=cv2.INTER_AREA) for image in images])
    return Written(name, outcomes, shares, data_url(encoded(previews, ".jpg"), "jpeg"))


def _facts(match: Match) -> dict[str, object]:
    return {"picture": str(match.picture), "corners": match.corners.round(2).tolist(), "box": list(match.box)}


def write_pair_set(folder: Path, shots: Sequence[Shot], failures: Sequence[Outcome], reduction: int) -> list[Outcome]:
    """One pair for each picture that was photographed. Returns what became of the shots."""
    groups: dict[Path, list[Shot]] = defaultdict(list)
    for shot in shots:
        groups[shot[1].picture].append(shot)
    names = {picture: f"{number:04}.png" for number, picture in enumerate(sorted(groups), 1)}
    before = read_manifest(folder)["pairs"] if (folder / MANIFEST).is_file() else []
    made = list(overlapped(lambda picture: _write_pair(folder, names[picture], groups[picture], reduction), names))
    written = [one for one in made if isinstance(one, Written)]
    outcomes = [outcome for one in made for outcome in (one.outcomes if isinstance(one, Written) else one)]
    for name in {Path(entry["name"]).name for entry in before} - {one.name for one in written}:
        for side in SIDES:
            (folder / side / name).unlink(missing_ok=True)
    entries = [{"name": one.name, "shots": [shot.row() for shot in one.outcomes if shot.output]} for one in written]
    write_file(folder / MANIFEST, json.dumps({"format": FORMAT, "scale": reduction, "pairs": entries}))
    histograms = np.mean([one.histograms for one in written], 0) if written else np.zeros((2, 3, BINS))
    page = render(
        "pairs.html",
        pairs=written,
        failures=[*failures, *(outcome for outcome in outcomes if outcome.error)],
        histograms=(histograms / max(histograms.max(), 1e-9)).transpose(1, 0, 2).round(3).tolist(),
    )
    write_file(folder / "report.html", page)
    return outcomes
