"""The tagged sentences of each epoch."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from gec_ensemble.edits.edit import Tokens
from gec_ensemble.members.tagger.labelling import Rendering, align, first_pass
from gec_ensemble.members.tagger.tags import KEEP, UNKNOWN, apply_tags
from gec_ensemble.members.tagger.verbs import dictionary_form


class Examples:
    def __init__(self, pairs: Iterable[tuple[Tokens, Tokens]], passes: int) -> None:
        """A pair that one pass of tags can't finish gives an example for each of `passes`."""
        self._faulty: list[list[Rendering]] = []
        self._correct: list[list[Rendering]] = []
        self._seen: dict[str, list[Rendering]] = defaultdict(list)
        self.tag_counts: Counter[str] = Counter()
        for source, target in pairs:
            for number in range(passes):
                renderings = align(source, target)
                (self._correct if source == target else self._faulty).append(renderings)
                if number == 0:
                    for rendering in renderings:
                        self._seen[rendering.meant].append(rendering)
                words, tags = first_pass(renderings)
                self.tag_counts.update(tags)
                source = apply_tags(words, tags, dictionary_form)
                if source == target:
                    break

    def vocabulary(self, size: int) -> list[str]:
        """The commonest tags, in the order of the Hub's GECToR layout."""
        edits = [tag for tag, _ in self.tag_counts.most_common() if tag != KEEP]
        return [UNKNOWN, KEEP, *edits[: size - 2]]

    def epoch(
        self, rng: random.Random, *, correct_share: float, noise: float
    ) -> Iterator[tuple[Tokens, list[str]]]:
        """Every faulty sentence and a share of the correct ones.

        With probability `noise`, a correct word is written as the corpus writes it at a random
        other place. At 1, that about doubles the errors, with new ones in each epoch.
        """
        correct = rng.sample(self._correct, round(correct_share * len(self._correct)))
        for renderings in self._faulty + correct:
            yield first_pass(
                [
                    rng.choice(self._seen[r.meant])
                    if r.written == (r.meant,) and rng.random() < noise
                    else r
                    for r in renderings
                ]
            )
