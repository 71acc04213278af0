"""Writing a command's results."""

import codecs
import json
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from pathlib import Path

from gec_ensemble.cli.options import Format
from gec_ensemble.errors import GecError
from gec_ensemble.formats.files import BYTE_ORDER_MARK, replacing
from gec_ensemble.formats.m2 import format_m2
from gec_ensemble.formats.report import html_report
from gec_ensemble.formats.terminal import diff, inert
from gec_ensemble.text.correction import Correction


def write(
    chunks: Iterable[str], path: Path | None, encoding: str = "utf-8", *, safe: bool = False
) -> None:
    """`safe` says that the chunks are already fit for a terminal."""
    shown = path is None and sys.stdout.isatty()
    encoder = codecs.getincrementalencoder("utf-8" if shown else encoding)()
    with replacing(path) if path else nullcontext(sys.stdout.buffer) as stream:
        for chunk in chunks:
            try:
                stream.write(encoder.encode(inert(chunk) if shown and not safe else chunk))
            except UnicodeEncodeError as error:
                raise GecError(f"The result can't be written in {encoding}: {error}.") from None
        stream.flush()


def _json_line(correction: Correction) -> str:
    """Offsets count from the start of the object's own text, as in the pipeline."""
    result = correction.as_dict()
    result["corrected_text"] = result["corrected_text"].rstrip("\r\n")
    if correction.text.startswith(BYTE_ORDER_MARK):
        result["corrected_text"] = result["corrected_text"][1:]
        for edit in result["edits"]:
            edit["start"], edit["end"] = edit["start"] - 1, edit["end"] - 1
    return json.dumps(result) + "\n"


def write_corrections(
    corrections: Iterable[Correction], kind: Format, path: Path | None, encoding: str
) -> None:
    """Corrected text keeps its file's encoding. The other formats are UTF-8."""
    chunks: Iterator[str]
    if kind is Format.text:
        return write((c.corrected_text for c in corrections), path, encoding)
    if kind is Format.diff:
        colour = path is None and sys.stdout.isatty() and not os.environ.get("NO_COLOR")
        return write(diff(corrections, colour=colour), path, safe=True)
    if kind is Format.m2:
        sentences = (sentence for c in corrections for sentence in c.sentences)
        chunks = (format_m2(s.tokens, (chosen.edit for chosen in s.edits)) for s in sentences)
    else:
        chunks = html_report(corrections) if kind is Format.html else map(_json_line, corrections)
    return write(chunks, path)
