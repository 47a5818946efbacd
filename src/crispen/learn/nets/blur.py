"""The blur estimator: from any number of grey tiles of one image, its kernel and noise level."""

from dataclasses import dataclass
from typing import ClassVar, Literal

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from crispen.sensor.kernels import OFFSETS, SIDE

HEADS = 8
GRID = 9


@dataclass(frozen=True)
class BlurNetSpec:
    width: int = 48
    kind: Literal["blur"] = "blur"
    multiple: ClassVar[int] = 4
    traits: ClassVar[None] = None

    def build(self) -> "BlurNet":
        return BlurNet(self.width)


class BlurNet(nn.Module):
    """The convolutions have no bias, so a feature's direction says what an edge is like, and its length how strong."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.head = nn.Conv2d(1, width // 3, 5, bias=False)
        self.body = nn.Sequential(
            *(nn.Conv2d(width // 3, width, 4, 2, bias=False), nn.ReLU()),
            *(nn.Conv2d(width, width, 3, bias=False), nn.ReLU()),
            *(nn.Conv2d(width, 2 * width, 3, 2, bias=False), nn.ReLU()),
        )
        self.local = nn.Sequential(
            *(nn.Conv2d(2 * width + 1, 128, 1), nn.ReLU()),
            *(nn.Conv2d(128, 128, 1), nn.ReLU()),
            nn.Conv2d(128, 128 + HEADS, 1),
        )
        self.whole = nn.Sequential(nn.Conv2d(128, 128, 1), nn.ReLU(), nn.Conv2d(128, 128, 1), nn.ReLU())
        self.tail = nn.Conv2d(128, 4 + GRID**2, 1)
        nn.init.zeros_(self.tail.weight)
        self.offsets = nn.Buffer(torch.tensor(OFFSETS).float(), persistent=False)

    def _evidence(self, tiles: Tensor) -> Tensor:
        """Most of a picture is flat or out of focus, so each head chooses the places that it believes."""
        count, _, height, width = tiles.shape
        x = tiles.reshape(-1, 1, height, width)
        detail = 20 * (x - F.avg_pool2d(x, 5, 1, 2, count_include_pad=False))
        x = self.body(F.relu(self.head(detail))).float()
        strength = (x * x).mean(1, keepdim=True).clamp(min=1e-8).sqrt()  # export would drop so small an addend
        x = self.local(torch.cat([x / strength, strength.log() + 3], 1)).float()
        x = x.permute(0, 2, 3, 1).reshape(count, -1, x.shape[1])
        weights, values = (3 * x[..., :HEADS]).softmax(1), x[..., HEADS:].unflatten(2, (HEADS, -1))
        return (weights[..., None] * values).sum(1).reshape(count, -1, 1, 1)

    def forward(self, tiles: Tensor) -> Tensor:
        """(images, tiles, height, width) to (images, 2, 33, 33): the kernel, and the noise in every entry."""
        outputs = self.tail(self.whole(self._evidence(tiles))).float()
        across, down, shear, noise = outputs[:, :4].split(1, 1)
        x, y = self.offsets / 3, self.offsets[:, None] / 3
        # A Gaussian, bent by a smooth field into other shapes. One image cannot tell a kernel from its half turn.
        logits = -((x * across.exp() + y * shear) ** 2 + (y * down.exp()) ** 2) / 2
        bend = F.interpolate(outputs[:, 4:].reshape(-1, 1, GRID, GRID), (SIDE, SIDE), mode="bilinear")
        kernels = (logits + bend + bend.flip(2, 3)).flatten(2).softmax(2).reshape(-1, 1, SIDE, SIDE)
        return torch.cat([kernels, noise.exp().expand_as(kernels)], 1)
