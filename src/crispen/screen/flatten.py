"""Warp the screen's part of a photo into a rectangle, without making new moiré."""

import cv2
import numpy as np

from crispen.images.resample import Size, reduced, size_of
from crispen.screen.geometry import frame, homography, mapped


def warped(photo: np.ndarray, corners: np.ndarray, size: Size, method: int = cv2.INTER_CUBIC) -> np.ndarray:
    # OpenCV puts (0, 0) at the first pixel's centre, and we at its outer corner.
    matrix = homography(frame(size) - 0.5, corners - 0.5)
    return cv2.warpPerspective(
        photo, matrix, size, flags=method | cv2.WARP_INVERSE_MAP, borderMode=cv2.BORDER_REPLICATE
    )


def flatten(photo: np.ndarray, corners: np.ndarray, size: Size) -> np.ndarray:
    """First reduce the photo until the result samples it no more than once a pixel, then warp."""
    extent = np.array(size_of(photo))
    start = np.floor(corners.min(0) - 8).clip(0, extent - 1).astype(int)
    stop = np.ceil(corners.max(0) + 8).clip(start + 1, extent).astype(int)
    part, corners = photo[start[1] : stop[1], start[0] : stop[0]], corners - start
    centre, *neighbours = mapped(
        np.divide(size, 2) + np.array([[0, 0], [1, 0], [0, 1]]), homography(frame(size), corners)
    )
    strides = np.linalg.norm(neighbours - centre, axis=0)
    width, height = np.maximum(1, np.round((stop - start) / np.where(strides > 1.1, strides, 1))).astype(int).tolist()
    part, corners = reduced(part, (width, height)), corners * (width, height) / (stop - start)
    return part if size == (width, height) and np.allclose(corners, frame(size)) else warped(part, corners, size)


def blank_unseen(flat: np.ndarray, corners: np.ndarray, photo: Size) -> None:
    """Blacken what lay outside the photo, where the warp has only smeared its edge."""
    if (corners < -2).any() or (corners > np.add(photo, 2)).any():
        seen = np.pad(np.ones((photo[1] + 4, photo[0] + 4), np.uint8), 1)
        flat[warped(seen, corners + 3, size_of(flat), cv2.INTER_NEAREST) == 0] = 0
