"""Checks a new study's settings against its data, and makes its definition."""

import os
import uuid
from pathlib import Path

from ctxopt.contexts.source import ContextSource
from ctxopt.corpus.notes import reading_notes
from ctxopt.data.catalogue import PREFIX
from ctxopt.errors import CtxoptError
from ctxopt.evaluation.scoring import check_coverage
from ctxopt.limits import check_limits
from ctxopt.progress import Progress
from ctxopt.search_space.sampling import forms_a_pool
from ctxopt.search_space.space import POOL_ALL, SearchSpace
from ctxopt.search_space.spaces import check_space, space_type
from ctxopt.study.amounts import study_amounts
from ctxopt.study.baselines import named_baselines
from ctxopt.study.definition import StudyDefinition
from ctxopt.study.inputs import Inputs
from ctxopt.study.settings import StudySettings
from ctxopt.study.targets import POOLED, find_targets, split_benchmarks, target_notes

SMALL_CORPUS = 1_000_000


def define_study(
    settings: StudySettings, tracking_uri: str | None, progress: Progress
) -> tuple[StudyDefinition, Inputs]:
    """Return a new study's definition and its opened inputs. Quick checks come before slow work."""
    check_space(settings)
    check_limits(study_amounts(settings))
    _check_threshold(settings)
    baselines = named_baselines(settings)

    inputs = Inputs.new(settings, progress)
    source = inputs.models.base_source()
    splits = split_benchmarks(inputs, settings.seed, pooled=POOLED in settings.targets)
    for split in splits:
        condition = f"has words that occur {source.min_count} times in the corpus"
        check_coverage(split.name, split.covered, condition)
    targets = find_targets(settings.targets, splits)

    progress("Indexing pairs", 0)
    preparation = space_type(settings).prepare(settings, source)
    space = space_type(settings)(settings, preparation.facts)
    if POOL_ALL in baselines and space.full_pool() is None:
        raise CtxoptError(f"The space {settings.space} has no pool, so no baseline {POOL_ALL}.")
    notes = [*corpus_notes(source), *target_notes(targets), *inputs.notes, *preparation.notes]
    baseline_texts = {}
    for name, configurations in baselines.items():
        if all(inputs.models.size(each.model, progress).pairs for each in configurations):
            baseline_texts[name] = [each.text for each in configurations]
        else:
            notes.append(f"The baseline {name} is skipped: it has no pairs in this corpus.")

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
    )
    return definition, inputs


def corpus_notes(source: ContextSource) -> list[str]:
    """Return what a user should know of a corpus before trusting scores from it."""
    corpus, notes = source.corpus, reading_notes(source.corpus)
    if corpus.tokens < SMALL_CORPUS:
        notes.append(
            f"The corpus has only {corpus.tokens:,} tokens. On natural text that is too small "
            f"for meaningful scores. Use at least {SMALL_CORPUS:,}, and better ten times that."
        )
    if corpus.skipped:
        notes.append(f"{corpus.skipped:,} damaged sentences were skipped.")
    return notes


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


def _portable(path: str) -> str:
    """Return a path inside the workspace as a relative one, and any other as an absolute one."""
    if path.startswith(PREFIX):
        return path
    absolute = Path(os.path.abspath(os.path.expanduser(path)))
    if absolute.is_relative_to(Path.cwd()):
        return str(absolute.relative_to(Path.cwd()))
    return str(absolute)
