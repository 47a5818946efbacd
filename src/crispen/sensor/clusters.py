"""Groups of cameras, as centres among flattened kernels."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from crispen.atomic import atomic_write
from crispen.errors import CrispenError, UsageError, check_format
from crispen.runtime.catalogue import CLUSTERS
from crispen.sensor.kernels import SIDE, gaussian

FORMAT = 1
MOST_CLUSTERS = 10
SILHOUETTE_SAMPLE = 2000


@dataclass(frozen=True)
class Clusters:
    centres: np.ndarray

    def nearest(self, kernel: np.ndarray) -> int:
        return int(((self.centres - kernel) ** 2).sum((1, 2)).argmin())

    def save(self, path: Path) -> None:
        with atomic_write(path) as draft:
            draft.write_text(json.dumps({"format": FORMAT, "centres": self.centres.round(8).tolist()}))


def load_clusters(path: Path) -> Clusters:
    """`path` is what `crispen cluster` wrote: its folder, or the clusters.json in it."""
    try:
        record = json.loads((path / CLUSTERS if path.is_dir() else path).read_bytes())
        check_format(path, record["format"], FORMAT)
        return Clusters(np.array(record["centres"], float).reshape(-1, SIDE, SIDE))
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise UsageError(f"{path} holds no clusters; `crispen cluster` makes them") from error


BUILT_IN = Clusters(
    np.array([gaussian(sigma, sigma) for sigma in (1.3, 2.4, 4)] + [gaussian(4, 1.9, 45 * turn) for turn in range(4)])
)


def find_clusters(kernels: Sequence[np.ndarray], count: int | None = None) -> tuple[Clusters, dict[int, float]]:
    """K-means, sharpest centre first, and the silhouette of each count that was tried."""
    from sklearn.cluster import KMeans
    from sklearn.metrics import silhouette_score

    points = np.reshape(kernels, (-1, SIDE * SIDE))
    distinct = len(np.unique(points, axis=0))
    if distinct < (least := max(3, (count or 0) + 1)):
        raise CrispenError(f"clustering needs at least {least} different images, and there are {distinct}")
    counts = [count] if count else range(2, min(MOST_CLUSTERS, distinct - 1) + 1)
    fits = {number: KMeans(number, n_init=10, random_state=0).fit(points) for number in counts}
    scores = {
        number: float(silhouette_score(points, fit.labels_, sample_size=SILHOUETTE_SAMPLE, random_state=0))
        for number, fit in fits.items()
    }
    centres = fits[max(scores, key=scores.__getitem__)].cluster_centers_.clip(0)
    return Clusters(centres[np.argsort(-(centres**2).sum(1))].reshape(-1, SIDE, SIDE)), scores
