"""One model for each sensor cluster, in a folder that `--model` routes through."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from crispen.errors import UsageError
from crispen.learn.degrade.measured import MeasuredSpec
from crispen.learn.recipe import Recipe
from crispen.runtime.catalogue import CLUSTERS
from crispen.sensor.clusters import load_clusters


def expert_recipes(recipe: Recipe, clusters_path: Path, folder: Path) -> dict[Path, Recipe]:
    """By run folder. They share the budget, and each learns from its own cluster's photos in the data's `sensor`.

    A recipe with no `measured` source gets one in place of its own.
    """
    clusters, kept = load_clusters(clusters_path), folder / CLUSTERS
    if kept.exists() and not np.array_equal(load_clusters(kept).centres, clusters.centres):
        raise UsageError(f"{folder} holds experts for other clusters; choose another folder")
    clusters.save(kept)
    budget = recipe.budget.shared_by(count := len(clusters.centres))
    source = next((one for one in recipe.sources if isinstance(one, MeasuredSpec)), MeasuredSpec())
    others = [one for one in recipe.sources if one is not source] if source in recipe.sources else []
    sources = [replace(source, clusters=str(kept), cluster=number) for number in range(count)]
    return {folder / str(one.cluster): replace(recipe, budget=budget, sources=(one, *others)) for one in sources}
