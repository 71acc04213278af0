"""Precision, recall and F0.5 on BEA-dev for every member and method, and the choice of defaults."""

import random
from itertools import combinations, product
from statistics import mean

from common import lines, show
from pools import GOLD, HALF, SOURCES, cell, outputs, polls, scores, starter_output, texts

from gec_ensemble.combiners.ip import Ip
from gec_ensemble.combiners.mbr import Mbr
from gec_ensemble.combiners.poll import Poll
from gec_ensemble.combiners.vote import Vote
from gec_ensemble.ensemble.fitting import cross_validate
from gec_ensemble.scoring.errant import corpus_counts

POOLS = ("starter", "pool6", "pool7")
REWARDS = ("f", "precision", "recall", "jaccard")
SUBSETS = 5


def grid(names: list[str], found: list[Poll]) -> dict[str, list[str]]:
    methods = {f"vote, m = {m}": Vote(min_votes=m) for m in range(1, len(names) + 1)}
    for candidates, reward in product(("members", "votes", "greedy"), REWARDS):
        methods[f"MBR, {candidates}, {reward}"] = Mbr(candidates=candidates, reward=reward)
    methods["MBR, greedy from m = 1, f"] = Mbr(min_votes=1)
    for candidates in ("members", "votes", "greedy"):
        wider = Mbr(candidates=candidates, pseudo_references="votes")
        methods[f"MBR, {candidates}, f, wider pseudo-references"] = wider
    rows = {label: texts(method.choose(found, names)) for label, method in methods.items()}
    halves = cross_validate(Ip(), found, GOLD, names, [0, HALF, len(SOURCES)])
    return rows | {"IP, each half by a fit on the other": texts(halves)}


def _f(choices: list, half: int) -> float:
    """The halves are alternate runs of 100 sentences, so that both hold every level of writer."""
    own = [n for n in range(len(GOLD)) if n // 100 % 2 == half]
    return corpus_counts([choices[n] for n in own], [GOLD[n] for n in own]).f()


def defaults(pools: list[list[Poll]], size: int) -> list[object]:
    """Mean F0.5 over subsets of each pool, on the first half and on the second."""
    methods = (Vote(min_votes=size // 2 + 1), Vote(min_votes=size / 2), Mbr())
    results = []
    for found in pools:
        subsets = list(combinations(range(len(found[0].ballots)), size))
        close_call = size in (4, 6)  # so every subset counts
        for subset in subsets if close_call else random.Random(0).sample(subsets, SUBSETS):
            own = [
                Poll(p.source, [p.ballots[i]._replace(system=n) for n, i in enumerate(subset)])
                for p in found
            ]
            choices = [method.choose(own, list(map(str, subset))) for method in methods]
            results.append([_f(c, half) for c in choices for half in (0, 1)])
    means = [f"{100 * mean(column):.2f}" for column in zip(*results, strict=True)]
    return [size, *(f"{a} / {b}" for a, b in zip(means[::2], means[1::2], strict=True))]


if __name__ == "__main__":
    columns, members, found = {}, [["Pool", "Member", "P / R / F0.5"]], {}
    for name in POOLS:
        systems = outputs(name)
        found[name] = polls(systems)
        rows = grid(list(systems), found[name])
        if name == "starter":
            rows["probability averaging"] = lines(starter_output("average"))
        columns[name] = scores(systems | rows)
        members += [[name, member, cell(columns[name].pop(member))] for member in systems]
    show("Members", members)
    labels = dict.fromkeys([*columns["pool7"], *columns["starter"]])
    table = [[k, *(cell(c[k]) if k in c else "" for c in columns.values())] for k in labels]
    show("Methods: P / R / F0.5", [["Method", *POOLS], *table])
    header = ["Systems", "Vote: more than half", "Vote: at least half", "MBR: greedy"]
    sizes = [defaults([found["pool6"], found["pool7"]], size) for size in range(2, 7)]
    show("Defaults: F0.5 on the first half / on the second", [header, *sizes])
