"""A tagger's view of an edit: how much it wants to make it, and how much to undo it."""

from collections.abc import Sequence
from math import log
from typing import NamedTuple

from gec_ensemble.edits.edit import Tokens
from gec_ensemble.members.tagger.decoder import per_sentence, read_words
from gec_ensemble.members.tagger.labelling import align, first_pass
from gec_ensemble.members.tagger.network import Probabilities
from gec_ensemble.members.tagger.tags import KEEP

_LIKELIEST = 12
_FLOOR = 1e-4


class Contrast(NamedTuple):
    """A sentence without and with one edit, which starts at `start`."""

    before: Tokens
    after: Tokens
    start: int
    removed: int
    added: int


class _Word(NamedTuple):
    error: float
    tags: dict[str, float]


def _scaled_odds(probability: float) -> float:
    return log((probability + _FLOOR) / (1 - probability + _FLOOR)) / 3


class Judge:
    def __init__(self, network: Probabilities) -> None:
        self._network, self._known = network, set(network.tags)

    def _read(self, batch: Sequence[Tokens]) -> list[list[_Word]]:
        errors, tags = self._network(batch)
        chances, ids = tags.topk(min(_LIKELIEST, tags.shape[1]))
        names = self._network.tags
        rows = zip(errors.tolist(), ids.tolist(), chances.tolist(), strict=True)
        words = [_Word(e, {names[i]: p for i, p in zip(*top, strict=True)}) for e, *top in rows]
        return list(per_sentence(words, batch))

    def _urge(self, words: list[_Word], start: int, old: Tokens, new: Tokens) -> dict[str, float]:
        """The odds of the least likely tag that the change needs, and of an error there."""
        _, tags = first_pass(align(old, new))
        needed = [(words[start + i], tag) for i, tag in enumerate(tags) if tag != KEEP]
        known = [word.tags.get(tag, 0.0) for word, tag in needed if tag in self._known]
        return {
            "tag": _scaled_odds(min(known)) if known else 0.0,
            "no tag": float(not known),
            "error": _scaled_odds(max(word.error for word, _ in needed)),
        }

    def __call__(self, contrasts: Sequence[Contrast]) -> list[dict[str, float]]:
        sentences = list(dict.fromkeys(s for c in contrasts for s in (c.before, c.after)))
        read = dict(zip(sentences, read_words(self._network, sentences, self._read), strict=True))
        found = []
        for before, after, start, removed, added in contrasts:
            old, new = before[start : start + removed], after[start : start + added]
            relief = sum(w.error for w in read[before]) - sum(w.error for w in read[after])
            evidence = {"read": 1.0, "relief": max(-2, min(relief, 2))}
            evidence |= {
                f"make {k}": v for k, v in self._urge(read[before], start, old, new).items()
            }
            evidence |= {
                f"undo {k}": v for k, v in self._urge(read[after], start, new, old).items()
            }
            found.append(evidence)
        return found
