"""The learned method on BEA-dev, always scored on sentences that it was not fitted on."""

import sys
import time
from itertools import pairwise

import numpy as np
from common import ROOT, show
from pools import GOLD, SOURCES, cell, outputs, polls, scores, texts

from gec_ensemble.combiners.learned import Learned
from gec_ensemble.combiners.vote import Vote
from gec_ensemble.scoring.errant import corpus_counts

FOLDS = [len(SOURCES) * fold // 5 for fold in range(6)]
LEVELS = [0, 1037, 2327, 3396, 4384]
BETAS = (0.1, 0.25, 0.35, 0.5, 0.7, 1, 2)
SMALL = 200


def fits(found, names, cuts):
    """For each part of the corpus, a fit on the rest."""
    for start, end in pairwise(cuts):
        yield (
            Learned().fit(found[:start] + found[end:], GOLD[:start] + GOLD[end:], names),
            slice(start, end),
        )


def calibration_error(folds, found) -> float:
    """Over all candidate edits, in ten bins of equal width."""
    chances, right = np.array(
        [
            (chance, edit in [e for e in gold[0] if e.type != "UNK"])
            for method, part in folds
            for poll, gold in zip(found[part], GOLD[part], strict=True)
            for edit, chance in method.probabilities(poll).items()
        ]
    ).T
    return np.abs(np.bincount((10 * chances).astype(int), chances - right)).sum() / len(chances)


def measure(pool: str, judge: bool):
    systems = outputs(pool)
    names, start = list(systems), time.perf_counter()
    found = polls(systems, judge=judge)
    taken = time.perf_counter() - start
    vote, folds = Vote().choose(found, names), list(fits(found, names, FOLDS))

    def gain(method, part):
        ours = corpus_counts(method.choose(found[part], names), GOLD[part]).f()
        return 100 * (ours - corpus_counts(vote[part], GOLD[part]).f())

    def at(beta):
        tuned = ((m.model_copy(update={"beta": beta}), part) for m, part in folds)
        return [choice for method, part in tuned for choice in method.choose(found[part], names)]

    choices = {beta: at(beta) for beta in BETAS}
    results = scores({"vote": texts(vote), "learned": texts(choices[0.5])}, bootstrap=1000)
    small = []
    for first in FOLDS[:-1]:
        method = Learned().fit(found[first : first + SMALL], GOLD[first : first + SMALL], names)
        rest = [n for n in range(len(found)) if not first <= n < first + SMALL]
        chosen = method.choose([found[n] for n in rest], names), [vote[n] for n in rest]
        ours, plain = (corpus_counts(c, [GOLD[n] for n in rest]).f() for c in chosen)
        small.append(100 * (ours - plain))
    column = {
        "Vote": cell(results["vote"]),
        "Learned, five folds": cell(results["learned"]),
        "p, against the vote": f"{results['learned']['p_value']:.3f}",
        "Calibration error": f"{calibration_error(folds, found):.3f}",
        "Gain on an unseen level: A, B, C, native": ", ".join(
            f"{gain(*fit):+.1f}" for fit in fits(found, names, LEVELS)
        ),
        f"Gain when fitted on {SMALL}: worst, best of 5": f"{min(small):+.2f}, {max(small):+.2f}",
        "Seconds to extract and judge": f"{taken:.0f}",
    }
    curve = [corpus_counts(choice, GOLD) for choice in choices.values()]
    votes = [
        corpus_counts(Vote(min_votes=m + 1).choose(found, names), GOLD) for m in range(len(names))
    ]
    return column, curve, votes


def plot(curve, votes) -> None:
    import matplotlib.pyplot as plt

    figure, axes = plt.subplots(figsize=(6, 4), layout="constrained")
    lines = (
        ("learned", curve, "o-", BETAS, "β", 5),
        ("vote", votes, "s--", range(1, len(votes) + 1), "m", -34),
    )
    for label, points, style, settings, symbol, shift in lines:
        axes.plot(
            [100 * c.recall for c in points],
            [100 * c.precision for c in points],
            style,
            label=label,
        )
        for c, setting in zip(points, settings, strict=True):
            place = (100 * c.recall, 100 * c.precision)
            axes.annotate(
                f"{symbol}={setting}", place, (shift, shift / 4), textcoords="offset points"
            )
    axes.set(xlabel="Recall", ylabel="Precision", title="pool7 on BEA-dev")
    axes.margins(0.12)
    axes.legend()
    figure.savefig(ROOT / "docs/precision-recall.png", dpi=100)


if __name__ == "__main__":
    judge = "--judge" in sys.argv
    results = {pool: measure(pool, judge) for pool in ("pool7", "pool6")}
    rows = [
        [key, *(column[key] for column, _, _ in results.values())] for key in results["pool7"][0]
    ]
    show(f"Learned, judge={judge}: P / R / F0.5", [["", *results], *rows])
    if not judge:
        plot(*results["pool7"][1:])
