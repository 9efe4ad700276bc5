"""What a study chose and found is stored when it happens, and reading it replays nothing."""

import json
import math
import random
from dataclasses import dataclass
from functools import partial
from unittest.mock import Mock

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from optuna.samplers import RandomSampler, TPESampler

import ctxopt
from ctxopt.evaluation.benchmark import Benchmark, mean_outcome
from ctxopt.evaluation.kinds import KINDS
from ctxopt.reporting.report import render_report
from ctxopt.reporting.tables import named_table
from ctxopt.samplers.claiming import ClaimingSampler
from ctxopt.study.storage.attributes import read_attribute, write_attribute
from ctxopt.study.storage.search_record import as_ranges, from_ranges
from ctxopt.study.storage.trial_result import TrialResult
from helpers import SMALL, conllu, finish, mlflow_runs, new_study, snapshot, stored, summary, write


def test_a_finished_study_reads_the_same_after_tpe_has_changed(planted, monkeypatch):
    settings = {"sampler": "tpe", "search.trials": 12, "evaluation.baselines": "bow"}
    study = new_study(planted, settings)
    result, page = finish(study), render_report(summary(study))

    monkeypatch.setattr(TPESampler, "sample_relative", lambda *_: {})
    other = RandomSampler(seed=99)
    monkeypatch.setattr(TPESampler, "sample_independent", other.sample_independent)
    changed = new_study(planted, settings | {"name": "changed"})
    finish(changed)
    assert summary(changed).trial_by_text.keys() != summary(study).trial_by_text.keys()

    assert ctxopt.load_study("s", storage="journal.log").result() == result
    assert render_report(summary(study)) == page
    assert study.run(defer_tracking=True) == result


@pytest.mark.parametrize("max_trials", [6, None])
def test_reading_runs_no_sampler_and_opens_no_file(planted, monkeypatch, max_trials, own_cache):
    copies = [write(path.name, path.read_text()) for path in planted]
    study = new_study(copies, SMALL)
    result = finish(study, max_trials)
    assert result.results[0].fold_winners
    for path in copies:
        path.unlink()
    monkeypatch.setattr(ClaimingSampler, "__init__", Mock(side_effect=AssertionError))
    assert ctxopt.load_study("s", storage="journal.log").result() == result
    study.report("report.html")
    study.sync()


def test_an_undefined_score_is_missing_and_never_wins(planted):
    """The bag nummod trains no verb, and the ratings are reversed, so all other scores are low."""
    extra = write("extra.conllu", conllu("one/2/nummod thing/0/root") * 20)
    rows = [line.rsplit("\t", 1) for line in planted[1].read_text().splitlines()[2:]]
    ratings = write("reversed.tsv", "\n".join(f"{pair}\t-{score}" for pair, score in rows))
    settings = {"search.bags": ["obj", "nummod"], "evaluation.baselines": ["nummod", "prep"]}
    study = new_study(([planted[0], extra], ratings), settings)
    result = finish(study).results[0]
    assert (result.search_best, result.fold_baselines) == ("obj", ["prep", "prep"])
    assert summary(study).trial_by_text["obj"].measurement.scores["reversed"]["V"] < 0
    assert result.baselines["nummod"] is None
    assert named_table(summary(study), "bags").rows[1] == ["nummod", 40, None, None, None, None]
    (trial,) = [
        t for t in stored(study).studies["search"].trials if t.user_attrs["contexts"] == "nummod"
    ]
    assert (trial.value, trial.user_attrs["V fold 1"]) == (-math.inf, None)
    study.sync()
    runs = [run for run in mlflow_runs("s")[2] if run.info.run_name.endswith(" nummod")]
    assert runs
    assert all(run.data.metrics.keys() == {"pairs", "seconds", "loss"} for run in runs)


def test_an_undefined_score_enters_no_mean(planted):
    """A verb opens its sentence, so a window to its left trains none."""
    grid = {"size": 1, "weighting": "linear", "cross": "no", "stop": "keep"}
    study = new_study(planted, {"space": "windows", "grid": grid})
    finish(study)
    grid = summary(study)
    score = partial(TrialResult.score, target=grid.columns[0])
    by_position = {cell["position"]: score(trial) for cell, trial in grid.cells}
    assert by_position["left"] is None
    assert grid.cell_mean(score, position="left") is None
    assert grid.cell_mean(score) == (by_position["right"] + by_position["symmetric"]) / 2


@dataclass(frozen=True, eq=False)
class Fitted(Benchmark):
    """Stands for a classifier that is right on its training items, and half right on the others."""

    kind = "fitted"
    item_meaning = "a word"
    score_meaning = "the share of right answers"

    @staticmethod
    def metric(outcomes, ratings, weights):
        return mean_outcome(outcomes, weights)

    def outcomes(self, model):
        raise NotImplementedError

    def outcomes_by_fold(self, model, folds):
        is_seen = [np.isin(range(len(self.items)), fold.development) for fold in folds]
        return [np.float32(np.where(seen, 1, 0.5)) for seen in is_seen]


def test_outcomes_may_differ_by_fold(planted, monkeypatch):
    benchmark = Fitted([(f"verb{n}",) for n in range(40)], ["V"] * 40, "made up")
    monkeypatch.setitem(KINDS, "fitted", Fitted)
    monkeypatch.setattr("ctxopt.study.inputs.read_benchmark", lambda *_: benchmark)
    study = new_study(planted, SMALL)
    result = finish(study).results[0]
    assert (result.held_out, result.answer.score, result.interval) == (0.5, 0.5, (0, 0))
    assert snapshot(study).trials[0].measurement.development == {"V fold 1": 1, "V fold 2": 1}


def test_no_attribute_passes_64_kb_with_a_large_benchmark(planted):
    words = [f"{kind}{n}" for kind in ("adj", "noun", "verb") for n in range(60)]
    draw = random.Random(0)
    pairs = [f"{a}\t{b}\t{draw.random()}" for a in words for b in words if a < b]
    study = new_study(
        (planted[0], write("large.tsv", "\n".join(pairs))), SMALL | {"targets": "all"}
    )
    assert finish(study).results[0].scored == len(pairs)
    study.sync()
    opened = stored(study)
    holders = opened.storage.get_all_studies()
    holders += [trial for each in opened.studies.values() for trial in each.trials]
    values = [
        v for each in holders for v in [*each.user_attrs.values(), *each.system_attrs.values()]
    ]
    assert 50_000 < max(len(json.dumps(value).encode()) for value in values) < 2**16


def test_a_reader_finds_the_old_value_until_the_last_write_of_a_new_one():
    old, new = (random.Random(seed).randbytes(100_000).hex() for seed in (0, 1))
    attributes, seen = {}, []
    write_attribute(attributes.__setitem__, "key", old)

    def set_and_read(key, value):
        attributes[key] = value
        seen.append(read_attribute(attributes, "key"))

    write_attribute(set_and_read, "key", new)
    assert seen == [old] * 3 + [new]


@given(st.sets(st.integers(0, 30)))
def test_ranges_hold_the_same_trial_numbers(numbers):
    assert from_ranges(as_ranges(numbers)) == sorted(numbers)
    assert as_ranges([5, 0, 1, 2]) == [(0, 2), (5, 5)]
