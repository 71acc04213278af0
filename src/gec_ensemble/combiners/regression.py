"""Logistic regression that starts from given log odds, and leaves them only on evidence."""

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

Array = NDArray[np.float64]

_SPREADS = (0.03, 0.06, 0.12, 0.25, 0.5)
_NEWTON_STEPS = 30


def logistic(log_odds: Array) -> Array:
    return np.asarray(0.5 + 0.5 * np.tanh(log_odds / 2))


def _posterior(
    features: Array, offsets: Array, labels: Array, spread: float
) -> tuple[float, Array]:
    """The data's log evidence by Laplace's approximation, and the likeliest weights."""
    weights = np.zeros(features.shape[1])
    prior = np.eye(len(weights)) / spread**2
    for _ in range(_NEWTON_STEPS):
        chances = logistic(offsets + features @ weights)
        curvature = (features.T * (chances * (1 - chances))) @ features + prior
        step = np.linalg.solve(curvature, features.T @ (labels - chances) - prior @ weights)
        weights += step / max(1, np.abs(step).max())  # a full step can overshoot
        if np.abs(step).max() < 1e-6:
            break
    log_odds = offsets + features @ weights
    fit = labels @ log_odds - np.logaddexp(0, log_odds).sum() - weights @ prior @ weights / 2
    return fit - np.linalg.slogdet(curvature * spread**2)[1] / 2, weights


def fit_weights(features: Array, offsets: Array, labels: Array, trust: float) -> Array:
    """Weights under a normal prior around zero, whose spread the training data itself chooses.

    A `trust` below 1 narrows that spread.
    """
    with threadpool_limits(1, "blas"):  # on matrices this small, threads only wait for each other
        spread = max(_SPREADS, key=lambda spread: _posterior(features, offsets, labels, spread)[0])
        return _posterior(features, offsets, labels, trust * spread)[1]
