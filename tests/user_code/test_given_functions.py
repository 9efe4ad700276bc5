"""Functions that are given as objects, in a training and in a study."""

from pathlib import Path

import numpy as np
import pytest

import ctxopt
from ctxopt.contexts import custom
from ctxopt.user_code import given
from helpers import finish, new_study, run, snapshot, summary, write

BAGS = {"search.bags": ["obj", "custom:mine"], "evaluation.baselines": ["pool-all"]}


def starting_with(prefix):
    def pairs(sentence):
        return [(sentence[0].word, each.word) for each in sentence if each.word.startswith(prefix)]

    return pairs


def nearness(count):
    table = np.arange(20_000)  # which makes a job larger than a pipe

    def objective(vectors):
        zeros = np.zeros(vectors.matrix.shape[1])
        rows = [vectors.get(f"verb{number}", zeros) for number in table[:count]]
        return [row @ rows[0] for row in rows]

    return objective


def as_in_a_new_process(monkeypatch):
    monkeypatch.setattr(given, "_copies", {})


def test_a_training_finds_its_cache_until_the_function_is_edited(monkeypatch):
    def trained(words):
        extractors = {"mine": lambda sentence: [(word, word) for word in words]}
        keys = {"contexts.extractors": extractors, "training.sample": 0}
        return ctxopt.train(corpus, "custom:mine dim=2 whiten=0", keys).vectors.words

    corpus = write("c.txt", "a b c d\n" * 20)
    assert [trained("abc"), trained("bcd")] == [list("abc"), list("bcd")]
    as_in_a_new_process(monkeypatch)
    monkeypatch.delattr(custom, "_ExtractedPairs")
    assert trained("abc") == list("abc")


def test_train_takes_a_function_as_its_contexts_and_names_one_that_fails(planted):
    model = ctxopt.train(planted[0], starting_with("prep"), {"training.dim": 4})
    assert model.configuration.startswith("custom:pairs ") and "verb0" in model
    with pytest.raises(ctxopt.CtxoptError, match="extractor pairs failed on sentence 1 "):
        ctxopt.train(planted[0], starting_with(None))


def test_a_study_needs_the_same_functions_to_go_on_and_none_to_be_read(planted, monkeypatch):
    keys = {"contexts.extractors.mine": starting_with("prep"), "objective": nearness(30)}
    finish(new_study(planted, BAGS | keys | {"targets": "all"}, storage=None), max_trials=1)
    assert b"cloudpickle" not in Path("studies/optuna.db").read_bytes()

    as_in_a_new_process(monkeypatch)
    study, call = ctxopt.load_study("s"), "ctxopt.load_study('s', functions=[pairs, objective])"
    study.report("report.html")
    assert "The best so far is" in run("study show s")
    assert summary(study).status.text().endswith(f"{call}.run()")
    for needs_them in (lambda: study.run(defer_tracking=True), study.model):
        with pytest.raises(ctxopt.CtxoptError, match="functions pairs and objective") as raised:
            needs_them()
        assert call in str(raised.value)
    for edited in (starting_with("pre"), nearness(31)):
        with pytest.raises(ctxopt.CtxoptError, match="differs from what the study 's' was given"):
            ctxopt.load_study("s", functions=edited)
    with pytest.raises(ctxopt.CtxoptError, match="is a list of functions"):
        ctxopt.load_study("s", functions="mine.py:pairs")

    monkeypatch.setenv("CTXOPT_CACHE", "empty")
    study = ctxopt.load_study("s", functions=[nearness(30), starting_with("prep")])
    result = study.run(workers=2, defer_tracking=True)
    assert result.finished and not result.failed
    assert "obj+custom:mine" in [trial.configuration.text for trial in snapshot(study).trials]
    assert study.model(configuration="custom:mine").dim == 16


def test_auto_trains_a_function_among_its_first_models(planted):
    keys = {"contexts.extractors.mine": starting_with("prep"), "objective": nearness(30)}
    keys |= {"space": "auto", "search.models": 2, "training.epochs": 2, "targets": "all"}
    study = new_study(planted, keys)
    assert finish(study).finished
    assert any("custom:mine" in each.configuration.text for each in snapshot(study).trials)
