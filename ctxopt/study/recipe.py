"""What one trial trains, and what it leaves in Optuna's record."""

import base64
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from optuna.trial import FrozenTrial

from ctxopt.evaluation.benchmark import Outcomes
from ctxopt.study.blueprint import Target
from ctxopt.training.settings import Training

DETAILS = "ctxopt:details"  # a system attribute, so that the dashboard's tables stay readable


class Recipe(NamedTuple):
    """A SPEC, and the training settings that differ from the study's."""

    contexts: str
    changes: tuple[tuple[str, Any], ...] = ()

    def __str__(self) -> str:
        return " ".join([self.contexts, *(f"{key}={value}" for key, value in self.changes)])

    def changed(self, changes: Mapping[str, Any]) -> "Recipe":
        return Recipe(self.contexts, tuple(sorted({**dict(self.changes), **changes}.items())))

    def training(self, base: Training) -> Training:
        return base.model_copy(update=dict(self.changes))


def pack(outcomes: Outcomes) -> str:
    return base64.b64encode(zlib.compress(outcomes.astype("<f4").tobytes())).decode()


@dataclass(frozen=True)
class Run:
    """A trial that has a result, or an error of its own."""

    stage: str
    trial: FrozenTrial

    @cached_property
    def recipe(self) -> Recipe:
        attrs = self.trial.user_attrs
        return Recipe(attrs["contexts"]).changed(attrs.get("training", {}))

    @property
    def details(self) -> dict[str, Any]:
        return dict(self.trial.system_attrs.get(DETAILS, {}))

    @property
    def pairs(self) -> int:
        return int(self.trial.user_attrs["pairs"])

    @property
    def seconds(self) -> float:
        return float(self.trial.user_attrs["seconds"])

    @property
    def scores(self) -> dict[str, dict[str, float]]:
        """By benchmark and subset."""
        return dict(self.trial.user_attrs["scores"])

    @property
    def release(self) -> str:
        """The version of ctxopt that trained it."""
        return str(self.details["versions"]["ctxopt"])

    @property
    def reused(self) -> bool:
        return "copy of" in self.trial.user_attrs

    def score(self, target: Target) -> float:
        return self.scores[target.yardstick.name][target.subset]

    def outcomes(self, benchmark: str) -> Outcomes:
        packed = self.details["outcomes"][benchmark]
        return np.frombuffer(zlib.decompress(base64.b64decode(packed)), "<f4")

    def held_out(self, target: Target, search: str) -> float:
        outcomes = self.outcomes(target.yardstick.name)
        return target.yardstick.score(outcomes, target.subset, target.folds[search].held_out)
