"""Any Python function as a member."""

from collections.abc import Callable, Iterable, Sequence

from gec_ensemble.edits.edit import Tokens
from gec_ensemble.errors import GecError
from gec_ensemble.text.outputs import output_tokens
from gec_ensemble.text.sentences import Sentence


class FunctionMember:
    def __init__(self, function: Callable[[list[str]], Iterable[str]]) -> None:
        self._function = function

    def propose(self, sentences: Sequence[Sentence], batch_size: int | None) -> list[list[Tokens]]:
        returned = self._function([sentence.written for sentence in sentences])
        if isinstance(returned, str) or not isinstance(returned, Iterable):
            raise GecError(f"It must return a list of sentences, not {type(returned).__name__}.")
        outputs = list(returned)
        if len(outputs) != len(sentences):
            raise GecError(f"It returned {len(outputs)} sentences for {len(sentences)}.")
        for output in outputs:
            if not isinstance(output, str):
                raise GecError(f"It must return strings, not {output!r:.80}.")
        # An empty answer is a failed call far more often than a wish to delete a sentence.
        return [[output_tokens(o, s) or s.tokens] for o, s in zip(outputs, sentences, strict=True)]
