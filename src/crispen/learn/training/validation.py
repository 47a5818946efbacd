"""Figures and sample pictures on pairs made from held-out content."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F
from torch.utils.tensorboard import SummaryWriter

from crispen.learn.recipe import Recipe
from crispen.learn.training.feed import STEPS_PER_POOL, Feed


def _sheet(rows: list[Tensor]) -> Tensor:
    """Inputs, results and targets, one row each."""
    if rows[-1].shape[1] == 2:  # kernels, with their noise levels
        rows = [row[:, :1] / row[:, :1].amax((2, 3), keepdim=True) for row in rows]
    rows = [F.interpolate(row[:8, :3].clamp(0, 1), rows[-1].shape[2:]).expand(-1, 3, -1, -1) for row in rows]
    return torch.cat([torch.cat(list(row), 2) for row in rows], 1)


@torch.no_grad()
def held_out_figures(network: nn.Module, feed: Feed, recipe: Recipe, batches: int = STEPS_PER_POOL) -> dict[str, float]:
    figures = [
        recipe.objective.figures(network(*recipe.inputs(pairs)), pairs) for pairs in map(feed.batch, range(batches))
    ]
    return {name: round(float(sum(batch[name] for batch in figures)) / batches, 5) for name in figures[0]}


@torch.no_grad()
def validate(network: nn.Module, feed: Feed, recipe: Recipe, board: SummaryWriter, step: int) -> dict[str, float]:
    means, pairs = held_out_figures(network, feed, recipe), feed.batch(0)
    board.add_image(
        "input, result, target", _sheet([pairs.inputs, network(*recipe.inputs(pairs)), pairs.targets]), step
    )
    for name, value in means.items():
        board.add_scalar(f"validation/{name}", value, step)
    board.flush()
    return means
