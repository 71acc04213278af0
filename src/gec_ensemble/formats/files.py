"""Reading and writing users' files."""

import os
import re
import shutil
import sys
import uuid
from collections.abc import Iterable, Iterator, Mapping, Sized
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from gec_ensemble.errors import GecError
from gec_ensemble.text.tokens import composed

BYTE_ORDER_MARK = "\ufeff"
# Not str.splitlines, which also breaks at form feeds and would put files out of step.
LINE_END = re.compile(r"\r\n|\r|\n")
_SURROGATE = re.compile("[\ud800-\udfff]")


def read_text(path: Path | None, encoding: str = "utf-8") -> str:
    """A file, or standard input, with its line ends and any byte-order mark as they are."""
    data = sys.stdin.buffer.read() if path is None else path.read_bytes()
    mend = "Save it as UTF-8, or name its encoding with --encoding."
    name = path or "Standard input"
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise GecError(f"{name} is not {encoding.upper()} text (line {line}). {mend}") from None
    except LookupError:
        raise GecError(f"--encoding {encoding} is unknown. Try cp1252 or utf-16.") from None
    if "\0" in text:
        raise GecError(f"{name} is not {encoding.upper()} text (it has NUL bytes). {mend}")
    return text


def split_lines(text: str) -> list[str]:
    lines = LINE_END.split(text.removeprefix(BYTE_ORDER_MARK))
    return lines if lines[-1] else lines[:-1]


def read_lines(path: Path, encoding: str = "utf-8") -> list[str]:
    return split_lines(composed(read_text(path, encoding)))


def common_length(columns: Mapping[str, Sized]) -> int:
    """The number of sentences in columns that must run in parallel."""
    lengths = {name: len(column) for name, column in columns.items()}
    if len(set(lengths.values())) > 1:
        counts = ", ".join(f"{name} has {length}" for name, length in lengths.items())
        raise GecError(f"The numbers of sentences differ: {counts}. Each needs one per source.")
    return max(lengths.values(), default=0)


def check_strings(items: Iterable[object], name: str) -> list[str]:
    if isinstance(items, str):
        raise GecError(f"{name} must be a list of strings, not one string.")
    return [check_string(item, f"{name}, item {n},") for n, item in enumerate(items, 1)]


def check_string(item: object, name: str) -> str:
    if not isinstance(item, str):
        raise GecError(f"{name} must be a string, not {item!r:.80}.")
    if _SURROGATE.search(item):
        raise GecError(f"{name} holds a lone surrogate, so it was decoded wrongly: {item!r:.80}.")
    return item


def in_step(files: Mapping[Path, list[Any]]) -> dict[Path, list[Any]]:
    """Parallel files' contents, less any blank lines that an editor left past their common end."""
    length = min(map(len, files.values()))
    trimmed = {
        path: items if any(str(item).strip() for item in items[length:]) else items[:length]
        for path, items in files.items()
    }
    common_length({str(path): items for path, items in trimmed.items()})
    return trimmed


def spare_inputs(output: Path | None, inputs: Iterable[Path | None]) -> None:
    if output and output.is_file() and any(p and p.exists() and output.samefile(p) for p in inputs):
        raise GecError(f"Writing to {output} would destroy an input. Name another file with -o.")


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Write a file whole or not at all."""
    if path.exists() and not path.is_file():  # a device or a pipe can't be replaced
        with path.open("wb") as stream:
            yield stream
        return
    path = path.resolve()
    if not path.parent.is_dir():
        raise GecError(f"Can't write {path}: its folder does not exist.")
    draft = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        with draft.open("xb") as stream:
            if path.exists():
                shutil.copymode(path, draft)
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as stream:
        stream.write(text.encode())
