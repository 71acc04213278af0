"""Us against `gector` 1.2.0 and a combining script, on the same weights, side by side.

Each side loads the starter's three taggers in the peer's layout, in a process of its own, and
corrects a sample of BEA-dev, which they were not tuned on. It uses a GPU if there is one.
"""

import json
import resource
import subprocess
import sys
import time
from pathlib import Path
from statistics import mean

from common import data, lines, machine, show

EVERY = 16
SOURCES = lines(data("bea-dev/source.txt"))[::EVERY]
SINGLES = SOURCES[::25]


def timed(work):
    start = time.perf_counter()
    result = work()
    return result, time.perf_counter() - start


def matrix_peak(placement) -> float:
    """Operations a second in a large product, in the number format of the run."""
    import torch

    left, right = (torch.ones(rows, 768, device=placement.device) for rows in (2048, 3072))
    if placement.int8:
        left, right, product = left.char(), right.char().T, torch._int_mm
    else:
        from gec_ensemble.members.tagger.linear import make_linear

        layer = make_linear(right, right[:, 0], placement)
        left, product = left.to(placement.dtype), lambda x, _: layer(x)
    best = min(timed(lambda: product(left, right)[0, 0].item())[1] for _ in range(10))
    return 2 * 2048 * 768 * 3072 / best


def our_side(members: list[dict], dtype: str) -> dict:
    start = time.perf_counter()
    from transformers import pipeline

    import gec_ensemble  # noqa: F401
    from gec_ensemble.members.tagger.pieces import PieceEncoder
    from gec_ensemble.text.sentences import whole_sentence

    gec = pipeline("gec-ensemble", models=members, method="mbr", dtype=dtype, tokenized=True)
    gec("He go home .")
    answer = {"load": time.perf_counter() - start}
    results, answer["total"] = timed(lambda: gec(SOURCES))
    answer["outputs"] = [result["corrected_text"] for result in results]
    answer["latency"] = mean(timed(lambda s=s: gec(s))[1] for s in SINGLES)
    answer["memory"] = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024

    ensemble, pieces, encode = gec.ensemble, [], PieceEncoder.encode
    PieceEncoder.encode = lambda *a: pieces.append(encoded := encode(*a)) or encoded
    sentences = [whole_sentence(source, tokenized=True) for source in SOURCES]
    runs = [timed(lambda m=m: m.propose(sentences, None)) for m in ensemble.members.values()]
    answer["seconds"] = [taken for _, taken in runs]
    operations = sum(len(encoded.ids) for encoded in pieces) * 2 * 12 * 12 * 768**2
    peak = matrix_peak(next(iter(ensemble.placements.values())))
    answer["share"] = operations / sum(answer["seconds"]) / peak
    alone = pipeline("gec-ensemble", models=members[:1], dtype=dtype, tokenized=True)
    answer["alone"] = timed(lambda: alone(SOURCES))[1]
    return answer


def script_combination(outputs: list[list[str]]) -> tuple[list[str], float]:
    """MBR as research scripts do it: parse and annotate each system's sentences in turn."""
    from gec_ensemble.combiners.mbr import Mbr
    from gec_ensemble.combiners.poll import Ballot, Poll
    from gec_ensemble.edits.edit import Edit, apply_edits, join_insertions
    from gec_ensemble.edits.english import annotator

    errant, texts, start = annotator(), [], time.perf_counter()
    for source, *row in zip(SOURCES, *outputs, strict=True):
        found = (errant.annotate(errant.parse(source), errant.parse(output)) for output in row)
        edits = [join_insertions(Edit(e.o_start, e.o_end, e.c_str) for e in own) for own in found]
        poll = Poll(tuple(source.split()), [Ballot(n, 1, e, e) for n, e in enumerate(edits)])
        texts.append(" ".join(apply_edits(poll.source, Mbr().choose([poll], "abc")[0])))
    return texts, time.perf_counter() - start


def main() -> None:
    from export import exported
    from peer import run_peer
    from pools import BLOCKS

    from gec_ensemble.ensemble.outputs import ensemble_config
    from gec_ensemble.scoring.score import References, Scoring, score

    members = [exported(name) for name in ensemble_config("starter").members]
    peer = run_peer(members=members, sentences=SOURCES, batch_sizes=[4, 8, 32], singles=SINGLES)
    peer["outputs"], combining = script_combination(peer["outputs"])
    peer |= {"total": sum(peer["seconds"]) + combining, "alone": peer["seconds"][0]}
    peer["latency"] += combining / len(SOURCES)
    sides = {f"gector, batch {peer['batch_size']}": peer}
    for dtype in sys.argv[1:] or ("float32", "auto", "int8"):
        command = [sys.executable, __file__, "--side", dtype, json.dumps(members)]
        sides[f"ours, {dtype}"] = json.loads(subprocess.check_output(command))

    def rate(taken: float, theirs: float) -> str:
        return f"{len(SOURCES) / taken:.1f} ({theirs / taken:.1f}x)"

    def f05(side: dict) -> float:
        return 100 * score({"": side["outputs"]}, References(BLOCKS[::EVERY]), Scoring())[0]["f05"]

    rows = {
        "Three taggers and MBR, sentences/s": lambda s: rate(s["total"], peer["total"]),
        "One tagger, tagging alone, sentences/s": lambda s: rate(s["seconds"][0], peer["alone"]),
        "One tagger, through the pipeline": lambda s: rate(s["alone"], peer["alone"]),
        "One sentence, warm, ms": lambda s: (
            f"{1e3 * s['latency']:.0f} ({peer['latency'] / s['latency']:.1f}x)"
        ),
        "Load time, s": lambda s: f"{s['load']:.1f}",
        "Peak memory, MB": lambda s: f"{s['memory']:.0f} ({s['memory'] / peer['memory']:.0%})",
        "F0.5 on the sample": lambda s: f"{f05(s):.1f}",
        "Same output as the peer": lambda s: sum(map(str.__eq__, s["outputs"], peer["outputs"])),
        "Tagging, s": lambda s: f"{sum(s['seconds']):.1f}",
        "Edits, combining and types, s": lambda s: f"{s['total'] - sum(s['seconds']):.1f}",
        "Share of the matrix peak": lambda s: f"{s['share']:.0%}" if "share" in s else "",
    }
    table = [["", *sides], *([name, *map(cell, sides.values())] for name, cell in rows.items())]
    show(f"{len(SOURCES)} sentences on {machine()}", table)
    subprocess.run([sys.executable, Path(__file__).with_name("interfaces.py")], check=True)


if __name__ == "__main__":
    if sys.argv[1:2] == ["--side"]:
        print(json.dumps(our_side(json.loads(sys.argv[3]), sys.argv[2])))
    else:
        main()
