"""GECToR's tags, and what each does to a word (Omelianchuk et al., 2020)."""

from collections.abc import Callable, Mapping, Sequence

from gec_ensemble.edits.edit import Tokens
from gec_ensemble.members.tagger.verbs import VerbForms, with_s, without_s

KEEP = "$KEEP"
DELETE = "$DELETE"
UNKNOWN = "<OOV>"
APPEND = "$APPEND_"
REPLACE = "$REPLACE_"
VERB = "$TRANSFORM_VERB_"
MERGE_SPACE = "$MERGE_SPACE"
MERGES = {MERGE_SPACE: "", "$MERGE_HYPHEN": "-"}
Transforms = Mapping[str, Callable[[str], str]]
# The plural and singular are naive on purpose: the published taggers were trained against them.
TRANSFORMS: Transforms = {
    "$TRANSFORM_CASE_LOWER": str.lower,
    "$TRANSFORM_CASE_CAPITAL": str.capitalize,
    "$TRANSFORM_CASE_UPPER": str.upper,
    "$TRANSFORM_CASE_CAPITAL_1": lambda word: word[0] + word[1:].capitalize(),
    "$TRANSFORM_AGREEMENT_PLURAL": lambda word: word + "s",
    "$TRANSFORM_AGREEMENT_SINGULAR": lambda word: word[:-1],
    "$TRANSFORM_SPLIT_HYPHEN": lambda word: word.replace("-", " "),
}
# A tagger also picks those two for words that they misspell, so our own adapters look them up.
SPELLING_TRANSFORMS: Transforms = {
    **TRANSFORMS,
    "$TRANSFORM_AGREEMENT_PLURAL": with_s,
    "$TRANSFORM_AGREEMENT_SINGULAR": without_s,
}


def rewrite(
    word: str, tag: str, verbs: VerbForms, transforms: Transforms = TRANSFORMS
) -> list[str]:
    """The words that stand for `word` after its tag. A tag that can't apply leaves it."""
    if tag == DELETE:
        return []
    if tag.startswith(APPEND):
        return [word, *tag.removeprefix(APPEND).split()]
    if tag.startswith(REPLACE):
        return tag.removeprefix(REPLACE).split()
    if tag.startswith(VERB):
        return (verbs(word, tag.removeprefix(VERB)) or word).split()
    if tag in transforms:
        return transforms[tag](word).split() or [word]
    return [word]


def apply_tags(
    words: Tokens, tags: Sequence[str], verbs: VerbForms, transforms: Transforms = TRANSFORMS
) -> Tokens:
    """Apply one pass. `tags[0]` belongs to `$START`, where only an append means anything."""
    result = tags[0].removeprefix(APPEND).split() if tags[0].startswith(APPEND) else []
    joint = None
    for word, tag in zip(words, tags[1:], strict=True):
        rewritten = [word] if tag == KEEP else rewrite(word, tag, verbs, transforms)
        if joint is not None and rewritten:
            result[-1] += joint + rewritten.pop(0)
        result += rewritten
        joint = MERGES.get(tag)
    return tuple(result)
