"""From words to an encoder's subword pieces."""

from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from gec_ensemble.edits.edit import Tokens

if TYPE_CHECKING:
    from transformers import TokenizersBackend

START = "$START"
# No English word comes near this; the cap makes any word fit in a window.
MAX_WORD_PIECES = 40
_MAX_CHARACTERS = 4000  # more than those pieces can spell; tokenising megabytes takes gigabytes


class Encoded(NamedTuple):
    ids: list[int]
    firsts: list[int]  # the position of the first piece of $START, then of each word


class PieceEncoder:
    """Encodes each word on its own, so that a word is never read as a control token."""

    def __init__(
        self, tokenizer: "TokenizersBackend", *, start: int | str, special_tokens: bool
    ) -> None:
        """`start` is the id of `$START`, or a word to spell in ordinary pieces, or empty."""
        self._tokenizer = tokenizer.backend_tokenizer
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self._tokenizer.encode_special_tokens = True
        self._unknown_id: int = tokenizer.unk_token_id or 0
        self.special_tokens = special_tokens
        self.word_limit = MAX_WORD_PIECES
        self.of = lru_cache(maxsize=1 << 16)(self._pieces)
        self._start = [start] if isinstance(start, int) else self.of(start) if start else []
        self.has_start = bool(self._start)
        self.highest_id = max(self._tokenizer.get_vocab_size() - 1, *self._start, 0)
        frame = self._tokenizer.encode("a", add_special_tokens=special_tokens)
        inner = [i for i, sequence in enumerate(frame.sequence_ids) if sequence is not None]
        self._before, self._after = frame.ids[: inner[0]], frame.ids[inner[-1] + 1 :]
        self.overhead = len(self._before) + len(self._start) + len(self._after)

    def _pieces(self, word: str) -> list[int]:
        word = word[:_MAX_CHARACTERS]
        encoding = self._tokenizer.encode([word], is_pretokenized=True, add_special_tokens=False)
        # A word that normalises to nothing still needs a position for its tag.
        return list(encoding.ids[: self.word_limit]) or [self._unknown_id]

    def encode(self, words: Tokens) -> Encoded:
        ids = self._before + self._start
        firsts = [len(self._before)]
        for word in words:
            firsts.append(len(ids))
            ids += self.of(word)
        return Encoded(ids + self._after, firsts)
