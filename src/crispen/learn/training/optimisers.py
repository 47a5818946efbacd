"""Muon for hidden convolutions, Adam for the rest, and their shared schedule."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal

import torch
from torch import Tensor, nn

from crispen.errors import UsageError


@dataclass(frozen=True)
class OptimiserSpec:
    """The rates rise over the first `warm_up` of the budget and fall to nothing over the last `decay`.

    They also halve at each step in `halve_at`. With `only`, just the parameters whose names begin so are trained.
    """

    kind: Literal["muon", "adam"] = "muon"
    adam_rate: float = 1e-3
    muon_rate: float = 5e-3
    weight_decay: float = 0.01
    warm_up: float = 0.01
    decay: float = 0.7
    average: float = 0.998
    betas: tuple[float, ...] = (0.9, 0.99)
    halve_at: tuple[int, ...] = ()
    only: str = ""

    def __post_init__(self) -> None:
        if max(self.warm_up, self.decay, self.average) > 1:
            raise UsageError("warm_up, decay and average are fractions, from 0 to 1")

    def build(self, network: nn.Module, fast_dtype: torch.dtype) -> list[torch.optim.Optimizer]:
        hidden: list[Tensor] = []
        rest: list[Tensor] = []
        for name, parameter in network.named_parameters():
            if not name.startswith(self.only):
                parameter.requires_grad_(False)
            if not parameter.requires_grad:
                continue
            is_hidden = self.kind == "muon" and parameter.ndim == 4 and not name.startswith(("head", "tail"))
            is_hidden = is_hidden and not {3, 4} & set(parameter.shape[:2])  # others' first and last layers
            (hidden if is_hidden else rest).append(parameter)
        if not rest:
            raise UsageError(f"no parameter's name begins with {self.only!r}")
        first = adam(rest, self.adam_rate, self.betas)
        return [first, Muon(hidden, self.muon_rate, self.weight_decay, fast_dtype)] if hidden else [first]

    def schedule(self, optimisers: list[torch.optim.Optimizer], progress: float, step: int) -> None:
        factor = min(1, 0.02 + progress / self.warm_up if self.warm_up else 1, (1 - progress) / (self.decay + 1e-9))
        factor /= 2 ** sum(step >= milestone for milestone in self.halve_at)
        for optimiser in optimisers:
            for group in optimiser.param_groups:
                group["lr"] = factor * optimiser.defaults["lr"]


def adam(parameters: Iterable[Tensor], rate: float, betas: tuple[float, ...]) -> torch.optim.Optimizer:
    if len(betas) != 2 or max(betas) >= 1:
        raise UsageError("betas are two numbers under 1")
    return torch.optim.Adam(parameters, rate, (betas[0], betas[1]), fused=True)


def orthogonalise(matrices: Tensor) -> Tensor:
    """Push a stack's singular values toward 1 with five Newton-Schulz steps (Jordan et al. 2024)."""
    tall = matrices.shape[1] > matrices.shape[2]
    x = matrices.mT if tall else matrices
    x = x / (x.norm(dim=(1, 2), keepdim=True) + 1e-12)
    for _ in range(5):
        gram = x @ x.mT
        x = torch.baddbmm(x, torch.baddbmm(gram, gram, gram, beta=-4.775, alpha=2.0315), x, beta=3.4445)
    return x.mT if tall else x


class Muon(torch.optim.Optimizer):
    """PyTorch's own Muon takes no convolutions, and insists on bf16, which older processors emulate slowly."""

    def __init__(self, parameters: list[Tensor], rate: float, weight_decay: float, dtype: torch.dtype) -> None:
        by_shape = defaultdict(list)
        for parameter in parameters:
            by_shape[parameter.shape].append(parameter)
        super().__init__([{"params": same} for same in by_shape.values()], {"lr": rate, "weight_decay": weight_decay})
        self.dtype = dtype

    @torch.no_grad()
    def step(self, closure: Any = None) -> None:  # type: ignore[override]
        for group in self.param_groups:
            parameters = group["params"]
            # This order of axes is how channels-last weights lie in memory.
            gradients = torch.stack([parameter.grad.permute(0, 2, 3, 1) for parameter in parameters])
            state = self.state[parameters[0]]
            if not state:
                state["momentum"] = torch.zeros_like(gradients)
            ahead = gradients.lerp_(state["momentum"].lerp_(gradients, 0.05), 0.95).flatten(2)
            updates = orthogonalise(ahead.to(self.dtype)).reshape(gradients.shape).permute(0, 1, 4, 2, 3)
            rate = group["lr"] * max(1, ahead.shape[1] / ahead.shape[2]) ** 0.5
            for parameter, update in zip(parameters, updates, strict=True):
                parameter.mul_(1 - group["lr"] * group["weight_decay"]).sub_(update, alpha=rate)
