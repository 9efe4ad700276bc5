"""Runs each of six cells once, on three threads."""

from pathlib import Path

import optuna
import optunahub


def objective(trial):
    return (trial.suggest_int("size", 1, 10) - 2) ** 2 + trial.suggest_float("rate", 0, 1)


registry = str(Path(__file__).parents[2])
module = optunahub.load_local_module("samplers/parallel_grid", registry_root=registry)
study = optuna.create_study(sampler=module.GridSampler({"size": [1, 2, 5], "rate": [0.1, 0.5]}))
study.optimize(objective, n_jobs=3)
print(study.best_params)
