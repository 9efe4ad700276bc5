"""Splits a new study's benchmarks into halves, and finds its targets in them."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from functools import cache

from ctxopt.contexts.source import ContextSource
from ctxopt.embedder.lookup import NOT_FOUND, WordLookup
from ctxopt.errors import CtxoptError, unknown
from ctxopt.evaluation.halves import draw_halves
from ctxopt.evaluation.kinds import KINDS
from ctxopt.evaluation.loading import OBJECTIVE
from ctxopt.evaluation.split import BenchmarkSplit
from ctxopt.evaluation.target import Target, TargetPart
from ctxopt.study.inputs import Inputs
from ctxopt.words import normalise, term_words

POOLED = "pooled"  # the target that is the mean score on all benchmarks
MIN_HALF_ITEMS = 10
LOW_COVERAGE_SHARE = 0.8
_NOTABLE_TERM_SHARE = 0.05


def split_benchmarks(
    inputs: Inputs, seed: int, *, pooled: bool = False, all_items: bool = False
) -> list[BenchmarkSplit]:
    """Return each benchmark's split. See `whole_splits` for `all_items`.

    If they are `pooled`, an item that several benchmarks have lies in the same half of each.
    """
    shared_halves: dict[Hashable, int] | None = {} if pooled else None
    splits: list[BenchmarkSplit] = []
    for split in whole_splits(inputs, all_items=all_items):
        benchmark = inputs.benchmarks[split.name]
        if inputs.test_items and not splits:
            split = _with_test_file(split, inputs.test_items)
        elif benchmark.can_be_halved():
            halves = draw_halves(benchmark.units(), split.classes, seed, shared_halves)
            split = replace(split, halves=halves, method="drawn")
        splits.append(split.narrowed(benchmark))
    return splits


def whole_splits(inputs: Inputs, *, all_items: bool = False) -> list[BenchmarkSplit]:
    """Return each benchmark without halves, to score all items or those that reach min_count."""
    source = inputs.models.source()
    lookup = WordLookup(source.words)
    tag_of = _usual_tag_finder(source, lookup)
    splits = []
    for name, benchmark in inputs.benchmarks.items():
        scored = [True] * len(benchmark.items) if all_items else benchmark.covered(lookup)
        splits.append(BenchmarkSplit.whole(name, benchmark.classified(tag_of), scored))
    return splits


def _with_test_file(split: BenchmarkSplit, test_items: int) -> BenchmarkSplit:
    """Hold out a split's last items, and leave out the others that share a unit with them."""
    units = split.units_of(range(len(split.classes)))
    development, test = units[:-test_items], units[-test_items:]
    in_test = {unit for item in test for unit in item}
    return replace(
        split,
        halves=[0] * len(development) + [1] * len(test),
        method="given",
        left_out=[number for number, item in enumerate(development) if in_test.intersection(item)],
    )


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
        if len({part.split.method for part in target.parts}) > 1:
            raise CtxoptError(f"The target {name} draws its own halves. Remove evaluation.test.")
        for part in target.parts:
            _check_size(name, part)
        targets.append(target)
    return targets


def _possible_targets(splits: Sequence[BenchmarkSplit]) -> dict[str, Target]:
    """Return every target by name. A bare subset, such as `V`, is that of the first benchmark."""
    targets: dict[str, Target] = {}
    for split in splits:
        for subset in split.subsets:
            is_distinctive = KINDS[split.kind].has_distinctive_subsets and subset != "all"
            if split is splits[0] or is_distinctive:
                targets.setdefault(subset, Target.of(subset, split, subset))
            if len(splits) > 1:
                name = f"{split.name}:{subset}"
                targets[name] = Target.of(name, split, subset)
    files = tuple(TargetPart(split, "all") for split in splits if split.name != OBJECTIVE)
    if files:
        targets.setdefault(POOLED, Target(POOLED, files))
    return targets


def _check_size(name: str, part: TargetPart) -> None:
    split, subset = part
    sizes = [len(half) for half in part.fold(0)]
    if split.method_for(subset) == "none" or min(sizes) >= MIN_HALF_ITEMS:
        return
    advice = "Use more text, or lower training.min_count."
    if len(split.items(subset)) == split.total(subset):
        advice = "Add items to the benchmark."
    if split.left_out:
        advice = f"{len(split.left_out):,} items were left out, since the test file has them too."
    raise CtxoptError(
        f"The target {name} has too few usable items: the corpus covers "
        f"{len(split.items(subset))} of {split.total(subset)} in {split.name}. Its halves have "
        f"{sizes[0]} and {sizes[1]}, and each needs {MIN_HALF_ITEMS}. {advice}"
    )


def split_notes(targets: Sequence[Target]) -> list[str]:
    """Return a note for each benchmark of which some items are not scored."""
    notes = []
    for split in {part.split.name: part.split for t in targets for part in t.parts}.values():
        if split.left_out:
            notes.append(
                f"{len(split.left_out):,} items of {split.name} are left out, since the test file "
                "has them or their word pairs."
            )
        if split.unsampled:
            notes.append(
                f"To keep trials quick, the study scores a fixed sample of {split.total('all'):,} "
                f"of the {len(split.classes):,} items of {split.name}."
            )
    return notes


def guessing_notes(in_corpus: Sequence[Target], has_source: bool) -> list[str]:
    """Return a note for each target of which many items will be scored by guessed vectors."""
    origin = "from a pretrained model, or else guessed" if has_source else "guessed"
    return [
        f"{target.total_items - target.scored_items:,} of the {target.total_items:,} items of the "
        f"target {target.name} have a word that is rare in the corpus, or not in it. They count, "
        f"with vectors that are {origin} from their spelling. More text would help."
        for target in in_corpus
        if target.scored_items < LOW_COVERAGE_SHARE * target.total_items
    ]


def term_notes(inputs: Inputs) -> list[str]:
    """Return a note for each benchmark with many terms of several words that have no vector."""
    source = inputs.models.source()
    lookup = WordLookup(source.words)
    advice = "--phrases FILE joins a list of terms."
    if not source.corpus.is_text:
        advice = "`ctxopt corpus phrases --benchmark` joins them in the corpus."
    elif inputs.models.settings.reading.phrases:
        advice = f"A phrase needs {source.min_count} occurrences."
    notes = []
    for name, benchmark in inputs.benchmarks.items():
        if not benchmark.has_words:
            continue
        words = dict.fromkeys(word for item in benchmark.items for word in item)
        terms = [word for word in words if len(term_words(normalise(word))) > 1]
        missing = [term for term in terms if lookup.find(term) == NOT_FOUND]
        are_joined = len(missing) < len(terms) / 2
        if len(missing) > _NOTABLE_TERM_SHARE * len(words) and not are_joined:
            notes.append(
                f"{len(missing):,} terms of {name} have several words and no vector of their own, "
                f"such as {missing[0]!r}. {advice}"
            )
    return notes
