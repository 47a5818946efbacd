"""A deep perceptual distance: LPIPS's formula (Zhang et al. 2018) with equal weights for all channels."""

from pathlib import Path

import numpy as np
import torch
from huggingface_hub import try_to_load_from_cache
from torch.nn import functional as F

from crispen.errors import CrispenError
from crispen.learn.nets.features import feature_network, normalised
from crispen.runtime.model import to_batch

NETWORK = "resnet18.a1_in1k"
LAYERS = ("act1", "layer1", "layer2", "layer3")
PART = 1024  # a larger picture is judged in parts, to bound the memory


class Distance:
    def __init__(self, download: bool) -> None:
        kept = try_to_load_from_cache(f"timm/{NETWORK}", "model.safetensors")
        if not isinstance(kept, str) and not download:
            raise CrispenError(f"--download fetches its network, {NETWORK}, from Hugging Face (47 MB, once)")
        self.network = feature_network(NETWORK, LAYERS, whole=Path(kept) if isinstance(kept, str) else None)

    @torch.inference_mode()
    def _of_part(self, a: np.ndarray, b: np.ndarray) -> float:
        first, second = (self.network(normalised(torch.from_numpy(to_batch(pixels)))) for pixels in (a, b))
        return sum(
            float((F.normalize(first[name]) - F.normalize(second[name])).square().sum(1).mean()) for name in first
        )

    def __call__(self, a: np.ndarray, b: np.ndarray) -> float:
        down, across = (-(-length // PART) for length in a.shape[:2])
        parts = ([part for row in np.array_split(x, down) for part in np.array_split(row, across, 1)] for x in (a, b))
        return float(np.mean(list(map(self._of_part, *parts))))
