"""All the figures that can be had for one result, and where they come from."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from crispen.errors import CrispenError
from crispen.evaluate.comparison import Scores
from crispen.evaluate.metrics import consistency, fidelity
from crispen.evaluate.niqe import OWN, load_pristine
from crispen.extras import needs_extra


class Judge:
    """`niqe` is a file of NIQE's parameters. Only with `download` is the perceptual distance's network fetched."""

    def __init__(self, has_truth: bool, niqe: Path | None = None, download: bool = False) -> None:
        self.pristine = load_pristine(niqe or OWN)
        self.notes = [
            f"NIQE uses the parameters in {niqe.name}."
            if niqe
            else "NIQE uses crispen's own pristine model, so its values cannot be set beside published ones."
        ]
        self.distance: Callable[[np.ndarray, np.ndarray], float] | None = None
        if has_truth:
            try:
                with needs_extra("it"):
                    from crispen.learn.distance import NETWORK, Distance

                    self.distance = Distance(download)
                self.notes.append(
                    f"The perceptual distance is LPIPS's formula, without its learned weights, on {NETWORK}."
                )
            except CrispenError as error:
                if download:
                    raise CrispenError(f"there is no perceptual distance: {error}") from error
                self.notes.append(f"There is no perceptual distance: {error}.")

    def scores(self, result: np.ndarray, given: np.ndarray, truth: np.ndarray | None, scale: int) -> Scores:
        scores = {} if truth is None else fidelity(result, truth, scale)
        if truth is not None and self.distance:
            scores["perceptual"] = self.distance(result, truth)
        if (niqe := self.pristine.niqe(result)) is not None:
            scores["niqe"] = niqe
        return scores | {"consistency": consistency(result, given, scale)}
