"""`gec-ensemble correct`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from gec_ensemble.cli import options as o


def correct(
    file: Annotated[
        Path | None, Argument(help="Text or Markdown. Default: standard input.")
    ] = None,
    ensemble: Annotated[
        str | None,
        Option(help="A bundled name (starter), a folder or a Hub id. Default: gector-base."),
    ] = None,
    model: Annotated[
        list[str] | None, Option(help="A member: a Hub id, a path or NAME=either. Repeatable.")
    ] = None,
    method: o.Method = None,
    min_votes: o.MinVotes = None,
    weights: o.Weights = None,
    reward: o.Reward = None,
    beta: o.Beta = None,
    candidates: o.Candidates = None,
    pseudo_references: o.PseudoReferences = None,
    protect: o.Protect = None,
    ignore_types: o.IgnoreTypes = None,
    tokenized: o.Tokenized = False,
    dtype: Annotated[str, Option(help="auto, float32, bfloat16, float16 or int8.")] = "auto",
    device: Annotated[
        str | None, Option(help="Such as cpu or cuda:1. Default: a GPU, if any.")
    ] = None,
    batch_size: Annotated[int | None, Option(min=1, help="The most sentences in a batch.")] = None,
    output_format: o.OutputFormat = o.Format.text,
    encoding: o.Encoding = "utf-8",
    output: o.Output = None,
) -> None:
    """Correct a text with an ensemble of models."""
    from gec_ensemble.cli.job import Job
    from gec_ensemble.formats.files import read_text, spare_inputs

    if output_format is not o.Format.text:  # which alone holds all of the input
        spare_inputs(output, [file])
    text = read_text(None if file == Path("-") else file, encoding)
    job = Job(text, tokenized, output_format, output, encoding)

    from gec_ensemble.ensemble.ensemble import Ensemble

    named = dict(m.split("=", 1) for m in model or () if "=" in m and not Path(m).exists())
    models = named if model and len(named) == len(model) else model or None
    loaded = Ensemble(ensemble, models, device=device, dtype=dtype, **o.combining(locals()))
    job.run(loaded, batch_size)
