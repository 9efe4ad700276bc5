"""What is stored of one search: the trials that it proposed, and the one that it chose."""

from collections.abc import Iterable
from dataclasses import dataclass

Ranges = list[tuple[int, int]]
"""Trial numbers, as the first and the last of each unbroken run. Most trials lie in long runs."""


@dataclass(frozen=True)
class SearchRecord:
    """The state of one search, by the numbers of the main study's trials."""

    proposed: Ranges  # what it asked for and got
    kept: Ranges  # for Algorithm 1: the pool and the kept children
    pool: str | None  # the configuration from which Algorithm 1 started
    winner: int | None  # its choice, or its best so far
    waiting_for: int  # how many configurations it needs next; 0 once it has ended


def as_ranges(numbers: Iterable[int]) -> Ranges:
    """Return a set of trial numbers as ranges."""
    ranges: Ranges = []
    for number in sorted(set(numbers)):
        if ranges and ranges[-1][1] == number - 1:
            ranges[-1] = ranges[-1][0], number
        else:
            ranges.append((number, number))
    return ranges


def from_ranges(ranges: Ranges) -> list[int]:
    """Return the trial numbers in some ranges."""
    return [number for first, last in ranges for number in range(first, last + 1)]
