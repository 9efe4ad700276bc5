"""Dependency contexts from chosen context bags, as in the bag paper: `amod+conj`."""

import math
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from ctxopt.contexts.arc_pairs import arc_table
from ctxopt.contexts.arcs import ArcReader
from ctxopt.contexts.context import ContextSize
from ctxopt.contexts.schemes import BAG_ALIASES, Scheme
from ctxopt.contexts.source import ContextSource
from ctxopt.contexts.stream import Stream
from ctxopt.corpus.store import Corpus
from ctxopt.errors import CtxoptError, unknown

_CONJ = ("conjlr", "conjll")


@dataclass(frozen=True)
class Bags:
    """A set of bags, each with the share of its pairs that is trained on. Make one with `of`."""

    needs_heads: ClassVar[bool] = True
    supports_cbow: ClassVar[bool] = False

    rates: tuple[tuple[str, float], ...]

    @classmethod
    def of(cls, rates: Mapping[str, float]) -> "Bags":
        """Return these bags, with their rates rounded to the six digits that their text has."""
        return cls(tuple((bag, float(f"{rates[bag]:g}")) for bag in sorted(rates)))

    @property
    def text(self) -> str:
        rates = dict(self.rates)
        if "conjlr" in rates and rates["conjlr"] == rates.get("conjll"):
            rates["conj"] = rates.pop("conjlr")
            del rates["conjll"]
        terms = [bag if rate == 1 else f"{bag}*{rate:g}" for bag, rate in sorted(rates.items())]
        return "+".join(terms)

    def open(self, source: ContextSource) -> Stream:
        return arc_table(source, bagged=True).stream(dict(self.rates))

    def size(self, source: ContextSource) -> ContextSize:
        table = arc_table(source, bagged=True)
        rates = table.context_rates(dict(self.rates))
        pairs = math.ceil(table.context_counts @ rates)
        return ContextSize(pairs, int(np.count_nonzero(rates)), table.pairs.nbytes)


def parse_bags(
    text: str, bags: Collection[str], place: str, other_kinds: Sequence[str] = ()
) -> Bags:
    """Parse `amod*0.5+conj`. An unknown name is refused, with `other_kinds` among the choices."""
    rates: dict[str, float] = {}
    for term in text.split("+"):
        name, star, weight = (part.strip() for part in term.partition("*"))
        rate = parse_rate(weight, place) if star else 1.0
        if name in bags:
            members: Collection[str] = [name]
        elif name == "conj" and set(_CONJ) <= set(bags):
            members = _CONJ
        elif name in BAG_ALIASES:
            members = dict(parse_bags(BAG_ALIASES[name], bags, place).rates)
        else:
            raise unknown("bag", name, [*bags, "conj", *BAG_ALIASES, *other_kinds], place)
        for bag in members:
            if rates.setdefault(bag, rate) != rate:
                raise CtxoptError(f"The bag {bag} has two weights in {place}.")
    return Bags.of(rates)


def parse_rate(weight: str, place: str) -> float:
    """Parse the share of pairs that follows a `*`."""
    try:
        rate = float(weight)
    except ValueError:
        rate = 0.0
    if not 0 < rate <= 1:
        raise CtxoptError(f"A weight is above 0 and at most 1, but {place} have {weight!r}.")
    return rate


@dataclass(frozen=True)
class BagCounts:
    """How the arcs of a corpus fall into bags."""

    pairs: dict[str, int]  # by bag, before any cut
    unmapped: dict[str, int]  # arcs in no bag, by label, most frequent first
    arcs: int


def count_bags(corpus: Corpus, scheme: Scheme) -> BagCounts:
    """Count the pairs of each bag, and the arcs that are in none."""
    reader = ArcReader(corpus, scheme)
    arcs: Counter[str] = Counter()
    for span in corpus.spans():
        counts = np.bincount(reader.arcs(span).labels).tolist()
        for label, count in zip(reader.labels, counts, strict=False):
            if count:
                arcs[label] += count
    pairs = dict.fromkeys(scheme.table, 0)
    unmapped = {}
    for label, count in arcs.most_common():
        bags = scheme.bags_of(label)
        for bag in bags:
            pairs[bag] += 2 * count
        if not bags:
            unmapped[label] = count
    return BagCounts(pairs, unmapped, arcs.total())
