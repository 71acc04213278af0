"""Verb forms for the `$TRANSFORM_VERB_*` tags."""

from collections.abc import Callable
from functools import lru_cache
from pathlib import Path

from gec_ensemble.errors import GecError
from gec_ensemble.formats.files import read_lines

# From a word and a change such as "VB_VBZ" to the new form, or None where there is none.
VerbForms = Callable[[str, str], str | None]


@lru_cache(maxsize=1 << 16)
def _paradigms(word: str) -> list[dict[str, tuple[str, ...]]]:
    import lemminflect  # slow to import, and many runs never meet a verb tag

    # Only the dictionary look-ups: lemminflect's rule-based calls invent forms.
    lemmas = lemminflect.getAllLemmas(word, "VERB").get("VERB", ())
    paradigms = [lemminflect.getAllInflections(lemma, "VERB") for lemma in lemmas]
    return [{"VBN": forms.get("VBD", ()), **forms} for forms in paradigms]


def dictionary_form(word: str, change: str) -> str | None:
    have, _, want = change.partition("_")
    for forms in _paradigms(word):
        if word in forms.get(have, ()) and forms.get(want):
            return forms[want][0]
    return None


def read_verb_table(path: Path) -> VerbForms:
    """Read GECToR's `verb-form-vocab.txt`, in which the first entry for a word wins."""
    table: dict[tuple[str, str], str] = {}
    for number, line in enumerate(read_lines(path), 1):
        words, _, change = line.strip().partition(":")
        word, _, form = words.partition("_")
        if form and change:
            table.setdefault((word, change), form)
        elif line.strip():
            raise GecError(f"{path}, line {number}: expected an entry like go_goes:VB_VBZ.")
    return lambda word, change: table.get((word, change))
