"""What a member is, and the options that describe one."""

from collections.abc import Sequence
from typing import Literal, Protocol

from pydantic import Field

from gec_ensemble.edits.edit import Tokens
from gec_ensemble.errors import GecError
from gec_ensemble.settings import Settings
from gec_ensemble.text.sentences import Sentence

MAX_CANDIDATES = 32


class Member(Protocol):
    def propose(self, sentences: Sequence[Sentence], batch_size: int | None) -> list[list[Tokens]]:
        """One or more corrections of each sentence, the best first."""


class MemberSpec(Settings):
    model: str = Field(min_length=1)
    revision: str | None = None
    # Taggers
    keep_bias: float | None = None
    threshold: float | None = Field(default=None, ge=0)
    passes: int | None = Field(default=None, ge=1, le=20)
    max_length: int | None = Field(default=None, ge=48)
    verbs: str | None = None
    encoder: str | None = None
    encoder_revision: str | None = None
    labels: str | None = None
    special_tokens_fix: Literal[0, 1] | None = None
    # Generative models
    prompt: str | None = None
    candidates: int | None = Field(default=None, ge=1, le=MAX_CANDIDATES)

    def refuse(self, options: Sequence[str], kind: str) -> None:
        for option in options:
            if getattr(self, option) is not None:
                raise GecError(f"The option {option!r} does not apply to {kind}.")


GENERATOR_OPTIONS = ("prompt", "candidates")
TAGGER_OPTIONS = tuple(
    name
    for name in MemberSpec.model_fields
    if name not in ("model", "revision", *GENERATOR_OPTIONS)
)
