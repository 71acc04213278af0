"""Training pairs from M2 files or parallel text."""

from pathlib import Path

from gec_ensemble.edits.edit import Tokens
from gec_ensemble.formats.files import in_step, read_lines
from gec_ensemble.formats.m2 import parse_m2
from gec_ensemble.text.sentences import whole_sentence

Pair = tuple[Tokens, Tokens]


def m2_pairs(path: Path, encoding: str) -> list[Pair]:
    blocks = parse_m2(read_lines(path, encoding), str(path))
    return [(block.source, target) for block in blocks for target in block.targets()]


def text_pairs(source: Path, target: Path, encoding: str, *, tokenized: bool) -> list[Pair]:
    columns = in_step({path: read_lines(path, encoding) for path in (source, target)})
    sources, targets = (
        [whole_sentence(line, tokenized=tokenized).tokens for line in columns[path]]
        for path in (source, target)
    )
    return list(zip(sources, targets, strict=True))
