"""The Python interface: one call a job, which returns the kind of thing that it was given."""

import os
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from crispen.batch.plan import Destination, make_plan
from crispen.batch.run import Runner
from crispen.enlarge.job import Upscale
from crispen.errors import CrispenError, UsageError
from crispen.images.formats import MOST_PIXELS_IN, MOST_PIXELS_OUT, Shape
from crispen.images.header import read_header
from crispen.images.picture import PROFILE, Picture, from_pillow, to_array, to_pillow
from crispen.images.read import read_picture
from crispen.job import Job
from crispen.runtime.tiling import ignore_progress

type PathLike = str | os.PathLike[str]
type ImageLike = PathLike | Image.Image | np.ndarray


def upscale(
    image: ImageLike,
    scale: float = 4,
    *,
    model: PathLike = "photo",
    device: str = "auto",
    output: PathLike | None = None,
    overwrite: bool = False,
) -> Any:
    """Enlarge `image` by `scale`, from 1 to 8.

    An array (grey, RGB or either with alpha; uint8, uint16, or float from 0 to 1) gives an array of its type.
    A PIL image or a path gives a PIL image. With `output`, a file is written as the command would write it,
    with every page, 16 bits and metadata, and its path is returned.
    """
    return _call(Upscale(scale, os.fspath(model), device), [image], output, overwrite)


def restore_screen(
    image: ImageLike | Sequence[ImageLike],
    *,
    corners: Sequence[Any] | np.ndarray | None = None,
    crop: bool = True,
    size: tuple[int, int] | None = None,
    tone: float = 1,
    model: PathLike = "screen",
    device: str = "auto",
    output: PathLike | None = None,
    overwrite: bool = False,
) -> Any:
    """Turn a photo of a screen, or a list of photos of one screen, into what it showed, in sRGB.

    `corners` are four (x, y), from the top-left clockwise; without them the screen is looked for, unless
    `crop` is false. `size` is (width, height), and `tone` how much colour correction to apply, from 0 to 1.
    Inputs, results and `output` are as for `upscale`.
    """
    from crispen.screen.job import RestoreScreen

    images = list(image) if isinstance(image, list | tuple) else [image]
    return _call(RestoreScreen(corners, crop, size, tone, os.fspath(model), device), images, output, overwrite)


def inspect(image: ImageLike, *, method: str = "blur", clusters: PathLike | None = None) -> dict[str, Any]:
    """The image's `kernel` (a 33×33 array), `noise`, `cluster`, and `blur` in words."""
    from crispen.sensor.job import Inspect

    job = Inspect(method, None if clusters is None else Path(clusters))
    facts = job.details(_picture(image, job)).facts
    return facts | {"kernel": np.array(facts["kernel"])}


def _call(job: Job, images: list[Any], output: PathLike | None, overwrite: bool) -> Any:
    if not images:
        raise UsageError("the list of photos is empty")
    job.load()
    if output is not None:
        return _write(job, images, Destination(Path(output), overwrite=overwrite, burst=len(images) > 1))
    with job.run([_picture(image, job) for image in images], ignore_progress) as (result, details):
        for index, why in details.left_out.items():
            warnings.warn(f"photo {index} was left out: {why}", stacklevel=3)
        if isinstance(images[0], np.ndarray):
            return _like(to_array(result.pages[0]), images[0])
        restored = to_pillow(result.pages[0], result.metadata.get(PROFILE))
    restored.info.update(details.facts.items())
    return restored


def _write(job: Job, images: list[Any], destination: Destination) -> Path | None:
    if not all(isinstance(image, str | os.PathLike) and not Path(image).is_dir() for image in images):
        raise UsageError("with an output, the image must be the path of a file")
    outcomes = list(Runner(make_plan([Path(image) for image in images], job, destination), job).outcomes())
    for outcome in outcomes:
        if outcome.error:
            raise CrispenError(f"{outcome.input}: {outcome.error}")
        if not outcome.output:
            warnings.warn(f"{outcome.input} was left out: {outcome.skipped}", stacklevel=4)
    return next(outcome.output for outcome in outcomes if outcome.output)


def _check(shape: Shape, job: Job) -> None:
    if shape.pixels == 0:
        raise UsageError("the image has no pixels")
    if shape.pages > 1:
        raise UsageError(f"the image has {shape.pages} pages; give an output file to keep them all")
    shape.check_limit(MOST_PIXELS_IN, "a size of")
    job.result_shape(shape).check_limit(MOST_PIXELS_OUT, "a result of")


def _picture(image: ImageLike, job: Job) -> Picture:
    if isinstance(image, Image.Image):
        _check(Shape(*image.size), job)
        return from_pillow(image)
    if isinstance(image, str | os.PathLike):
        header = read_header(Path(image))
        _check(header.shape, job)
        return read_picture(header)
    if not isinstance(image, np.ndarray) or image.ndim not in (2, 3) or not 1 <= np.atleast_3d(image).shape[2] <= 4:
        raise UsageError(
            "the image must be a path, a PIL image, or an array of (height, width) with up to 4 channels last"
        )
    _check(Shape(image.shape[1], image.shape[0]), job)
    if image.dtype.kind == "f" and image.min() >= 0 and image.max() <= 1:
        return Picture([np.atleast_3d((image.astype(np.float32) * 65535 + 0.5).astype(np.uint16))])
    if image.dtype.kind != "u" or image.itemsize > 2:
        raise UsageError(
            "an array must be uint8, uint16, or float from 0 to 1; "
            f"this one is {image.dtype} from {image.min()} to {image.max()}"
        )
    return Picture([np.atleast_3d(image.astype(image.dtype.newbyteorder("="), copy=False))])


def _like(pixels: np.ndarray, given: np.ndarray) -> np.ndarray:
    pixels = pixels[..., 0] if given.ndim == 2 and pixels.shape[2] == 1 else pixels
    if given.dtype.kind == "f":
        return (pixels / np.float32(np.iinfo(pixels.dtype).max)).astype(given.dtype)
    return pixels.astype(np.uint16) * 257 if pixels.itemsize < given.itemsize else pixels
