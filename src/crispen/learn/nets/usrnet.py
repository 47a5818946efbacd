"""USRNet (Zhang et al. 2020): a closed-form data step and a U-Net prior in turn. Keys are the official ones."""

from dataclasses import dataclass
from itertools import pairwise
from typing import ClassVar, Literal, Self

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from crispen.errors import UsageError
from crispen.learn.nets.layers import ResBlock, conv
from crispen.learn.nets.spectra import for_decimation, made_periodic, response
from crispen.runtime.model import Traits
from crispen.sensor.kernels import SCALE


@dataclass(frozen=True)
class USRNetSpec:
    widths: tuple[int, ...] = (64, 128, 256, 512)
    iterations: int = 8
    hidden: int = 64
    kind: Literal["usrnet"] = "usrnet"
    multiple: ClassVar[int] = 1
    traits: ClassVar[Traits] = Traits(SCALE)

    def __post_init__(self) -> None:
        if len(self.widths) != 4:
            raise UsageError("USRNet has four widths")

    @classmethod
    def of_official(cls, state: dict[str, Tensor]) -> Self | None:
        if "h.mlp.4.weight" not in state:
            return None
        widths = [len(state[f"p.m_{stage}.0.res.0.weight"]) for stage in ("down1", "down2", "down3", "body")]
        return cls(tuple(widths), len(state["h.mlp.4.weight"]) // 2, len(state["h.mlp.0.weight"]))

    def build(self) -> "USRNet":
        return USRNet(self)


def data_step(x: Tensor, y: Tensor, blur: Tensor, weight: Tensor) -> Tensor:
    """The z that minimises |y - decimated(blurred(z))|² + weight |z - x|². `blur` is a spectrum."""

    def folded(spectrum: Tensor) -> Tensor:
        return spectrum.unflatten(3, (SCALE, -1)).unflatten(2, (SCALE, -1)).mean((2, 4))

    # As a correction to x, which unlike the published form does not divide by a small weight.
    spectrum = torch.fft.fft2(x)
    missed = (torch.fft.fft2(y) - folded(blur * spectrum)) / (folded(blur.real**2 + blur.imag**2) + weight)
    return torch.fft.ifft2(spectrum + blur.conj() * missed.repeat(1, 1, SCALE, SCALE)).real


class Prior(nn.Module):
    def __init__(self, widths: tuple[int, ...]) -> None:
        super().__init__()

        def blocks(width: int) -> list[nn.Module]:
            return [ResBlock(width, bias=False) for _ in range(2)]

        self.m_head, self.m_tail = conv(4, widths[0], bias=False), conv(widths[0], 3, bias=False)
        self.m_body = nn.Sequential(*blocks(widths[-1]))
        for level, (fine, coarse) in enumerate(pairwise(widths), 1):
            down, up = nn.Conv2d(fine, coarse, 2, 2, bias=False), nn.ConvTranspose2d(coarse, fine, 2, 2, bias=False)
            self.add_module(f"m_down{level}", nn.Sequential(*blocks(fine), down))
            self.add_module(f"m_up{level}", nn.Sequential(up, *blocks(fine)))

    def forward(self, x: Tensor) -> Tensor:
        skips = [self.m_head(x)]
        for level in (1, 2, 3):
            skips.append(self.get_submodule(f"m_down{level}")(skips[-1]))
        x = self.m_body(skips[-1])
        for level in (3, 2, 1):
            x = self.get_submodule(f"m_up{level}")(x + skips.pop())
        return self.m_tail(x + skips.pop()).float()


class USRNet(nn.Module):
    def __init__(self, spec: USRNetSpec) -> None:
        super().__init__()
        hidden = spec.hidden
        mlp = [conv(2, hidden, 1), nn.ReLU(), conv(hidden, hidden, 1), nn.ReLU(), conv(hidden, 2 * spec.iterations, 1)]
        self.p, self.h = Prior(spec.widths), nn.ModuleDict({"mlp": nn.Sequential(*mlp, nn.Softplus())})

    def forward(self, y: Tensor, camera: Tensor) -> Tensor:
        height, width = y.shape[2:]
        y, noise = made_periodic(y), camera[:, 1:, :1, :1] / 255
        x = F.interpolate(y, scale_factor=SCALE)
        blur = response(for_decimation(camera[:, :1]), (x.shape[2], x.shape[3]))
        settings = self.h["mlp"](torch.cat([noise, torch.full_like(noise, SCALE)], 1)).float() + 1e-6
        for weight, level in zip(*(half.split(1, 1) for half in settings.chunk(2, 1)), strict=True):
            x = self.p(torch.cat([data_step(x, y, blur, weight), level.expand(-1, 1, *x.shape[2:])], 1))
        return x[..., : SCALE * height, : SCALE * width]

    restore = forward
