"""The `upscale` job."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np
import pyvips

from crispen.enlarge.planes import Fitted, bleed_under_alpha
from crispen.errors import UsageError
from crispen.images.formats import BMP, FORMATS, GIF, JPEG, PNG, Format, Shape
from crispen.images.header import Header
from crispen.images.metadata import rescaled
from crispen.images.picture import Picture, to_vips
from crispen.images.stream import streamed
from crispen.images.write import Result
from crispen.job import Details
from crispen.runtime.loading import experts_folder, load_model, model_identity
from crispen.runtime.model import Model
from crispen.runtime.tiling import SMALLEST_TILE, Advance, run_in_strips


@dataclass(frozen=True)
class Upscale:
    scale: float = 4
    model: str = "photo"
    device: str = "auto"
    name: ClassVar[str] = "upscale"
    needs_first: ClassVar[bool] = False

    def __post_init__(self) -> None:
        if not 1 <= self.scale <= 8:
            raise UsageError(f"the scale must be from 1 to 8, not {self.scale:g}")

    @property
    def label(self) -> str:
        return f"x{self.scale:g}"

    def load(self) -> Model:
        if folder := experts_folder(self.model):
            from crispen.enlarge.routing import Routed

            return Routed(folder, self.device)
        return load_model(self.model, self.name, self.device)

    def settings(self) -> dict[str, Any]:
        return {"job": self.name, "model": model_identity(self.model, self.name), "scale": float(self.scale)}

    def result_shape(self, shape: Shape) -> Shape:
        return replace(shape, width=int(shape.width * self.scale + 0.5), height=int(shape.height * self.scale + 0.5))

    def default_format(self, header: Header) -> Format:
        if header.kind in ("jpeg", "heic"):
            return JPEG
        own, shape = FORMATS[header.kind], self.result_shape(header.shape)
        too_few_colours = own is GIF and not shape.animated
        loses_alpha = own is BMP and header.alpha
        return PNG if too_few_colours or loses_alpha or own.objection(shape) else own

    @contextmanager
    def run(self, pictures: Sequence[Picture], advance: Advance) -> Iterator[tuple[Result, Details]]:
        (picture,) = pictures
        height, width, channels = picture.pages[0].shape
        shape, model, has_alpha = self.result_shape(Shape(width, height)), self.load(), channels in (2, 4)
        scale, passes = model.traits.scale, len(picture.pages) * (1 + has_alpha)

        with ExitStack() as streams:

            def enlarged(planes: np.ndarray) -> pyvips.Image:
                if max(width, height) < SMALLEST_TILE:  # a network takes an icon's pixels for noise, and shifts colours
                    advance(1 / passes)
                    return _resized(to_vips(planes), Shape(width * scale, height * scale))
                strips = run_in_strips(Fitted(model, planes), planes, lambda share: advance(share / passes))
                return streams.enter_context(
                    streamed(strips, width * scale, height * scale, planes.shape[2], planes.dtype)
                )

            def restored(page: np.ndarray) -> pyvips.Image:
                if not has_alpha:
                    return _resized(enlarged(page), shape)
                colour, alpha = page[..., :-1], page[..., -1:]
                opacity = _within_neighbours(enlarged(alpha), to_vips(alpha), scale)
                return _resized(enlarged(bleed_under_alpha(colour, alpha)), shape).bandjoin(_resized(opacity, shape))

            metadata = rescaled(
                picture.metadata, (shape.width, shape.height), (shape.width / width, shape.height / height)
            )
            yield Result([restored(page) for page in picture.pages], metadata), Details()


def _within_neighbours(enlarged: pyvips.Image, alpha: pyvips.Image, scale: int) -> pyvips.Image:
    """Keep each value between those of the nearest input pixels, so that clear and opaque areas stay exactly so."""
    padded = alpha.embed(1, 1, alpha.width + 2, alpha.height + 2, extend="copy")
    least, most = (padded.rank(3, 3, rank).crop(1, 1, alpha.width, alpha.height).zoom(scale, scale) for rank in (0, 8))
    return enlarged.maxpair(least).minpair(most)


def _resized(image: pyvips.Image, shape: Shape) -> pyvips.Image:
    across, down = shape.width / image.width, shape.height / image.height
    if across == down == 1:
        return image
    if max(across, down) <= 1:
        return image.resize(across, vscale=down, gap=0)
    # `resize` enlarges about a pixel's corner, which would shift the picture.
    offsets = {"idx": 0.5, "idy": 0.5, "odx": -0.5, "ody": -0.5, "oarea": [0, 0, shape.width, shape.height]}
    bicubic = pyvips.Interpolate.new("bicubic")
    return image.affine([across, 0, 0, down], interpolate=bicubic, extend="copy", premultiplied=True, **offsets)
