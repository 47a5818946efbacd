"""Losses that judge a result with another network. A recipe adds them to its objective."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import torch
from accelerate import Accelerator
from torch import Tensor, nn
from torch.nn import functional as F

from crispen.learn.device import channels_last
from crispen.learn.dice import Dice
from crispen.learn.nets.discriminator import DISCRIMINATORS
from crispen.learn.nets.features import feature_network, normalised
from crispen.learn.training.optimisers import adam

TEXTURE_PATCH = 16


def off_grid(pictures: Tensor, step: int) -> Tensor:
    """Another shift and flip at every step. Strided critics in a fixed place teach the network to draw their grid."""
    top, left = divmod(step * 27 % 64, 8)
    part = pictures[..., top : top - 8, left : left - 8]
    return part.flip([axis for axis, period in ((2, 3), (3, 5)) if step // period % 2])


def _grams(features: Tensor) -> Tensor:
    patches = features.unfold(2, TEXTURE_PATCH, TEXTURE_PATCH).unfold(3, TEXTURE_PATCH, TEXTURE_PATCH)
    patches = patches.permute(0, 2, 3, 1, 4, 5).flatten(4)
    return patches @ patches.mT


@dataclass(frozen=True)
class PerceptualSpec:
    """`network` is a timm name, and `layers` are module names in it. The loss is the mean over them.

    `relative` divides features by their mean activity. `texture` is the squared error of patches' Gram matrices.
    """

    weight: float
    network: str = "resnet18.a1_in1k"
    layers: tuple[str, ...] = ("act1", "layer1", "layer2")
    distance: Literal["l1", "mse", "texture"] = "l1"
    relative: bool = True
    kind: Literal["perceptual"] = "perceptual"

    def build(self, data: Path, accelerator: Accelerator) -> "Perceptual":
        return Perceptual(self, data, accelerator)


class Perceptual:
    def __init__(self, spec: PerceptualSpec, data: Path, accelerator: Accelerator) -> None:
        self.spec, self.autocast = spec, accelerator.autocast
        self.network = channels_last(feature_network(spec.network, spec.layers, data), accelerator.device)
        self.parts: list[Any] = []

    def _distance(self, made: Tensor, true: Tensor) -> Tensor:
        unit = true.abs().mean().float() + 1e-6 if self.spec.relative else 1
        if self.spec.distance == "l1":
            return (made - true).abs().mean().float() / unit
        made, true = made.float() / unit, true.float() / unit
        return F.mse_loss(made, true) if self.spec.distance == "mse" else F.mse_loss(_grams(made), _grams(true))

    def loss(self, results: Tensor, targets: Tensor, dice: Dice) -> Tensor:
        with self.autocast():
            made, true = (self.network(normalised(x)) for x in (results, targets))
        return self.spec.weight * torch.stack([self._distance(made[name], true[name]) for name in made]).mean()

    def learn(self, results: Tensor, targets: Tensor, dice: Dice) -> None:
        """It is frozen."""


@dataclass(frozen=True)
class AdversarialSpec:
    """A `relativistic` judge says which of two is more real. `smoothing` moves labels by up to that much."""

    weight: float
    judge: Literal["detail", "srgan", "patch", "enhancenet"] = "detail"
    width: int = 32
    relativistic: bool = False
    smoothing: float = 0.0
    rate: float = 4e-4
    betas: tuple[float, ...] = (0.5, 0.99)
    kind: Literal["adversarial"] = "adversarial"

    def build(self, data: Path, accelerator: Accelerator) -> "Adversarial":
        return Adversarial(self, accelerator)


class Adversarial:
    def __init__(self, spec: AdversarialSpec, accelerator: Accelerator) -> None:
        self.spec, self.accelerator = spec, accelerator
        self.network = channels_last(DISCRIMINATORS[spec.judge](spec.width), accelerator.device)
        self.optimiser = adam(self.network.parameters(), spec.rate, spec.betas)
        self.prepared = accelerator.prepare(self.network)
        self.parts: list[Any] = [self.network, self.optimiser]

    def _logits(self, network: nn.Module, results: Tensor, targets: Tensor) -> tuple[Tensor, Tensor]:
        real, made = network(torch.cat([targets, results]), targets.repeat(2, 1, 1, 1)).chunk(2)
        return (real - made.mean(), made - real.mean()) if self.spec.relativistic else (real, made)

    def _error(self, logits: Tensor, as_real: bool, dice: Dice) -> Tensor:
        label = abs(as_real - dice.between(0, self.spec.smoothing))
        return F.binary_cross_entropy_with_logits(logits, torch.full_like(logits, label))

    def loss(self, results: Tensor, targets: Tensor, dice: Dice) -> Tensor:
        self.network.requires_grad_(False)
        if self.spec.judge == "detail" and not self.spec.relativistic:  # nothing then depends on the real ones
            return self.spec.weight * self._error(self.network(results, targets), True, dice)
        real, made = self._logits(self.network, results, targets)
        return self.spec.weight * (
            self._error(made, True, dice) + self.spec.relativistic * self._error(real, False, dice)
        )

    def learn(self, results: Tensor, targets: Tensor, dice: Dice) -> None:
        self.network.requires_grad_(True)
        real, made = self._logits(self.prepared, results, targets)
        self.optimiser.zero_grad()
        self.accelerator.backward(self._error(real, True, dice) + self._error(made, False, dice))
        self.optimiser.step()


CriticSpec = PerceptualSpec | AdversarialSpec
