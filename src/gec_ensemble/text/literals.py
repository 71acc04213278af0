"""The blocks that a document marks as no prose: code, formulas, comments and front matter."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
_END = r"(?:\r\n|\r(?!\n)|\n)"
_FRONT_MATTER = re.compile(
    rf"\ufeff?(---|\+\+\+)[ \t]*{_END}(?:[ \t]*(?:#[^\r\n]*)?{_END}){{0,20}}"
    rf"[\w\"'\[][\w\"'.-]*[ \t]*[:=\]](?:[^\r\n]*{_END}){{1,500}}?(?:\1|\.\.\.)[ \t]*(?:{_END}|$)"
)
_FENCE = re.compile(r"[ \t>\ufeff]*(?:[-*+] +|\d+[.)] +)?(`{3,}(?=[^`]*$)|~{3,})")
_OPENER = re.compile(
    r"[ \t>\ufeff]*(?:<(?P<element>(?i:pre|script|style|textarea))\b"
    r"|(?P<mark><!--|\$\$(?![\d$ ])|\\\[$)"
    r"|\\begin\{(?P<environment>(?:verbatim|lstlisting|minted|equation|align|tabular)\*?)\})"
)
_CLOSERS = {"<!--": "-->", "$$": "$$", "\\[": "\\]"}
# In reStructuredText, what is indented under these is literal, but for directives that hold prose.
_LEAD_IN = re.compile(
    r"\s*+(?:\.\. (?!(?:note|warning|tip|hint|important|caution|seealso)::)[\w:-]+::"
    r"|(?!\.\. ).*::$)"
)


class Line(NamedTuple):
    start: int
    text: str


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _closing_test(line: str, previous: str) -> Callable[[str], bool] | None:
    """If a line opens a block, the test for the block's last line."""
    if fence := _FENCE.match(line):
        if line == fence[1] and 0 < len(previous) <= len(line) and not previous.endswith(":"):
            return None  # it underlines a title
        closer = re.compile(rf"[ \t>]*{fence[1]}+")
        return lambda later: bool(closer.fullmatch(later))
    if opener := _OPENER.match(line):
        element, environment = opener["element"], opener["environment"]
        end = _CLOSERS.get(opener["mark"]) or (
            f"</{element.lower()}" if element else f"\\end{{{environment}}}"
        )
        if end not in line[opener.end() :].lower():
            return lambda later: end in later.lower()
    return None


def text_lines(text: str) -> Iterator[Line | None]:
    """Lines that may hold prose, and None for blank lines and those of a literal block."""
    front_matter = _FRONT_MATTER.match(text)
    closes, margin, previous = None, None, ""
    for found in LINE.finditer(text, front_matter.end() if front_matter else 0):
        line = found[0].rstrip()
        if closes:
            closes, line = None if closes(line) else closes, ""
        elif line and margin is not None and _indent(line) > margin:
            line = ""
        elif line:
            closes = _closing_test(line, previous)
            margin = _indent(line) if _LEAD_IN.match(line) else None
            line = "" if closes else line
        yield Line(found.start(), line) if line.strip("> \t") else None
        previous = line
