"""Raw text end to end: well-edited Markdown, and BEA-dev as typed paragraphs.

Give it Markdown files. It writes the changes that `starter` makes to build/documents.diff.
"""

import sys
from pathlib import Path

from common import BUILD, detokenized, show
from markdown_it import MarkdownIt

from gec_ensemble.ensemble.ensemble import Ensemble
from gec_ensemble.ensemble.streaming import stream
from gec_ensemble.formats.terminal import diff
from gec_ensemble.text.sentences import document_passages, passage

PARAGRAPH = 5
correct = Ensemble("starter").corrector(typed=False)


def structure(text: str) -> list[tuple]:
    """Everything that an independent Markdown parser finds, apart from the prose."""
    blocks = MarkdownIt("commonmark").enable("table").parse(text)
    tokens = (token for block in blocks for token in (block, *(block.children or ())))
    prose = ("text", "inline", "softbreak", "image")
    return [(t.type, t.markup, t.content, t.attrs) for t in tokens if t.type not in prose]


def documents(paths: list[str]) -> None:
    sentences, damaged, changes = [], [], []
    for path in paths:
        text = Path(path).read_text(encoding="utf-8")
        corrections = list(stream(document_passages(text, tokenized=False), correct))
        sentences += [sentence for c in corrections for sentence in c.sentences]
        changes += diff(corrections, colour=False)
        if structure(text) != structure("".join(c.corrected_text for c in corrections)):
            damaged.append(path)
    (BUILD / "documents.diff").write_text("".join(changes), encoding="utf-8")
    row = [len(paths), len(sentences), sum(bool(s.edits) for s in sentences), damaged or 0]
    show("Documents", [["Files", "Sentences", "Changed", "Files whose structure changed"], row])


def paragraphs() -> None:
    from pools import SOURCES, cell, scores

    from gec_ensemble.text.outputs import output_tokens
    from gec_ensemble.text.sentences import whole_sentence

    typed = list(map(detokenized, SOURCES))
    groups = [typed[start : start + PARAGRAPH] for start in range(0, len(typed), PARAGRAPH)]
    outputs = []
    passages = (passage(" ".join(group), tokenized=False) for group in groups)
    for group, correction in zip(groups, stream(passages, correct), strict=True):
        # Cut the corrected paragraph where the gold's sentences end, moved by the edits before.
        changes, text, end, cut = (
            [c.change for c in correction.edits],
            correction.corrected_text,
            -1,
            0,
        )
        for sentence in group:
            end += len(sentence) + 1
            moved = end + sum(
                len(c.replacement) - (c.end - c.start) for c in changes if c.start <= end
            )
            outputs.append(text[cut : (cut := moved)])
    sentences = (whole_sentence(source, tokenized=True) for source in SOURCES)
    raw = [" ".join(output_tokens(o, s)) for o, s in zip(outputs, sentences, strict=True)]
    show("BEA-dev", [["Input", "P / R / F0.5"], ["paragraphs", cell(scores({"raw": raw})["raw"])]])


if __name__ == "__main__":
    documents(sys.argv[1:]) if sys.argv[1:] else paragraphs()
