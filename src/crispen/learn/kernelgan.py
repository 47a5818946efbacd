"""KernelGAN (Bell-Kligler et al. 2019): the kernel that makes an image's half-size copy look like the image.

The generator is linear, so its layers are multiplied into one 13×13 filter before they meet any pixels.
That gives the same gradients for a hundredth of the work.
"""

import cv2
import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from crispen.errors import CrispenError
from crispen.sensor.kernels import LUMA, SIDE

STEPS = 3000
WIDTH = 64
TAPS = 13
CENTRE = 6.5  # of the taps, where a half-size copy lines up with a bicubic one
GIVEN, JUDGED = 64, 26
LEAST_SIDE = GIVEN + 8
BICUBIC = torch.tensor([-3, -9, 29, 111, 111, 29, -9, -3]) / 256


class Generator(nn.Module):
    def __init__(self, random: torch.Generator) -> None:
        super().__init__()
        shapes = [(WIDTH, 1, 7, 7), *((WIDTH, WIDTH, size, size) for size in (5, 3, 1, 1)), (1, WIDTH, 1, 1)]
        self.layers = nn.ParameterList(nn.init.xavier_normal_(torch.empty(shape), 0.1, random) for shape in shapes)

    def forward(self) -> Tensor:
        """The whole stack as one correlation filter. From the narrow end, every step has a single row."""
        *layers, kernel = self.layers
        for layer in reversed(layers):
            kernel = F.conv_transpose2d(kernel, layer)
        return kernel[0, 0]


class Discriminator(nn.Module):
    """After its first layer it is per pixel, and so runs on rows of 7×7 patches as plain matrix products."""

    def __init__(self, random: torch.Generator) -> None:
        super().__init__()
        shapes = [(WIDTH, 3 * 49), *[(WIDTH, WIDTH)] * 5, (1, WIDTH)]
        self.weights = nn.ParameterList(
            nn.init.kaiming_uniform_(torch.empty(s), 5**0.5, generator=random) for s in shapes
        )
        self.gains = nn.ParameterList(1 + 0.02 * torch.randn(WIDTH, generator=random) for _ in range(5))
        self.shifts = nn.ParameterList(torch.zeros(WIDTH) for _ in range(5))
        self.bias = nn.Parameter(torch.zeros(1))  # batch normalisation would cancel any other
        self.leading = [torch.randn(len(weight), generator=random) for weight in self.weights]

    def normalised(self) -> list[Tensor]:
        """Each weight over its largest singular value, which one power iteration a call keeps track of."""
        weights = []
        for index, weight in enumerate(self.weights):
            with torch.no_grad():
                right = F.normalize(self.leading[index] @ weight, dim=0)
                self.leading[index] = F.normalize(weight @ right, dim=0)
            weights.append(weight / (self.leading[index] @ weight @ right))
        return weights

    def forward(self, crop: Tensor, weights: list[Tensor]) -> Tensor:
        x = F.unfold(crop, 7).T @ weights[0].T
        for weight, gain, shift in zip(weights[1:-1], self.gains, self.shifts, strict=True):
            x = F.batch_norm(x @ weight.T, None, None, gain, shift, training=True).relu_()
        return (x @ weights[-1].T + self.bias).sigmoid()


def _interest(pixels: np.ndarray) -> np.ndarray:
    down, across = (abs(np.pad(slope[5:-5, 5:-5], 5)) for slope in np.gradient(pixels @ LUMA))
    maps = [np.hypot(down, across), *(slope > np.percentile(slope, 97) for slope in (down, across))]
    return cv2.blur(np.sum([one / max(one.sum(), 1e-9) for one in maps], 0, np.float32), (5, 5))


def _corners(interest: np.ndarray, side: int, count: int, random: np.random.Generator) -> np.ndarray:
    """Even top-left corners of crops, drawn where the edges are."""
    half = side // 2
    chances = cv2.blur(interest, (half, half))[half:-half, half:-half].clip(0).astype(float) + 1e-15
    drawn = random.choice(chances.size, count, p=chances.ravel() / chances.sum())
    return np.column_stack(np.unravel_index(drawn, chances.shape)) // 2 * 2


def _halved(crop: Tensor, kernel: Tensor) -> Tensor:
    return F.conv2d(crop[None], kernel.expand(3, 1, -1, -1), stride=2, groups=3)[0]


def _penalties(kernel: Tensor, settled: bool) -> Tensor:
    line = torch.arange(TAPS) - 6.0
    border = (
        30 * (1 - (-(line**2 + line[:, None] ** 2) / 338).exp()) * (torch.maximum(line.abs(), line.abs()[:, None]) > 4)
    )
    loss = 0.5 * (1 - kernel.sum()).abs() + 0.5 * (kernel * border).abs().mean()
    if settled:
        centroid = torch.stack([kernel.sum(axis) @ (line + 6) for axis in (0, 1)]) / kernel.sum()
        loss = loss + ((centroid - CENTRE) ** 2).mean() + 5 * ((kernel.abs() + 1e-12) ** 0.2).mean()
    return loss


def _half_size_filter(pixels: np.ndarray, steps: int) -> np.ndarray:
    host, random = np.random.default_rng(0), torch.Generator().manual_seed(0)
    image = torch.from_numpy(pixels / np.float32(127.5) - 1).permute(2, 0, 1).contiguous()
    half = cv2.resize(pixels, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    given_at = _corners(_interest(half).repeat(2, 0).repeat(2, 1), GIVEN, steps, host)
    judged_at = _corners(_interest(pixels), JUDGED, steps, host)
    generator, judge = Generator(random), Discriminator(random)
    parts = [list(network.parameters()) for network in (generator, judge)]
    optimisers = [torch.optim.Adam(part, 2e-4, (0.5, 0.999), fused=True) for part in parts]
    bicubic = F.pad(torch.outer(BICUBIC, BICUBIC), (3, 2, 3, 2))
    bicubic_weight, close_steps = 5.0, 0

    def learn(which: int, loss: Tensor, step: int) -> None:
        optimisers[which].param_groups[0]["lr"] = 2e-4 / 10 ** (step // 750)
        optimisers[which].zero_grad()
        loss.backward(inputs=parts[which])
        optimisers[which].step()

    for step, ((top, left), (y, x)) in enumerate(zip(given_at, judged_at, strict=True)):
        given, real = image[:, top : top + GIVEN, left : left + GIVEN], image[:, y : y + JUDGED, x : x + JUDGED]
        kernel, weights = generator(), judge.normalised()
        made = _halved(given, kernel)
        distance = F.mse_loss(made, _halved(given, bicubic))
        fooling = (1 - judge(made, [weight.detach() for weight in weights])).mean()
        learn(0, fooling + bicubic_weight * distance + _penalties(kernel, settled=bicubic_weight < 5e-3), step)
        real, made = (
            crop + torch.randn(crop.shape, generator=random) * level / 255
            for crop, level in ((real, 2), (made.detach(), 1))
        )
        learn(1, ((1 - judge(real, weights)).mean() + judge(made, weights).mean()) / 2, step)
        close_steps = close_steps + 1 if close_steps >= 3 or distance < 0.4 else 0
        if close_steps >= 3 and step and step % 200 == 0:
            bicubic_weight = max(bicubic_weight / 100, 5e-6)
    return generator().detach().numpy().astype(float)


def as_kernel(taps: np.ndarray) -> np.ndarray:
    """A half-size correlation filter, applied twice, in crispen's convention."""
    taps = (taps - 0.75 * np.sort(taps.ravel())[-41]).clip(0)
    spread = np.zeros((2 * TAPS - 1,) * 2)
    spread[::2, ::2] = taps
    twice = F.conv_transpose2d(torch.tensor(spread[None, None]), torch.tensor(taps[None, None]))[0, 0].numpy()
    kernel = np.ascontiguousarray(twice[::-1, ::-1], np.float32)
    moments = cv2.moments(kernel)
    centre = (moments["m10"] / moments["m00"], moments["m01"] / moments["m00"])
    kernel = cv2.getRectSubPix(np.pad(kernel, SIDE), (SIDE, SIDE), np.add(centre, SIDE)).astype(float)
    return kernel / kernel.sum()


def kernelgan(pixels: np.ndarray, steps: int = STEPS) -> np.ndarray:
    """`pixels` are 8-bit RGB."""
    height, width = (length // 2 * 2 for length in pixels.shape[:2])
    if min(height, width) < LEAST_SIDE:
        raise CrispenError(f"it is too small for KernelGAN; the least is {LEAST_SIDE}×{LEAST_SIDE}")
    return as_kernel(_half_size_filter(pixels[:height, :width], steps))
