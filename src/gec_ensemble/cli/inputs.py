"""Reading the files that a command names."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gec_ensemble.errors import GecError
from gec_ensemble.formats.files import in_step, read_lines
from gec_ensemble.formats.m2 import Block, is_m2, looks_like_m2, parse_m2


def import_spacy_alone() -> None:
    """spaCy imports torch wherever it is installed, which takes longer than most scoring."""
    if "torch" in sys.modules:
        return
    sys.modules["torch"] = None  # type: ignore[assignment]
    try:
        import spacy  # noqa: F401
    finally:
        del sys.modules["torch"]


def read_column(path: Path, encoding: str) -> list[Any]:
    """A file's M2 blocks or its lines."""
    lines = read_lines(path, encoding)
    if path.suffix.lower() == ".m2" or looks_like_m2(lines):
        return parse_m2(lines, str(path))
    return [line.strip() for line in lines]


@dataclass(frozen=True)
class Corpus:
    sources: list[str]
    systems: dict[str, list[Any]]
    references: list[Any]  # an M2 block for each sentence, or a tuple of its corrections
    has_m2: bool

    @property
    def reference_format(self) -> str:
        return "m2" if is_m2(self.references) else "text"


def read_corpus(
    source: Path | None, systems: Sequence[Path], references: Sequence[Path], encoding: str
) -> Corpus:
    stems = [path.stem for path in systems]
    if twins := [str(path) for path in systems if stems.count(path.stem) > 1]:
        raise GecError(f"Systems are named by their stems, so rename one of: {', '.join(twins)}.")
    paths = dict.fromkeys([*filter(None, [source]), *references, *systems])
    columns = in_step({path: read_column(path, encoding) for path in paths})
    m2_files = [column for column in columns.values() if is_m2(column)]
    if source is None and not m2_files and any(columns.values()):
        raise GecError("Text files need --source, the file of uncorrected sentences.")
    first = columns[source] if source else next(iter(m2_files), [])
    sources = [" ".join(item.source) if isinstance(item, Block) else item for item in first]
    golds = [columns[path] for path in references]
    if len(golds) > 1 and any(map(is_m2, golds)):
        raise GecError("Give one M2 file as the reference, or text files only.")
    gold = golds[0] if golds and is_m2(golds[0]) else list(zip(*golds, strict=True))
    return Corpus(sources, {path.stem: columns[path] for path in systems}, gold, bool(m2_files))
