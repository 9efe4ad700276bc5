"""Each sampler beside Optuna's pruners, `PartialFixedSampler`, `add_trial` and `copy_study`."""

from functools import partial
from itertools import combinations

import optuna
import pytest
from optuna import pruners
from optuna.distributions import CategoricalDistribution
from optuna.samplers import PartialFixedSampler, RandomSampler
from optuna.storages import InMemoryStorage
from optuna.trial import TrialState, create_trial

from ctxopt.samplers import BeamSearchSampler, GridSampler, GuidedSampler
from ctxopt.samplers.adapter import SamplerAdapter

pytestmark = pytest.mark.filterwarnings("ignore::optuna.exceptions.ExperimentalWarning")

WORTH = {"a": 0.4, "b": -0.1, "c": 0.2, "d": -0.05}
SWITCHES = dict.fromkeys(WORTH, (False, True))
DISTRIBUTIONS = {name: CategoricalDistribution(values) for name, values in SWITCHES.items()}
ALL_CELLS = sorted("".join(cell) for size in range(5) for cell in combinations(WORTH, size))
MAX_TRIALS = 40  # that a sampler which never stops would reach
SAMPLERS = {
    **{
        variant: partial(BeamSearchSampler, list(WORTH), None, variant=variant, lease=0.2)
        for variant in ("beam", "greedy", "persistent", "exhaustive")
    },
    "guided": partial(GuidedSampler, list(WORTH), tolerance=0.1, lease=0.2),
    "grid": partial(GridSampler, SWITCHES, lease=0.2),
    "adapter": partial(SamplerAdapter, SWITCHES, partial(RandomSampler, 0), 8, dict, None, 0.2),
}
PRUNERS = {
    "HyperbandPruner": partial(pruners.HyperbandPruner, 1, 9),
    "MedianPruner": partial(pruners.MedianPruner, n_startup_trials=1),
    "NopPruner": pruners.NopPruner,
    "PatientPruner": partial(pruners.PatientPruner, pruners.MedianPruner(1), 1),
    "PercentilePruner": partial(pruners.PercentilePruner, 25, n_startup_trials=1),
    "SuccessiveHalvingPruner": pruners.SuccessiveHalvingPruner,
    "ThresholdPruner": partial(pruners.ThresholdPruner, lower=0.3),
    "WilcoxonPruner": pruners.WilcoxonPruner,
}


@pytest.fixture(params=SAMPLERS)
def make(request):
    return SAMPLERS[request.param]


def chosen(trial):
    return "".join(name for name in WORTH if trial.suggest_categorical(name, [False, True]))


def objective(trial):
    value = sum(map(WORTH.get, chosen(trial)))
    for step in range(9):
        trial.report(value - step / 1000, step)
        if trial.should_prune():
            raise optuna.TrialPruned
    return value


def new(sampler, **options):
    return optuna.create_study(study_name="s", direction="maximize", sampler=sampler, **options)


def run(study, function=objective, trials=MAX_TRIALS):
    """Return the subsets that the study has tried, in order."""
    study.optimize(function, n_trials=trials)
    ended = study.get_trials(states=[TrialState.COMPLETE, TrialState.PRUNED])
    return [chosen(trial) for trial in ended if len(trial.params) >= len(WORTH)]


def test_the_list_has_every_pruner_of_optuna():
    assert PRUNERS.keys() == set(pruners.__all__) - {"BasePruner"}


@pytest.mark.parametrize("pruner", PRUNERS)
def test_the_grid_visits_all_16_cells_under_a_pruner(pruner):
    study = new(SAMPLERS["grid"](), pruner=PRUNERS[pruner]())
    assert sorted(run(study)) == ALL_CELLS
    assert bool(study.get_trials(states=[TrialState.PRUNED])) == (pruner != "NopPruner")


@pytest.mark.parametrize("pruner", PRUNERS)
def test_a_pruner_acts_on_a_search_through_the_pruned_trials_alone(make, pruner):
    study = new(make(), pruner=PRUNERS[pruner]())
    tried = run(study)
    assert len(set(tried)) == len(study.trials) < MAX_TRIALS
    pruned = {chosen(trial) for trial in study.get_trials(states=[TrialState.PRUNED])}

    def prune_the_same(trial):
        if chosen(trial) in pruned:
            raise optuna.TrialPruned
        return objective(trial)

    assert run(new(make(), pruner=pruners.NopPruner()), prune_the_same) == tried


@pytest.fixture
def unpruned(make):
    return lambda sampler=None, **options: new(
        sampler or make(), pruner=pruners.NopPruner(), **options
    )


@pytest.mark.parametrize(
    ("fixed", "best"), [({"b": True}, "abc"), ({"a": False}, "c"), ({"a": False, "d": True}, "cd")]
)
def test_a_search_finds_the_best_that_fixed_switches_leave(make, unpruned, fixed, best):
    sampler = make()
    study = unpruned(PartialFixedSampler(fixed, sampler))
    tried = run(study)
    assert len(set(tried)) == len(study.trials) <= 2 ** (len(WORTH) - len(fixed))
    assert all(trial.params.items() >= fixed.items() for trial in study.trials)
    winner = sampler.params_of(sampler.search_states(study)["value"].best)
    assert "".join(name for name in WORTH if winner[name]) == best


def test_the_grid_runs_what_is_left_when_a_switch_is_no_longer_fixed():
    sampler = SAMPLERS["grid"]()
    study = new(PartialFixedSampler({"a": True}, sampler))
    assert sorted(run(study)) == [cell for cell in ALL_CELLS if "a" in cell]
    study.sampler = sampler
    assert sorted(run(study)) == ALL_CELLS


def test_another_parameter_can_be_fixed(make, unpruned):
    study = unpruned(PartialFixedSampler({"x": 7}, make()))
    assert run(study, lambda t: t.suggest_int("x", 0, 99) - 7 + objective(t)) == run(unpruned())
    assert {trial.params["x"] for trial in study.trials} == {7}


def test_an_added_trial_is_not_run_again_and_one_of_other_parameters_is_ignored(unpruned):
    expected = run(unpruned())
    params = {name: name in expected[1] for name in WORTH}
    value = sum(map(WORTH.get, expected[1]))
    study = unpruned()
    study.add_trial(create_trial(params=params, distributions=DISTRIBUTIONS, value=value))
    study.add_trial(create_trial(value=9))
    study.add_trial(
        create_trial(params={"a": True}, distributions={"a": DISTRIBUTIONS["a"]}, value=9)
    )
    assert sorted(run(study)) == sorted(expected)


def test_a_copy_with_a_running_trial_and_its_original_both_finish(unpruned):
    first, second = InMemoryStorage(), InMemoryStorage()
    original = unpruned(storage=first)
    run(original, trials=3)
    running = original.ask()
    value = objective(running)
    optuna.copy_study(from_study_name="s", from_storage=first, to_storage=second)
    expected = sorted(run(unpruned()))
    # The same sampler, which must not take the copy's running trial for one that it holds.
    copy = unpruned(original.sampler, storage=second, load_if_exists=True)
    assert sorted(run(copy)) == expected
    original.tell(running, value)
    assert sorted(run(original)) == expected
