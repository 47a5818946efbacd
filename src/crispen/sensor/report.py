"""What `crispen cluster` shows: sources by cluster, and the kernels' first two principal components."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from crispen.images.view import encoded
from crispen.reports import as_csv, data_url, render, write_file
from crispen.runtime.catalogue import CLUSTERS
from crispen.sensor.clusters import Clusters
from crispen.sensor.estimate import Estimate
from crispen.sensor.job import drawn
from crispen.sensor.kernels import describe


@dataclass(frozen=True)
class Member:
    path: Path
    source: str
    found: Estimate
    cluster: int


def sources_by_cluster(members: Sequence[Member], count: int) -> dict[str, list[int]]:
    tallies: dict[str, Counter[int]] = defaultdict(Counter)
    for member in members:
        tallies[member.source][member.cluster] += 1
    return {source: [tally[cluster] for cluster in range(count)] for source, tally in sorted(tallies.items())}


def write_report(folder: Path, members: Sequence[Member], clusters: Clusters, scores: dict[int, float]) -> None:
    from sklearn.decomposition import PCA

    kernels = np.array([member.found.kernel.ravel() for member in members])
    components = PCA(2, random_state=0).fit(kernels)
    points = components.transform(kernels)
    points = (points - points.min(0)) / np.maximum(np.ptp(points, axis=0), 1e-12)
    page = render(
        "clusters.html",
        centres=[(data_url(encoded(drawn(centre, 3))), describe(centre)) for centre in clusters.centres],
        sources=sources_by_cluster(members, len(clusters.centres)),
        points=list(zip(members, points.round(4).tolist(), strict=True)),
        explained=components.explained_variance_ratio_,
        scores=scores,
    )
    rows = [(str(m.path), m.source, m.cluster, describe(m.found.kernel), round(m.found.noise, 2)) for m in members]
    clusters.save(folder / CLUSTERS)
    write_file(folder / "images.csv", as_csv([("image", "source", "cluster", "blur", "noise"), *rows]))
    write_file(folder / "report.html", page)
