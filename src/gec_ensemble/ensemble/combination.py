"""From the systems' outputs to corrected sentences: the path that every interface shares."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from gec_ensemble.combiners.learned import Learned
from gec_ensemble.combiners.poll import Ballot, Poll
from gec_ensemble.edits.edit import Edit, Tokens, compatible, join_insertions
from gec_ensemble.edits.english import annotator
from gec_ensemble.edits.error_types import FULL_TYPES, levels
from gec_ensemble.edits.extraction import Extractor
from gec_ensemble.ensemble.config import EnsembleConfig
from gec_ensemble.errors import GecError
from gec_ensemble.hub import Hub
from gec_ensemble.parallel import map_chunks
from gec_ensemble.text.correction import Chosen, CorrectedSentence
from gec_ensemble.text.outputs import Written
from gec_ensemble.text.protection import Protection
from gec_ensemble.text.rendering import render
from gec_ensemble.text.sentences import Sentence

MAX_EDITS = 5000  # distinct ones in a sentence; settling conflicts takes their square
Candidate = Tokens | list[Edit]  # a corrected sentence, or an M2 file's own edits


class Proposals(NamedTuple):
    sentence: Sentence
    candidates: Sequence[Sequence[Candidate]]  # for each system

    def texts(self) -> list[str]:
        return [c.text for own in self.candidates for c in own if isinstance(c, Written)]


class Combination:
    def __init__(
        self,
        config: EnsembleConfig,
        names: Sequence[str],
        *,
        guard_links: bool,
        hub: Hub = Hub(),
        device: Any = None,
    ) -> None:
        """`names` are the systems in the order that `Proposals` lists them.

        `hub` and `device` are for the judge, if the method has one.
        """
        self._hub, self._device = hub, device
        self._method, self._names = config.method, names
        self._protection = Protection(config.protect, links_and_code=guard_links)
        self._ignored = set(config.ignore_types)
        if unknown := self._ignored.difference(*map(levels, FULL_TYPES)):
            raise GecError(
                f"ignore_types: {min(unknown)!r} is no ERRANT type. Name one in full (R:VERB:SVA), "
                "by its main type (PUNCT), or by its operation (M, R or U)."
            )

    def polls(self, rows: Sequence[Proposals]) -> list[Poll]:
        annotator()  # loaded once, before the fork
        polls = map_chunks(lambda chunk: self._polls(chunk, Extractor()), rows)
        if self._needs_judge():
            from gec_ensemble.ensemble.judging import add_evidence, load_judge  # they need torch

            add_evidence(polls, len(self._names), load_judge(self._hub, self._device))
        return polls

    def correct(self, rows: Sequence[Proposals], *, typed: bool) -> list[CorrectedSentence]:
        """Without `typed`, edits may lack types, which spares many parses."""
        if self._needs_judge():
            return self._finish(rows, self.polls(rows), None)

        def work(chunk: Sequence[Proposals]) -> list[CorrectedSentence]:
            extractor = Extractor()
            return self._finish(chunk, self._polls(chunk, extractor), extractor if typed else None)

        annotator()
        return map_chunks(work, rows)

    def _needs_judge(self) -> bool:
        return isinstance(self._method, Learned) and self._method.judge

    def _polls(self, rows: Sequence[Proposals], extractor: Extractor) -> list[Poll]:
        texts = [
            (sentence.tokens, [c for own in candidates for c in own if isinstance(c, tuple)])
            for sentence, candidates in rows
        ]
        found = extractor.extract(texts, typed=self._method.needs_types or bool(self._ignored))
        return [self._poll(row, edits) for row, edits in zip(rows, found, strict=True)]

    def _poll(self, row: Proposals, extracted: list[list[Edit]]) -> Poll:
        supply, ballots = iter(extracted), []
        allowed = self._protection.sieve(row.sentence)
        for system, candidates in enumerate(row.candidates):
            for candidate in candidates:
                written = next(supply) if isinstance(candidate, tuple) else candidate
                written = [e for e in allowed(written) if not self._ignores(e)]
                edits = compatible(join_insertions(written))
                ballots.append(Ballot(system, 1 / len(candidates), edits, written))
        if len({edit for ballot in ballots for edit in ballot.edits}) > MAX_EDITS:
            raise GecError(
                f"The systems propose over {MAX_EDITS:,} edits, the limit for one sentence. "
                f"Split the text that begins {row.sentence.written!r:.80}."
            )
        return Poll(row.sentence.tokens, ballots)

    def _ignores(self, edit: Edit) -> bool:
        return bool(self._ignored and self._ignored & levels(edit.type))

    def _finish(
        self, rows: Sequence[Proposals], polls: Sequence[Poll], classifier: Extractor | None
    ) -> list[CorrectedSentence]:
        choices = self._method.choose(polls, self._names)
        chosen = [list(choice) for choice in choices]
        if classifier:
            chosen = classifier.classify(
                [(p.source, c) for p, c in zip(polls, chosen, strict=True)]
            )
        return [
            CorrectedSentence(
                poll.source,
                [
                    Chosen(
                        edit, change, choice[edit], [self._names[n] for n in poll.proposers(edit)]
                    )
                    for edit, change in render(row.sentence, edits, row.texts())
                ],
            )
            for row, poll, choice, edits in zip(rows, polls, choices, chosen, strict=True)
        ]
