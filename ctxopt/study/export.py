"""Makes the vectors of a study's answer, or of another configuration, and scores them."""

import logging
from dataclasses import dataclass
from functools import cache, partial

from ctxopt.errors import CtxoptError, unknown
from ctxopt.evaluation.target import Target
from ctxopt.limits import check_limits
from ctxopt.progress import Progress
from ctxopt.search_space.amounts import configuration_amounts
from ctxopt.search_space.candidates import AUTO, default_blend
from ctxopt.search_space.configuration import Configuration
from ctxopt.study.analysis import result_of
from ctxopt.study.baselines import fold_candidates
from ctxopt.study.definition import SEARCH
from ctxopt.study.estimate import default_workers
from ctxopt.study.inputs import Inputs
from ctxopt.study.procedures import best_trial
from ctxopt.study.results import Answer
from ctxopt.study.storage.measurement import subset_scores
from ctxopt.study.storage.snapshot import Snapshot
from ctxopt.training.trainer import TRAINER_VERSION
from ctxopt.vectors.postprocess import check_dimensions, reduce_dimensions
from ctxopt.vectors.vectors import Vectors

_log = logging.getLogger("ctxopt")


@dataclass(frozen=True)
class ExportRequest:
    """What to export. With neither `configuration` nor `trial`, it is the target's answer."""

    target: str | None = None
    configuration: str | None = None
    trial: int | None = None  # its number in the main Optuna study
    forms: bool = False  # whether every word form gets a row
    dim: int | None = None  # to which the vectors are cut
    register: str | None = None  # the name of the MLflow model that the vectors become


@dataclass(frozen=True)
class Export:
    """Trained vectors, and how they do on a target."""

    vectors: Vectors
    configuration: str
    answer: Answer | None  # None if the user chose the configuration
    target: Target
    score: float | None  # on all the target's items but those of a test file
    covered: int
    unit: str  # what the words of `vectors` are
    uncut: tuple[int, float | None] | None  # the dimensions and the score before a cut


def train_export(snapshot: Snapshot, request: ExportRequest, progress: Progress) -> Export:
    """Train what a request names, with the study's settings on the study's corpus."""
    definition = snapshot.definition
    wants_answer = request.configuration is None and request.trial is None
    target = _choose_target(snapshot, request.target, is_needed=wants_answer)
    open_inputs = cache(partial(Inputs.of_study, definition, progress=progress, to_run=False))
    if request.configuration == AUTO and AUTO not in definition.baselines:
        configuration = definition.space.own_baselines().get(AUTO)
        configuration = configuration or default_blend(open_inputs().models)
    else:
        configuration = _named_configuration(snapshot, request, target)
    answer = None
    if configuration is None:
        answer = _answer(snapshot, target)
        configuration = definition.settings.configuration(answer.configuration)

    earlier = snapshot.trained.get(configuration)
    if request.configuration and not earlier:
        check_limits(configuration_amounts(configuration))
    if earlier and earlier.measurement.trainer_version != TRAINER_VERSION:
        release = earlier.measurement.versions["ctxopt"]
        _log.warning("ctxopt %s ran this trial, so the new vectors may score otherwise.", release)
    training = definition.settings.training
    if request.dim is not None:
        check_dimensions(configuration.dim(training), request.dim)
    inputs = open_inputs()
    keep, workers = definition.space.blends_models, default_workers(training)
    trained = inputs.models.train(configuration, progress, keep=keep, workers=workers)
    vectors = trained.form_vectors() if request.forms else trained.vectors
    uncut = None
    if request.dim is not None:
        scores = subset_scores(definition, inputs.outcomes(vectors, definition.splits))
        uncut = configuration.dim(training), target.score(scores)
        vectors = reduce_dimensions(vectors, request.dim)
    outcomes = inputs.outcomes(vectors, definition.splits)
    return Export(
        vectors=vectors,
        configuration=configuration.text,
        answer=answer,
        target=target,
        score=target.score(subset_scores(definition, outcomes)),
        covered=target.covered_items(outcomes),
        unit="form" if request.forms else trained.unit,
        uncut=uncut,
    )


def _named_configuration(
    snapshot: Snapshot, request: ExportRequest, target: Target
) -> Configuration | None:
    if request.configuration is not None and request.trial is not None:
        raise CtxoptError("Give either a configuration or a trial, not both.")
    if request.trial is not None:
        by_number = {trial.number: trial for trial in snapshot.trials_in(SEARCH)}
        if request.trial not in by_number:
            raise CtxoptError(
                f"The search of {snapshot.name!r} has no finished trial {request.trial}. "
                "`ctxopt study show --table trials` lists them."
            )
        return by_number[request.trial].configuration
    if request.configuration is None:
        return None
    if request.configuration in snapshot.definition.baselines:
        return _baseline_choice(snapshot, request.configuration, target)
    return snapshot.definition.settings.configuration(request.configuration)


def _baseline_choice(snapshot: Snapshot, name: str, target: Target) -> Configuration:
    """Return the best, on all of a target's items, of what a baseline's name stands for."""
    searches = snapshot.searches_of(target)
    candidates = [each for search in searches for each in fold_candidates(snapshot, search)[name]]
    best = best_trial(snapshot.trials_of(candidates), lambda trial: trial.score(target))
    return best.configuration if best else candidates[0]


def _choose_target(snapshot: Snapshot, name: str | None, is_needed: bool) -> Target:
    targets = {target.name: target for target in snapshot.definition.targets}
    if name is None and is_needed and len(targets) > 1:
        raise CtxoptError(f"Name one of the study's targets with --target: {', '.join(targets)}.")
    if name is None:
        return snapshot.definition.targets[0]
    if name not in targets:
        raise unknown("target", name, targets, f"the study {snapshot.name!r}")
    return targets[name]


def _answer(snapshot: Snapshot, target: Target) -> Answer:
    result = next(each for each in result_of(snapshot).results if each.target == target.name)
    if result.answer is None:
        raise CtxoptError(
            f"The study {snapshot.name!r} has no answer for {target.name}, since no trial has a "
            "score on it. `ctxopt study run` starts it, and `ctxopt study show` says more."
        )
    if result.answer.provisional:
        _log.warning("The study has not finished, so this answer is provisional.")
    return result.answer
