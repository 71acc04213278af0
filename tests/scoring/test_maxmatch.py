import json
from pathlib import Path

import pytest
from support import lines, m2

from gec_ensemble import GecError
from gec_ensemble.formats.m2 import parse_blocks, parse_m2
from gec_ensemble.scoring import lattice
from gec_ensemble.scoring.maxmatch import annotator_counts


@pytest.mark.parametrize(
    ("corpus", "name", "row"),
    [
        ("jfleg-dev", "spellchecked", (546, 2200, 38.44)),
        ("bea-dev", "pool7/GECToR-2024", (4347, 7632, 61.57)),
        ("bea-dev", "pool7/T5-11B", (6019, 7632, 66.80)),
    ],
)
def test_counts_equal_the_official_scorers(data, cli, corpus, name, row):
    gold, hypothesis = data / corpus / "gold.m2", data / corpus / f"{name}.txt"
    pairs = zip(parse_m2(lines(gold), "gold"), lines(hypothesis), strict=True)
    ours = [c for block, line in pairs for c in annotator_counts(block, tuple(line.split()))]
    official = lines(data / "maxmatch-counts" / f"{Path(name).name}.tsv")[1:]
    assert [[c.tp, c.tp + c.fp, c.tp + c.fn] for c in ours] == [
        list(map(int, r.split()[2:5])) for r in official
    ]
    (r,) = json.loads(
        cli("score", "--scorer=maxmatch", "--json", "--reference", gold, hypothesis).out
    )
    assert (r["tp"] + r["fp"], r["tp"] + r["fn"], round(100 * r["f05"], 2)) == row


@pytest.mark.parametrize(
    ("edits", "hypothesis", "expected"),
    [
        ([(1, 3, "x c y")], "a x c y d", (1, 0, 0)),
        ([(1, 2, "x||y")], "a y c d", (1, 0, 0)),
        ([(1, 2, "-NONE-"), (8, 9, "x")], "a c d", (1, 0, 0)),
        ([(0, 0, "x")], "x a b c y", (1, 1, 0)),
    ],
)
def test_the_reading_that_suits_the_gold_is_found(edits, hypothesis, expected):
    (block,) = parse_blocks([m2("a b c d", *edits)], "gold")
    assert annotator_counts(block, tuple(hypothesis.split())) == [expected]


def test_a_lattice_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(lattice, "MAX_EDGES", 100)
    with pytest.raises(GecError, match="too many alignments"):
        lattice.Lattice(("a", "b"), ("a", "b") * 20)
