"""Which tokens attach to their neighbours in running text."""

import re
from itertools import pairwise
from typing import NamedTuple

from gec_ensemble.text.contractions import CLITICS
from gec_ensemble.text.sentences import Sentence
from gec_ensemble.text.tokens import has_space

_CLOSING = set(".,;:!?)]}%…")
_OPENING = set("([{$£€")
_JOINING = {"-", "/"}
_QUOTES = {'"': "“”", "'": "‘’"}
_STOPS = set(".,;:!?")


class Glue(NamedTuple):
    left: bool
    right: bool


class Style:
    """How one sentence spaces and writes its punctuation."""

    def __init__(self, sentence: Sentence) -> None:
        self._tokens, self._tokenized = sentence.tokens, sentence.tokenized
        text, spans = sentence.text, sentence.spans
        inner = (text[a[1] : b[0]] for a, b in pairwise(spans))
        self.gaps = ["", *inner, ""] if spans else [""]  # gaps[i] precedes token i
        self._curly = not sentence.tokenized and bool(re.search("[‘’“”]", sentence.written))
        self._spaces_stops = self._mostly_spaced(_STOPS)
        self._spaces_clitics = self._mostly_spaced(CLITICS)

    def _mostly_spaced(self, kind: set[str]) -> bool:
        spaced = [has_space(self.gaps[i]) for i, t in enumerate(self._tokens) if i and t in kind]
        return 2 * sum(spaced) > len(spaced)

    def usual(self, token: str, before: list[str]) -> Glue:
        """The glue of a new token that follows the tokens `before`."""
        if self._tokenized:
            return Glue(False, False)
        if token.lower() in CLITICS or (token == "nt" and bool(before)):
            return Glue(not self._spaces_clitics, False)
        if token in _QUOTES:
            closes = before.count(token) % 2 == 1
            possessive = token == "'" and bool(before) and before[-1].endswith("s")
            return Glue(closes or possessive, not (closes or possessive))
        if _CLOSING.issuperset(token):
            return Glue(not self._spaces_stops, False)
        return Glue(token in _JOINING, token in _JOINING or token in _OPENING)

    def own(self, index: int) -> Glue:
        """The glue that a source token shows."""
        token, tokens = self._tokens[index], self._tokens
        usual = self.usual(token, list(tokens[:index]))
        if token[-1].isalnum() and not usual.left:
            return Glue(False, False)
        left = usual.left if index == 0 else not has_space(self.gaps[index])
        if index + 1 == len(tokens) or _CLOSING.issuperset(tokens[index + 1]):
            return Glue(left, usual.right)
        return Glue(left, not token[-1].isalnum() and not has_space(self.gaps[index + 1]))

    def joins_words(self, index: int) -> bool:
        """Whether a gap lies inside what is written as one word, such as `cannot` or `5km`."""
        if self.gaps[index] or not 0 < index < len(self._tokens):
            return False
        return self._tokens[index - 1][-1].isalnum() and self._tokens[index][0].isalnum()

    def spell(self, token: str, glue: Glue) -> str:
        if not self._curly:
            return token
        return _QUOTES[token][glue.left] if token in _QUOTES else token.replace("'", "’")
