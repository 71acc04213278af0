"""Raw text to tokens with offsets, split as the taggers' training data was."""

from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from itertools import accumulate
from typing import Any
from unicodedata import normalize

import regex

from gec_ensemble.edits.edit import Tokens
from gec_ensemble.parallel import spacy_lock

Span = tuple[int, int]

# spaCy's time on a chunk grows with the square of its length, and no word is this long.
MAX_WORD = 80
# Every repeat is bounded or tied to the start of a chunk, so that a search takes linear time.
_VERBATIM = r"""
    (?<!`)(?P<ticks>`{1,3})(?!`)(?:[^\n]|\n(?![ \t\r]*\n)){1,500}?(?<!`)(?P=ticks)(?!`)   # code
  | (?<![\w.+-])(?:[a-zA-Z][a-zA-Z+.-]{1,15}://|www\.|mailto:)[^\s<>"“”`]*[^\s<>"“”‘’`.,;:!?')\]*]
  | (?<![\w.+'-])[\w.+'-]{1,64}@[\w-]+(?:\.[\w-]+)+
  | (?<![\w.-])(?:[\w-]{1,63}\.){1,5}(?:com|org|net|edu|gov|io|ai|uk)(?!\w)(?:/[^\s<>"`]*[\w/])?
  | <(?P<tag>code|kbd|pre|samp|tt)\b[^<>]{0,200}>(?s:.){0,500}?</(?P=tag)> | <!--(?s:.){0,500}?-->
  | (?<![\w$])(?P<dollars>\$\$?)(?![\s$])[^$\n]{1,200}(?<!\s)(?P=dollars)(?!\w)         # formulas
  | \{[{%](?s:.){0,200}?[%}]\}                                                        # templates
  | \[\[[^\[\]]{1,200}\]\] | \[(?![\s^])[^\[\]]{1,100}\](?:\[\]|(?![(\[]))      # links by label
"""
VERBATIM = regex.compile(_VERBATIM, regex.VERBOSE)
# Markup belongs to the gaps between tokens, so that the members read the prose alone.
_MARKUP = r"""
    (?<=(?:^|[\r\n])[ \t]{0,40})>(?:[ \t]{0,4}>){0,20}
  | (?<![^\s("'“‘\[])(?:\*{1,3}|~~)(?=[^\s*])
  | (?<=[^\s*])(?:\*{1,3}|~~)(?![^\s.,;:!?)"'”’\]])
  | !?\[(?!\^)(?=[^\[\]]{1,300}\][(\[])
  | \]\((?:[^()\n]|\([^()\n]{0,200}\)){0,2000}\) | \]\[(?!\^)[^\[\]\n]{0,200}\]
  | \[\^[^\[\]\s]{1,100}\]
"""
_HTML = r"</?[a-zA-Z][\w-]{0,30}(?:\s[^<>]{0,1000})?/?> | &\#?\w{1,30};"
_SPECIAL = regex.compile(f"(?P<whole>{_VERBATIM}|{_HTML})|{_MARKUP}", regex.VERBOSE)
_CHUNK = regex.compile(r"[^\s\x1c-\x1f\ufeff]+")
_WORD = regex.compile(r"(?!\A\ufeff)[^\s\x1c-\x1f]+")  # as str.split, less a byte-order mark
_SPACE = regex.compile(r"[\s\x1c-\x1f]")
# Names from programs stay whole, apart from the sentence's punctuation around them.
IDENTIFIER = regex.compile(
    r"""(?<=^[("']*)(?:
        [\w./\\~$%{}=:@#-]*(?:[_\\={}]|\w\(\)|::\w)[^\s,;]*?
      | --?[a-zA-Z][\w-]* | [~.]{0,2}/[\w.-][\w./-]*? | [@#]\w+
      | [\w./-]+\.(?:py|js|json|txt|md|html?|csv|ya?ml|toml|pdf|docx?|png|jpg|sh|cfg|ini|xml)
    )(?=[.,;:!?"')]*$)""",
    regex.VERBOSE,
)
STRAIGHT = str.maketrans("‘’“”", "''\"\"")


def composed(text: str) -> str:
    """Tokens have composed accents, so that texts from different tools compare equal."""
    return normalize("NFC", text)


def words(text: str) -> Tokens:
    """The tokens of tokenised text."""
    return tuple(composed(text).split())


def has_space(gap: str) -> bool:
    return gap == " " or any(map(str.isspace, gap))


@cache
def _tokenizer() -> Any:
    from spacy.lang.en import English

    return English().tokenizer


@lru_cache(maxsize=1 << 16)
def spacy_split(chunk: str) -> Tokens:
    """spaCy's tokens for text without whitespace."""
    if len(chunk) > MAX_WORD:
        return (chunk,)
    with spacy_lock:
        return tuple(token.text for token in _tokenizer()(chunk))


def _split(chunk: str) -> Tokens:
    name = IDENTIFIER.search(chunk) if len(chunk) <= MAX_WORD else None
    if name is None:
        return spacy_split(chunk)
    return (*chunk[: name.start()], name[0], *chunk[name.end() :])


def _decomposed_ends(parts: Iterable[str]) -> Iterator[int]:
    return accumulate(len(normalize("NFD", part)) for part in parts)


@lru_cache(maxsize=1 << 16)
def _chunk_tokens(chunk: str) -> list[tuple[str, int]]:
    """Each token, and where it ends in the chunk, which may spell accents in more characters."""
    tokens = _split(composed(chunk).translate(STRAIGHT))
    if len(tokens) == 1:
        return [(tokens[0], len(chunk))]
    places = {end: place for place, end in enumerate(_decomposed_ends(chunk), 1)}
    ends = [places.get(end, 0) for end in _decomposed_ends(tokens)]
    return list(zip(tokens, ends, strict=True)) if all(ends) else [("".join(tokens), len(chunk))]


def _plain_tokens(text: str, start: int, end: int) -> Iterator[tuple[str, Span]]:
    for chunk in _CHUNK.finditer(text, start, end):
        position = first = chunk.start()
        for token, last in _chunk_tokens(chunk[0]):
            yield token, (position, position := first + last)


def raw_tokens(text: str) -> Iterator[tuple[str, Span]]:
    """Tokens with straight quotes. A link or a piece of code is one token, without whitespace."""
    position = 0
    for special in _SPECIAL.finditer(text):
        yield from _plain_tokens(text, position, special.start())
        if special["whole"]:
            yield _SPACE.sub("_", composed(special[0])), special.span()
        position = special.end()
    yield from _plain_tokens(text, position, len(text))


def spaced_tokens(text: str) -> Iterator[tuple[str, Span]]:
    return ((composed(word[0]), word.span()) for word in _WORD.finditer(text))


def scoring_tokens(text: str) -> Tokens:
    """What `errant_parallel -tok` makes of the text, less any tokens of mere whitespace."""
    return tuple(token for chunk in words(text) for token in spacy_split(chunk))
