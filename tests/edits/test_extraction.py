import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import combined

from gec_ensemble import GecError
from gec_ensemble.edits.edit import Edit, apply_edits
from gec_ensemble.edits.english import annotator
from gec_ensemble.edits.extraction import Extractor, extract

WORDS = [
    "the",
    "The",
    "a",
    "cat",
    "cats",
    "is",
    "has",
    "been",
    "to",
    "eat",
    "eating",
    ",",
    ".",
    "'s",
    "we",
    "We",
    "sub",
    "way",
    "subway",
]
sentences = st.lists(st.sampled_from(WORDS), max_size=9).map(tuple)


@st.composite
def pairs(draw):
    """Mostly a few changes to one sentence, which is where the short cuts apply."""
    target = list(source := draw(sentences))
    for _ in range(draw(st.integers(0, 3))):
        start = draw(st.integers(0, len(target)))
        end = start + draw(st.integers(0, 3))
        new = st.lists(st.sampled_from(WORDS), max_size=2) | st.permutations(target[start:end])
        target[start:end] = draw(new)
    return source, tuple(target)


@given(pairs() | st.tuples(sentences, sentences))
def test_edits_and_types_are_errants(pair):
    source, target = pair
    errant = annotator()
    expected = errant.annotate(errant.parse(" ".join(source)), errant.parse(" ".join(target)))
    [[untyped]] = Extractor().extract([(source, [target])], typed=False)
    [[typed]] = Extractor().extract([(source, [target])], typed=True)
    assert untyped == typed == [Edit(e.o_start, e.o_end, e.c_str) for e in expected]
    assert [edit.type for edit in typed] == [edit.type for edit in expected]


any_sentences = st.text(max_size=20).map(lambda text: tuple(text.split()))


@given(pairs() | st.tuples(any_sentences, any_sentences))
def test_extracted_edits_rebuild_their_target(pair):
    [[edits]] = Extractor().extract([(pair[0], [pair[1]])], typed=False)
    assert apply_edits(pair[0], edits) == pair[1]


def test_a_case_change_beside_a_deletion():
    assert (
        combined("We left frm The the hall .", "We left from The hall .")
        == "We left from The hall ."
    )


@pytest.mark.parametrize("unit", ["He goes home . ", "Something else , said again ! "])
def test_an_output_that_repeats_itself(unit):
    assert combined("He go home .", unit * 500) == (unit * 500).strip()


def test_pairs_past_the_limit_are_refused():
    with pytest.raises(GecError, match="limit is 10,000,000"):
        extract([(("a",) * 4000, [("b",) * 4000])], typed=False)


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ((1, 3), (2, 4), True),
        ((1, 2), (2, 3), False),
        ((2, 2), (2, 2), True),
        ((2, 2), (1, 3), True),
        ((1, 1), (1, 3), False),
        ((3, 3), (1, 3), False),
    ],
)
def test_the_conflict_rule(first, second, expected):
    one, other = Edit(*first, "x"), Edit(*second, "y")
    assert one.conflicts(other) == other.conflicts(one) == expected
