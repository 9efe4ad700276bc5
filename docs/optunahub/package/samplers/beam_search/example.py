"""Chooses the subset of features whose worths add up to the most."""

from pathlib import Path

import optuna
import optunahub

WORTH = {"age": 0.5, "weight": 0.3, "shoe size": -0.1}


def objective(trial):
    return sum(WORTH[name] for name in WORTH if trial.suggest_categorical(name, [True, False]))


registry = str(Path(__file__).parents[2])
module = optunahub.load_local_module("samplers/beam_search", registry_root=registry)
sampler = module.BeamSearchSampler(list(WORTH), threshold=None)
study = optuna.create_study(direction="maximize", sampler=sampler)
study.optimize(objective)
print(sorted(sampler.best_subset(study)))
