"""Times the pipeline in a process of its own: reads a job as JSON, and answers in JSON."""

import json
import subprocess
import sys
import time
from collections.abc import Callable
from statistics import mean
from typing import Any

from common import matrix_peak, peak_memory, timed

LAYER_OPERATIONS = 2 * 12 * 768**2  # for one piece, in the products of a base encoder's layer


def run_ours(**job: Any) -> dict[str, Any]:
    answer = subprocess.check_output([sys.executable, __file__], input=json.dumps(job), text=True)
    return json.loads(answer)


def recorded(owner: type, method: str, summary: Callable = len) -> list[tuple[Any, float]]:
    """A summary of the result of each later call, and its time."""
    calls, original = [], getattr(owner, method)

    def record(*arguments: Any) -> Any:
        result, taken = timed(original, *arguments)
        calls.append((summary(result), taken))
        return result

    setattr(owner, method, record)
    return calls


def measure(members: list, dtype: str, sentences: list[str], singles: list[str]) -> dict[str, Any]:
    start = time.perf_counter()
    from transformers import pipeline

    import gec_ensemble  # noqa: F401
    from gec_ensemble.members.tagger.decoder import Tagger
    from gec_ensemble.members.tagger.pieces import PieceEncoder

    gec = pipeline("gec-ensemble", models=members, method="mbr", dtype=dtype, tokenized=True)
    gec("He go home .")
    answer = {"load": time.perf_counter() - start}
    taggers = recorded(Tagger, "propose")
    inputs = recorded(PieceEncoder, "encode", lambda encoded: len(encoded.ids))
    results, total = timed(gec, sentences)
    tagging = sum(taken for _, taken in taggers)
    answer |= {
        "outputs": [result["corrected_text"] for result in results],
        "total": total,
        "seconds": [taken for _, taken in taggers],
        "stages": [tagging, total - tagging],
        "memory": peak_memory(),
    }
    if singles:
        operations = sum(pieces for pieces, _ in inputs) * 12 * LAYER_OPERATIONS
        placement = next(iter(gec.ensemble.placements.values()))
        answer["share"] = operations / tagging / matrix_peak(placement)
        answer["latency"] = mean(timed(gec, sentence)[1] for sentence in singles)
    return answer


if __name__ == "__main__":
    print(json.dumps(measure(**json.load(sys.stdin))))
