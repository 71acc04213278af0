"""What the benchmarks share: the data, a folder for results that are slow to make, and tables."""

import os
import platform
import re
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
BUILD = ROOT / "build"
STARTER = ROOT / "hub_configs/starter"
BIN = Path(sys.executable).parent
# The order of the paper that published them. It matters, because MBR's ties go to the first.
POOL6 = ["T5-Large", "GECToR-Roberta", "GECToR-XLNet", "Riken-Tohoku", "UEDIN-MS", "Kakao-Brain"]


def data(name: str) -> Path:
    if not os.environ.get("GEC_DATA"):
        sys.exit("Set GEC_DATA to the folder of evaluation data; docs/development.md describes it.")
    return Path(os.environ["GEC_DATA"], name).resolve()


def pool(name: str) -> list[Path]:
    if name == "pool6":
        return [data(f"bea-dev/pool6/{system}.txt") for system in POOL6]
    return sorted(data(f"bea-dev/{name}").glob("*.txt"))


def lines(path: Path) -> list[str]:
    return [line.strip() for line in path.read_text(encoding="utf-8").splitlines()]


def write_lines(path: Path, rows: Sequence[str]) -> Path:
    from gec_ensemble.formats.files import write_text

    path.parent.mkdir(parents=True, exist_ok=True)
    write_text(path, "".join(f"{row}\n" for row in rows))
    return path


def seconds(*command: object) -> float:
    """The time of a whole process."""
    start = time.perf_counter()
    subprocess.run(list(map(str, command)), check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


def show(title: str, rows: Sequence[Sequence[object]]) -> None:
    """A Markdown table, whose first row is its header."""
    header, *body = ("| " + " | ".join(map(str, row)) + " |" for row in rows)
    print(f"\n{title}\n", header, "| --- " * len(rows[0]) + "|", *body, sep="\n", flush=True)


def machine() -> str:
    import torch

    gpu = f", {torch.cuda.get_device_name()}" if torch.cuda.is_available() else ""
    cpu = torch.cpu.get_capabilities().get("cpu_name", platform.machine())
    return f"{cpu}, {os.cpu_count()} cores{gpu}, torch {torch.__version__}"


def detokenized(sentence: str) -> str:
    """Tokenised text as a person would have typed it."""
    text = re.sub(r'" (.*?) "', r'"\1"', sentence)
    return re.sub(
        r" (?=[.,;:!?)%]|n't\b|'(?:s|re|ve|ll|d|m)\b)|(?<=[($]) | (?=- )|(?<= -) ", "", text
    )
