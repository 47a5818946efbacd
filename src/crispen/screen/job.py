"""The `screen` job."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np

from crispen.errors import CrispenError, UsageError
from crispen.images.formats import MOST_PIXELS_OUT, PNG, TIFF, Format, Shape
from crispen.images.header import Header
from crispen.images.picture import Metadata, Picture, to_vips
from crispen.images.record import record_in
from crispen.images.resample import Size, reduced, size_of
from crispen.images.view import colour_profile, plain_rgb, srgb_pixels
from crispen.images.write import Result
from crispen.job import Details
from crispen.runtime.loading import load_model, model_identity
from crispen.runtime.model import Model
from crispen.runtime.tiling import Advance, run_in_strips
from crispen.screen import burst, geometry
from crispen.screen.evidence import camera_evidence, is_askew, is_rendered
from crispen.screen.find import find_screen
from crispen.screen.flatten import blank_unseen, flatten
from crispen.screen.tone import correct_tone

LONGEST_SIDE = 32_000  # OpenCV warps with 16-bit coordinates


@dataclass(frozen=True)
class Flattened:
    pixels: np.ndarray
    corners: np.ndarray | None
    photo_size: Size
    rendered: bool
    details: Details


@dataclass(frozen=True)
class RestoreScreen:
    """Several pictures given to one run are a burst."""

    corners: Sequence[Any] | np.ndarray | None = None
    crop: bool = True
    size: Size | None = None
    tone: float = 1
    model: str = "screen"
    device: str = "auto"
    name: ClassVar[str] = "screen"
    label: ClassVar[str] = "screen"

    def __post_init__(self) -> None:
        if self.corners is not None and not self.crop:
            raise UsageError("give either corners or no crop, not both")
        self._given_corners()
        if not 0 <= self.tone <= 1:
            raise UsageError(f"the tone must be from 0 to 1, not {self.tone:g}")
        if self.size is not None:
            if len(self.size) != 2 or not all(
                isinstance(side, int | np.integer) and 1 <= side <= LONGEST_SIDE for side in self.size
            ):
                raise UsageError(f"the size must be a width and a height from 1 to {LONGEST_SIDE:,} pixels")
            Shape(*self.size).check_limit(MOST_PIXELS_OUT, "a size of")

    def _given_corners(self) -> np.ndarray | None:
        return None if self.corners is None else geometry.checked_corners(self.corners)

    @property
    def needs_first(self) -> bool:
        return self.corners is not None

    def load(self) -> Model:
        model = load_model(self.model, self.name, self.device)
        if model.traits.scale > 1 and self.tone != 1:
            raise UsageError(f"{self.model} enlarges and has no separate tone stage, so the tone must be 1")
        return model

    def settings(self) -> dict[str, Any]:
        corners, size = self._given_corners(), self.size and [int(side) for side in self.size]
        crop = self.crop if corners is None else corners.tolist()
        return {
            "job": self.name,
            "model": model_identity(self.model, self.name),
            "crop": crop,
            "size": size,
            "tone": float(self.tone),
        }

    def result_shape(self, shape: Shape) -> Shape:
        size, corners = (shape.width, shape.height), self._given_corners()
        if max(size) > LONGEST_SIDE:
            raise CrispenError(f"a photo of a screen can be at most {LONGEST_SIDE:,} pixels a side, not {shape}")
        if corners is not None and geometry.share_inside(corners, size) < 0.05:
            raise CrispenError(f"the corners lie outside the photo, which is {shape}")
        width, height = self._size(corners, size)
        return replace(shape, width=width, height=height)

    def default_format(self, header: Header) -> Format:
        return TIFF if header.shape.pages > 1 and not header.shape.animated else PNG

    def _size(self, corners: np.ndarray | None, photo: Size) -> Size:
        if self.size:
            return int(self.size[0]), int(self.size[1])
        return photo if corners is None else geometry.default_size(corners, photo)

    def _flattened(self, picture: Picture, page: int = 0) -> Flattened:
        photo, corners, note = plain_rgb(picture.pages[page]), self._given_corners(), None
        is_result = (record_in(picture.metadata.get("xmp-data", b"")) or {}).get("job") == self.name
        if rendered := corners is None and (is_result or is_rendered(photo)):
            note = "it is a screenshot already, so there was nothing to crop or clean"
        elif self.crop and corners is None:
            corners, note = find_screen(photo)
        size = self._size(corners, size_of(photo))
        if corners is None and self.crop:  # the size was meant for a screen, and the whole photo has another shape
            size = geometry.fitting_in(size, size_of(photo))
        pixels = flatten(photo, geometry.frame(size_of(photo)) if corners is None else corners, size)
        facts = {"corners": None if corners is None else corners.round(2).tolist()}
        return Flattened(pixels, corners, size_of(photo), rendered, Details(facts, note))

    def _merged(self, pictures: Sequence[Picture]) -> tuple[Flattened, Picture]:
        """Built on the first sharp photo that at least half agree with, or else on the one that most do."""
        photos, attempts = [plain_rgb(picture.pages[0]) for picture in pictures], []
        for first in [0] if self.needs_first else burst.leaders(photos)[: len(photos) // 2 + 1]:
            flat, others = self._flattened(pictures[first]), [index for index in range(len(photos)) if index != first]
            pixels, left_out = burst.merge(flat.pixels, [photos[index] for index in others])
            details = replace(flat.details, left_out={others[index]: why for index, why in left_out.items()})
            attempts.append((replace(flat, pixels=pixels, details=details), pictures[first]))
            if sum(why != burst.BLURRED for why in left_out.values()) <= len(photos) / 2:
                return attempts[-1]
        return min(attempts, key=lambda attempt: len(attempt[0].details.left_out))

    def cleaned(self, flat: np.ndarray, advance: Advance, is_photo: bool | None = None) -> np.ndarray:
        """Only a photo's tone is corrected. If it is not known to be one or not, the pixels decide."""
        if (model := self.load()).traits.scale > 1:
            return _from_reduced(model, flat, advance)
        result = np.concatenate(list(run_in_strips(model, flat, advance)))
        evidence = camera_evidence(flat, result) if is_photo is None else is_photo
        return correct_tone(result, self.tone * evidence, self.model)

    def _restored(self, flat: Flattened, profile: bytes | None, advance: Advance) -> np.ndarray:
        pixels = srgb_pixels(flat.pixels, profile)
        if flat.rendered and min(np.divide(flat.photo_size, size_of(pixels))) >= 1:
            advance(1)
            return pixels
        result = self.cleaned(pixels, advance, False if flat.rendered else is_askew(flat.corners) or None)
        if flat.corners is not None:
            blank_unseen(result, flat.corners, flat.photo_size)
        return result

    @contextmanager
    def run(self, pictures: Sequence[Picture], advance: Advance) -> Iterator[tuple[Result, Details]]:
        if len(pictures) > 1:
            flat, picture = self._merged(pictures)
            flats = [flat]
        else:  # every page is cropped as the first is, so that they stay one size
            flat = self._flattened(picture := pictures[0])
            alike = replace(self, corners=flat.corners, crop=flat.corners is not None, size=size_of(flat.pixels))
            flats = [flat, *(alike._flattened(picture, page) for page in range(1, len(picture.pages)))]
        profile = colour_profile(picture)
        pages = [to_vips(self._restored(page, profile, lambda share: advance(share / len(flats)))) for page in flats]
        if self.size:
            pages = [page.gravity("centre", *map(int, self.size)) for page in pages]
        # Like a screenshot, the result says nothing of where, when or with what it was taken.
        timing = {name: entry for name, entry in picture.metadata.fields.items() if name in ("delay", "loop")}
        yield Result(pages, Metadata(timing)), flat.details


def _from_reduced(model: Model, pixels: np.ndarray, advance: Advance) -> np.ndarray:
    """The camera-screen paper's way: one network enlarges a small flattened photo, and corrects its tone too."""
    (width, height), scale = size_of(pixels), model.traits.scale
    whole = np.pad(pixels, ((0, -height % scale), (0, -width % scale), (0, 0)), "edge")
    small = reduced(whole, (whole.shape[1] // scale, whole.shape[0] // scale))
    return np.concatenate(list(run_in_strips(model, small, advance)))[:height, :width]
