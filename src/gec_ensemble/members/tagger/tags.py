"""GECToR's tags, and what each does to a word (Omelianchuk et al., 2020)."""

from collections.abc import Callable, Sequence

from gec_ensemble.edits.edit import Tokens
from gec_ensemble.members.tagger.verbs import VerbForms

KEEP = "$KEEP"
DELETE = "$DELETE"
UNKNOWN = "<OOV>"
APPEND = "$APPEND_"
REPLACE = "$REPLACE_"
VERB = "$TRANSFORM_VERB_"
MERGE_SPACE = "$MERGE_SPACE"
MERGES = {MERGE_SPACE: "", "$MERGE_HYPHEN": "-"}
# The plural and singular are naive on purpose: the published taggers were trained against them.
TRANSFORMS: dict[str, Callable[[str], str]] = {
    "$TRANSFORM_CASE_LOWER": str.lower,
    "$TRANSFORM_CASE_CAPITAL": str.capitalize,
    "$TRANSFORM_CASE_UPPER": str.upper,
    "$TRANSFORM_CASE_CAPITAL_1": lambda word: word[0] + word[1:].capitalize(),
    "$TRANSFORM_AGREEMENT_PLURAL": lambda word: word + "s",
    "$TRANSFORM_AGREEMENT_SINGULAR": lambda word: word[:-1],
    "$TRANSFORM_SPLIT_HYPHEN": lambda word: word.replace("-", " "),
}


def rewrite(word: str, tag: str, verbs: VerbForms) -> list[str]:
    """The words that stand for `word` after its tag. A tag that can't apply leaves it."""
    if tag == DELETE:
        return []
    if tag.startswith(APPEND):
        return [word, *tag.removeprefix(APPEND).split()]
    if tag.startswith(REPLACE):
        return tag.removeprefix(REPLACE).split()
    if tag.startswith(VERB):
        return (verbs(word, tag.removeprefix(VERB)) or word).split()
    if tag in TRANSFORMS:
        return TRANSFORMS[tag](word).split() or [word]
    return [word]


def apply_tags(words: Tokens, tags: Sequence[str], verbs: VerbForms) -> Tokens:
    """Apply one pass. `tags[0]` belongs to `$START`, where only an append means anything."""
    result = tags[0].removeprefix(APPEND).split() if tags[0].startswith(APPEND) else []
    joint = None
    for word, tag in zip(words, tags[1:], strict=True):
        rewritten = [word] if tag == KEEP else rewrite(word, tag, verbs)
        if joint is not None and rewritten:
            result[-1] += joint + rewritten.pop(0)
        result += rewritten
        joint = MERGES.get(tag)
    return tuple(result)
