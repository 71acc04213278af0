"""What the systems propose for one sentence."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from gec_ensemble.edits.edit import Edit, Tokens, compatible

ROUNDING = 1e-8
Choice = dict[Edit, float]  # compatible edits in source order, with their scores


def winners(scores: Mapping[Edit, float], at_least: float = 0) -> Choice:
    """Of conflicting edits, the one with the higher score wins. The systems' order never counts."""

    def rank(edit: Edit) -> tuple[float, int, int, int, Edit]:
        return -scores[edit], edit.size, edit.start, -len(edit.replacement), edit

    passed = (edit for edit, score in scores.items() if score >= at_least - ROUNDING)
    return {edit: scores[edit] for edit in compatible(sorted(passed, key=rank))}


class Ballot(NamedTuple):
    """One correction. A system that offers several splits its vote between them."""

    system: int
    share: float
    edits: Sequence[Edit]  # for combining: insertions at one place are joined
    written: Sequence[Edit]  # for scoring: as the system wrote them


@dataclass
class Poll:
    source: Tokens
    ballots: list[Ballot]
    evidence: dict[Edit, dict[str, float]] = field(default_factory=dict)  # from a judge

    def support(self, weights: Sequence[float]) -> dict[Edit, float]:
        """Each proposed edit's votes. An edit has the type that its first proposer gave it."""
        votes: dict[Edit, float] = defaultdict(float)
        for system, share, edits, _ in self.ballots:
            for edit in edits:
                votes[edit] += share * weights[system]
        return {edit: round(count, 9) for edit, count in votes.items()}

    def proposers(self, edit: Edit) -> list[int]:
        return sorted({ballot.system for ballot in self.ballots if edit in ballot.edits})

    def best_ballot(self, system: int) -> Ballot:
        return next(ballot for ballot in self.ballots if ballot.system == system)
