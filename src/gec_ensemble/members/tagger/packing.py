"""A batch's pieces as the rows of one matrix, and attention that keeps its sentences apart."""

from collections.abc import Sequence
from itertools import accumulate, groupby

import torch
from torch import Tensor
from torch.nn.functional import scaled_dot_product_attention

from gec_ensemble.members.tagger.pieces import Encoded


def _filled(rows: list[int]) -> list[int]:
    """oneDNN compiles and keeps kernels for each number of rows, so allow eight to an octave."""
    step = max(4, (1 << len(rows).bit_length()) // 16)
    return rows + rows[:1] * (-len(rows) % step)


def _attend(projected: Tensor, heads: int, mask: Tensor | None = None) -> Tensor:
    """From (sentences, pieces, 3 x width) to (sentences, pieces, heads, width of a head)."""
    query, key, value = projected.unflatten(2, (3, heads, -1)).permute(2, 0, 3, 1, 4)
    return scaled_dot_product_attention(query, key, value, mask).transpose(1, 2)


class Packing:
    """Attends within each run of equally long sentences, which wastes no arithmetic."""

    def __init__(self, batch: Sequence[Encoded], device: torch.device, *, filler: bool) -> None:
        def rows(values: list[int]) -> Tensor:
            return torch.tensor(_filled(values) if filler else values, device=device)

        self._lengths = [len(ids) for ids, _ in batch]
        starts = accumulate(self._lengths, initial=0)
        self.ids = rows([piece for ids, _ in batch for piece in ids])
        self.positions = rows([place for length in self._lengths for place in range(length)])
        self.firsts = rows([s + i for (_, own), s in zip(batch, starts, strict=False) for i in own])
        lengths = self._lengths + [1] * (len(self.ids) - sum(self._lengths))
        self._runs = [(len(list(run)), length) for length, run in groupby(lengths)]

    def attend(self, projected: Tensor, heads: int) -> Tensor:
        context = projected.new_empty(len(projected), projected.shape[1] // 3)
        sizes = [count * length for count, length in self._runs]
        # A CPU attends faster in float32 than in half precision.
        parts = zip(projected.float().split(sizes), context.split(sizes), self._runs, strict=True)
        for rows, result, run in parts:
            result.view(*run, heads, -1).copy_(_attend(rows.view(*run, -1), heads))
        return context


class MaskedPacking(Packing):
    """Pads for attention alone, which is then one call: on a GPU, calls cost more than rows."""

    def __init__(self, batch: Sequence[Encoded], device: torch.device) -> None:
        super().__init__(batch, device, filler=False)
        lengths = torch.tensor(self._lengths)[:, None]
        places = torch.arange(max(self._lengths))
        real = places < lengths
        self._padded = ((lengths.cumsum(0) - lengths + places) * real).to(device)
        self._real = real.flatten().nonzero()[:, 0].to(device)
        self._mask = real[:, None, None].to(device)

    def attend(self, projected: Tensor, heads: int) -> Tensor:
        context = _attend(projected[self._padded], heads, self._mask)
        return context.flatten(0, 1)[self._real].flatten(1)


def pack(batch: Sequence[Encoded], device: torch.device) -> Packing:
    on_cpu = device.type == "cpu"
    return Packing(batch, device, filler=True) if on_cpu else MaskedPacking(batch, device)
