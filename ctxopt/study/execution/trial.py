"""Runs one trial: asks for a configuration, trains it, scores it and stores the measurement."""

import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from importlib.metadata import version

from optuna import Trial, TrialPruned
from optuna.exceptions import UpdateFinishedTrialError
from optuna.trial import TrialState

from ctxopt.embedder.provenance import TrainingRecord
from ctxopt.errors import TrainingError
from ctxopt.evaluation.target import TrialOutcomes
from ctxopt.ingredients.configuration import Configuration
from ctxopt.ingredients.pretrained import WholeSource
from ctxopt.progress import no_progress
from ctxopt.samplers.lease import ask
from ctxopt.study.execution.abandoned import RUNNER
from ctxopt.study.execution.deadline import OutOfTime, watch_training
from ctxopt.study.inputs import Inputs
from ctxopt.study.stages import Stage
from ctxopt.study.storage.measurement import (
    Measurement,
    development_scores,
    pack_outcomes,
    subset_scores,
)
from ctxopt.study.storage.snapshot import Snapshot
from ctxopt.study.storage.stored_study import StoredStudy
from ctxopt.study.storage.trial_result import (
    optuna_values,
    write_error,
    write_measurement,
    write_start,
)
from ctxopt.study.whole_sources import whole_outcomes


class TrialRunner:
    """Runs the trials of one worker. `runner_id` tells its parent process which ones to log."""

    def __init__(self, stored: StoredStudy, inputs: Inputs, runner_id: str) -> None:
        self._stored = stored
        self._inputs = inputs
        self._runner_id = runner_id
        self._budget = stored.budget()
        self._versions = {name: version(name) for name in ("ctxopt", "optuna", "numpy")}

    def run_trial(self, stage: Stage, must_stop: Callable[[], bool] = lambda: False) -> bool:
        """Run the stage's next trial, and return whether one was run.

        Only a TrainingError counts against a configuration. After anything else, such as Ctrl-C,
        a full disk or a fault in the user's objective, it is tried afresh.
        """
        trial = ask(stage.study, {RUNNER: self._runner_id})
        # The trial can be finished from outside: by the user, or by a worker that took this one
        # for dead. Its configuration is then handed out again.
        with suppress(UpdateFinishedTrialError):
            try:
                configuration = _claim_configuration(stage, trial)
                if must_stop():  # the time ran out while this worker waited for its claim
                    self._give_back(stage, trial)
                    return False
                values = self._evaluate(stage, trial, configuration)
            except OutOfTime as error:
                _free_training(error)
                trial.set_user_attr("skipped", "The budget had no time left for it.")
                stage.study.tell(trial, state=TrialState.PRUNED, skip_if_finished=True)
                return False
            except TrialPruned:  # the stage needs nothing more
                stage.study.tell(trial, state=TrialState.PRUNED, skip_if_finished=True)
                return False
            except TrainingError as error:
                _free_training(error)
                write_error(trial, str(error))
                stage.study.tell(trial, state=TrialState.FAIL, skip_if_finished=True)
            except BaseException:
                with suppress(Exception):  # if the storage is what failed, the lease runs out
                    self._give_back(stage, trial)
                raise
            else:
                stage.study.tell(trial, values, skip_if_finished=True)
            finally:
                stage.sampler.end_lease(trial)  # on Dask, this process outlives its failure
        return True

    def _give_back(self, stage: Stage, trial: Trial) -> None:
        """End a trial without counting that against its configuration."""
        self._stored.check_still_there()
        stage.sampler.release(trial)
        stage.study.tell(trial, state=TrialState.FAIL, skip_if_finished=True)

    def _evaluate(self, stage: Stage, trial: Trial, configuration: Configuration) -> list[float]:
        write_start(trial, configuration, self._runner_id)
        self._budget = self._stored.budget()  # the parent's clock may have stood still
        snapshot = self._stored.snapshot()
        earlier = snapshot.trained.get(configuration)
        if earlier and earlier.stage != stage.name:
            origin = f"{earlier.stage} trial {earlier.number}"
            measurement = replace(earlier.measurement, copy_of=origin)
        else:
            measurement = self._measure(configuration, snapshot)
        self._stored.check_still_there()
        write_measurement(trial, measurement)
        return optuna_values(measurement, self._stored.definition)

    def _measure(self, configuration: Configuration, snapshot: Snapshot) -> Measurement:
        definition, models = self._stored.definition, self._inputs.models
        if isinstance(source := configuration.ingredients[0], WholeSource):
            started = time.perf_counter()
            found = whole_outcomes(source, self._inputs, definition.splits, no_progress)
            assert found  # since it had no deadline
            record = TrainingRecord(seconds=time.perf_counter() - started)
            return self._measurement(configuration, found, record)
        keep = definition.space.blends_models
        untrained = [
            each for each in configuration.ingredients if not (keep and models.has_kept(each))
        ]
        stop_if_late = watch_training(self._budget, untrained, snapshot)
        model = models.build(configuration, stop_if_late, keep=keep)
        scored = self._inputs.scored(model)
        outcomes = self._inputs.outcomes(scored, definition.splits)
        covered = None
        if not scored.analyser.is_word_file:
            covered = self._inputs.covered_items(scored, definition.targets)
        measurement = self._measurement(configuration, outcomes, model.provenance.training)
        return replace(measurement, dim=model.dim, covered=covered)

    def _measurement(
        self, configuration: Configuration, outcomes: TrialOutcomes, training: TrainingRecord
    ) -> Measurement:
        definition = self._stored.definition
        return Measurement(
            scores=subset_scores(definition, outcomes),
            development=development_scores(definition, outcomes),
            packed_outcomes=pack_outcomes(outcomes),
            pairs=training.pairs,
            seconds=round(training.seconds, 3),
            losses=training.losses,
            updates=training.updates,
            kernel=training.kernel,
            trainer_version=configuration.version,
            versions=self._versions,
        )


def _free_training(error: Exception) -> None:
    """Free the matrices of a training that an error has ended.

    One from a thread is in a cycle with the frames that hold them, and cycles are seldom collected.
    """
    traceback.clear_frames(error.__traceback__)


def _claim_configuration(stage: Stage, trial: Trial) -> Configuration:
    """Return a trial's configuration. This waits while other workers hold all that is needed."""
    stage.sampler.claim(trial)  # suggest would not ask the sampler about axes with one value
    try:
        configuration = stage.suggest(trial)
    except ValueError:  # a value that is not among its parameter's choices
        configuration = None
    if configuration is None:
        raise TrainingError("The enqueued parameters are no configuration of this study.")
    return configuration
