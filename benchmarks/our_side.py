"""Times the pipeline in a process of its own: reads a job as JSON, and answers in JSON."""

import json
import subprocess
import sys
import time
from statistics import mean
from typing import Any

from common import matrix_peak, peak_memory, timed

LAYER_OPERATIONS = 2 * 12 * 768**2  # for one piece, in the products of a base encoder's layer


def run_ours(**job: Any) -> dict[str, Any]:
    answer = subprocess.check_output([sys.executable, __file__], input=json.dumps(job), text=True)
    return json.loads(answer)


def recorded(owner: type, method: str) -> list[tuple[Any, float]]:
    """The result and the time of each later call."""
    calls, original = [], getattr(owner, method)
    setattr(owner, method, lambda *a: calls.append(timed(original, *a)) or calls[-1][0])
    return calls


def stages(gec: Any, sentences: list[str]) -> dict[str, Any]:
    """A second run, taken apart."""
    from gec_ensemble.ensemble.combination import Combination
    from gec_ensemble.members.tagger.decoder import Tagger
    from gec_ensemble.members.tagger.pieces import PieceEncoder
    from gec_ensemble.text.sentences import whole_sentence

    ensemble, names = gec.ensemble, list(gec.ensemble.members)
    combination = Combination(ensemble.config, names, guard_links=True)
    inputs, taggers = recorded(PieceEncoder, "encode"), recorded(Tagger, "propose")
    split = [whole_sentence(sentence, tokenized=True) for sentence in sentences]
    rows, tagging = timed(ensemble.propose, split, ensemble.members, method=ensemble.config.method)
    rest = timed(combination.correct, rows, typed=True)[1]
    combining = timed(ensemble.config.method.choose, combination.polls(rows), names)[1]
    operations = sum(len(encoded.ids) for encoded, _ in inputs) * 12 * LAYER_OPERATIONS
    return {
        "seconds": [taken for _, taken in taggers],
        "stages": [tagging, rest - combining, combining],
        "share": operations / tagging / matrix_peak(ensemble.placements[names[0]]),
    }


def measure(members: list, dtype: str, sentences: list[str], singles: list[str]) -> dict[str, Any]:
    start = time.perf_counter()
    from transformers import pipeline

    import gec_ensemble  # noqa: F401

    gec = pipeline("gec-ensemble", models=members, method="mbr", dtype=dtype, tokenized=True)
    gec("He go home .")
    answer = {"load": time.perf_counter() - start}
    results, answer["total"] = timed(gec, sentences)
    answer["outputs"] = [result["corrected_text"] for result in results]
    answer["memory"] = peak_memory()
    if singles:
        answer["latency"] = mean(timed(gec, sentence)[1] for sentence in singles)
        answer |= stages(gec, sentences)
    return answer


if __name__ == "__main__":
    print(json.dumps(measure(**json.load(sys.stdin))))
