from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import m2

from gec_ensemble import GecError
from gec_ensemble.edits.edit import Edit
from gec_ensemble.formats.files import split_lines
from gec_ensemble.formats.m2 import format_m2, parse_m2
from gec_ensemble.text.tokens import words

tokens = st.lists(
    st.sampled_from(["|", "a|b", "||", "-NONE-", "A", "S", " "]) | st.text(max_size=4), max_size=5
)
tokens = tokens.map(lambda parts: words("".join(parts)))
edits = st.builds(
    lambda start, size, new: Edit(start, start + size, " ".join(new), "R:OTHER"),
    st.integers(0, 5),
    st.integers(0, 2),
    tokens,
)


@given(tokens, st.lists(edits, max_size=3))
def test_m2_round_trips_or_is_refused(source, edits):
    try:
        text = format_m2(source, edits)
    except GecError:
        assert any("|" in edit.replacement or edit.replacement == "-NONE-" for edit in edits)
    else:
        (block,) = parse_m2(split_lines(text), "text")
        assert (block.source, block.references()) == (source, [edits])


@given(st.data())
def test_a_damaged_file_is_read_or_refused(data):
    text = m2("a b c", (0, 1, "x"), (1, 1, "y||z", "M:DET", 1)) + m2(
        "d", (-1, -1, "-NONE-", "noop")
    )
    start = data.draw(st.integers(0, len(text)))
    junk = data.draw(st.text("0123456789-| \nAS²٣", max_size=6) | st.text(max_size=4))
    with suppress(GecError):
        for block in parse_m2(
            split_lines(text[:start] + junk + text[start + data.draw(st.integers(0, 5)) :]), "f"
        ):
            assert len(block.targets()) == len(block.references())


@pytest.mark.parametrize(
    "line", ["A 1|||X|||y|||R|||-|||0", "A 1 2|||X", "stray", "A 2 1|||X|||y|||R|||-|||0"]
)
def test_a_malformed_line_is_located(line):
    with pytest.raises(GecError, match=r"gold\.m2, line 3"):
        parse_m2(["", "S a b", line], "gold.m2")
