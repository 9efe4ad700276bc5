"""What a study and its trials are called, and what they hold, in MLflow."""

from dataclasses import dataclass, field

from ctxopt.study.definition import StudyDefinition
from ctxopt.study.results import StudyResult
from ctxopt.study.storage.trial_result import TrialFailure, TrialResult
from ctxopt.tracking.mlflow_parameters import run_parameters
from ctxopt.tracking.mlflow_text import safe_name
from ctxopt.tracking.run_names import run_name

_MAX_KEY_PART = 80  # a key has two parts, and at most 250 characters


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
    name, params = run_name(definition.space, trial), run_parameters(definition, trial)
    ended = int(1000 * trial.ended.timestamp())
    contexts = trial.configuration.contexts_text
    tags = {"contexts": contexts, "stage": trial.stage, "trial": str(trial.number)}
    tags["configuration"] = trial.configuration.text
    if isinstance(trial, TrialFailure):
        return RunEntry(name, ended, ended, "FAILED", params, tags | {"error": trial.error})

    measured = trial.measurement
    metrics: dict[str, float | None] = {}  # scores first: a comparison plots the first metric
    for benchmark, scores in measured.scores.items():
        metrics |= {metric_key(benchmark, subset): score for subset, score in scores.items()}
    for target in definition.targets:
        if len(target.parts) > 1:
            metrics[metric_key(target.name)] = trial.score(target)
    for search, score in measured.development.items():
        metrics[metric_key("development", search)] = score
    metrics |= {"pairs": measured.pairs, "seconds": measured.seconds}
    tags |= {f"version.{package}": version for package, version in measured.versions.items()}
    tags |= {"version.trainer": str(measured.trainer_version), "kernel": measured.kernel}
    losses = {epoch: loss for epoch, loss in enumerate(measured.losses, 1) if loss is not None}
    started = ended - int(1000 * measured.seconds)  # the trial's own start includes its waiting
    return RunEntry(name, started, ended, "FINISHED", params, tags, _defined(metrics), losses)


def study_metrics(result: StudyResult) -> dict[str, float]:
    """Return the metrics of a study's parent run."""
    metrics: dict[str, float | None] = {"trainings": result.trainings}
    for target in result.results:
        low, high = target.interval or (None, None)
        figures = {"held_out": target.held_out, "gain": target.gain, "low": low, "high": high}
        if target.answer:
            figures["answer_held_out"] = target.answer.held_out
        metrics |= {metric_key(name, target.target): value for name, value in figures.items()}
    return _defined(metrics)


def answer_tags(result: StudyResult) -> dict[str, str]:
    """Return the tags by which a study's parent run names each target's answer."""
    tags = {"provisional": str(not result.finished).lower()}
    for target in result.results:
        if target.answer:
            tags[metric_key("answer", target.target)] = target.answer.configuration
            tags[metric_key("answer_source", target.target)] = target.answer.source
    return tags


def _defined(metrics: dict[str, float | None]) -> dict[str, float]:
    return {key: value for key, value in metrics.items() if value is not None}
