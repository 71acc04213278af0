"""Edits on tokens, written back as changes to the characters of the text."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gec_ensemble.edits.edit import Edit
from gec_ensemble.text.contractions import well_formed
from gec_ensemble.text.sentences import Sentence
from gec_ensemble.text.spacing import Glue, Style
from gec_ensemble.text.tokens import has_space

_EDGE = Glue(True, True)  # nothing is written between a sentence and what lies outside it


class Change(NamedTuple):
    start: int
    end: int
    replacement: str


def _clusters(edits: list[Edit]) -> list[list[Edit]]:
    """Edits that touch share the gaps between them, so they are spaced together."""
    clusters: list[list[Edit]] = []
    for edit in edits:
        if clusters and clusters[-1][-1].end == edit.start:
            clusters[-1].append(edit)
        else:
            clusters.append([edit])
    return clusters


def _fit_gaps(old: list[str], spaced: list[bool]) -> list[str]:
    """New gaps from the old ones. Line breaks, tabs and markup are the last to go."""
    if len(old) == 1 and not spaced[0] and has_space(old[0]) and not old[0][0].isspace():
        closing = old[0].split()[0]  # a new comma follows the end of a link
        old = [closing, old[0].removeprefix(closing)]
    spaces = [gap for gap in old if has_space(gap)]
    while len(spaces) > sum(spaced):
        order = [*range(1, len(spaces)), 0]
        del spaces[min(order, key=lambda i: len(spaces[i].strip(" ")))]
    first_stays = has_space(old[0]) and spaced[0]
    spaces[first_stays:first_stays] = [" "] * (sum(spaced) - len(spaces))
    supply = iter(spaces)
    new = [next(supply) if wanted else "" for wanted in spaced]
    for end in (-1, 0):  # such as the ** that closes bold text before a full stop
        if not has_space(old[end]) and not spaced[end] and (end or len(old) > 1):
            new[end] = new[end] or old[end]
    return new


def _trimmed(text: str, start: int, end: int, new: str, kept: tuple[str, str]) -> Change:
    """Leave out of a change the gaps at its ends that it only writes again."""
    before, after = kept
    if text.startswith(before, start, end) and new.startswith(before):
        start, new = start + len(before), new[len(before) :]
    if text.endswith(after, start, end) and new.endswith(after):
        end, new = end - len(after), new[: len(new) - len(after)]
    return Change(start, end, new)


def _structure(gaps: list[str]) -> str:
    """What no edit may remove: markup, and the tabs that part a line's columns."""
    return "".join(
        "".join(gap.split()) + "\t" * ("\n" not in gap) * gap.count("\t") for gap in gaps
    )


def _write(
    sentence: Sentence, style: Style, cluster: list[Edit], glues: list[Glue]
) -> list[Change]:
    """The changes of touching edits, or none if they would break the markup around them."""
    tokens, spans = sentence.tokens, sentence.spans
    first, last = cluster[0].start, cluster[-1].end
    words = [word for edit in cluster for word in edit.replacement.split()]
    old_glues = list(map(style.usual_at, range(first, last)))
    old = style.gaps[first : last + 1]
    if glues == old_glues and not any(map(style.joins_words, range(first, last + 1))):
        gaps = old
    else:
        left = style.own(first - 1) if first else _EDGE
        right = style.own(last) if last < len(tokens) else _EDGE
        neighbours = zip([left, *glues], [*glues, right], strict=True)
        gaps = _fit_gaps(old, [not (a.right or b.left) for a, b in neighbours])
    if not sentence.tokenized and _structure(gaps) != _structure(old):
        return []

    pieces = iter(zip(gaps, map(style.spell, words, glues), strict=False))
    position = spans[first - 1][1] if first else sentence.span[0]
    changes = []
    for edit in cluster:
        own = [next(pieces) for _ in edit.replacement.split()]
        end = spans[edit.end - 1][1] if edit.end > edit.start else position
        closing = gaps[-1] if edit is cluster[-1] else ""
        if edit is cluster[-1] and last < len(tokens):
            end = spans[last][0]
        new = "".join(gap + word for gap, word in own) + closing
        kept = (own[0][0] if own else closing, closing)
        changes.append(_trimmed(sentence.text, position, end, new, kept))
        position = end
    return changes


def render(
    sentence: Sentence, edits: list[Edit], examples: Sequence[str]
) -> Iterator[tuple[Edit, Change]]:
    """Each of the ordered, compatible edits that can be made without damage, with its change.

    `examples` are the corrections of those systems that write running text.
    """
    if not edits:
        return
    style = Style(sentence)
    forms = {e: e for e in edits} if sentence.tokenized else well_formed(sentence.tokens, edits)
    originals = {form: edit for edit, form in forms.items()}
    glues = style.new(list(originals), examples)
    for cluster in _clusters(list(originals)):
        changes = _write(sentence, style, cluster, [glue for e in cluster for glue in glues[e]])
        for form, change in zip(cluster, changes, strict=False):
            if change.replacement != sentence.text[change.start : change.end]:
                yield originals[form], change
