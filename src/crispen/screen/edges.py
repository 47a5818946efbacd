"""Move roughly placed sides onto the display's real edges."""

import cv2
import numpy as np

from crispen.images.resample import fitted, size_of
from crispen.screen.geometry import side_lengths, turns

SAMPLES = 96
STEPS = 12  # candidate offsets to each side of a line
REACH = 0.03  # of the screen's size


def crossings(lines: np.ndarray) -> np.ndarray:
    """Corners from four lines of two points each; corner i is where line i begins."""
    points = np.concatenate([lines, np.ones((4, 2, 1))], 2)
    equations = np.cross(points[:, 0], points[:, 1])
    meeting = np.cross(np.roll(equations, 1, 0), equations)
    return meeting[:, :2] / np.where(meeting[:, 2:] == 0, 1e-12, meeting[:, 2:])


def _best_line(photo: np.ndarray, start: np.ndarray, end: np.ndarray, step: float) -> np.ndarray:
    """Of the lines near this side, the one with a step in colour along most of its length."""
    direction = (end - start) / np.linalg.norm(end - start)
    outward = np.array([direction[1], -direction[0]])
    along, offsets = np.linspace(0.06, 0.94, SAMPLES), np.arange(-STEPS - 1, STEPS + 2)
    points = start + along[:, None, None] * (end - start) + offsets[:, None] * step * outward
    strip = cv2.remap(photo, (points - 0.5).astype(np.float32), None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    strip = cv2.blur(np.sqrt(strip.astype(np.float32) + 10), (1, 3))
    fall = strip[:, :-2] - strip[:, 2:]
    # A display is mostly brighter than its bezel, while the bezel's own outer edge mostly goes the other way.
    strength = np.sqrt(np.linalg.norm(fall, axis=2) * np.where(fall.sum(2) > 0, 1, 0.4))
    first, last = np.mgrid[-STEPS : STEPS + 0.1 : 0.5, -STEPS : STEPS + 0.1 : 0.5].reshape(2, -1, 1)
    columns = (first + (last - first) * along + STEPS).astype(np.float32)
    rows = np.broadcast_to(np.arange(SAMPLES, dtype=np.float32), columns.shape)
    scores = cv2.remap(strength.astype(np.float32), columns, rows.copy(), cv2.INTER_LINEAR).mean(1)
    best = np.argmax((scores - np.median(scores)) * np.exp(-(first**2 + last**2)[:, 0] / (2 * STEPS**2)))
    if scores[best] < 1.25 * np.median(scores) + 0.05:
        return np.array([start, end])
    return np.array([start + first[best] * step * outward, end + last[best] * step * outward])


def refine_corners(photo: np.ndarray, corners: np.ndarray) -> np.ndarray:
    """A wide search in a reduced copy, then a narrow one at full size."""
    step = REACH * float(np.sqrt(side_lengths(corners).prod() ** 0.5)) / STEPS
    for stride in (max(step, 0.4), max(step / 4, 0.25)):
        view = fitted(photo, round(max(photo.shape[:2]) / max(1, stride)))
        ratio = np.divide(size_of(view), size_of(photo))
        sides = zip(corners * ratio, np.roll(corners, -1, 0) * ratio, strict=True)
        moved = (
            crossings(np.array([_best_line(view, start, end, stride * ratio.mean()) for start, end in sides])) / ratio
        )
        corners = moved if (turns(moved) > 0).all() else corners
    return corners
