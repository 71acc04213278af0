"""The settings of a training run."""

from pydantic import Field

from gec_ensemble.settings import Settings


class Recipe(Settings):
    encoder: str
    full: bool = False
    rank: int = Field(default=16, ge=1)
    epochs: int = Field(default=3, ge=1)
    learning_rate: float | None = Field(default=None, gt=0)
    batch_pieces: int = Field(default=640, ge=1)
    tags: int = Field(default=1400, ge=3)
    passes: int = Field(default=2, ge=1)
    correct_share: float = Field(default=0.3, ge=0, le=1)
    noise: float = Field(default=1.0, ge=0, le=1)
    seed: int = 0

    @property
    def peak_learning_rate(self) -> float:
        return self.learning_rate or (3e-5 if self.full else 6e-4)

    def noise_in(self, epoch: int) -> float:
        """The last epoch is clean, so that the tagger ends on the real rate of errors."""
        return self.noise if epoch < self.epochs - 1 else 0.0
