"""The `gec-ensemble` command. Commands import their work late, so that `--help` is quick."""

import os
import sys

import typer

from gec_ensemble.cli.combine import combine
from gec_ensemble.cli.correct import correct
from gec_ensemble.cli.fit import fit
from gec_ensemble.cli.score import score
from gec_ensemble.cli.train import train
from gec_ensemble.errors import GecError

app = typer.Typer(
    help="Correct English text with several systems at once, and score the result.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for command in (correct, combine, fit, score, train):
    app.command()(command)


def main() -> None:
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    if not sys.stderr.isatty():
        os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    try:
        app(prog_name="gec-ensemble")
    except (GecError, OSError) as error:
        from gec_ensemble.formats.terminal import inert

        message = str(error)
        if isinstance(error, OSError) and error.strerror:
            message = f"{error.filename or 'The output'}: {error.strerror}."
        sys.exit(f"Error: {inert(message)}")
