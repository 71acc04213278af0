"""Which parts of a document are prose, and where each one ends."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from gec_ensemble.text.literals import Line, text_lines

_PREFIX = re.compile(
    r"[ \t>\ufeff]*(?:(?P<heading>#{1,6}[ \t]+)"
    r"|(?P<item>(?:[-*+•]|\d{1,3}[.)]|\(?[a-z]\)|\[\^[^\]\s]+\]:)[ \t]+(?:\[[ xX]\][ \t]+)?))?"
)
_UNDERLINE = re.compile(r"\s*([-=~^*_#`+])\1{2,}\s*$")
_TABLE_RULE = re.compile(r"[ \t>|]*:?-+:?[ \t]*\|[-:| \t]*$")
# Table rows, link definitions, directives, shell prompts, subtitles' times and lines of HTML.
_STRUCTURE = re.compile(
    r"\s*(?:\||\+[-=]{3}|\[[^\]^]+\]:\s|\.\. |\$ |[\d:.,]+ --> \d"
    r"|</?(?:a|br|details|div|h\d|img|p|pre|script|style|summary|t[dhr]|table)\b|<!)"
)
_CODE_SIGNS = re.compile(r"[={}\\|;]\s*$|^\s*(?:#|//)|\s=\s|\w\(|\w=\w", re.MULTILINE)
_INLINE_CODE = re.compile(r"`[^`]{1,500}`")
_FINISHED = re.compile(r"[.!?:…][\"'”’)*]*$")
_BEGUN = re.compile(r"\s*[A-Z][a-z']*,? [a-z']+ [a-z]")
_WORDS_PER_SIGN = 12
_LEADS_ON = re.compile(
    r"\b(?:a|an|the|of|to|in|on|at|by|for|from|with|and|or|but|that|as|is|are|was|Mrs?\.|Dr\.)$"
)
_WRAPPED_WIDTHS = range(55, 121)


class Prose(NamedTuple):
    start: int
    end: int
    label: bool  # a heading or a list item, which needs no full stop


def _is_code(block: list[Line]) -> bool:
    """Indentation marks code in Markdown, but a paragraph in an essay."""
    first = block[0].text
    if first.lstrip().startswith(">>>"):
        return True
    if not first.startswith(("    ", "\t")):
        return False
    text = _INLINE_CODE.sub("", "\n".join(line.text for line in block))
    prefix = _PREFIX.match(first)
    reads_as_prose = (
        _FINISHED.search(text[-10:]) or _BEGUN.match(text) or (prefix and prefix["item"])
    )
    signs = len(_CODE_SIGNS.findall(text))
    return not reads_as_prose or signs * _WORDS_PER_SIGN > len(text.split())


def _continues(previous: str, line: str) -> bool:
    """Whether a line carries on the sentence of a hard-wrapped line before it."""
    if _LEADS_ON.search(previous[-8:]):
        return True
    if _FINISHED.search(previous[-10:]):
        return False
    return not line[:1].isupper() or len(previous) in _WRAPPED_WIDTHS


def _block_prose(block: list[Line]) -> Iterator[Prose]:
    current: Prose | None = None
    previous = ""  # the line that the next may continue
    is_table = any(_TABLE_RULE.match(line) for _, line in block)
    for start, line in block:
        prefix = _PREFIX.match(line)
        assert prefix
        end = start + len(line)
        underline = bool(_UNDERLINE.match(line))
        if underline or _STRUCTURE.match(line) or (is_table and "|" in line):
            if current:
                yield current._replace(label=current.label or underline)
            current, previous = None, ""
        elif (
            current
            and previous
            and not prefix.lastgroup
            and _continues(previous, line[prefix.end() :])
        ):
            current, previous = current._replace(end=end), line
        else:
            if current:
                yield current
            current = Prose(start + prefix.end(), end, label=bool(prefix.lastgroup))
            previous = "" if prefix["heading"] else line
    if current:
        yield current


def prose(text: str) -> Iterator[Prose]:
    """The stretches of text to correct, in order. No sentence crosses from one to the next."""
    for has_text, lines in groupby(text_lines(text), bool):
        block = [line for line in lines if line]
        if has_text and not _is_code(block):
            yield from _block_prose(block)
