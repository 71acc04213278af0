"""What every combination method has in common."""

from collections.abc import Sequence
from typing import Annotated, ClassVar, Self

from pydantic import Field

from gec_ensemble.combiners.poll import Choice, Poll
from gec_ensemble.errors import GecError
from gec_ensemble.scoring.errant import Versions
from gec_ensemble.settings import Settings

Weight = Annotated[float, Field(ge=0, le=1e9)]
Beta = Annotated[float, Field(gt=0, le=1e3)]


class Method(Settings):
    """A method's options, and whatever it has fitted."""

    needs_types: ClassVar[bool] = False
    name: str

    def order(self, names: Sequence[str]) -> list[str]:
        """The systems in the order that `choose` expects. It refuses those it can't combine."""
        return list(names)

    def can_veto(self, names: Sequence[str], count: int) -> bool:
        """Whether a sentence stays as it is if the first `count` systems leave it so."""
        return False

    def choose(self, polls: Sequence[Poll], names: Sequence[str]) -> list[Choice]:
        raise NotImplementedError


class Weighted(Method):
    weights: list[Weight] | dict[str, Weight] | None = None

    def order(self, names: Sequence[str]) -> list[str]:
        self.weights_of(names)
        return list(names)

    def weights_of(self, names: Sequence[str]) -> list[float]:
        given = [1.0] * len(names) if self.weights is None else self.weights
        if len(given) != len(names) or (isinstance(given, dict) and set(given) != set(names)):
            raise GecError(f"weights must give one number for each of: {', '.join(names)}.")
        weights = [given[name] for name in names] if isinstance(given, dict) else given
        if not any(weights):
            raise GecError("weights must not all be zero.")
        return weights


class Fitted(Method):
    needs_types: ClassVar[bool] = True
    systems: list[str] = Field(default_factory=list)

    def order(self, names: Sequence[str]) -> list[str]:
        if not self.systems:
            raise GecError(
                f"The method {self.name!r} must be fitted first. Call gec.fit(sources, references) "
                f"or gec_ensemble.fit(...), or run `gec-ensemble fit --method {self.name} "
                "--reference GOLD.m2 SYSTEM... -o FOLDER` and pass that folder as the ensemble."
            )
        if sorted(names) != sorted(self.systems):
            raise GecError(
                f"This ensemble was fitted on the systems {', '.join(self.systems)}, "
                f"but was given {', '.join(names)}. The names must be the same."
            )
        return self.systems

    def fit(self, polls: Sequence[Poll], gold: Sequence[Versions], names: Sequence[str]) -> Self:
        raise NotImplementedError
