"""What a study and its trials are called, and what they hold, in MLflow."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from ctxopt.evaluation.target import Target
from ctxopt.study.definition import StudyDefinition
from ctxopt.study.results import Answer, StudyResult
from ctxopt.study.storage.trial_result import EndedTrial, TrialFailure, TrialResult
from ctxopt.tracking.mlflow_parameters import run_parameters
from ctxopt.tracking.mlflow_text import safe_name
from ctxopt.tracking.run_names import run_name

_MAX_KEY_PART = 80  # a key has two such parts, and at most 250 characters
CONFIGURATION_TAG = "configuration"


@dataclass(frozen=True)
class RunEntry:
    """The content of a trial's run."""

    name: str
    started: int  # in milliseconds
    ended: int
    status: str
    params: dict[str, str]
    tags: dict[str, str]
    metrics: dict[str, float] = field(default_factory=dict)
    losses: dict[int, float] = field(default_factory=dict)  # by epoch


def metric_key(*parts: str) -> str:
    """Join names into a key, in which MLflow refuses most punctuation."""
    return ".".join(safe_name(part, r"[^A-Za-z0-9_ -]", _MAX_KEY_PART) for part in parts)


def trial_entry(definition: StudyDefinition, trial: TrialResult | TrialFailure) -> RunEntry:
    """Return the run of a trial. An undefined score is left out."""
    name, params = run_name(definition, trial), run_parameters(definition, trial)
    ended = int(1000 * trial.ended.timestamp())
    tags = {"stage": trial.stage, "trial": str(trial.number)}
    if configuration := whole_configuration(definition, trial):
        tags[CONFIGURATION_TAG] = configuration
    if isinstance(trial, TrialFailure):
        return RunEntry(name, ended, ended, "FAILED", params, tags | {"error": trial.error})

    measured = trial.measurement
    metrics: dict[str, float | None] = {}  # scores first: a comparison plots the first metric
    for benchmark, scores in measured.scores.items():
        metrics |= {metric_key(benchmark, subset): score for subset, score in scores.items()}
    for target in definition.targets:
        if len(target.parts) > 1:
            metrics[score_key(target)] = trial.score(target)
    for search, score in measured.development.items():
        metrics[metric_key("development", search)] = score
    metrics |= {"pairs": measured.pairs, "seconds": measured.seconds}
    tags |= {f"version.{package}": version for package, version in measured.versions.items()}
    tags |= {"version.trainer": str(measured.trainer_version), "kernel": measured.kernel}
    losses = {epoch: loss for epoch, loss in enumerate(measured.losses, 1) if loss is not None}
    started = ended - int(1000 * measured.seconds)  # the trial's own start includes its waiting
    return RunEntry(name, started, ended, "FINISHED", params, tags, _defined(metrics), losses)


def whole_configuration(definition: StudyDefinition, trial: EndedTrial) -> str | None:
    """Return the text from which `train` makes a trial's model, if it can make one."""
    configuration = trial.configuration
    return (
        configuration.completed(definition.settings).text if configuration.can_be_exported else None
    )


def score_key(target: Target) -> str:
    """Return the key of a trial's score on a target."""
    (split, subset), *others = target.parts
    return metric_key(target.name) if others else metric_key(split.name, subset)


def parent_metrics(
    definition: StudyDefinition, result: StudyResult, answers: Mapping[str, TrialResult]
) -> dict[str, float | None]:
    """Return the metrics of a study's parent run. None is one that it must not show.

    MLflow lists them in this order, so the answers' come first.
    """
    metrics: dict[str, float | None] = {}
    for target in result.results:
        if target.answer:
            metrics |= _answer_metrics(target.target, target.answer)
    for target in result.results:
        low, high = target.interval or (None, None)
        search = {"held_out": target.held_out, "gain": target.gain, "low": low, "high": high}
        metrics |= {metric_key(name, target.target): value for name, value in search.items()}
    # Where an answer's trial was deleted from Optuna, the scores that were logged still hold.
    if all(target.target in answers for target in result.results if target.answer):
        metrics |= _answers_scores(definition, answers)
    return metrics | {"trainings": result.trainings}


def _answer_metrics(target: str, answer: Answer) -> dict[str, float | None]:
    """Return an answer's held-out score, and its lead over each baseline but itself."""
    metrics = _with_interval(
        metric_key("answer_held_out", target), answer.held_out, answer.interval
    )
    for baseline, versus in answer.versus.items():
        key = metric_key("answer_gain", target, baseline)
        gains = _with_interval(key, versus.gain, versus.interval)
        metrics |= dict.fromkeys(gains) if baseline == answer.source else gains
    return metrics


def _answers_scores(
    definition: StudyDefinition, answers: Mapping[str, TrialResult]
) -> dict[str, float | None]:
    """Return the metrics of the one answer, or of several each one's on its own target."""
    by_target = {name: trial_entry(definition, trial).metrics for name, trial in answers.items()}
    scores: dict[str, float | None] = {}
    for metrics in by_target.values():
        scores |= metrics if len(definition.targets) == 1 else dict.fromkeys(metrics)
    for target in definition.targets:
        folds = [metric_key("development", search) for search in target.search_names]
        own = by_target.get(target.name, {})
        scores |= {key: own.get(key) for key in [score_key(target), *folds]}
    return scores


def _with_interval(
    key: str, value: float | None, interval: tuple[float, float] | None
) -> dict[str, float | None]:
    low, high = interval or (None, None)
    return {key: value, f"{key}.low": low, f"{key}.high": high}


def answer_tags(result: StudyResult) -> dict[str, str]:
    """Return the tags by which a study's parent run names each target's answer."""
    tags = {"provisional": str(not result.finished).lower()}
    for target in result.results:
        if target.answer:
            tags[metric_key("answer", target.target)] = target.answer.full_configuration
            tags[metric_key("answer_source", target.target)] = target.answer.source
    return tags


def _defined(metrics: dict[str, float | None]) -> dict[str, float]:
    return {key: value for key, value in metrics.items() if value is not None}
