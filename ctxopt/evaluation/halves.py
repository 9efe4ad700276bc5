"""Draws the halves of a benchmark, so that no unit stands on both sides."""

from collections import Counter
from collections.abc import Hashable, Sequence

import numpy as np

from ctxopt.evaluation.benchmark import Units

NEITHER = -1
"""The half of an item whose units lie in different halves. No fold uses it."""


def draw_halves(
    units: Sequence[Units],
    classes: Sequence[str],
    seed: int,
    half_of: dict[Hashable, int] | None = None,
) -> list[int]:
    """Return each item's half, with each class's units split evenly.

    The draw depends neither on the ratings nor on the row order. `half_of` has units that are
    placed already, and gets the new ones, so that several benchmarks can be split alike.
    """
    half_of = {} if half_of is None else half_of
    uses = Counter(unit for item in units for unit in item)
    # A unit that only one item has follows that item's others, rather than cost the item its place.
    leading = [
        [unit for unit in item if uses[unit] > 1 or unit in half_of] or item[:1] for item in units
    ]
    random = np.random.default_rng(seed)
    for name in sorted(set(classes)):
        members: set[Hashable] = set()
        for item, item_class in zip(leading, classes, strict=True):
            if item_class == name:
                members.update(item)
        undecided = sorted(members - half_of.keys(), key=repr)
        halves = random.permutation(len(undecided)) % 2
        half_of.update(zip(undecided, halves.tolist(), strict=True))

    item_halves = []
    for item, leaders in zip(units, leading, strict=True):
        for unit in item:
            half_of.setdefault(unit, half_of[leaders[0]])
        sides = {half_of[unit] for unit in item}
        item_halves.append(sides.pop() if len(sides) == 1 else NEITHER)
    return item_halves
