"""Runs one trial: one configuration, trained once, scored on every class, fold and benchmark."""

from contextlib import suppress
from importlib.metadata import version
from typing import Any, NamedTuple

from optuna import Trial, TrialPruned
from optuna.exceptions import UpdateFinishedTrialError
from optuna.trial import TrialState

from ctxopt.corpus.store import Report, silent
from ctxopt.errors import TrainingError
from ctxopt.evaluation.benchmark import Outcomes
from ctxopt.study.blueprint import Blueprint
from ctxopt.study.course import Course, Stage
from ctxopt.study.materials import Materials
from ctxopt.study.recipe import DETAILS, Recipe, pack
from ctxopt.study.record import SEARCH
from ctxopt.training.settings import Training
from ctxopt.training.trainer import Model, train


class Measurement(NamedTuple):
    model: Model
    pairs: int
    outcomes: dict[str, Outcomes]


def measure(
    materials: Materials, recipe: Recipe, training: Training, report: Report = silent
) -> Measurement:
    source = materials.source
    stream = source.stream(source.settings.spec(recipe.contexts))
    model = train(stream, recipe.training(training), report)
    return Measurement(model, stream.pair_count(), materials.outcomes(model.vectors))


def subset_scores(
    blueprint: Blueprint, outcomes: dict[str, Outcomes]
) -> dict[str, dict[str, float]]:
    return {
        stick.name: {
            subset: stick.score(outcomes[stick.name], subset, stick.choosable(subset))
            for subset in stick.subsets
        }
        for stick in blueprint.yardsticks
    }


class Objective:
    """`runner` tells the process that started this worker which trials are its own to log."""

    def __init__(self, course: Course, materials: Materials, runner: str) -> None:
        self._course, self._materials, self._runner = course, materials, runner
        self._blueprint = course.record.blueprint

    def run_trial(self, stage: Stage) -> bool:
        """Run the stage's next trial, and return whether there was one.

        Only a TrainingError counts against a configuration. After anything else, such as Ctrl-C,
        a full disk or a fault in the user's objective, it is tried afresh.
        """
        trial = stage.study.ask()
        # A worker that was taken for dead finds its trial finished, and goes on to the next.
        with suppress(UpdateFinishedTrialError):
            try:
                values = self._evaluate(stage, trial)
            except TrialPruned:
                stage.study.tell(trial, state=TrialState.PRUNED, skip_if_finished=True)
                return False
            except TrainingError as error:
                trial.set_user_attr("error", str(error))
                stage.study.tell(trial, state=TrialState.FAIL, skip_if_finished=True)
            except BaseException:
                with suppress(Exception):  # if the storage is what failed, the lease runs out
                    stage.sampler.release(trial)
                    stage.study.tell(trial, state=TrialState.FAIL, skip_if_finished=True)
                raise
            else:
                stage.study.tell(trial, values, skip_if_finished=True)
        return True

    def _evaluate(self, stage: Stage, trial: Trial) -> list[float]:
        _ = trial.relative_params  # Optuna would not ask the sampler about axes with one value
        params = {axis: trial.suggest_categorical(axis, v) for axis, v in stage.space.axes.items()}
        recipe = stage.space.recipe(params)
        trial.set_user_attr("contexts", recipe.contexts)
        if recipe.changes:
            trial.set_user_attr("training", dict(recipe.changes))
        attributes, details = self._earlier_result(stage, recipe) or self._new_result(recipe)
        for key, value in attributes.items():
            trial.set_user_attr(key, value)
        trial.storage.set_trial_system_attr(
            trial._trial_id, DETAILS, details | {"runner": self._runner}
        )
        scores = attributes["scores"]
        return [scores[t.yardstick.name][t.subset] for t in self._blueprint.targets]

    def _earlier_result(
        self, stage: Stage, recipe: Recipe
    ) -> tuple[dict[str, Any], dict[str, Any]] | None:
        """A baseline that the search has trained is copied, not trained again."""
        record = self._course.record
        for run in [] if stage.study is record.studies[SEARCH] else record.runs([SEARCH]):
            if run.recipe == recipe:
                return run.trial.user_attrs | {"copy of": f"trial {run.trial.number}"}, run.details
        return None

    def _new_result(self, recipe: Recipe) -> tuple[dict[str, Any], dict[str, Any]]:
        model, pairs, outcomes = measure(self._materials, recipe, self._blueprint.settings.training)
        attributes: dict[str, Any] = {"pairs": pairs, "seconds": round(model.seconds, 3)}
        for target in self._blueprint.targets:
            stick = target.yardstick
            for search, fold in target.folds.items():
                attributes[search] = stick.score(
                    outcomes[stick.name], target.subset, fold.development
                )
        attributes["scores"] = subset_scores(self._blueprint, outcomes)
        details = {
            "outcomes": {name: pack(values) for name, values in outcomes.items()},
            "losses": model.losses,
            "updates": model.updates,
            "kernel": model.kernel,
            "versions": {name: version(name) for name in ("ctxopt", "optuna", "numpy")},
        }
        return attributes, details
