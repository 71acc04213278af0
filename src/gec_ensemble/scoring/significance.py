"""Confidence intervals and paired tests, by resampling sentences."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gec_ensemble.scoring.counts import Counts, f_score


def _f(counts: NDArray[Any], beta: float) -> NDArray[np.float64]:
    tp, fp, fn = np.moveaxis(counts, -1, 0)
    return np.asarray(f_score(tp, tp + fp, tp + fn, beta))


def bootstrap(
    systems: Sequence[Sequence[Counts]], *, beta: float = 0.5, samples: int = 1000, seed: int = 0
) -> list[dict[str, Any]]:
    """Each system's 95% interval and, after the first, how it compares with the first.

    The two-sided p-value is the share of resamples in which the difference strays from the
    observed one by at least the observed one's size (Berg-Kirkpatrick et al., 2012).
    """
    counts = np.array(systems, dtype=float)  # system, sentence, count
    size, random = counts.shape[1], np.random.default_rng(seed)
    draws = (np.bincount(random.integers(size, size=size), minlength=size) for _ in range(samples))
    resampled = _f(np.array([draw @ counts for draw in draws]), beta).T
    observed, per_sentence = _f(counts.sum(1), beta), _f(counts, beta)
    results = []
    for index, scores in enumerate(resampled):
        result: dict[str, Any] = {"interval": np.percentile(scores, [2.5, 97.5]).tolist()}
        if index:
            difference = observed[index] - observed[0]
            strays = np.abs(scores - resampled[0] - difference) >= abs(difference)
            signs = np.sign((per_sentence[index] - per_sentence[0]).round(9))
            result["p_value"] = (int(strays.sum()) + 1) / (samples + 1)
            for name, sign in (("above", 1), ("level", 0), ("below", -1)):
                result[name] = int((signs == sign).sum())
        results.append(result)
    return results
