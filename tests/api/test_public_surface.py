"""What 0.2.0 offered to programs and scripts is still there, and its examples run."""

import doctest
import inspect
import json
import shutil
from dataclasses import asdict
from operator import attrgetter
from pathlib import Path

import numpy as np
import optuna
import pytest
import typer.main

import ctxopt
import ctxopt.samplers
from ctxopt.cli import app
from ctxopt.study.settings import load_settings
from helpers import ROOT, SMALL, finish, new_study

RELEASED = json.loads(Path(__file__).with_name("released-0.2.0.json").read_text())
PUBLIC = [
    *(f"ctxopt.{name}" for name in ctxopt.__all__),
    *(f"ctxopt.samplers.{name}" for name in ctxopt.samplers.__all__),
]


def resolve(dotted):
    return attrgetter(dotted.removeprefix("ctxopt."))(ctxopt)


@pytest.mark.parametrize("path", RELEASED["flags"])
def test_every_released_command_has_its_flags(path):
    command = typer.main.get_command(app)
    for name in path.split()[1:]:
        command = command.commands[name]
    flags = {flag for parameter in command.params for flag in parameter.opts}
    assert flags >= set(RELEASED["flags"][path].split())


def test_every_released_key_of_a_study_file_is_taken():
    given = {"name": "s", "corpus": "c", "benchmarks": "b"}
    defaults = load_settings(None, given)
    for key in RELEASED["keys"]:
        assert load_settings(None, given | {key: attrgetter(key)(defaults)}) == defaults


@pytest.mark.parametrize("name", RELEASED["signatures"])
def test_every_released_call_takes_its_arguments_in_their_places(name):
    now = dict(inspect.signature(resolve(name)).parameters)
    now.pop("self", None)
    positional = [key for key, each in now.items() if each.kind != each.KEYWORD_ONLY]
    by_position, _, by_keyword = RELEASED["signatures"][name].partition("*")
    released = [part.strip().partition("=") for part in f"{by_position},{by_keyword}".split(",")]
    defaults = {key: default for key, _, default in released if key}
    released_positions = [part.partition("=")[0] for part in by_position.replace(",", " ").split()]

    assert positional[: len(released_positions)] == released_positions
    for key, default in defaults.items():
        assert default in ("", repr(now[key].default)) or callable(now[key].default)
    for key in now.keys() - defaults.keys():
        assert now[key].default is not inspect.Parameter.empty


def test_what_is_returned_has_its_released_attributes(planted):
    model = ctxopt.train(planted[0], "obj", {"training.dim": 4})
    assert len(model.context_vectors()) > 0
    assert (len(model.losses), model.vectors.matrix.shape[1]) == (5, 4)
    assert model.updates and model.seconds and model.kernel
    score = ctxopt.evaluate(model.vectors, planted[1])[0]
    assert asdict(score).keys() >= {"benchmark", "subset", "score", "scored", "total"}
    study = new_study(planted, SMALL)
    result = finish(study)
    released = json.loads((ROOT / "tests/study/stored/format-1/finished.json").read_text())
    assert all(hasattr(result, key) for key in released)
    missing = {key for key in released["results"][0] if not hasattr(result.results[0], key)}
    assert missing == {"recommended", "recommended_score", "recommended_training"}  # CHANGELOG.md
    moved = asdict(study.transfer(*planted))
    assert moved.keys() >= {"configurations", "scores", "coverage", "held_out", "notes"}


@pytest.mark.parametrize("name", PUBLIC)
def test_the_manual_lists_every_public_name(name):
    short = name.rpartition(".")[2]
    assert resolve(name).__name__ == short
    assert f"`{short}" in (ROOT / "docs/python.md").read_text()


def test_every_public_function_has_an_example_that_runs(planted):
    shutil.copy(planted[0], "corpus.conllu")
    shutil.copy(planted[1], "ratings.tsv")
    finish(new_study(["corpus.conllu", "ratings.tsv"], SMALL | {"name": "verbs"}, storage=None))
    names = {name.rpartition(".")[2]: resolve(name) for name in PUBLIC}
    scope = {"ctxopt": ctxopt, "np": np, "optuna": optuna, "Path": Path, **names}
    runner = doctest.DocTestRunner()
    for name in sorted(names.keys() - {"CtxoptError"}, key=lambda name: name == "delete_study"):
        tests = doctest.DocTestFinder().find(names[name], name, globs=scope)
        assert any(test.examples for test in tests), name
        for test in tests:
            assert runner.run(test).failed == 0, test.name
