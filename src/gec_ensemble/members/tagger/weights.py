"""A checkpoint's tensors, read one at a time so that loading needs little memory."""

import ctypes
import platform
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

import torch
from safetensors import safe_open
from torch import Tensor

from gec_ensemble.errors import GecError

Weights = dict[str, Callable[[], Tensor]]


def _read(path: Path, name: str) -> Tensor:
    with safe_open(path, "pt") as file:
        tensor: Tensor = file.get_tensor(name)
        return tensor


def _open(path: Path) -> Weights:
    try:
        if path.suffix == ".safetensors":
            with safe_open(path, "pt") as file:
                return {name: partial(_read, path, name) for name in file.keys()}  # noqa: SIM118
        tensors = torch.load(path, map_location="cpu", weights_only=True)
        return {name: tensor.detach for name, tensor in tensors.items()}
    except Exception as error:
        raise GecError(f"{path} is damaged, or holds more than tensors.") from error


def open_weights(path: Path) -> Weights:
    """The tensors of a file, or of a folder's files."""
    patterns = ("model*.safetensors", "pytorch_model*.bin")
    found = ([path],) if path.is_file() else (sorted(path.glob(p)) for p in patterns)
    files = next(filter(None, found), None)
    if not files:
        raise GecError(f"{path} has no model.safetensors or pytorch_model.bin.")
    return {name: read for file in files for name, read in _open(file).items()}


def take(weights: Weights, name: str) -> Tensor:
    if name not in weights:
        raise GecError(f"Its weights lack {name}.")
    return weights.pop(name)()


def under(weights: Weights, prefix: str) -> Weights:
    """Take out the tensors whose names have a prefix, named without it."""
    names = [name for name in weights if name.startswith(prefix)]
    return {name.removeprefix(prefix): weights.pop(name) for name in names}


def release_scratch() -> None:
    """glibc keeps the freed copies that lie between converted weights, which can outweigh them."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)


def check_shapes(found: Mapping[str, torch.Size], expected: Mapping[str, torch.Size]) -> None:
    for name, shape in expected.items():
        if name not in found:
            raise GecError(f"Its weights lack {name}.")
        if found[name] != shape:
            sizes = f"{list(found[name])}, but its config needs {list(shape)}"
            raise GecError(f"Its weights don't fit its config: {name} has the shape {sizes}.")
    if extra := sorted(found.keys() - expected.keys()):
        raise GecError(f"Its weights don't fit its config, which has no place for {extra[0]}.")
