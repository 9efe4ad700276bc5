"""What is measured of one training, in the form in which a trial stores it."""

from dataclasses import dataclass

import numpy as np

from ctxopt.evaluation.target import SubsetScores, TrialOutcomes
from ctxopt.study.definition import StudyDefinition
from ctxopt.study.storage.attributes import pack, unpack


@dataclass(frozen=True)
class Measurement:
    """The scores and costs of one training. Its vectors are not stored with it."""

    scores: SubsetScores
    development: dict[str, float | None]  # by search, the score on its development half
    packed_outcomes: dict[str, list[str]]  # TrialOutcomes, through `pack_outcomes`
    pairs: int  # of one epoch, before subsampling
    seconds: float
    losses: list[float | None]
    updates: int
    kernel: str
    trainer_version: int  # `Configuration.version` at the time
    versions: dict[str, str]  # of ctxopt and its libraries
    copy_of: str | None = None  # the trial of another stage that did the training
    dim: int | None = None  # from format 3 on
    covered: dict[str, int] | None = None  # by target, if words were guessed: the items without one


def subset_scores(definition: StudyDefinition, outcomes: TrialOutcomes) -> SubsetScores:
    """Return the score on each subset of each benchmark."""
    return {split.name: split.subset_scores(outcomes[split.name]) for split in definition.splits}


def development_scores(
    definition: StudyDefinition, outcomes: TrialOutcomes
) -> dict[str, float | None]:
    """Return the score that each search sees."""
    return {
        search: target.development_score(outcomes, fold)
        for target in definition.targets
        for fold, search in enumerate(target.search_names)
    }


def pack_outcomes(outcomes: TrialOutcomes) -> dict[str, list[str]]:
    """Return outcomes as compressed text."""
    return {
        benchmark: [pack(array.astype("<f4").tobytes()) for array in by_fold]
        for benchmark, by_fold in outcomes.items()
    }


def unpack_outcomes(packed: dict[str, list[str]]) -> TrialOutcomes:
    """Return what `pack_outcomes` was given."""
    return {
        benchmark: [np.frombuffer(unpack(text), "<f4") for text in by_fold]
        for benchmark, by_fold in packed.items()
    }
