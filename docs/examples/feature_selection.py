"""Selects features for a scikit-learn model with the beam search, in a plain Optuna study."""

import optuna
from sklearn.datasets import load_diabetes
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import cross_val_score

from ctxopt.samplers import BeamSearchSampler

data = load_diabetes()


def objective(trial: optuna.Trial) -> float:
    used = [trial.suggest_categorical(name, [False, True]) for name in data.feature_names]
    return cross_val_score(LinearRegression(), data.data[:, used], data.target).mean()


sampler = BeamSearchSampler(data.feature_names, threshold=0.0)
study = optuna.create_study(direction="maximize", sampler=sampler)
study.optimize(objective)  # stops by itself
print(f"{len(study.trials)} trials chose", *sorted(sampler.best_subset(study)))
