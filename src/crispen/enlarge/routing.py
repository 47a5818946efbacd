"""A folder of experts, one for each sensor cluster. An image goes to that of the centre nearest its kernel."""

from pathlib import Path

import numpy as np

from crispen.runtime.loading import load_models
from crispen.runtime.model import Model, fitted_to
from crispen.sensor.clusters import load_clusters
from crispen.sensor.estimate import estimate_or_assume


class Routed:
    def __init__(self, folder: Path, device: str) -> None:
        self.clusters = load_clusters(folder)
        names = [str(folder / str(number)) for number in range(len(self.clusters.centres))]
        self.experts = load_models(names, "upscale", device)
        self.traits = self.experts[0].traits

    def for_picture(self, pixels: np.ndarray) -> Model:
        return fitted_to(self.experts[self.clusters.nearest(estimate_or_assume(pixels).kernel)], lambda: pixels)

    def __call__(self, pixels: np.ndarray) -> np.ndarray:
        return self.for_picture(pixels)(pixels)
