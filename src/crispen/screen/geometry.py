"""Corners: whether they make a screen, what shape it has, and how large its picture should be."""

import re

import cv2
import numpy as np

from crispen.errors import UsageError
from crispen.images.resample import Size

UNIT_SQUARE = np.array([[0, 0], [1, 0], [1, 1], [0, 1]], float)
USUAL_SHAPES = (16 / 9, 16 / 10, 4 / 3, 3 / 2, 5 / 4, 19.5 / 9, 20 / 9, 64 / 27, 32 / 9)
SNAP = 0.025
LONG_SIDES = (1920, 2560, 3200, 3840)
MOST_ENLARGEMENT = 4
TRUE_DETAIL = 0.7  # of a Bayer photo's nominal resolution


def frame(size: Size) -> np.ndarray:
    return UNIT_SQUARE * size


def homography(source: np.ndarray, target: np.ndarray) -> np.ndarray:
    return cv2.getPerspectiveTransform(source.astype(np.float32), target.astype(np.float32))


def mapped(points: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    return cv2.perspectiveTransform(points[None].astype(float), matrix)[0]


def side_lengths(corners: np.ndarray) -> np.ndarray:
    """Top, right, bottom, left."""
    return np.linalg.norm(np.roll(corners, -1, 0) - corners, axis=1)


def turns(corners: np.ndarray) -> np.ndarray:
    """The cross product at each corner: all positive if they run clockwise round a convex shape."""
    sides = np.roll(corners, -1, 0) - corners
    following = np.roll(sides, -1, 0)
    return sides[:, 0] * following[:, 1] - sides[:, 1] * following[:, 0]


def checked_corners(values: object) -> np.ndarray:
    """Anticlockwise corners are allowed, and mirror the result."""
    try:
        corners = np.array(values, float).reshape(4, 2)
    except (TypeError, ValueError):
        raise UsageError("the corners must be eight numbers: X1,Y1,X2,Y2,X3,Y3,X4,Y4") from None
    if not (abs(corners) < 1e6).all():
        raise UsageError("the corners must be pixel positions in or near the photo")
    if not ((turns(corners) > 0).all() or (turns(corners) < 0).all()):
        raise UsageError(
            "the corners must go round the screen in order: top-left, top-right, bottom-right, bottom-left"
        )
    if side_lengths(corners).min() < 2:
        raise UsageError("the corners are under 2 pixels apart; give them in pixels, not as fractions of the photo")
    return corners


def parse_corners(text: str | None) -> np.ndarray | None:
    return None if text is None else checked_corners(re.findall(r"[^\s,;()\[\]]+", text))


def parse_size(text: str | None) -> Size | None:
    if text is None:
        return None
    if not (match := re.fullmatch(r"\s*(\d{1,9})\s*[xX×]\s*(\d{1,9})\s*", text)):
        raise UsageError(f"the size must be WIDTHxHEIGHT, such as 1920x1080, not {text}")
    return int(match[1]), int(match[2])


def share_inside(corners: np.ndarray, photo: Size) -> float:
    hull = cv2.convexHull(corners.astype(np.float32))
    return cv2.intersectConvexConvex(hull, frame(photo).astype(np.float32))[0] / cv2.contourArea(hull)


def true_aspect(corners: np.ndarray, photo: Size) -> float:
    """Width over height of the rectangle that the corners are a view of.

    The focal length is the one that makes its sides perpendicular. Where the view hardly shows it
    (head-on, or tilted about one axis), a phone's usual lens is assumed.
    """
    diagonal = np.hypot(*photo)
    across, down = homography(UNIT_SQUARE, (corners - np.divide(photo, 2)) / diagonal).T[:2]
    focals = np.geomspace(0.25, 6, 400)
    lengths = [np.hypot(np.linalg.norm(axis[:2]), focals * axis[2]) for axis in (across, down)]
    cosines = (across[:2] @ down[:2] + focals**2 * across[2] * down[2]) / (lengths[0] * lengths[1])
    best = np.argmin((cosines / 0.01) ** 2 + (np.log(focals / 0.68) / 0.4) ** 2)
    return float(lengths[0][best] / lengths[1][best])


def snapped(aspect: float) -> float:
    shapes = np.array([*USUAL_SHAPES, *(1 / shape for shape in USUAL_SHAPES)])
    gaps = abs(np.log(shapes / aspect))
    return float(shapes[gaps.argmin()]) if gaps.min() < SNAP else aspect


def default_size(corners: np.ndarray, photo: Size) -> Size:
    """The smallest usual size that keeps the detail at the screen's nearest edge, enlarged at most four times."""
    aspect, sides = snapped(true_aspect(corners, photo)), side_lengths(corners)
    unit = np.array([aspect, 1]) / max(aspect, 1)
    seen = max(sides[::2].max() / unit[0], sides[1::2].max() / unit[1])
    long_side = min(
        next((side for side in LONG_SIDES if side >= TRUE_DETAIL * seen), LONG_SIDES[-1]), MOST_ENLARGEMENT * seen
    )
    return max(1, round(long_side * unit[0])), max(1, round(long_side * unit[1]))


def fitting_in(size: Size, photo: Size) -> Size:
    """The largest size of the photo's shape within `size`, or `size` itself if that is nearly the shape."""
    ratios = np.divide(size, photo)
    width, height = np.maximum(1, np.round(ratios.min() * np.array(photo))).astype(int).tolist()
    return size if ratios.max() < (1 + SNAP) * ratios.min() else (width, height)
