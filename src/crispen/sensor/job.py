"""The `inspect` job. Its result, where one is wanted, is a drawing of the kernel."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from crispen.errors import UsageError
from crispen.extras import needs_extra
from crispen.images.formats import PNG, Format, Shape
from crispen.images.header import Header
from crispen.images.picture import Metadata, Picture, to_vips
from crispen.images.view import own_rgb
from crispen.images.write import Result
from crispen.job import Details
from crispen.runtime.loading import load_stage
from crispen.runtime.tiling import Advance
from crispen.sensor.clusters import BUILT_IN, Clusters, load_clusters
from crispen.sensor.estimate import Estimate, estimate
from crispen.sensor.kernels import SIDE, describe

METHODS = ("blur", "kernelgan")
ZOOM = 8


def drawn(kernel: np.ndarray, zoom: int = ZOOM) -> np.ndarray:
    return (kernel / kernel.max() * 255).round().astype(np.uint8).repeat(zoom, 0).repeat(zoom, 1)[..., None]


@dataclass(frozen=True)
class Inspect:
    model: str = "blur"
    clusters: Path | None = None
    name: ClassVar[str] = "inspect"
    needs_first: ClassVar[bool] = False
    label: ClassVar[str] = "kernel"

    def __post_init__(self) -> None:
        if self.model not in METHODS:
            raise UsageError(f"the method must be {' or '.join(METHODS)}, not {self.model}")

    def load(self) -> Clusters:
        load_stage("blur")
        if self.model == "kernelgan":
            with needs_extra("KernelGAN"):
                import crispen.learn.kernelgan  # noqa: F401
        return load_clusters(self.clusters) if self.clusters else BUILT_IN

    def settings(self) -> dict[str, Any]:
        return {"job": self.name, "model": self.model}

    def result_shape(self, shape: Shape) -> Shape:
        return Shape(SIDE * ZOOM, SIDE * ZOOM)

    def default_format(self, header: Header) -> Format:
        return PNG

    def measure(self, pixels: np.ndarray) -> Estimate:
        found = estimate(pixels)
        if self.model == "kernelgan":  # it knows nothing of noise
            from crispen.learn.kernelgan import kernelgan

            return replace(found, kernel=kernelgan(pixels))
        return found

    def details(self, picture: Picture) -> Details:
        found = self.measure(own_rgb(picture.pages[0]))
        cluster, words = self.load().nearest(found.kernel), describe(found.kernel)
        facts = {"kernel": found.kernel.round(8).tolist(), "noise": round(found.noise, 2), "cluster": cluster}
        return Details(facts | {"blur": words}, f"{words}; noise {found.noise:.1f} of 255; cluster {cluster}")

    @contextmanager
    def run(self, pictures: Sequence[Picture], advance: Advance) -> Iterator[tuple[Result, Details]]:
        details = self.details(pictures[0])
        advance(1)
        yield Result([to_vips(drawn(np.array(details.facts["kernel"])))], Metadata()), details
