"""Means over images, with how sure they are."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from crispen.evaluate.comparison import Case
from crispen.evaluate.metrics import METRICS


@dataclass(frozen=True)
class Mean:
    """`margin` is half of the 95% interval. `gain` is over the first model, image by image, and so is far surer."""

    mean: float
    margin: float | None
    gain: float | None
    gain_margin: float | None
    images: int
    best: bool


Table = dict[str, dict[str, Mean]]
"""By metric, then by model."""


def margin(values: np.ndarray) -> float | None:
    """Half of the 95% interval of their mean."""
    count = len(values)
    return round(float(stdtrit(count - 1, 0.975) * values.std(ddof=1) / count**0.5), 5) if count > 1 else None


def summarise(cases: Sequence[Case], models: Sequence[str]) -> Table:
    """Each metric is averaged over the images on which every model that has it at all has it."""
    table: Table = {}
    for name, metric in METRICS.items():
        having = [model for model in models if any(name in case.scores[model] for case in cases)]
        whole = [case for case in cases if all(name in case.scores[model] for model in having)]
        if not having or not whole:
            continue
        columns = {model: np.array([case.scores[model][name] for case in whole]) for model in having}
        best, table[name] = max(metric.sign * column.mean() for column in columns.values()), {}
        for model, column in columns.items():
            gains = column - columns[models[0]] if model != models[0] and models[0] in columns else None
            gain, gain_margin = (None, None) if gains is None else (round(float(gains.mean()), 5), margin(gains))
            is_best = bool(metric.sign * column.mean() == best) and len(having) > 1
            table[name][model] = Mean(
                round(float(column.mean()), 5), margin(column), gain, gain_margin, len(whole), is_best
            )
    return table


def worst_first(cases: Sequence[Case]) -> tuple[str, list[Case]]:
    """By the worst model's PSNR, or without a truth its consistency. Also names that metric."""
    name = "psnr" if any("psnr" in scores for case in cases for scores in case.scores.values()) else "consistency"
    return name, sorted(cases, key=lambda case: min(scores.get(name, np.inf) for scores in case.scores.values()))
