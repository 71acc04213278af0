"""Runs in the peer's environment: reads a job as JSON, and answers in JSON on its last line."""

import json
import statistics
import sys
import time

from common import peak_memory

started = time.perf_counter()

import torch  # noqa: E402 (importing is part of the load time)
from gector import GECToR, load_verb_dict, predict  # noqa: E402
from transformers import AutoTokenizer  # noqa: E402

job = json.load(sys.stdin)
device = "cuda" if torch.cuda.is_available() else "cpu"


def load(member):
    if "labels" in member:
        folder = member["labels"].removesuffix("/labels.txt")
        fix = member["special_tokens_fix"]
        model = GECToR.from_official_pretrained(member["model"], fix, member["encoder"], folder)
        tokenizer = AutoTokenizer.from_pretrained(member["encoder"], add_prefix_space=True)
        tokenizer.add_special_tokens({"additional_special_tokens": ["$START"] * fix})
    else:
        model = GECToR.from_pretrained(member["model"])
        tokenizer = AutoTokenizer.from_pretrained(member["model"], add_prefix_space=True)
    if job.get("short_padding"):  # changes no output, and spares most of the time
        return model.to(device).eval(), lambda *a, **k: tokenizer(*a, **k | {"padding": "longest"})
    return model.to(device).eval(), tokenizer


def timed(index, sentences, batch_size):
    member, start = job["members"][index], time.perf_counter()
    thresholds = member["keep_bias"], member["threshold"]
    outputs = predict(*models[index], sentences, *verbs, *thresholds, batch_size)
    return outputs, time.perf_counter() - start


models = [load(member) for member in job["members"]]
verbs = load_verb_dict(job["members"][0]["verbs"])
answer = {"load": time.perf_counter() - started}
sentences, sizes = job["sentences"], job["batch_sizes"]
if len(sizes) > 1:
    timed(0, sentences[:2], 2)
    sizes = [min(sizes, key=lambda size: timed(0, sentences[: max(sizes)], size)[1])]
runs = [timed(index, sentences, sizes[0]) for index in range(len(models))]
answer |= {"outputs": [r[0] for r in runs], "seconds": [r[1] for r in runs], "batch_size": sizes[0]}
if job.get("singles"):
    each = [sum(timed(n, [s], 1)[1] for n in range(len(models))) for s in job["singles"]]
    answer["latency"] = statistics.mean(each)
answer["memory"] = peak_memory()
print(json.dumps(answer))
