"""Checks a new study against its data, and fixes all that must not change while it runs."""

import os
import uuid
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ctxopt.contexts.bags import take_census
from ctxopt.contexts.source import ContextSource
from ctxopt.contexts.spec import Bags
from ctxopt.corpus.store import Report
from ctxopt.data.catalogue import PREFIX
from ctxopt.errors import CtxoptError, unknown
from ctxopt.evaluation.benchmark import Benchmark
from ctxopt.evaluation.choice import Choices
from ctxopt.evaluation.lexicon import Lexicon
from ctxopt.evaluation.scoring import check_coverage
from ctxopt.evaluation.yardstick import Yardstick, draw_halves
from ctxopt.samplers.beam import MOST_EXHAUSTIVE
from ctxopt.study.blueprint import POOL_ALL, Blueprint, Target
from ctxopt.study.materials import TEST_PART, Materials
from ctxopt.study.settings import PAPER_GRID, SAMPLERS, StudySettings

FEWEST_ITEMS = 10  # in each half of a target
SMALL_CORPUS = 1_000_000
DEFAULT_BASELINES = {
    "bags": ["bow", "posit", "coord", "sp", "deps-all", POOL_ALL],
    "windows": ["window:size=5"],  # word2vec's default
}


def plan_study(
    settings: StudySettings, tracking_uri: str | None, report: Report
) -> tuple[Blueprint, Materials]:
    bags = _bags_to_search(settings)
    baselines = _baseline_specs(settings)
    materials = Materials.open(settings, report)
    source = materials.source
    yardsticks = build_yardsticks(materials, settings.seed)
    for stick in yardsticks:
        condition = f"has words that occur {source.min_count} times in the corpus"
        check_coverage(stick.name, stick.covered, condition)
    targets = _resolve_targets(settings.targets, yardsticks)
    notes = corpus_notes(source)
    notes += [f"{name}: {benchmark.note}." for name, benchmark in materials.benchmarks.items()]

    report("Indexing pairs", 0)
    bag_pairs = _bags_with_pairs(bags, source, notes) if settings.space == "bags" else {}
    for name, specs in list(baselines.items()):
        # The bags' index is there, and sp can come up empty. The others are left to the workers.
        quick = [s for s in map(source.settings.spec, specs) if s == "sp" or isinstance(s, Bags)]
        if any(not source.stream(spec).pair_count() for spec in quick):
            del baselines[name]
            notes.append(f"The baseline {name} is skipped: it has no pairs in this corpus.")
    blueprint = Blueprint(
        uid=uuid.uuid4().hex,
        settings=_pinned(settings, source),
        corpus_files=materials.corpus_files,
        benchmark_files=materials.benchmark_files,
        tokens=source.corpus.tokens,
        words=len(source.words),
        bag_pairs=bag_pairs,
        baselines=baselines,
        yardsticks=yardsticks,
        target_subsets={t.name: (t.yardstick.name, t.subset) for t in targets},
        notes=notes,
        tracking_uri=tracking_uri,
    )
    return blueprint, materials


def corpus_notes(source: ContextSource) -> list[str]:
    corpus, notes = source.corpus, []
    if corpus.tokens < SMALL_CORPUS:
        notes.append(
            f"The corpus has only {corpus.tokens:,} tokens. On natural text that is too small "
            "for meaningful scores."
        )
    if corpus.skipped:
        notes.append(f"{corpus.skipped:,} damaged sentences were skipped.")
    return notes


def _bags_to_search(settings: StudySettings) -> Sequence[str]:
    search, bags = settings.search, settings.contexts.bag_names
    if search.bags is not None:
        spec = settings.contexts.spec("+".join(search.bags))
        if not isinstance(spec, Bags):
            raise unknown("bag", str(spec), bags, "search.bags")
        bags = [bag for bag in bags if bag in spec.rates]
    if settings.sampler_name == "exhaustive" and len(bags) > MOST_EXHAUSTIVE:
        raise CtxoptError(
            f"An exhaustive search is limited to {MOST_EXHAUSTIVE} bags, and this has {len(bags)}. "
            "Choose some with search.bags."
        )
    pooled = settings.sampler_name in SAMPLERS["bags"][:4]
    if pooled and search.threshold > 1 and not search.min_pool and not settings.objective:
        raise CtxoptError(
            f"The pool would be empty: no score reaches search.threshold={search.threshold:g}, "
            "since none is above 1. Lower it, or set search.min_pool."
        )
    return bags


def _bags_with_pairs(
    bags: Sequence[str], source: ContextSource, notes: list[str]
) -> dict[str, int]:
    pairs = source.bag_table.group_pairs()
    empty = [bag for bag in bags if not pairs.get(bag)]
    if len(empty) == len(bags):
        labels = ", ".join(list(take_census(source.corpus, source.scheme).unmapped)[:10])
        raise CtxoptError(
            f"The pool would be empty: no bag has pairs at min_count={source.min_count} under the "
            f"scheme {source.scheme.name}. Labels in no bag: {labels or 'none'}. "
            "Lower training.min_count, or set contexts.scheme or contexts.bags."
        )
    if empty:
        notes.append(f"These bags have no pairs and are left out: {', '.join(empty)}.")
    return {bag: pairs[bag] for bag in bags if bag not in empty}


def _baseline_specs(settings: StudySettings) -> dict[str, list[str]]:
    names = settings.evaluation.baselines
    if names is None:
        names = DEFAULT_BASELINES[settings.space]
        if "conjlr" not in settings.contexts.bag_names:
            names = [name for name in names if name != "coord"]
    specs = {}
    for name in names:
        texts = [] if name == POOL_ALL and settings.space == "bags" else [name]
        if name in ("bow", "posit"):
            texts = [f"{name}:{size}" for size in settings.evaluation.baseline_sizes]
        specs[name] = [str(settings.contexts.spec(text)) for text in texts]
    return specs


def build_yardsticks(materials: Materials, seed: int) -> list[Yardstick]:
    source, lexicon = materials.source, Lexicon(materials.source.words)
    yardsticks = []
    for name, benchmark in materials.benchmarks.items():
        if name.endswith(TEST_PART) and name.removesuffix(TEST_PART) in materials.benchmarks:
            continue
        parts = [benchmark, *filter(None, [materials.benchmarks.get(name + TEST_PART)])]
        if parts[-1].kind != benchmark.kind:
            raise CtxoptError(f"evaluation.test is not the same kind of benchmark as {name}.")
        covered = [known for part in parts for known in part.covered(lexicon)]
        classes = [c for part in parts for c in _classes(part, source, lexicon)]
        ratings = [rating for part in parts for rating in part.ratings() or ()] or None
        stick = Yardstick(name, benchmark.kind, classes, ratings, covered, [])
        if len(parts) == 2:
            halves = [half for half, part in enumerate(parts) for _ in part.items]
            yardsticks.append(replace(stick, halves=halves, split="given"))
        elif benchmark.kind == "function" and len(set(classes)) == len(classes):
            yardsticks.append(replace(stick, split="none"))
        else:
            halves = draw_halves(benchmark.identities(), classes, seed)
            yardsticks.append(replace(stick, halves=halves))
    return yardsticks


def _classes(benchmark: Benchmark, source: ContextSource, lexicon: Lexicon) -> Sequence[str]:
    if isinstance(benchmark, Choices) and not all(benchmark.classes):
        tags = [*source.corpus.usual_tags(len(source.words)), ""]  # the last is for the row -1
        return benchmark.classified(lambda word: tags[lexicon.find(word)]).classes
    return benchmark.classes


def _resolve_targets(names: Sequence[str], yardsticks: list[Yardstick]) -> list[Target]:
    """A bare subset is the steering benchmark's. `semantic` and its like find the analogies."""
    choices: dict[str, tuple[Yardstick, str]] = {}
    for stick in yardsticks:
        for subset in stick.subsets:
            if stick is yardsticks[0] or (stick.kind == "analogy" and subset != "all"):
                choices.setdefault(subset, (stick, subset))
            if len(yardsticks) > 1:
                choices[f"{stick.name}:{subset}"] = stick, subset
    targets = []
    for name in dict.fromkeys(names):
        if name not in choices:
            raise unknown("target", name, choices)
        target = Target(name, *choices[name])
        stick, halves = target.yardstick, next(iter(target.folds.values()))
        if stick.split != "none" and min(map(len, halves)) < FEWEST_ITEMS:
            raise CtxoptError(
                f"The target {name} has too few usable items: the corpus covers "
                f"{sum(map(len, halves))} of {stick.subsets[target.subset].sum()} in {stick.name}, "
                f"and each half needs {FEWEST_ITEMS}. Use more text, or lower training.min_count."
            )
        targets.append(target)
    return targets


def _pinned(settings: StudySettings, source: ContextSource) -> StudySettings:
    """Write out what was inferred or read from elsewhere, so that later runs cannot differ."""
    pinned = settings.model_dump()
    pinned["sampler"] = settings.sampler_name
    pinned["corpus"] = [_portable(path) for path in settings.corpus]
    for entry in filter(None, [*pinned["benchmarks"], pinned["evaluation"]["test"]]):
        entry["path"] = _portable(entry["path"])
    contexts = pinned["contexts"]
    contexts |= {"scheme": source.scheme.name, "patterns": source.patterns}
    if settings.space == "windows":
        pinned["grid"] = PAPER_GRID | settings.grid
    if "remove" in f"{pinned['grid']}{settings.evaluation.baselines}":
        contexts["stop_words"] = source.stop_words
    return StudySettings.parse(pinned)


def _portable(path: str) -> str:
    """A path inside the workspace moves with it, and any other stays where it is."""
    if path.startswith(PREFIX):
        return path
    absolute = Path(os.path.abspath(Path(path).expanduser()))
    return str(
        absolute.relative_to(Path.cwd()) if absolute.is_relative_to(Path.cwd()) else absolute
    )
