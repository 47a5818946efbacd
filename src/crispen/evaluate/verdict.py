"""What a study's votes say of the models, and of the metrics."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from crispen.evaluate.comparison import Comparison
from crispen.evaluate.metrics import METRICS
from crispen.evaluate.study import Vote
from crispen.reports import as_csv, render, write_file

RESAMPLES = 2000
PRIOR_VOTES = 0.5


@dataclass(frozen=True)
class Strength:
    votes: int
    strength: float
    low: float
    high: float


@dataclass(frozen=True)
class Agreement:
    """Shares: of votes that went to the metric's favourite, and of winner-loser pairs that it puts in that order."""

    favourite: float
    pairs: float
    votes: int


def strengths(votes: Sequence[Vote], models: Sequence[str]) -> dict[str, Strength]:
    """Luce's. Every trial shows every model, so the likeliest strengths are the shares of the vote.

    The 95% intervals resample both raters and images, since neither one's votes are independent.
    """
    winners, random = np.array([models.index(vote.model) for vote in votes]), np.random.default_rng(0)
    groups = [
        np.unique(keys, return_inverse=True)[1] for keys in zip(*((v.rater, v.case.number) for v in votes), strict=True)
    ]

    def shares(weights: np.ndarray | None, prior: np.ndarray | float) -> np.ndarray:
        wins = np.bincount(winners, weights, len(models)) + prior
        return wins / wins.sum()

    def resampled(group: np.ndarray) -> np.ndarray:
        count = group.max() + 1
        return np.bincount(random.integers(count, size=count), minlength=count)[group]

    priors = random.gamma(PRIOR_VOTES, size=(RESAMPLES, len(models)))  # drawn too, or a few votes would look certain
    trials = [shares(resampled(groups[0]) * resampled(groups[1]), prior) for prior in priors]
    figures = np.column_stack([shares(None, PRIOR_VOTES), *np.quantile(trials, [0.025, 0.975], 0)]).round(4).tolist()
    return {model: Strength(int((winners == at).sum()), *figures[at]) for at, model in enumerate(models)}


def agreement(votes: Sequence[Vote], models: Sequence[str]) -> dict[str, Agreement]:
    """A tie counts as a guess would."""
    found = {}
    for name in (name for name in METRICS if name != "seconds"):
        if not (usable := [vote for vote in votes if all(name in one for one in vote.case.scores.values())]):
            continue
        values = METRICS[name].sign * np.array([[vote.case.scores[model][name] for model in models] for vote in usable])
        chosen = METRICS[name].sign * np.array([[vote.case.scores[vote.model][name]] for vote in usable])
        favourite = (chosen >= values).all(1) / (chosen == values).sum(1)
        pairs = 0.5 + np.sign(chosen - values).sum(1) / (len(models) - 1) / 2
        found[name] = Agreement(round(float(favourite.mean()), 4), round(float(pairs.mean()), 4), len(usable))
    return found


@dataclass(frozen=True)
class Verdict:
    """`by_source` is the paper's Table 1: votes by source, then by model."""

    raters: int
    by_source: dict[str, dict[str, int]]
    strengths: dict[str, Strength]
    agreement: dict[str, Agreement]


def write_verdict(comparison: Comparison, votes: Sequence[Vote]) -> Verdict:
    models, counts = comparison.models, Counter((vote.case.source, vote.model) for vote in votes)
    by_source = {source: {model: counts[source, model] for model in models} for source in comparison.sources()}
    verdict = Verdict(len({v.rater for v in votes}), by_source, strengths(votes, models), agreement(votes, models))
    rows = [(vote.rater, vote.case.name, vote.case.source, vote.model, vote.place + 1, vote.time) for vote in votes]
    write_file(comparison.folder / "votes.csv", as_csv([("rater", "image", "source", "model", "place", "utc"), *rows]))
    write_file(
        comparison.folder / "study.html", render("verdict.html", verdict=verdict, metrics=METRICS, votes=len(votes))
    )
    return verdict
