"""The one training loop."""

import copy
import time
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Any

import torch
from accelerate import Accelerator
from torch.utils.tensorboard import SummaryWriter

from crispen.errors import CrispenError, UsageError
from crispen.learn.content.library import Library
from crispen.learn.device import channels_last, choose_device, has_fast_bf16
from crispen.learn.dice import Dice
from crispen.learn.nets.conditioned import ConditionedSpec
from crispen.learn.nets.unet import UNet, UNetSpec
from crispen.learn.recipe import Recipe
from crispen.learn.training.checkpoint import (
    CHECKPOINT,
    Stateful,
    Tally,
    check_nothing_is_lost,
    load_checkpoint,
    save_checkpoint,
    sole_run_in,
)
from crispen.learn.training.critics import off_grid
from crispen.learn.training.ddgan import DDGAN
from crispen.learn.training.feed import make_feed
from crispen.learn.training.validation import validate
from crispen.learn.weights import Weights, load_weights
from crispen.runtime.catalogue import WEIGHTS, weights_file

Report = Callable[[float, int, dict[str, float] | None], None]
"""Told after each step the share of the budget spent, the step, and new validation figures if there are any."""


class Run:
    """A run lives in `folder`: checkpoint.pt, weights.safetensors and TensorBoard's events."""

    def __init__(self, recipe: Recipe, data: Path, folder: Path, device: str = "auto") -> None:
        cuda = choose_device(device) == "cuda"
        bf16 = has_fast_bf16(cuda)
        torch.backends.cudnn.benchmark = True
        torch.manual_seed(recipe.seed)
        self.recipe, self.folder = recipe, folder
        self.accelerator = Accelerator(cpu=not cuda, mixed_precision="bf16" if bf16 else "no")
        self.network = channels_last(recipe.network.build(), self.accelerator.device)
        self.tally = Tally()
        self.earlier: list[dict[str, Any]] = []
        checkpoint = folder / CHECKPOINT
        check_nothing_is_lost(folder, recipe)
        if recipe.start and not checkpoint.exists():
            self._start_from(load_weights(weights_file(recipe.start)))
        self.average = copy.deepcopy(self.network).eval().requires_grad_(False)
        self.optimisers = recipe.optimiser.build(self.network, torch.bfloat16 if bf16 else torch.float32)
        self.critics = [spec.build(data, self.accelerator) for spec in recipe.critics]
        self.parts: list[Stateful] = [self.network, self.average, *self.optimisers]
        self.parts += [part for critic in self.critics for part in critic.parts]
        library, held_out = (
            Library(data, recipe.content, self.accelerator.device, apart, recipe.seed) for apart in (False, True)
        )
        self.ddgan = None
        if recipe.ddgan and recipe.network.traits:
            self.ddgan = DDGAN(recipe.ddgan, recipe.network.traits.scale, library, self.accelerator)
            self.parts += self.ddgan.parts
        if checkpoint.exists():
            self.tally, self.earlier = load_checkpoint(checkpoint, recipe, self.parts)
        self.prepared = self.accelerator.prepare(self.network)
        self.feed = make_feed(recipe, library, self.accelerator.process_index)
        self.held_out = make_feed(recipe, held_out)

    def _start_from(self, weights: Weights) -> None:
        wanted = self.recipe.network
        if weights.spec in (wanted, wanted.blind if isinstance(wanted, ConditionedSpec) else wanted):
            self.network.load_state_dict(weights.tensors, strict=weights.spec == wanted)
        elif isinstance(self.network, UNet) and isinstance(wanted, UNetSpec) and wanted.extends(weights.spec):
            self.network.grow_from(weights.tensors)
        else:
            raise UsageError(f"{self.recipe.start} is another network than the recipe's: {weights.spec}")
        self.earlier = weights.history

    def spent(self) -> float:
        return self.recipe.budget.spent(self.tally.steps, self.tally.seconds, self.tally.core_seconds)

    def _step(self) -> torch.Tensor:
        pairs = self.feed.batch(self.tally.steps)
        dice = Dice([2, self.recipe.seed, self.accelerator.process_index, self.tally.steps], self.accelerator.device)
        optimisers = [part for part in self.parts if isinstance(part, torch.optim.Optimizer)]
        self.recipe.optimiser.schedule(optimisers, self.spent(), self.tally.steps)
        pairs = self.ddgan.mixed(pairs, dice) if self.ddgan else pairs
        results = self.prepared(*self.recipe.inputs(pairs))
        if results.shape != pairs.targets.shape:
            raise UsageError("the recipe's network and sources do not fit each other; check their scales")
        made, true = (off_grid(pictures, self.tally.steps) for pictures in (results, pairs.targets))
        loss = self.recipe.objective.loss(results, pairs) + sum(
            critic.loss(made, true, dice) for critic in self.critics
        )
        self.network.zero_grad()
        self.accelerator.backward(loss)
        for optimiser in self.optimisers:
            optimiser.step()
        for critic in self.critics:
            critic.learn(made.detach(), true, dice)
        self.tally.steps += 1
        self._update_average()
        return loss.detach()

    @torch.no_grad()
    def _update_average(self) -> None:
        weight = max(1 - self.recipe.optimiser.average, 10 / (self.tally.steps + 9))
        torch._foreach_lerp_(list(self.average.parameters()), list(self.network.parameters()), weight)
        for averaged, buffer in zip(self.average.buffers(), self.network.buffers(), strict=True):
            averaged.copy_(buffer)

    def _save(self, board: SummaryWriter) -> dict[str, float]:
        if not all(parameter.isfinite().all() for parameter in self.average.parameters()):
            raise CrispenError(f"training diverged by step {self.tally.steps}; the last good weights are kept")
        figures = validate(self.average, self.held_out, self.recipe, board, self.tally.steps)
        # Weights get shared, so they name the file that they started from but not its folder.
        recipe = asdict(self.recipe) | {"start": self.recipe.start and Path(self.recipe.start).name}
        entry = {"recipe": recipe, "device": self.accelerator.device.type, "figures": figures}
        history = [*self.earlier, entry | asdict(self.tally)]
        save_checkpoint(self.folder / CHECKPOINT, self.recipe, self.tally, self.earlier, self.parts)
        Weights(self.recipe.network, self.average.state_dict(), history).save(self.folder / WEIGHTS)
        return figures

    def _add_time(self, seconds: float, core_seconds: float) -> None:
        """Processes must agree on the time, or they would end at different steps."""
        if self.accelerator.num_processes > 1:
            times = torch.tensor(
                [seconds / self.accelerator.num_processes, core_seconds], device=self.accelerator.device
            )
            seconds, core_seconds = self.accelerator.reduce(times, "sum").tolist()
        self.tally.seconds += seconds
        self.tally.core_seconds += core_seconds

    def train(self, report: Report) -> None:
        if self.accelerator.is_main_process:
            with sole_run_in(self.folder), SummaryWriter(self.folder, purge_step=self.tally.steps + 1) as board:
                self._spend_budget(board, report)
        else:
            self._spend_budget(None, report)

    def _spend_budget(self, board: SummaryWriter | None, report: Report) -> None:
        """Only the process that has the board saves and reports."""
        if board and self.spent() >= 1:  # a kill may have come between the last checkpoint and its weights
            self._save(board)
        self.feed.batch(self.tally.steps)  # loads the pictures, off the clock
        saved_at, losses = self.tally.seconds, []
        clock, core_clock = time.monotonic(), time.process_time()
        while self.spent() < 1:
            losses.append(self._step())
            now, core_now = time.monotonic(), time.process_time()
            self._add_time(now - clock, core_now - core_clock)
            clock, core_clock, figures = now, core_now, None
            if self.spent() >= 1 or self.tally.seconds - saved_at >= self.recipe.save_every_seconds:
                if board:
                    board.add_scalar("training/loss", torch.stack(losses).mean(), self.tally.steps)
                    figures = self._save(board)
                saved_at, losses = self.tally.seconds, []
            if board:
                report(min(1, self.spent()), self.tally.steps, figures)
