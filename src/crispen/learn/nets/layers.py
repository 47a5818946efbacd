"""Parts that several architectures share."""

from torch import Tensor, nn
from torch.nn import functional as F

from crispen.errors import UsageError


def conv(inputs: int, outputs: int, size: int = 3, bias: bool = True, reflect: bool = False) -> nn.Conv2d:
    return nn.Conv2d(
        inputs, outputs, size, padding=size // 2, bias=bias, padding_mode="reflect" if reflect else "zeros"
    )


def doublings(scale: int) -> int:
    if scale not in (1, 2, 4, 8):
        raise UsageError(f"this network's scale must be 1, 2, 4 or 8, not {scale}")
    return scale.bit_length() - 1


def shuffle_up(width: int, scale: int) -> nn.Sequential:
    steps = (layer for _ in range(doublings(scale)) for layer in (conv(width, 4 * width), nn.PixelShuffle(2)))
    return nn.Sequential(*steps)


def enlarged(x: Tensor, scale: int) -> Tensor:
    return F.interpolate(x, scale_factor=scale, mode="bicubic")


class ResBlock(nn.Module):
    """`res` is its name in the official USRNet and DPSR checkpoints."""

    def __init__(self, width: int, bias: bool = True, gain: float = 1) -> None:
        super().__init__()
        self.res = nn.Sequential(conv(width, width, bias=bias), nn.ReLU(inplace=True), conv(width, width, bias=bias))
        self.gain = gain

    def forward(self, x: Tensor) -> Tensor:
        return x.add(self.res(x), alpha=self.gain)


class Skip(nn.Module):
    def __init__(self, *layers: nn.Module) -> None:
        super().__init__()
        self.sub = nn.Sequential(*layers)

    def forward(self, x: Tensor) -> Tensor:
        return x + self.sub(x)
