"""Options that several commands share."""

from collections.abc import Mapping
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option


class Format(StrEnum):
    text = "text"
    jsonl = "jsonl"
    m2 = "m2"
    diff = "diff"
    html = "html"

    @property
    def shows_types(self) -> bool:
        return self not in (Format.text, Format.diff)


OutputFormat = Annotated[Format, Option("--format", help="What to write.")]
Output = Annotated[Path | None, Option("--output", "-o", help="Write here, whole or not at all.")]
Folder = Annotated[Path, Option("--output", "-o", help="The folder to write.")]
Encoding = Annotated[str, Option(help="The encoding of the input files.")]
Tokenized = Annotated[
    bool, Option("--tokenized", help="One sentence a line, tokens apart. M2 implies it.")
]
Systems = Annotated[
    list[Path], Argument(help="Text or .m2 files, each named by its stem.", show_default=False)
]
Source = Annotated[Path | None, Option(help="The uncorrected sentences. M2 files hold their own.")]
References = Annotated[
    list[Path], Option("--reference", help="An M2 file, or text files: repeat it for each.")
]
Method = Annotated[str | None, Option(help="vote (default), mbr, ip, average or learned.")]
MinVotes = Annotated[
    float | None, Option(help="vote, and greedy mbr: the votes that an edit needs.")
]
Weights = Annotated[
    list[float] | None, Option("--weight", help="Repeat it for each system, in order.")
]
Reward = Annotated[str | None, Option(help="mbr: f (default), precision, recall or jaccard.")]
Beta = Annotated[
    float | None, Option(help="The F-score to aim for; lower favours precision (0.5).")
]
Candidates = Annotated[str | None, Option(help="mbr: members, votes or greedy (default).")]
PseudoReferences = Annotated[str | None, Option(help="mbr: members (default) or votes.")]
Protect = Annotated[list[str] | None, Option(help="A word or pattern never to edit. Repeatable.")]
IgnoreTypes = Annotated[
    list[str] | None,
    Option("--ignore-type", help="An error type to leave, such as PUNCT. Repeatable."),
]


def combining(arguments: Mapping[str, Any]) -> dict[str, Any]:
    """Those of a command's arguments that say how to combine edits."""
    names = ("method", "min_votes", "weights", "reward", "beta", "candidates", "pseudo_references")
    return {name: arguments[name] for name in (*names, "protect", "ignore_types")}
