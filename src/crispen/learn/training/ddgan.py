"""DD-GAN (Yin et al. 2020): learn the screen and camera from real pairs, and make more pairs from other pictures."""

from dataclasses import dataclass
from typing import Any

import torch
from accelerate import Accelerator
from torch.nn import functional as F

from crispen.errors import UsageError
from crispen.learn.content.library import Library
from crispen.learn.degrade.pairs import Pairs
from crispen.learn.device import channels_last
from crispen.learn.dice import Dice
from crispen.learn.nets.degrader import Degrader
from crispen.learn.training.critics import AdversarialSpec, CriticSpec
from crispen.learn.training.optimisers import adam


@dataclass(frozen=True)
class DDGANSpec:
    """`share` of each batch is generated; the paper has one to every four real. `l1` and `critics` train it."""

    share: float = 0.2
    width: int = 64
    rate: float = 1e-4
    l1: float = 1.0
    critics: tuple[CriticSpec, ...] = (AdversarialSpec(1e-3, "srgan", 64, True, 0.2, 1e-4, (0.9, 0.999)),)

    def __post_init__(self) -> None:
        if self.share >= 1:
            raise UsageError("DD-GAN's share must be under 1")


class DDGAN:
    def __init__(self, spec: DDGANSpec, scale: int, library: Library, accelerator: Accelerator) -> None:
        self.spec, self.library, self.accelerator = spec, library, accelerator
        self.network = channels_last(Degrader(spec.width, scale), accelerator.device)
        self.optimiser = adam(self.network.parameters(), spec.rate, (0.9, 0.999))
        self.critics = [critic.build(library.folder, accelerator) for critic in spec.critics]
        self.prepared = accelerator.prepare(self.network)
        self.parts: list[Any] = [self.network, self.optimiser, *(part for one in self.critics for part in one.parts)]

    def _learn(self, real: Pairs, dice: Dice) -> None:
        made = self.prepared(real.targets)
        loss = self.spec.l1 * F.l1_loss(made, real.inputs) + sum(
            one.loss(made, real.inputs, dice) for one in self.critics
        )
        self.optimiser.zero_grad()
        self.accelerator.backward(loss)
        self.optimiser.step()
        for critic in self.critics:
            critic.learn(made.detach(), real.inputs, dice)

    def mixed(self, real: Pairs, dice: Dice) -> Pairs:
        """Take one step on the real batch; then put generated pairs in the place of some of it."""
        self._learn(real, dice)
        if not (count := int(dice.host.binomial(len(real.inputs), self.spec.share))):
            return real
        shown = self.library.crops(dice, count, real.targets.shape[-1])
        with torch.no_grad():
            photos = self.network.eval()(shown)
        self.network.train()
        return Pairs(torch.cat([photos, real.inputs[count:]]), torch.cat([shown, real.targets[count:]]))
