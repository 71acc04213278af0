"""Edit counts and the F-score."""

from collections.abc import Iterable
from typing import Any, NamedTuple


def share(part: Any, whole: Any) -> Any:
    """`part / whole`, of numbers or of arrays. All of nothing is 1."""
    empty = whole == 0
    return (part + empty) / (whole + empty)


def f_score(correct: Any, proposed: Any, wanted: Any, beta: float) -> Any:
    return share((1 + beta**2) * correct, proposed + beta**2 * wanted)


def f_name(beta: float) -> str:
    """`f05`, `f1`, `f2`."""
    return "f" + f"{beta:g}".replace(".", "" if beta < 1 else "_")


class Counts(NamedTuple):
    tp: int = 0
    fp: int = 0
    fn: int = 0

    @property
    def precision(self) -> float:
        return float(share(self.tp, self.tp + self.fp))

    @property
    def recall(self) -> float:
        return float(share(self.tp, self.tp + self.fn))

    def f(self, beta: float = 0.5) -> float:
        return float(f_score(self.tp, self.tp + self.fp, self.tp + self.fn, beta))

    def plus(self, other: "Counts") -> "Counts":
        return Counts(self.tp + other.tp, self.fp + other.fp, self.fn + other.fn)

    def summary(self, beta: float = 0.5) -> dict[str, Any]:
        scores = {f_name(beta): self.f(beta), "precision": self.precision, "recall": self.recall}
        return scores | self._asdict()


def total(counts: Iterable[Counts]) -> Counts:
    return Counts(*map(sum, zip(*counts, strict=True)))
