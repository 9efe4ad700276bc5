"""Checks a new study's settings against its data, and makes its definition."""

import os
import shlex
import time
import uuid
from functools import partial
from pathlib import Path

from ctxopt.contexts.source import ContextSource
from ctxopt.corpus.notes import reading_notes
from ctxopt.data.catalogue import PREFIX
from ctxopt.errors import CtxoptError
from ctxopt.evaluation.scoring import check_coverage
from ctxopt.ingredients.configuration import Configuration
from ctxopt.ingredients.pretrained import WholeSource
from ctxopt.limits import check_limits
from ctxopt.pretrained.locating import is_hub_name
from ctxopt.progress import Progress, duration_text, no_progress
from ctxopt.search_space.default_blends import DEFAULT_BLENDS
from ctxopt.search_space.sampling import forms_a_pool
from ctxopt.search_space.space import POOL_ALL, Allowance, SearchSpace
from ctxopt.search_space.spaces import check_space, space_type, with_space
from ctxopt.study.amounts import study_amounts
from ctxopt.study.baselines import named_baselines
from ctxopt.study.budget import Budget
from ctxopt.study.definition import StudyDefinition
from ctxopt.study.estimate import default_workers
from ctxopt.study.faults import word_libraries
from ctxopt.study.glossary import with_glossary
from ctxopt.study.inputs import Inputs, corpus_has_heads, is_retrieval
from ctxopt.study.settings import StudySettings
from ctxopt.study.small_data import small_corpus_warnings, small_target_warnings
from ctxopt.study.targets import (
    POOLED,
    find_targets,
    guessing_notes,
    split_benchmarks,
    split_notes,
    term_notes,
)
from ctxopt.study.whole_sources import why_unscored
from ctxopt.user_code.references import source_fingerprint

_MAX_READING_SHARE, _WHOLE_SOURCES_SHARE = 0.75, 0.25  # of the budget


def define_study(
    settings: StudySettings, tracking_uri: str | None, workers: int | None, progress: Progress
) -> tuple[StudyDefinition, Inputs]:
    """Return a new study's definition and its opened inputs. Quick checks come before slow work."""
    started = time.monotonic()
    settings = with_space(settings, partial(corpus_has_heads, settings), is_retrieval(settings))
    check_space(settings)
    check_limits(study_amounts(settings))
    _check_threshold(settings)
    settings = settings.model_copy(update={"pretrained": _portable_sources(settings)})
    baselines = {
        name: [configuration.pinned() for configuration in configurations]
        for name, configurations in named_baselines(settings).items()
    }

    settings, inputs = with_glossary(settings, Inputs.new(settings, progress), progress)
    source = inputs.models.source()
    split_all = partial(split_benchmarks, inputs, settings.seed, pooled=POOLED in settings.targets)
    splits = split_all()
    for split in splits:
        condition = f"has words that occur {source.min_count} times in the corpus"
        check_coverage(split.name, split.covered, condition)
    targets = find_targets(settings.targets, splits)
    notes = corpus_notes(source, is_retrieval(settings))
    if inputs.scoring == "model":  # which answers for any word
        notes += guessing_notes(targets, bool(settings.pretrained))
        splits = split_all(all_items=True)
        targets = find_targets(settings.targets, splits)

    budget = Budget(settings.budget, time.monotonic() - started)
    _check_time_is_left(budget)
    deadline = time.monotonic() + _WHOLE_SOURCES_SHARE * budget.left()
    for name, (first, *_) in [each for each in baselines.items() if each[1]]:
        if not isinstance(source_itself := first.ingredients[0], WholeSource):
            continue
        if reason := why_unscored(source_itself, inputs, splits, targets, progress, deadline):
            notes.append(f"The baseline {name} is skipped: {reason}.")
            del baselines[name]
    allowance = Allowance(budget.left(), workers or default_workers(settings.training), progress)
    progress("Preparing the search", 0)
    preparation = space_type(settings).prepare(settings, inputs.models, allowance)
    space = space_type(settings)(settings, preparation.facts)
    if POOL_ALL in baselines and space.pool is None:
        raise CtxoptError(f"The space {settings.space} has no pool, so no baseline {POOL_ALL}.")
    notes += [*small_target_warnings(targets), *split_notes(targets)]
    notes += [*inputs.notes, *preparation.notes]
    notes += [*term_notes(inputs), *_list_notes(settings)]
    baseline_texts = {}
    for name, configurations in _resolved(baselines, space, inputs).items():
        models = [model for each in configurations for model in each.ingredients]
        if all(model.cost(inputs.models, progress).table_bytes for model in models):
            baseline_texts[name] = [each.text for each in configurations]
        else:
            notes.append(f"The baseline {name} is skipped: it has no pairs in this corpus.")

    axes = [f"{name} {name}={value}" for name, values in space.choices.items() for value in values]
    texts = [text for texts in baseline_texts.values() for text in texts]
    notes += settings.contexts.notes_of_unused([*axes, *texts])

    objective = settings.objective
    definition = StudyDefinition(
        uid=uuid.uuid4().hex,
        settings=_written_out(settings.model_copy(update=preparation.settings), space, source),
        corpus_files=inputs.corpus_files,
        benchmark_files=inputs.benchmark_files,
        tokens=source.corpus.tokens,
        words=len(source.words),
        space_facts=preparation.facts,
        baseline_texts=baseline_texts,
        splits=splits,
        target_subsets={
            target.name: [(split.name, subset) for split, subset in target.parts]
            for target in targets
        },
        notes=notes,
        tracking_uri=tracking_uri,
        objective_file=source_fingerprint(objective, "objective") if objective else None,
        vocabularies={unit: inputs.models.vocabulary_digest(unit) for unit in inputs.models.units},
        word_libraries=word_libraries(),
    )
    return definition, inputs


def corpus_notes(source: ContextSource, is_searched: bool) -> list[str]:
    """Return what a user should know of a corpus before trusting scores from it."""
    corpus, notes = source.corpus, reading_notes(source.corpus)
    if not is_searched:
        notes += small_corpus_warnings(corpus.tokens)
    if corpus.skipped:
        notes.append(f"{corpus.skipped:,} damaged sentences were skipped.")
    return notes


def _list_notes(settings: StudySettings) -> list[str]:
    """Return what `train` needs beside an answer's text, if the study has words of its own."""
    reading = settings.reading
    if not (
        reading.phrases or reading.find_phrases or reading.word_rules(tokenised=True).has_lists
    ):
        return []
    what = "The study has its own words"
    if reading.phrases:
        what = f"Terms such as {reading.phrases[0]!r} are joined as phrases"
    flag = shlex.join(["--words-of", settings.name])
    return [f"{what}. To get the same model from `ctxopt train`, add `{flag}`."]


def _check_time_is_left(budget: Budget) -> None:
    if budget.left(_MAX_READING_SHARE) < 0:
        raise CtxoptError(
            f"Reading the corpus took {duration_text(budget.spent())}, of a budget of "
            f"{duration_text(budget.seconds)}. It is in the cache now, so give the same command "
            "again, or raise --budget."
        )


def _resolved(
    baselines: dict[str, list[Configuration]], space: SearchSpace, inputs: Inputs
) -> dict[str, list[Configuration]]:
    """Return the baselines, with those that depend on the corpus or the budget filled in."""
    own, resolved = space.blends.baselines if space.blends else {}, {}
    for name, configurations in baselines.items():
        if space.blends:  # as its trials are, so that any answer's text is complete
            configurations = [
                each.completed(space.settings) if each.can_be_exported else each
                for each in configurations
            ]
        if name in DEFAULT_BLENDS and name not in own:
            resolved[name] = [DEFAULT_BLENDS[name](inputs.models, no_progress)]
        elif name not in own:
            resolved[name] = configurations
        elif configuration := own[name]:
            resolved[name] = [configuration]
    parts = space.blends.part_names if space.blends else []
    return resolved | {name: [each] for name, each in own.items() if each and name in parts}


def _check_threshold(settings: StudySettings) -> None:
    search = settings.search
    sampler = space_type(settings).sampler_in(settings)
    is_out_of_reach = search.threshold > 1 and not settings.objective
    if forms_a_pool(sampler) and is_out_of_reach and not search.min_pool:
        raise CtxoptError(
            f"The pool would be empty: no score reaches search.threshold={search.threshold:g}, "
            "since none is above 1. Lower it, or set search.min_pool."
        )


def _written_out(
    settings: StudySettings, space: SearchSpace, source: ContextSource
) -> StudySettings:
    """Return the settings with all that was inferred or loaded, so that later runs agree."""
    keys = settings.model_dump()
    keys["sampler"] = space.sampler_name
    keys["contexts"] = source.resolved_settings().model_dump()
    keys["corpus"] = [_portable(path) for path in settings.corpus]
    for benchmark in filter(None, [*keys["benchmarks"], keys["evaluation"]["test"]]):
        benchmark["path"] = _portable(benchmark["path"])
    return StudySettings.parse(keys)


def _portable_sources(settings: StudySettings) -> list[str]:
    return [name if is_hub_name(name) else _portable(name) for name in settings.pretrained]


def _portable(path: str) -> str:
    """Return a path inside the workspace as a relative one, and any other as an absolute one."""
    if path.startswith(PREFIX):
        return path
    absolute = Path(os.path.abspath(os.path.expanduser(path)))
    if absolute.is_relative_to(Path.cwd()):
        return str(absolute.relative_to(Path.cwd()))
    return str(absolute)
