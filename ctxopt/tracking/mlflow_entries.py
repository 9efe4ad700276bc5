"""What a study and its trials are called, and what they hold, in MLflow."""

import re
import zlib
from dataclasses import dataclass, field, replace

from ctxopt.study.blueprint import Blueprint
from ctxopt.study.recipe import Run
from ctxopt.study.record import SEARCH
from ctxopt.study.results import StudyResult


@dataclass(frozen=True)
class Entry:
    name: str
    started: int  # in milliseconds
    ended: int
    status: str
    params: dict[str, str] = field(default_factory=dict)
    metrics: dict[str, float] = field(default_factory=dict)
    losses: dict[int, float] = field(default_factory=dict)  # by epoch
    tags: dict[str, str] = field(default_factory=dict)


def metric_key(*parts: str) -> str:
    """MLflow refuses most punctuation in keys. A checksum keeps changed names apart."""
    cleaned = []
    for part in parts:
        safe = re.sub(r"[^A-Za-z0-9_ -]", "_", part)[:80]
        cleaned.append(part if safe == part else f"{safe}-{zlib.crc32(part.encode()):08x}")
    return ".".join(cleaned)


def trial_entry(blueprint: Blueprint, run: Run) -> Entry:
    trial, settings = run.trial, blueprint.settings
    assert trial.datetime_start and trial.datetime_complete
    params = run.recipe.training(settings.training).model_dump()
    params["unit"] = settings.reading.unit
    if run.stage == SEARCH:
        # Numbers, since the parallel-coordinates plot draws them best.
        in_bags = settings.space == "bags"
        params |= {f"bag.{k}" if in_bags else k: v * 1 for k, v in trial.params.items()}
    tags = {"contexts": run.recipe.contexts, "stage": run.stage, "trial": str(trial.number)}
    started, ended = (
        int(t.timestamp() * 1000) for t in (trial.datetime_start, trial.datetime_complete)
    )
    entry = Entry(str(run.recipe), started, ended, "FAILED", {k: str(v) for k, v in params.items()})
    if "error" in trial.user_attrs:
        return replace(entry, tags=tags | {"error": trial.user_attrs["error"]})

    details = run.details
    metrics: dict[str, float] = {"pairs": run.pairs, "seconds": run.seconds}
    for benchmark, scores in run.scores.items():
        metrics |= {metric_key(benchmark, subset): score for subset, score in scores.items()}
    for search in (search for target in blueprint.targets for search in target.folds):
        metrics[metric_key("development", search)] = trial.user_attrs[search]
    tags |= {f"version.{name}": version for name, version in details["versions"].items()}
    return replace(
        entry,
        started=ended - int(1000 * run.seconds),  # the trial's own start includes its waiting
        status="FINISHED",
        metrics=metrics,
        losses={epoch: loss for epoch, loss in enumerate(details["losses"], 1) if loss is not None},
        tags=tags | {"kernel": details["kernel"]},
    )


def study_metrics(result: StudyResult) -> dict[str, float]:
    metrics: dict[str, float | None] = {"trainings": result.trainings}
    for target in result.results:
        low, high = target.interval or (None, None)
        figures = {"held_out": target.held_out, "gain": target.gain, "low": low, "high": high}
        metrics |= {metric_key(name, target.target): value for name, value in figures.items()}
    return {key: value for key, value in metrics.items() if value is not None}
