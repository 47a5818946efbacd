"""The screen finder: for each pixel of a small square view of the photo, the logit that it is on the display."""

from dataclasses import dataclass
from itertools import pairwise
from typing import ClassVar, Literal

from torch import Tensor, nn
from torch.nn import functional as F


@dataclass(frozen=True)
class FinderSpec:
    """Each width is one halving of the view."""

    widths: tuple[int, ...] = (16, 32, 64, 96, 128)
    kind: Literal["finder"] = "finder"
    traits: ClassVar[None] = None

    @property
    def multiple(self) -> int:
        return 2 ** len(self.widths)

    def build(self) -> "Finder":
        return Finder(self.widths)


def _layer(inputs: int, outputs: int, size: int = 3, stride: int = 1) -> nn.Sequential:
    convolution = nn.Conv2d(inputs, outputs, size, stride, (size - stride + 1) // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class Finder(nn.Module):
    def __init__(self, widths: tuple[int, ...]) -> None:
        super().__init__()
        self.head = _layer(3, widths[0], 4, 2)
        self.downs = nn.ModuleList(_layer(fine, coarse, 3, 2) for fine, coarse in pairwise(widths))
        self.encoders = nn.ModuleList(
            nn.Sequential(*(_layer(width, width) for _ in range(2 if level else 1)))
            for level, width in enumerate(widths[1:])
        )
        self.whole = nn.Sequential(
            nn.Conv2d(widths[-1], widths[-1], 1), nn.ReLU(), nn.Conv2d(widths[-1], widths[-1], 1)
        )
        self.ups = nn.ModuleList(nn.Conv2d(coarse, fine, 1) for fine, coarse in pairwise(widths[1:]))
        self.decoders = nn.ModuleList(_layer(width, width) for width in widths[1:-1])
        self.tail = nn.Conv2d(widths[1], 16, 3, padding=1)

    def forward(self, x: Tensor) -> Tensor:
        # The root lifts the shadows, where a dark screen meets its bezel.
        x, skips = self.head(3 * (x + 0.01).sqrt() - 1.8), []
        for down, encoder in zip(self.downs, self.encoders, strict=True):
            x = down(x)
            x = x + encoder(x)
            skips.append(x)
        x = skips.pop() + self.whole(x.mean((2, 3), keepdim=True))
        for up, decoder in reversed(list(zip(self.ups, self.decoders, strict=True))):
            x = decoder(skips.pop() + F.interpolate(up(x), scale_factor=2))
        return F.pixel_shuffle(self.tail(x).float(), 4)
