"""`gec-ensemble score`."""

import json
from collections.abc import Callable, Iterator
from typing import Annotated, Any

from typer import Option

from gec_ensemble.cli import options as o


def _cells(result: dict[str, Any], f_key: str) -> list[str]:
    scores = (f"{100 * result[key]:.2f}" for key in ("precision", "recall", f_key))
    return [*(str(result[key]) for key in ("tp", "fp", "fn")), *scores]


def _tables(results: list[dict[str, Any]], beta: float) -> Iterator[list[list[str]]]:
    from gec_ensemble.scoring.counts import f_name

    f_key, header = f_name(beta), ["TP", "FP", "FN", "Precision", "Recall", f"F{beta:g}"]
    for result in results:
        if "by_type" in result:
            types = ([name, *_cells(row, f_key)] for name, row in result["by_type"].items())
            yield [[result["name"], *header], *types]
    rows = [["System", *header], *([r["name"], *_cells(r, f_key)] for r in results)]
    extras: dict[str, Callable[[Any], str]] = {
        "interval": lambda pair: f"{100 * pair[0]:.2f}-{100 * pair[1]:.2f}",
        "p_value": "{:.3f}".format,
        **dict.fromkeys(("above", "level", "below"), str),
    }
    for key, show in extras.items():
        if key in results[-1]:
            rows[0].append({"interval": "95% interval", "p_value": "p"}.get(key, key.title()))
            for row, result in zip(rows[1:], results, strict=True):
                row.append(show(result[key]) if key in result else "")
    yield rows


def score(
    hypotheses: o.Systems,
    references: o.References,
    source: o.Source = None,
    scorer: Annotated[str, Option(help="errant or maxmatch.")] = "errant",
    mode: Annotated[str, Option(help="correction, or span or token detection.")] = "correction",
    beta: Annotated[float, Option(help="The weight of recall in the F-score.")] = 0.5,
    by_type: Annotated[bool, Option("--by-type", help="Add counts for each error type.")] = False,
    type_level: Annotated[int, Option(help="1: R, 2: VERB:SVA, 3: R:VERB:SVA.")] = 3,
    bootstrap: Annotated[int, Option(help="Resamples for intervals and tests; 0 for none.")] = 1000,
    seed: Annotated[int, Option(help="The seed of the resampling.")] = 0,
    tokenized: o.Tokenized = False,
    as_json: Annotated[bool, Option("--json", help="Write JSON, not a table.")] = False,
    encoding: o.Encoding = "utf-8",
    output: o.Output = None,
) -> None:
    """Score corrections, and compare each with the first."""
    from gec_ensemble.cli.inputs import import_spacy_alone, read_corpus
    from gec_ensemble.cli.output import write
    from gec_ensemble.formats.files import spare_inputs
    from gec_ensemble.formats.m2 import is_m2
    from gec_ensemble.formats.terminal import table
    from gec_ensemble.scoring import score as scoring

    options = {"scorer": scorer, "mode": mode, "beta": beta, "by_type": by_type}
    options |= {"type_level": type_level, "bootstrap": bootstrap, "seed": seed}
    settings = scoring.Scoring.parse(options, "score")
    spare_inputs(output, [source, *references, *hypotheses])
    corpus = read_corpus(source, hypotheses, references, encoding)
    extracts = scorer == "errant" and not all(map(is_m2, corpus.systems.values()))
    if extracts or corpus.reference_format == "text":
        import_spacy_alone()
    if corpus.reference_format == "m2":
        gold = scoring.References.from_m2(corpus.sources, corpus.references)
    else:
        spaced = tokenized or corpus.has_m2
        gold = scoring.References.from_text(corpus.sources, corpus.references, tokenized=spaced)
    scores = scoring.score(corpus.systems, gold, settings)
    results = [{"name": name, **s} for name, s in zip(corpus.systems, scores, strict=True)]
    if as_json:
        write([json.dumps(results, indent=2), "\n"], output)
    else:
        write(
            ["\n".join([*map(table, _tables(results, beta)), results[0]["signature"]]), "\n"],
            output,
        )
