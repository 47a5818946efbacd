"""Where a flat picture lies in a photo of it, by SIFT and RANSAC."""

from dataclasses import dataclass

import cv2
import numpy as np

from crispen.images.resample import Size, fitted, size_of
from crispen.screen.geometry import frame, mapped, turns

MATCH_SIDE = 960
LEAST_MATCHES = 12
RATIO = 0.8


def grey_view(pixels: np.ndarray) -> np.ndarray:
    grey = cv2.cvtColor(fitted(pixels, MATCH_SIDE), cv2.COLOR_RGB2GRAY)
    size = np.ceil(np.multiply(size_of(grey), min(1, MATCH_SIDE / max(grey.shape)))).astype(int)
    return cv2.resize(grey, size, interpolation=cv2.INTER_AREA)


@dataclass(frozen=True)
class Features:
    """`points` are in the full picture's pixels, and `step` of those make one pixel of the view that they came from."""

    size: Size
    step: float
    points: np.ndarray
    descriptors: np.ndarray


def features(pixels: np.ndarray) -> Features:
    """Strongest first. The low threshold finds some in dim and washed-out photos too."""
    view, sift = grey_view(pixels), cv2.SIFT.create(3000, contrastThreshold=0.015, enable_precise_upscale=True)
    found, descriptors = sift.detectAndCompute(view, None)
    order, steps = np.argsort([-point.response for point in found]), np.divide(size_of(pixels), size_of(view))
    points = (np.reshape([point.pt for point in found], (-1, 2)) + 0.5) * steps
    descriptors = descriptors if found else np.empty((0, 128))
    return Features(size_of(pixels), float(steps.max()), points[order], descriptors[order].astype(np.uint8))


def locate(flat: Features, photo: Features) -> np.ndarray | None:
    """The flat picture's corners in the photo."""
    if min(len(flat.points), len(photo.points)) < LEAST_MATCHES:
        return None
    here, there = (side.descriptors.astype(np.float32) for side in (flat, photo))
    nearest = cv2.BFMatcher().knnMatch(here, there, 2)
    matches = np.array([(one.queryIdx, one.trainIdx) for one, two in nearest if one.distance < RATIO * two.distance])
    if len(matches) < LEAST_MATCHES:
        return None
    points = flat.points[matches[:, 0]], photo.points[matches[:, 1]]
    matrix, agreeing = cv2.findHomography(*points, cv2.RANSAC, 2 * photo.step, maxIters=10_000)
    if matrix is None or agreeing.sum() < LEAST_MATCHES:
        return None
    corners = mapped(frame(flat.size), matrix)
    return corners if (turns(corners) > 0).all() else None
