"""Which picture a photo shows, and where."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from crispen.errors import CrispenError
from crispen.images.resample import fitted, size_of
from crispen.images.view import view_file
from crispen.screen.flatten import flatten
from crispen.screen.geometry import frame, homography, mapped, side_lengths
from crispen.screen.matching import Features, features, locate

VOTERS = 1000
CANDIDATES = 4
CHECK_SIDE = 512
LEAST_LIKENESS = 0.6
LEAST_GAIN = 0.005  # in likeness; for less than this, corners in blank areas only drift
LEAST_COVERED = 0.1
LEAST_SHARED = 0.5  # of the picture or of the photo


@dataclass(frozen=True)
class Sketch:
    """What is kept in memory of a picture."""

    path: Path
    features: Features
    grey: np.ndarray


@dataclass(frozen=True)
class Match:
    """`corners` are the whole picture's, in the photo. `box` is the part that the photo covers, in the picture."""

    picture: Path
    corners: np.ndarray
    box: tuple[int, int, int, int]
    likeness: float


def sketch(path: Path) -> Sketch:
    pixels = view_file(path)
    return Sketch(path, features(pixels), cv2.cvtColor(fitted(pixels, CHECK_SIDE), cv2.COLOR_RGB2GRAY))


def covered_box(size: tuple[int, int], corners: np.ndarray, photo: tuple[int, int]) -> tuple[int, int, int, int] | None:
    """A large rectangle of the picture that lies wholly in the photo: sides move in while that gains most."""
    matrix, box = homography(frame(size), corners), np.array([0, 0, *size])
    moves = np.diag([1, 1, -1, -1]) * max(1, max(size) // 200)

    def in_view(box: np.ndarray) -> np.ndarray:
        return mapped(box[[[0, 1], [2, 1], [2, 3], [0, 3]]], matrix)

    def overhang(box: np.ndarray) -> float:
        points = in_view(box)
        return float(np.maximum(-points, points - photo).clip(0).sum())

    while overhang(box) > 1:
        box = min(box + moves, key=overhang)
        if min(box[2:] - box[:2]) < 1 or np.prod(box[2:] - box[:2]) < LEAST_COVERED * np.prod(size):
            return None
    # A fit to a template's title alone can swing all the rest out of view, where nothing would contradict it.
    in_photo = cv2.contourArea(in_view(box).astype(np.float32)) / np.prod(photo)
    if max(np.prod(box[2:] - box[:2]) / np.prod(size), in_photo) < LEAST_SHARED:
        return None
    left, top, right, bottom = box.tolist()
    return left, top, right, bottom


def _detail(grey: np.ndarray) -> np.ndarray:
    """Edges, with exposure, shading and local contrast taken out."""
    x = grey.astype(np.float32)
    x = cv2.GaussianBlur(x, (0, 0), 1.2) - cv2.GaussianBlur(x, (0, 0), 5)
    return x / np.sqrt(cv2.GaussianBlur(x * x, (0, 0), 12) + 0.3 * (x * x).mean() + 1e-3)


def _checked(picture: Sketch, photo: np.ndarray, corners: np.ndarray) -> Match | None:
    """Features agree on slides with one template too, so compare the pixels; and let them refine the fit."""
    size, small = picture.features.size, size_of(picture.grey)
    if side_lengths(corners).min() < 16 or (box := covered_box(size, corners, size_of(photo))) is None:
        return None
    left, top, right, bottom = (np.multiply(box, np.tile(np.divide(small, size), 2))).astype(int)
    inside = np.zeros_like(picture.grey)
    inside[top + 6 : bottom - 6, left + 6 : right - 6] = 1
    shown, flat = _detail(picture.grey), _detail(cv2.cvtColor(flatten(photo, corners, small), cv2.COLOR_RGB2GRAY))
    with suppress(cv2.error):  # it does not converge on another picture
        until = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 8, 1e-4)
        likeness, bend = cv2.findTransformECC(
            shown, flat, np.eye(3, dtype=np.float32), cv2.MOTION_HOMOGRAPHY, until, inside, 1
        )
        if likeness > cv2.computeECC(shown, flat, inside) + LEAST_GAIN:
            corners = mapped(mapped(frame(small) - 0.5, bend) + 0.5, homography(frame(small), corners))
        return Match(picture.path, corners, covered_box(size, corners, size_of(photo)) or box, float(likeness))
    return None


class Matcher:
    """One index over all the pictures' features picks a few candidates, so the work does not grow as a square."""

    def __init__(self, pictures: Sequence[Sketch]) -> None:
        voters = [picture.features.descriptors[:VOTERS] for picture in pictures]
        self.pictures, self.owners = pictures, np.repeat(np.arange(len(voters)), [len(part) for part in voters])
        if len(self.owners) < 2:
            raise CrispenError("none of the pictures has any detail to align a photo by")
        self.voters = np.concatenate(voters).astype(np.float32)  # the index refers to it, and must not outlive it
        cv2.setRNGSeed(0)
        self.index = cv2.flann.Index(self.voters, {"algorithm": 1, "trees": 4})

    def _candidates(self, seen: Features) -> list[Sketch]:
        nearest, distances = self.index.knnSearch(seen.descriptors.astype(np.float32), 2, params={"checks": 32})
        weights = 1.02 - distances[:, 0] / np.maximum(distances[:, 1], 1)
        votes = np.bincount(self.owners[nearest[:, 0]], weights**3, len(self.pictures))
        ranked = np.argsort(-votes)[:CANDIDATES]
        return [self.pictures[index] for index in ranked if votes[index] > votes.max() / 5]

    def match(self, path: Path) -> Match:
        photo = view_file(path)
        if not len((seen := features(photo)).points):
            raise CrispenError("it has no detail to align it by")
        located = [(picture, locate(picture.features, seen)) for picture in self._candidates(seen)]
        checked = [_checked(picture, photo, corners) for picture, corners in located if corners is not None]
        best = max(filter(None, checked), key=lambda match: match.likeness, default=None)
        if best is None:
            raise CrispenError("it lines up with none of the pictures, or shows too little of one")
        if best.likeness < LEAST_LIKENESS:
            raise CrispenError(f"it is nearest to {best.picture.name}, but too blurred or different to make a pair")
        return best
