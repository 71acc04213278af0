"""Overlapping windows over a sentence that is too long for a tagger."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple


class Window(NamedTuple):
    """The tagger reads the words `start:end`; its tags count for the words `first:last`."""

    start: int
    first: int
    last: int
    end: int
    pieces: int


def windows(sizes: Sequence[int], capacity: int) -> Iterator[Window]:
    """Tags near a cut are left to the next window, for which the cut is no sentence end."""
    if (total := sum(sizes)) <= capacity:
        yield Window(0, 0, len(sizes), len(sizes), total)
        return
    offsets = list(accumulate(sizes, initial=0))
    margin = capacity // 5
    first = 0
    while first < len(sizes):
        context = min(margin, max(capacity - sizes[first], 0))
        start = bisect_left(offsets, offsets[first] - context)
        end = max(bisect_right(offsets, offsets[start] + capacity) - 1, first + 1)
        last = end if end == len(sizes) else bisect_right(offsets, offsets[end] - margin) - 1
        last = max(last, first + 1)
        yield Window(start, first, last, end, offsets[end] - offsets[start])
        first = last
