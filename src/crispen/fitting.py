"""Polynomial fits that outliers do not sway."""

import numpy as np


def monomials(points: np.ndarray, degree: int) -> np.ndarray:
    """Every product of up to `degree` coordinates along the last axis."""
    terms = [(np.ones(points.shape[:-1], np.float32), 0, 0)]
    for term, first, used in terms:
        if used < degree:
            terms += [(term * points[..., axis], axis, used + 1) for axis in range(first, points.shape[-1])]
    return np.stack([term for term, _, _ in terms], -1)


def robust_fit(terms: np.ndarray, values: np.ndarray, weights: np.ndarray, tolerance: float) -> np.ndarray:
    """Coefficients from `terms` to `values`, each along its last axis. Misses beyond `tolerance` count for little."""
    terms, values, weights = (
        terms.reshape(-1, terms.shape[-1]).astype(float),
        values.reshape(-1, values.shape[-1]),
        weights.ravel(),
    )
    trust = weights
    for _ in range(5):
        weighted = terms.T * (trust / trust.mean())
        fit = np.linalg.solve(weighted @ terms + 1e-2 * np.eye(terms.shape[1]), weighted @ values)
        trust = weights / (1 + ((terms @ fit - values) ** 2).sum(1) / tolerance**2)
    return fit.astype(np.float32)
