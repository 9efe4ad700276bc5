"""Trains a study's recommended configuration again, since trials do not keep their vectors."""

import logging

from ctxopt.errors import CtxoptError, unknown
from ctxopt.evaluation.target import Target
from ctxopt.progress import Progress
from ctxopt.study.analysis import result_of
from ctxopt.study.inputs import Inputs
from ctxopt.study.storage.snapshot import Snapshot
from ctxopt.training.trainer import TRAINER_VERSION
from ctxopt.vectors.vectors import Vectors

_log = logging.getLogger("ctxopt")


def train_recommended(
    snapshot: Snapshot, target_name: str | None, progress: Progress
) -> tuple[Vectors, float]:
    """Return the vectors that a study recommends for a target, and their score on it."""
    definition = snapshot.definition
    target = _choose_target(snapshot, target_name)
    result = next(each for each in result_of(snapshot).results if each.target == target.name)
    if result.recommended is None:
        raise CtxoptError(
            f"The study {snapshot.name!r} has no winner for {target.name}. "
            "`ctxopt study show` says why."
        )
    configuration = definition.settings.configuration(result.recommended_text)
    earlier = snapshot.trained[configuration].measurement
    if earlier.trainer_version != TRAINER_VERSION:
        release = earlier.versions["ctxopt"]
        _log.warning("ctxopt %s ran this trial, so the new vectors may score otherwise.", release)
    inputs = Inputs.of_study(definition, progress=progress)
    vectors = inputs.models.train(configuration, progress).vectors
    outcomes = inputs.outcomes(vectors, [target.split])[target.split.name]
    score = target.split.subset_scores(outcomes)[target.subset]
    return vectors, float("nan") if score is None else score


def _choose_target(snapshot: Snapshot, name: str | None) -> Target:
    targets = {target.name: target for target in snapshot.definition.targets}
    if name is None and len(targets) > 1:
        raise CtxoptError(f"Name one of the study's targets: {', '.join(targets)}.")
    if name is None:
        return snapshot.definition.targets[0]
    if name not in targets:
        raise unknown("target", name, targets, f"the study {snapshot.name!r}")
    return targets[name]
