"""Splits a new study's benchmarks into halves, and finds its targets in them."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache

from ctxopt.contexts.source import ContextSource
from ctxopt.errors import CtxoptError, unknown
from ctxopt.evaluation.kinds import KINDS
from ctxopt.evaluation.split import BenchmarkSplit, draw_halves
from ctxopt.evaluation.target import Target
from ctxopt.study.inputs import Inputs
from ctxopt.vectors.lookup import NOT_FOUND, WordLookup

MIN_HALF_ITEMS = 10


def split_benchmarks(inputs: Inputs, seed: int) -> list[BenchmarkSplit]:
    """Return each benchmark's split. An item is covered if its words pass the count cut."""
    source = inputs.models.base_source()
    lookup = WordLookup(source.words)
    tag_of = _usual_tag_finder(source, lookup)
    splits: list[BenchmarkSplit] = []
    for name, unclassified in inputs.benchmarks.items():
        benchmark = unclassified.classified(tag_of)
        split = BenchmarkSplit.whole(name, benchmark, benchmark.covered(lookup))
        if inputs.test_items and not splits:
            development_items = len(benchmark.items) - inputs.test_items
            halves = [0] * development_items + [1] * inputs.test_items
            split = replace(split, halves=halves, method="given")
        elif benchmark.can_be_halved():
            halves = draw_halves(benchmark.identities(), benchmark.classes, seed)
            split = replace(split, halves=halves, method="drawn")
        splits.append(split)
    return splits


def _usual_tag_finder(source: ContextSource, lookup: WordLookup) -> Callable[[str], str]:
    """Return a function from a word to its commonest tag, which scans the corpus on first use."""

    @cache
    def tags() -> list[str]:
        return source.corpus.usual_tags(len(source.words))

    def tag_of(word: str) -> str:
        row = lookup.find(word)
        return "" if row == NOT_FOUND else tags()[row]

    return tag_of


def find_targets(names: Sequence[str], splits: Sequence[BenchmarkSplit]) -> list[Target]:
    """Return the named targets, or refuse one that is unknown or too small."""
    choices = _possible_targets(splits)
    targets = []
    for name in dict.fromkeys(names):
        if name not in choices:
            raise unknown("target", name, choices)
        target = choices[name]
        smaller_half = min(map(len, target.folds[0]))
        if target.holds_out and smaller_half < MIN_HALF_ITEMS:
            raise CtxoptError(
                f"The target {name} has too few usable items: the corpus covers "
                f"{target.scored_items} of {target.total_items} in {target.split.name}, and each "
                f"half needs {MIN_HALF_ITEMS}. Use more text, or lower training.min_count."
            )
        targets.append(target)
    return targets


def _possible_targets(splits: Sequence[BenchmarkSplit]) -> dict[str, Target]:
    """Return every target by name. A bare subset, such as `V`, is that of the first benchmark."""
    targets: dict[str, Target] = {}
    for split in splits:
        for subset in split.subsets:
            is_distinctive = KINDS[split.kind].has_distinctive_subsets and subset != "all"
            if split is splits[0] or is_distinctive:
                targets.setdefault(subset, Target(subset, split, subset))
            if len(splits) > 1:
                name = f"{split.name}:{subset}"
                targets[name] = Target(name, split, subset)
    return targets
