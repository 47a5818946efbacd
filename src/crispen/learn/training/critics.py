"""Losses that judge a result with another network. A recipe adds them to its objective."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import torch
from accelerate import Accelerator
from torch import Tensor
from torch.nn import functional as F

from crispen.learn.nets.discriminator import DetailDiscriminator
from crispen.learn.nets.features import feature_network


def off_grid(pictures: Tensor, step: int) -> Tensor:
    """Another shift and flip at every step. Strided critics in a fixed place teach the network to draw their grid."""
    top, left = divmod(step * 27 % 64, 8)
    part = pictures[..., top : top - 8, left : left - 8]
    return part.flip([axis for axis, period in ((2, 3), (3, 5)) if step // period % 2])


@dataclass(frozen=True)
class PerceptualSpec:
    """`network` is a timm name, and `layers` are module names in it."""

    weight: float
    network: str = "resnet18.a1_in1k"
    layers: tuple[str, ...] = ("act1", "layer1", "layer2")
    kind: Literal["perceptual"] = "perceptual"

    def build(self, data: Path, accelerator: Accelerator) -> "Perceptual":
        return Perceptual(self, data, accelerator)


class Perceptual:
    def __init__(self, spec: PerceptualSpec, data: Path, accelerator: Accelerator) -> None:
        self.weight, self.autocast = spec.weight, accelerator.autocast
        self.network = feature_network(spec.network, spec.layers, data).to(
            accelerator.device, memory_format=torch.channels_last
        )  # type: ignore[call-overload]
        statistics = torch.tensor([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]], device=accelerator.device)
        self.mean, self.deviation = statistics[..., None, None]
        self.parts: list[Any] = []

    def loss(self, results: Tensor, targets: Tensor) -> Tensor:
        """Each layer's L1 distance, relative to its mean activity."""
        with self.autocast():
            made, true = (self.network((x - self.mean) / self.deviation) for x in (results, targets))
        distances = [
            (made[name] - true[name]).abs().mean().float() / (true[name].abs().mean().float() + 1e-6) for name in made
        ]
        return self.weight * torch.stack(distances).mean()

    def learn(self, results: Tensor, targets: Tensor) -> None:
        """It is frozen."""


@dataclass(frozen=True)
class AdversarialSpec:
    weight: float
    width: int = 32
    rate: float = 4e-4
    kind: Literal["adversarial"] = "adversarial"

    def build(self, data: Path, accelerator: Accelerator) -> "Adversarial":
        return Adversarial(self, accelerator)


class Adversarial:
    def __init__(self, spec: AdversarialSpec, accelerator: Accelerator) -> None:
        self.weight, self.accelerator = spec.weight, accelerator
        self.network = DetailDiscriminator(spec.width).to(accelerator.device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        self.optimiser = torch.optim.Adam(self.network.parameters(), spec.rate, betas=(0.5, 0.99), fused=True)
        self.prepared = accelerator.prepare(self.network)
        self.parts: list[Any] = [self.network, self.optimiser]

    def loss(self, results: Tensor, targets: Tensor) -> Tensor:
        self.network.requires_grad_(False)
        return self.weight * F.softplus(-self.network(results, targets)).mean()

    def learn(self, results: Tensor, targets: Tensor) -> None:
        self.network.requires_grad_(True)
        real, made = self.prepared(torch.cat([targets, results]), targets.repeat(2, 1, 1, 1)).chunk(2)
        self.optimiser.zero_grad()
        self.accelerator.backward(F.softplus(-real).mean() + F.softplus(made).mean())
        self.optimiser.step()
