"""The options of probability averaging, which happens inside one composite tagger."""

from collections.abc import Sequence
from typing import Literal

from pydantic import Field

from gec_ensemble.combiners.method import Weighted
from gec_ensemble.combiners.poll import Choice, Poll


class Averaging(Weighted):
    name: Literal["average"] = "average"
    keep_bias: float = 0.0
    threshold: float = Field(default=0.5, ge=0)
    passes: int = Field(default=5, ge=1, le=20)

    def choose(self, polls: Sequence[Poll], names: Sequence[str]) -> list[Choice]:
        """Every ballot is the composite's."""
        return [dict.fromkeys(poll.ballots[0].edits, 1.0) for poll in polls]
