"""Find the display in a photo, or decide to leave the photo whole."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from crispen.images.resample import fitted, size_of
from crispen.runtime.loading import load_stage
from crispen.runtime.model import checked, to_batch
from crispen.screen.edges import crossings, refine_corners
from crispen.screen.flatten import warped
from crispen.screen.geometry import UNIT_SQUARE, homography, mapped, side_lengths, turns

GRID = 320
CLOSE_UP = 0.96
LEVELS = (0.5, 0.7, 0.85, 0.93, 0.97)
LEAST_FIT = 0.94
MOST_DOUBT = 0.12
NO_EDGES = "no screen edge is in view, so it was not cropped"
UNSURE = "the screen's edges are uncertain, so it was not cropped; --corners sets them"


@dataclass(frozen=True)
class Sighting:
    """`fit` is the overlap of the corners with the network's mask; `doubt`, how much else might be screen."""

    corners: np.ndarray
    fit: float
    doubt: float

    @property
    def is_sure(self) -> bool:
        return self.fit > LEAST_FIT and self.doubt < MOST_DOUBT


def _chances(view: np.ndarray) -> np.ndarray:
    """For each cell of a square grid over the view, the chance that it is on the display."""
    stage = load_stage("screen-finder")
    side = stage.inputs[0].shape[-1]
    small = cv2.resize(view, (side, side), interpolation=cv2.INTER_AREA)
    plain, mirrored = (checked(stage(to_batch(pixels)))[0, 0] for pixels in (small, small[:, ::-1]))
    return 1 / (1 + np.exp(-cv2.resize(plain + mirrored[:, ::-1], (GRID, GRID)).clip(-40, 40) / 2))


def _upright(corners: np.ndarray) -> np.ndarray:
    """Clockwise, beginning with the side that runs most nearly left to right."""
    corners = corners if turns(corners).sum() > 0 else corners[::-1]
    return np.roll(corners, -int(np.argmax((np.roll(corners, -1, 0) - corners)[:, 0] / side_lengths(corners))), 0)


def _straightened(corners: np.ndarray, outline: np.ndarray) -> np.ndarray:
    """Fit each side to the outline beside it, leaving out rounded corners and the photo's own border."""
    outline = outline[((outline > 1) & (outline < GRID - 1)).all(1)]
    lines: list[tuple[np.ndarray, np.ndarray]] = []
    for start, end in zip(corners, np.roll(corners, -1, 0), strict=True):
        length = np.linalg.norm(end - start)
        direction = (end - start) / length
        along, across = (outline - start) @ direction / length, (outline - start) @ [direction[1], -direction[0]]
        near = outline[(abs(along - 0.5) < 0.42) & (abs(across) < 3 + 0.06 * side_lengths(corners).min())]
        if len(near) > 0.25 * length:
            direction, start = cv2.fitLine(near.astype(np.float32), cv2.DIST_HUBER, 0, 0.01, 0.01).reshape(2, 2)
            start = start + 0.5 * np.sign(direction @ (end - corners[len(lines)])) * np.array(
                [direction[1], -direction[0]]
            )
        lines.append((start, start + direction))
    return crossings(np.array(lines))


def _sight_at(level: float, chances: np.ndarray, size: tuple[int, int]) -> Sighting | None:
    outlines = cv2.findContours((chances > level).astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0]
    outline = max(outlines, key=cv2.contourArea, default=None)
    if outline is None or cv2.contourArea(outline) < 100 or len(hull := cv2.convexHull(outline)) < 4:
        return None
    rough = cv2.approxPolyN(hull.astype(np.float32), 4).reshape(-1, 2) + 0.5
    corners = _straightened(rough if turns(rough).sum() > 0 else rough[::-1], outline[:, 0] + 0.5)
    if not ((abs(corners) < 2 * GRID).all() and (turns(corners) > 0).all()):
        return None
    inside, blob = np.zeros((2, GRID, GRID), np.uint8)
    cv2.fillConvexPoly(inside, np.round((corners - 0.5) * 16).astype(np.int32), 1, shift=4)
    cv2.drawContours(blob, [outline], 0, 1, cv2.FILLED)
    outside = cv2.dilate(inside, np.ones((7, 7))) == 0
    fit, doubt = (inside & blob).sum() / (inside | blob).sum(), chances[outside].sum() / max(1, inside.sum())
    return Sighting(_upright(corners * size / GRID), float(fit), float(doubt))


def _has_bezel(view: np.ndarray, corners: np.ndarray) -> bool:
    """Whether a darker, plain band lies outside each side. A dark toolbar is not plain: it has icons and text."""
    around = mapped((UNIT_SQUARE - 0.5) * 1.2 + 0.5, homography(UNIT_SQUARE, corners))
    flat = warped(view, around, (240, 240), cv2.INTER_LINEAR).max(2) + 10.0
    for side in (np.rot90(flat, turn)[:, 20:-20] for turn in range(4)):
        darker = side[9] < 0.8 * side[26]
        marked = abs(np.diff(side[6:16])).max(0) > 25
        if darker.mean() < 0.4 or marked.mean() > 0.2:
            return False
    return True


def _sight(chances: np.ndarray, view: np.ndarray) -> Sighting | None:
    """The mask often spills onto furniture. Its surest part may be a clean quadrilateral, which a bezel confirms."""
    plain = _sight_at(0.5, chances, size_of(view))
    if plain and plain.is_sure:
        return plain
    for level in LEVELS:
        sighting = _sight_at(level, chances, size_of(view))
        if sighting and sighting.fit > LEAST_FIT and _has_bezel(view, sighting.corners):
            return replace(sighting, doubt=0)
    return plain


def _sides_in_view(corners: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    middles = (corners + np.roll(corners, -1, 0)) / 2 / size
    return abs(middles - 0.5).max(1) < 0.495


def _completed(corners: np.ndarray, unseen: int) -> np.ndarray:
    """The photo's border in place of a side would shear the result. Lay it along the opposite side, losing nothing."""
    lines = np.stack([corners, np.roll(corners, -1, 0)], 1)
    start, end = lines[(unseen + 2) % 4]
    outermost = max(lines[unseen], key=lambda corner: abs(np.linalg.det([end - start, corner - start])))
    lines[unseen] = outermost, outermost + start - end
    return completed if (turns(completed := crossings(lines)) > 0).all() else corners


def _look_closer(view: np.ndarray, sighting: Sighting) -> Sighting:
    """A small screen is only a few cells across, so look again at its neighbourhood."""
    reach, extent = 0.35 * np.ptp(sighting.corners, axis=0), np.array(size_of(view))
    start = (sighting.corners.min(0) - reach).clip(0, extent - 1).astype(int)
    stop = (sighting.corners.max(0) + reach).clip(start + 1, extent).astype(int)
    if np.prod((stop - start) / extent) > 0.8:
        return sighting
    part = view[start[1] : stop[1], start[0] : stop[0]]
    closer = _sight(_chances(part), part)
    if closer and side_lengths(closer.corners).sum() > 1.05 * side_lengths(sighting.corners).sum():
        return sighting  # without the room round it, the whole neighbourhood can pass for a close-up
    if closer is None or closer.fit - closer.doubt < sighting.fit - sighting.doubt - 0.05:
        return sighting
    return Sighting(closer.corners + start, closer.fit, closer.doubt)


def find_screen(photo: np.ndarray) -> tuple[np.ndarray | None, str | None]:
    """The corners, or why there are none. Cutting content off is worse than not cropping."""
    view = fitted(photo, 640)
    chances = _chances(view)
    if (chances > 0.5).mean() > CLOSE_UP:
        return None, NO_EDGES
    sighting = _sight(chances, view)
    sighting = sighting and _look_closer(view, sighting)
    if sighting is None or not sighting.is_sure:
        return None, UNSURE
    if (seen := _sides_in_view(sighting.corners, size_of(view))).sum() < 3:  # fewer dark strips may be toolbars
        return None, UNSURE
    corners = refine_corners(photo, sighting.corners * size_of(photo) / size_of(view))
    return corners if seen.all() else _completed(corners, int(seen.argmin())), None
