"""The tone stage: it reads a thumbnail, then changes each pixel by colour and position alone."""

from dataclasses import dataclass
from itertools import pairwise
from typing import ClassVar, Literal

import torch
from torch import Tensor, nn
from torch.nn import functional as F

GRID = 6


@dataclass(frozen=True)
class ToneNetSpec:
    """The thumbnail is 96 pixels square."""

    width: int = 64
    kind: Literal["tone"] = "tone"
    multiple: ClassVar[int] = 16 * GRID
    traits: ClassVar[None] = None

    def build(self) -> "ToneNet":
        return ToneNet(self.width)


def _spline_weights(positions: Tensor) -> Tensor:
    """Smooth weights of the grid's cells at positions in [0, 1]."""
    distance = positions[:, None] * GRID - 0.5 - torch.arange(GRID, device=positions.device)
    return torch.softmax(-(distance**2) / 0.9, 1)


class ToneNet(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        widths = [3, width // 4, width // 2, width, width]
        self.head = nn.Sequential(
            *(layer for pair in pairwise(widths) for layer in (nn.Conv2d(*pair, 4, 2, 1), nn.ReLU()))
        )
        self.histogram = nn.Sequential(nn.Conv2d(3, width, 1), nn.ReLU(), nn.Conv2d(width, width, 1), nn.ReLU())
        self.whole = nn.Sequential(
            nn.Conv2d(4 * width, 2 * width, 1), nn.ReLU(), nn.Conv2d(2 * width, width, 1), nn.ReLU()
        )
        self.local = nn.Sequential(nn.Conv2d(3 * width, width, 3, padding=1), nn.ReLU())
        self.tail_whole = nn.Conv2d(width, 18, 1)
        self.tail_local = nn.Conv2d(width, 6, 1)
        for parameter in (*self.tail_whole.parameters(), *self.tail_local.parameters()):
            nn.init.zeros_(parameter)

    def _settings(self, thumbnail: Tensor) -> tuple[Tensor, Tensor]:
        x = 4 * thumbnail - 2
        shapes, colours = self.head(x), self.histogram(x[..., ::2, ::2])
        # Pooling in two steps trains several times as fast.
        colours, peaks = F.avg_pool2d(colours, 8), F.max_pool2d(colours, 8)
        pools = (torch.mean, shapes), (torch.amax, shapes), (torch.mean, colours), (torch.amax, peaks)
        pooled = [pool(features, (2, 3), keepdim=True) for pool, features in pools]
        whole = self.whole(torch.cat(pooled, 1))
        local = self.local(torch.cat([shapes, colours, whole.expand(-1, -1, GRID, GRID)], 1))
        return self.tail_whole(whole).float() * 0.3, self.tail_local(local).float() * 0.3

    def correct(self, thumbnail: Tensor, picture: Tensor, rows: Tensor, columns: Tensor) -> Tensor:
        """Correct any part of the picture, whose pixels lie at `rows` and `columns` (0 to 1) of the thumbnail."""
        whole, local = self._settings(thumbnail)
        with torch.autocast(picture.device.type, enabled=False):
            down, across = _spline_weights(rows), _spline_weights(columns).T
            x = picture * (down @ local[:, :3].exp() @ across) + down @ (local[:, 3:] * 0.5) @ across
            first, second, third = whole[:, 9:12], whole[:, 12:15], whole[:, 15:]
            level = x.clamp(0, 1)
            x = x + level * (1 - level) * (first + level * (second + level * third))
            mix = whole[:, :9].reshape(-1, 3, 3) * 0.5 + torch.eye(3, device=x.device)
            return (mix @ x.flatten(2)).reshape(x.shape)

    def forward(self, thumbnail: Tensor) -> Tensor:
        positions = (torch.arange(thumbnail.shape[-1], device=thumbnail.device) + 0.5) / thumbnail.shape[-1]
        x = self.correct(thumbnail, thumbnail.contiguous(), positions, positions)
        # Overshoot past white is clipped in use, but wipes out faint strokes, so it keeps some of its cost.
        return torch.lerp(x.clamp(0, 1), x, 0.35)
