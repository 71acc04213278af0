"""Each interface on a sentence, an essay and a corpus of JFLEG, raw and tokenised."""

from functools import partial
from itertools import product

import evaluate
from common import BIN, BUILD, data, detokenized, lines, seconds, show, timed, write_lines
from transformers import pipeline

import gec_ensemble

SIZES = {"sentence": 1, "essay": 20, "corpus": 200}
COMMAND = BIN / "gec-ensemble"


def measure(gec, metric, size: int, tokenized: bool) -> dict[str, float]:
    texts = {
        name: [
            s if tokenized else detokenized(s) for s in lines(data(f"jfleg-dev/{name}.txt"))[:size]
        ]
        for name in ("source", "ref0", "ref1", "ref2")
    }
    source, *others = (write_lines(BUILD / f"interfaces/{n}.txt", t) for n, t in texts.items())
    sources = texts.pop("source")
    scored = {"sources": sources, "predictions": texts["ref0"], "references": texts["ref1"]}
    calls = {
        "pipeline, starter": partial(gec, sources),
        "combine(), 3 systems": partial(gec_ensemble.combine, sources, texts),
        "metric": partial(metric.compute, **scored),
    }
    commands = {
        "combine": ["--source", source, *others],
        "score": ["--source", source, "--reference", *others[:2]],
        "correct": [source, "--ensemble=starter"],
    }
    flag = ["--tokenized"] * tokenized
    times = {name: timed(call, tokenized=tokenized)[1] for name, call in calls.items()}
    return times | {
        f"gec-ensemble {c}": seconds(COMMAND, c, *a, *flag) for c, a in commands.items()
    }


if __name__ == "__main__":
    gec, metric = pipeline("gec-ensemble", model="starter"), evaluate.load("edit_f05")
    gec("He go home.")
    cases = list(product(SIZES, (False, True)))
    columns = [measure(gec, metric, SIZES[size], tokenized) for size, tokenized in cases]
    header = ["", *(f"{size}, {'tokenised' if tokenized else 'raw'}" for size, tokenized in cases)]
    rows = [[name, *(f"{column[name]:.2f}" for column in columns)] for name in columns[0]]
    show("Seconds: Python calls warm, commands as whole processes", [header, *rows])
    print(f"\ngec-ensemble --help: {min(seconds(COMMAND, '--help') for _ in range(3)):.2f} s")
