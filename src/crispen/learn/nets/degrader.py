"""DD-GAN's generator (Yin et al. 2020): from a picture to a small photo of it on a screen."""

from torch import Tensor, nn
from torch.nn import functional as F

from crispen.learn.nets.layers import Skip, conv, doublings

LEVELS = 3


def _blocks(width: int) -> nn.Module:
    def block() -> nn.Module:
        return Skip(conv(width, width), nn.BatchNorm2d(width), nn.PReLU(), conv(width, width), nn.BatchNorm2d(width))

    return nn.Sequential(block(), block())


class Degrader(nn.Module):
    def __init__(self, width: int, scale: int) -> None:
        super().__init__()
        self.head = nn.Sequential(conv(3, width, 9), nn.PReLU())
        self.encoders = nn.ModuleList(_blocks(width) for _ in range(LEVELS))
        self.bottom = _blocks(width)
        self.ups = nn.ModuleList(
            nn.Sequential(conv(width, 4 * width), nn.PixelShuffle(2), nn.PReLU())
            for _ in range(LEVELS - doublings(scale))
        )
        self.tail = conv(width, 3, 9)

    def forward(self, x: Tensor) -> Tensor:
        x, skips = self.head(2 * x - 1), []
        for encoder in self.encoders:
            skips.append(encoder(x))
            x = F.max_pool2d(skips[-1], 2)
        x = self.bottom(x)
        for up in self.ups:
            x = up(x) + skips.pop()
        return self.tail(x).float().tanh() / 2 + 0.5
