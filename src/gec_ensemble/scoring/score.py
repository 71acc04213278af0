"""Scoring systems against references: the one path of the metric and the command."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from typing import Any, Literal, Self, cast

from pydantic import Field, model_validator

from gec_ensemble.edits.edit import Tokens
from gec_ensemble.edits.english import model_version
from gec_ensemble.edits.extraction import extract
from gec_ensemble.errors import GecError
from gec_ensemble.formats.files import check_strings, common_length
from gec_ensemble.formats.m2 import Block, check_sources, is_m2, parse_blocks, refuse_m2
from gec_ensemble.parallel import map_chunks
from gec_ensemble.scoring import errant, maxmatch
from gec_ensemble.scoring.counts import Counts, total
from gec_ensemble.scoring.significance import bootstrap
from gec_ensemble.settings import Settings
from gec_ensemble.text.outputs import check_tokenized
from gec_ensemble.text.tokens import scoring_tokens, words

Output = Sequence[str] | Sequence[Block]  # a system's corrections, as text or as M2
_WRITERS_SLIPS = 0.5  # a learner's own missing spaces survive tokenising


class Scoring(Settings):
    scorer: Literal["errant", "maxmatch"] = "errant"
    mode: errant.Mode = "correction"
    beta: float = Field(default=0.5, gt=0)
    by_type: bool = False
    type_level: Literal[1, 2, 3] = 3
    bootstrap: int = Field(default=0, ge=0, le=1_000_000)
    seed: int = Field(default=0, ge=0)

    @model_validator(mode="after")
    def _maxmatch_only_corrects(self) -> Self:
        if self.scorer == "maxmatch" and (self.by_type or self.mode != "correction"):
            raise ValueError("error types and detection modes need the errant scorer")
        return self


@dataclass(frozen=True)
class References:
    """Gold edits, or corrected sentences whose edits are yet to be extracted."""

    blocks: Sequence[Block]
    targets: Sequence[Sequence[Tokens]] | None = None
    tokenized: bool = True

    @classmethod
    def from_text(
        cls, sources: Sequence[str], references: Sequence[str | Sequence[str]], *, tokenized: bool
    ) -> Self:
        common_length({"sources": sources, "references": references})
        lists = reference_lists(references)
        blocks = [Block(_split(source, tokenized), {}) for source in sources]
        targets = [[_split(r, tokenized) for r in row] for row in lists]
        refuse_m2([row[0] for row in lists], "references", "Pass reference_format='m2'")
        if tokenized:
            check_tokenized("The source", sources, [row[0] for row in targets], _WRITERS_SLIPS)
            for n in range(max(map(len, lists), default=0)):
                column = [row[min(n, len(row) - 1)] for row in lists]
                check_tokenized(
                    f"Reference {n + 1}", column, [b.source for b in blocks], _WRITERS_SLIPS
                )
        return cls(blocks, targets, tokenized)

    @classmethod
    def from_m2(cls, sources: Sequence[str] | None, references: Sequence[str | Block]) -> Self:
        blocks = parse_blocks(references, "references")
        if sources is not None:
            common_length({"sources": sources, "references": references})
            check_sources(blocks, map(words, sources), "references")
        return cls(blocks)

    @property
    def sources(self) -> list[Tokens]:
        return [block.source for block in self.blocks]


def reference_lists(references: Sequence[Any]) -> list[list[str]]:
    """Each reference is a string, or a list of them."""
    nested = (r if isinstance(r, Iterable) and not isinstance(r, str) else [r] for r in references)
    lists = [check_strings(own, f"Reference {n}") for n, own in enumerate(nested, 1)]
    if [] in lists:
        raise GecError(f"Sentence {lists.index([]) + 1} has no reference.")
    return lists


def _split(text: str, tokenized: bool) -> Tokens:
    return words(text) if tokenized else scoring_tokens(text)


def _hypotheses(name: str, output: Output, references: References) -> list[Tokens]:
    if is_m2(output):
        blocks = cast(Sequence[Block], output)
        check_sources(blocks, references.sources, name)
        return [block.targets()[0] for block in blocks]
    lines = cast(Sequence[str], output)
    refuse_m2(lines, name, "Pass the corrected sentences, or score the M2 file with the command")
    if references.tokenized:
        check_tokenized(name, lines, references.sources)
    return [_split(line, references.tokenized) for line in lines]


def annotated(
    references: References, hypotheses: Sequence[list[Tokens]], *, typed: bool
) -> tuple[Sequence[Block], list[list[Block]]]:
    """The references and the hypotheses as edits. One extraction shares the parses."""
    if references.targets is None and not hypotheses:
        return references.blocks, []
    rows = []
    for index, source in enumerate(references.sources):
        texts = [h[index] for h in hypotheses]
        if references.targets is not None:
            texts += references.targets[index]
            texts = texts if source else [source] * len(texts)  # errant_parallel skips these
        rows.append((source, texts))
    found = list(zip(references.sources, extract(rows, typed=typed), strict=True))
    made = [[Block(s, {0: edits[n]}) for s, edits in found] for n in range(len(hypotheses))]
    if references.targets is None:
        return references.blocks, made
    return [Block(s, dict(enumerate(edits[len(hypotheses) :]))) for s, edits in found], made


def _maxmatch_counts(gold: Sequence[Block], hypothesis: list[Tokens], beta: float) -> list[Counts]:
    options = map_chunks(
        lambda pairs: [maxmatch.annotator_counts(*pair) for pair in pairs],
        list(zip(gold, hypothesis, strict=True)),
    )
    return list(maxmatch.choose_annotators(options, beta))


def signature(references: References, settings: Scoring) -> str:
    kind, rows = (
        ("m2", [b.references() for b in references.blocks])
        if references.targets is None
        else ("text", references.targets)
    )
    sizes = set(map(len, rows))
    fields = {
        "scorer": settings.scorer,
        "mode": settings.mode,
        "beta": f"{settings.beta:g}",
        "refs": kind,
        "nrefs": sizes.pop() if len(sizes) == 1 else "var",
        "tok": "whitespace" if references.tokenized else "spacy",
        **({"bootstrap": settings.bootstrap, "seed": settings.seed} if settings.bootstrap else {}),
        **{package: version(package) for package in ("gec-ensemble", "errant", "spacy")},
        "en_core_web_sm": model_version(),
    }
    return "|".join(f"{key}:{value}" for key, value in fields.items())


def score(
    systems: Mapping[str, Output], references: References, settings: Scoring
) -> list[dict[str, Any]]:
    """One result for each system. With `bootstrap`, the rest are compared with the first."""
    if not common_length({"the reference": references.blocks, **systems}):
        raise GecError("There are no sentences to score.")
    hypotheses = {name: _hypotheses(name, output, references) for name, output in systems.items()}
    beta = settings.beta
    extras: list[dict[str, Any]] = [{} for _ in systems]
    if settings.scorer == "maxmatch":
        gold, _ = annotated(references, [], typed=False)
        counts = [_maxmatch_counts(gold, hypothesis, beta) for hypothesis in hypotheses.values()]
    else:
        texts = {name: h for name, h in hypotheses.items() if not is_m2(systems[name])}
        gold, extracted = annotated(references, list(texts.values()), typed=settings.by_type)
        edits = {**systems, **dict(zip(texts, extracted, strict=True))}
        counts = []
        for blocks, extra in zip(edits.values(), extras, strict=True):
            made, wanted = (map(Block.references, cast(Sequence[Block], b)) for b in (blocks, gold))
            comparisons = list(errant.compare(made, wanted, mode=settings.mode, beta=beta))
            counts.append([comparison.counts for comparison in comparisons])
            if settings.by_type:
                types = errant.by_type(comparisons, settings.type_level)
                extra["by_type"] = {name: c.summary(beta) for name, c in types.items()}
    if settings.bootstrap:
        tests = bootstrap(counts, beta=beta, samples=settings.bootstrap, seed=settings.seed)
        extras = [test | extra for test, extra in zip(tests, extras, strict=True)]
    signed = {"signature": signature(references, settings)}
    return [total(c).summary(beta) | e | signed for c, e in zip(counts, extras, strict=True)]
