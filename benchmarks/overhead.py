"""Measures what a trial costs beside its training, and a sampler's time at 2,000 stored trials."""

import contextlib
import os
import time
from functools import partial
from statistics import median
from tempfile import TemporaryDirectory

import optuna
import typer
from optuna.storages import JournalStorage
from optuna.storages.journal import JournalFileBackend

import ctxopt
from ctxopt.samplers import BeamSearchSampler
from ctxopt.study.execution.trial import TrialRunner
from ctxopt.study.inputs import Inputs
from ctxopt.study.opening import open_study
from ctxopt.study.stages import Stages
from ctxopt.study.storage.connection import DEFAULT_STORAGE
from ctxopt.tracking.mlflow_store import DEFAULT_TRACKING
from ctxopt.tracking.tracker import Tracker

BAGS = [f"bag{number}" for number in range(12)]
STORED, TIMED = 2000, 20
CHOICES = optuna.distributions.CategoricalDistribution([False, True])


def trial_overhead(corpus: str, benchmark: str) -> None:
    """The first trial is left out: it pays for imports and for creating MLflow's database."""
    settings = {"name": "s", "corpus": corpus, "benchmarks": benchmark, "training.epochs": 1}
    settings |= {"targets": ["A", "V", "N"], "evaluation.baselines": []}
    study = ctxopt.create_study(None, settings)
    stored = open_study(DEFAULT_STORAGE, study.name)
    stages, tracker = Stages(stored), Tracker(stored, DEFAULT_TRACKING)
    runner = TrialRunner(stored, Inputs.of_study(stored.definition), "benchmark")
    costs = []
    for _ in range(13):
        started = time.perf_counter()
        runner.run_trial(stages.advance())
        ended = time.perf_counter()
        snapshot = stored.snapshot()
        tracker.log_new_trials("benchmark", snapshot)
        seconds = max(snapshot.trials, key=lambda trial: trial.ended).measurement.seconds
        costs.append((ended - started - seconds, time.perf_counter() - ended, seconds))
    own, logging, training = map(median, zip(*costs[1:], strict=True))
    print(
        f"Beside {training:.2f} s of training: {own:.2f} s in the worker, {logging:.2f} s in MLflow"
    )


def stored_trials() -> list[optuna.trial.FrozenTrial]:
    """On a flat landscape the beam keeps every subset, which is its most costly case."""
    sampler, scores = BeamSearchSampler(BAGS), {}
    while len(scores) < STORED:
        scores |= dict.fromkeys(sampler._new_search(1)(scores).needed, 1.0)
    create = partial(optuna.trial.create_trial, distributions=dict.fromkeys(BAGS, CHOICES), value=1)
    return [create(params=sampler.params_of(subset)) for subset in list(scores)[:STORED]]


def sampler_overhead() -> None:
    trials = stored_trials()
    for name, storage in {
        "journal": JournalStorage(JournalFileBackend("journal.log")),
        "SQLite": "sqlite:///sampler.db",
    }.items():
        study = optuna.create_study(storage=storage, direction="maximize")
        study.add_trials(trials)
        times = []
        for study.sampler in (BeamSearchSampler(BAGS), optuna.samplers.RandomSampler()):
            seconds = []
            for _ in range(TIMED):
                started = time.perf_counter()
                study.tell(study.ask(dict.fromkeys(BAGS, CHOICES)), 1.0)
                seconds.append(time.perf_counter() - started)
            times.append(1000 * median(seconds))
        print(
            f"{name}: a trial takes {times[0]:.0f} ms with the beam and {times[1]:.0f} ms with "
            f"RandomSampler, so the beam costs {times[0] - times[1]:.0f} ms"
        )


def main(corpus: str, benchmark: str) -> None:
    corpus, benchmark = os.path.abspath(corpus), os.path.abspath(benchmark)
    with TemporaryDirectory() as folder, contextlib.chdir(folder):
        trial_overhead(corpus, benchmark)
        sampler_overhead()


if __name__ == "__main__":
    typer.run(main)
