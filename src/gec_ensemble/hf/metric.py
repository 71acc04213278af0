"""What the `edit_f05` module does, apart from evaluate's bookkeeping."""

from collections.abc import Sequence
from typing import Any

from gec_ensemble.errors import GecError
from gec_ensemble.formats.files import check_strings, common_length
from gec_ensemble.scoring.score import References, Scoring, reference_lists, score

_ABSENT = "\0"  # evaluate refuses None


def columns(sources: Any, predictions: Any, references: Any) -> dict[str, list[Any]]:
    """Checked columns in the module's schema. With M2, the sources may be absent."""
    if predictions is None or references is None or isinstance(references, str):
        raise GecError("Give predictions and references, as lists with an item for each sentence.")
    checked: dict[str, list[Any]] = {
        "predictions": check_strings(predictions, "predictions"),
        "references": reference_lists(references),
    }
    if sources is not None:
        checked["sources"] = check_strings(sources, "sources")
    return {"sources": [_ABSENT] * common_length(checked), **checked}


def compute(
    sources: Sequence[str],
    predictions: Sequence[str],
    references: Sequence[Sequence[str]],
    *,
    reference_format: str = "text",
    tokenized: bool = False,
    **options: Any,
) -> dict[str, Any]:
    settings = Scoring.parse(options, "edit_f05")
    if reference_format == "m2":
        gold = References.from_m2(
            None if _ABSENT in sources else sources, list(map("\n".join, references))
        )
    elif reference_format != "text":
        raise GecError(f"Unknown reference_format {reference_format!r}. Choose text or m2.")
    elif _ABSENT in sources:
        raise GecError("sources are needed, unless reference_format is 'm2'.")
    else:
        gold = References.from_text(sources, references, tokenized=tokenized)
    return score({"predictions": predictions}, gold, settings)[0]
