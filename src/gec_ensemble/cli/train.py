"""`gec-ensemble train`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from gec_ensemble.cli import options as o
from gec_ensemble.errors import GecError


def train(
    encoder: Annotated[str, Option(help="A Hub id or folder, such as FacebookAI/roberta-base.")],
    output: o.Folder,
    data: Annotated[list[Path] | None, Option(help="M2 files.")] = None,
    more_data: Annotated[list[Path] | None, Argument(hidden=True, metavar="[FILE.m2]...")] = None,
    source: Annotated[Path | None, Option(help="Parallel text: the uncorrected side.")] = None,
    target: Annotated[Path | None, Option(help="Parallel text: the corrected side.")] = None,
    tokenized: o.Tokenized = False,
    full: Annotated[bool, Option("--full", help="Train every weight, not a LoRA adapter.")] = False,
    rank: Annotated[int | None, Option(help="The adapter's rank (16).")] = None,
    epochs: Annotated[int | None, Option(help="Passes over the data (3).")] = None,
    learning_rate: Annotated[float | None, Option(help="Its peak (6e-4, or 3e-5 if full).")] = None,
    batch_pieces: Annotated[int | None, Option(help="Subword pieces in a batch (640).")] = None,
    tags: Annotated[
        int | None, Option(help="How many of the commonest tags to learn (1400).")
    ] = None,
    passes: Annotated[
        int | None, Option(help="Tagging passes to learn from each pair (2).")
    ] = None,
    correct_share: Annotated[
        float | None, Option(help="Correct sentences in each epoch (0.3).")
    ] = None,
    noise: Annotated[float | None, Option(help="Added errors, from 0 to 1 (1).")] = None,
    seed: Annotated[int | None, Option(help="The random seed (0).")] = None,
    encoding: o.Encoding = "utf-8",
) -> None:
    """Train a tagger. Run the same command again to resume."""
    given = dict(locals())
    from gec_ensemble.training.data import m2_pairs, text_pairs
    from gec_ensemble.training.recipe import Recipe

    recipe = Recipe.parse(
        {k: given[k] for k in Recipe.model_fields if given[k] is not None}, "train"
    )
    files = [*(data or ()), *(more_data or ())]
    if (source is None) != (target is None) or not (files or source):
        raise GecError("Give the training data as --data FILE.m2, or as --source and --target.")
    pairs = [pair for file in files for pair in m2_pairs(file, encoding)]
    if source and target:
        pairs += text_pairs(source, target, encoding, tokenized=tokenized)

    from gec_ensemble.training import trainer

    trainer.train(pairs, recipe, output)
