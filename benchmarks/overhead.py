"""Measures what a trial costs beside its training, and a sampler's time at 2,000 stored trials."""

import contextlib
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
from ctxopt.study.materials import Materials
from ctxopt.study.objective import Objective

BAGS = [f"bag{number}" for number in range(12)]
STORED, TIMED = 2000, 20
CHOICES = optuna.distributions.CategoricalDistribution([False, True])


def trial_overhead(corpus: str, benchmark: str) -> None:
    """The first trial is left out: it pays for imports and for creating MLflow's database."""
    settings = {"name": "s", "corpus": corpus, "benchmarks": benchmark, "training.epochs": 1}
    study = ctxopt.create_study(None, settings | {"targets": ["A", "V", "N"]})
    objective = Objective(study._course, Materials.open(study._record.blueprint.settings), "")
    tracker, costs = study._tracker(), []
    for _ in range(13):
        started = time.perf_counter()
        objective.run_trial(study._course.current_stage())
        run, ended = study._record.runs()[-1], time.perf_counter()
        tracker.insist(lambda view, run=run: view.log_trials([run]))
        costs.append((ended - started - run.seconds, time.perf_counter() - ended, run.seconds))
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
    """Both paths are absolute, since the study runs in a temporary workspace."""
    with TemporaryDirectory() as folder, contextlib.chdir(folder):
        trial_overhead(corpus, benchmark)
        sampler_overhead()


if __name__ == "__main__":
    typer.run(main)
