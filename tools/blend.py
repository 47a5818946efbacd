"""Average two models of one lineage: python tools/blend.py WEIGHTS OTHER_WEIGHTS OTHER_SHARE OUTPUT_FOLDER.

The result behaves between the two. It keeps the history of the first, whose last run notes the blend.
"""

import sys
from dataclasses import replace
from pathlib import Path

from crispen.learn.weights import Weights, load_weights
from crispen.runtime.catalogue import WEIGHTS


def blended(first: Weights, other: Weights, share: float) -> Weights:
    if first.spec != other.spec:
        sys.exit("the two are different networks")
    tensors = {name: tensor.float().lerp(other.tensors[name].float(), share) for name, tensor in first.tensors.items()}
    *earlier, last = first.history
    note = {"share": share, "steps": sum(run["steps"] for run in other.history)}
    return replace(first, tensors=tensors, history=[*earlier, last | {"blends": [*last.get("blends", []), note]}])


if __name__ == "__main__":
    first, other, share, folder = sys.argv[1:]
    blended(load_weights(Path(first)), load_weights(Path(other)), float(share)).save(Path(folder, WEIGHTS))
