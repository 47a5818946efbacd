"""JPEG's loss, computed on the training device with a quality per picture."""

import io
import math
from functools import cache
from pathlib import Path

import torch
from PIL import Image
from torch import Tensor
from torch.nn import functional as F

from crispen.learn.dice import Dice

TO_YCC = [[0.299, 0.587, 0.114], [-0.168736, -0.331264, 0.5], [0.5, -0.418688, -0.081312]]


@cache
def _constants(device: torch.device) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    """The standard tables (which libjpeg writes unscaled at quality 50), the 2-D DCT and the colour matrices."""
    sample = io.BytesIO()
    Image.new("RGB", (8, 8)).save(sample, "JPEG", quality=50)
    tables = torch.tensor(list(Image.open(sample).quantization.values())).float()  # type: ignore[attr-defined]
    line = torch.arange(8.0)
    dct = torch.cos((2 * line + 1) * line[:, None] * math.pi / 16) / 2
    dct[0] /= math.sqrt(2)
    colour = torch.tensor(TO_YCC)
    return tables.to(device), torch.kron(dct, dct).to(device), colour.to(device), colour.inverse().to(device)


def _quantise(planes: Tensor, steps: Tensor, dct: Tensor) -> Tensor:
    count, channels, height, width = planes.shape
    tiles = planes.reshape(count, channels, height // 8, 8, width // 8, 8).transpose(3, 4)
    kept = ((tiles.reshape(count, channels, -1, 64) @ dct.T / steps).round() * steps) @ dct
    return kept.reshape(tiles.shape).transpose(3, 4).reshape(planes.shape)


def jpeg(x: Tensor, quality: Tensor, subsample: bool, offset: tuple[int, int] = (0, 0)) -> Tensor:
    """`offset` moves the block grid, as cropping after compression does."""
    tables, dct, to_ycc, to_rgb = _constants(x.device)
    (height, width), (top, left) = x.shape[2:], offset
    padded = F.pad(x.clamp(0, 1), (left, -(width + left) % 16, top, -(height + top) % 16), mode="replicate")
    ycc = torch.einsum("dc,nchw->ndhw", to_ycc, padded * 255 - 128)
    factor = torch.where(quality < 50, 50 / quality, 2 - quality / 50)
    luma_steps, chroma_steps = ((table * factor).round().clamp(1, 255) for table in tables)
    chroma = _quantise(F.avg_pool2d(ycc[:, 1:], 2) if subsample else ycc[:, 1:], chroma_steps, dct)
    if subsample:
        chroma = F.interpolate(chroma, scale_factor=2, mode="bilinear")
    rgb = torch.einsum("dc,nchw->ndhw", to_rgb, torch.cat([_quantise(ycc[:, :1], luma_steps, dct), chroma], 1))
    return ((rgb[..., top : top + height, left : left + width] + 128) / 255).clamp(0, 1)


def stored_quality(file: Path) -> float | None:
    """The quality whose table is as coarse as a JPEG file's."""
    with Image.open(file) as image:
        if not (tables := getattr(image, "quantization", None)):
            return None
    factor = sum(tables[0]) / float(_constants(torch.device("cpu"))[0][0].sum())
    return 50 / factor if factor > 1 else 100 - 50 * factor


def random_jpeg(dice: Dice, x: Tensor, worst: float, best: float = 97) -> Tensor:
    return jpeg(x, dice.each(len(x), worst, best), dice.chance(0.75), (dice.below(16), dice.below(16)))
