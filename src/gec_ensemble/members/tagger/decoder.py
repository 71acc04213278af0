"""GECToR's decoding: tag, apply the tags, and tag again whatever changed."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

import torch

from gec_ensemble.edits.edit import Tokens
from gec_ensemble.members.batching import batches
from gec_ensemble.members.placement import within_memory
from gec_ensemble.members.tagger.network import Probabilities
from gec_ensemble.members.tagger.tags import KEEP, TRANSFORMS, Transforms, apply_tags
from gec_ensemble.members.tagger.verbs import VerbForms, dictionary_form
from gec_ensemble.members.tagger.windows import windows
from gec_ensemble.text.sentences import Sentence

Reading = TypeVar("Reading")

# Pieces in a batch. A CPU is fastest while a batch's activations fit in its cores' caches.
CORE_BUDGET = 256
GPU_BUDGET = 32_768


def read_words(
    network: Probabilities,
    sentences: Sequence[Tokens],
    read: Callable[[Sequence[Tokens]], list[list[Reading]]],
    batch_size: int | None = None,
) -> list[list[Reading]]:
    """What `read` says of `$START` and of each word, through windows and sorted batches."""
    jobs = [
        (index, window)
        for index, words in enumerate(sentences)
        for window in windows(list(map(network.size, words)), network.capacity)
    ]
    budget = CORE_BUDGET * torch.get_num_threads() if network.device.type == "cpu" else GPU_BUDGET
    found: dict[int, list[Reading]] = {}
    with torch.inference_mode():
        for batch in batches([window.pieces + 3 for _, window in jobs], budget, batch_size):
            inputs = [sentences[i][w.start : w.end] for i, w in map(jobs.__getitem__, batch)]
            found.update(zip(batch, within_memory(read, inputs), strict=True))
    readings: list[list[Reading]] = [[] for _ in sentences]
    for job, (index, (start, first, last, _, _)) in enumerate(jobs):
        readings[index] += found[job][first - start + 1 if first else 0 : last - start + 1]
    return readings


def per_sentence(rows: list[Reading], batch: Sequence[Tokens]) -> Iterator[list[Reading]]:
    start = 0
    for words in batch:
        yield rows[start : (start := start + len(words) + 1)]


@dataclass(frozen=True)
class Tagger:
    network: Probabilities
    keep_bias: float = 0.0
    threshold: float = 0.5
    passes: int = 5
    verbs: VerbForms = dictionary_form
    transforms: Transforms = field(default_factory=lambda: TRANSFORMS)

    def propose(self, sentences: Sequence[Sentence], batch_size: int | None) -> list[list[Tokens]]:
        return [[words] for words in self.correct([s.tokens for s in sentences], batch_size)]

    def correct(self, sentences: Sequence[Tokens], batch_size: int | None = None) -> list[Tokens]:
        successor: dict[Tokens, Tokens] = {(): ()}  # so no sentence is ever tagged twice
        current = list(sentences)
        for _ in range(self.passes):
            new = [words for words in dict.fromkeys(current) if words not in successor]
            tagged = read_words(self.network, new, self._tag, batch_size)
            for words, tags in zip(new, tagged, strict=True):
                successor[words] = apply_tags(words, tags, self.verbs, self.transforms)
            current = [successor[words] for words in current]
        return current

    def _tag(self, batch: Sequence[Tokens]) -> list[list[str]]:
        """One threshold applies twice: to each tag, and to the sentence's likeliest error."""
        names = self.network.tags
        keep = names.index(KEEP)
        errors, tags = self.network(batch)
        tags[:, keep] += self.keep_bias
        chosen = torch.full_like(errors, keep, dtype=torch.long)
        best = tags.amax(-1)
        edited = (best >= self.threshold) & (best > tags[:, keep])
        chosen[edited] = tags[edited].argmax(-1)  # far slower than amax, so only where needed
        return [
            [names[i] for i in ids] if max(doubts) >= self.threshold else [KEEP] * len(ids)
            for ids, doubts in zip(
                per_sentence(chosen.tolist(), batch),
                per_sentence(errors.tolist(), batch),
                strict=True,
            )
        ]
