"""Groups and labelled texts steer a study to the bags that were planted for the verbs."""

import json
import random

import pytest
from typer.testing import CliRunner

import ctxopt
from ctxopt.cli import app
from helpers import QUICK, SMALL, command, finish, new_study, stored, write


@pytest.fixture(scope="module")
def verb_groups(planted):
    """The verbs in 40 pairs, each the most similar of those left, by the planted bags' vectors."""
    vectors = ctxopt.train(planted[0], "obj+prep", QUICK | {"training.seed": 9}).vectors
    left, groups = [f"verb{n}" for n in range(80)], []
    while left:
        word = left.pop()
        mate = next(w for w, _ in ctxopt.nearest_neighbours(vectors, word, 9999) if w in left)
        left.remove(mate)
        groups.append((word, mate))
    return groups


@pytest.fixture
def files(verb_groups):
    """For each kind, a whole file, and a training and a test file."""
    draw = random.Random(0)
    texts = [
        f"g{number}\tThe {group[n % 2].upper()}, noun{draw.randrange(80)}!"
        for n in range(12)
        for number, group in enumerate(verb_groups[:6])
    ]
    found = {}
    for kind, lines in {"groups": list(map(", ".join, verb_groups)), "labels": texts}.items():
        parts = {"all": lines, "train": lines[: len(lines) // 2], "test": lines[len(lines) // 2 :]}
        found[kind] = [write(f"{kind}-{key}.txt", "\n".join(each)) for key, each in parts.items()]
    return found


@pytest.mark.parametrize("kind", ["groups", "labels"])
@pytest.mark.parametrize("has_test_file", [False, True])
def test_a_study_is_steered_and_transfers_to_its_own_scores(planted, files, kind, has_test_file):
    whole, training, test = files[kind]
    benchmark = {"path": training if has_test_file else whole, "kind": kind}
    keys = {"evaluation.test": str(test)} if has_test_file else {}
    study = new_study((planted[0], [benchmark]), SMALL | {"targets": "all"} | keys)
    result = finish(study).results[0]
    assert result.interval[0] <= result.gain <= result.interval[1]
    assert result.held_out > {"groups": 0.4, "labels": 0.2}[kind]
    assert any(f"read as {kind}" in note for note in stored(study).definition.notes)
    if kind == "groups":
        assert result.answer.configuration == "obj+prep"
        assert (result.scored, result.total) == (80, 80)

    # Another seed would draw other halves, and a classifier must follow the study's.
    moved = study.transfer(planted[0], [benchmark], keys | {"seed": 7, "training.seed": 1})
    assert moved.held_out
    assert moved.scores["best for all"]["all"] == pytest.approx(result.held_out)


def test_the_commands_take_a_kind_and_a_test_file(planted, files):
    for name, contexts in {"a.bin": "obj+prep", "b.bin": "amod"}.items():
        ctxopt.train(planted[0], contexts, QUICK).vectors.save(name)
    _, training, test = files["labels"]
    flags = "--benchmark", training, "--kind", "labels", "--test", test, "--json"
    alone = command("evaluate", "a.bin", *flags)
    assert "labels-test: read as labels" in alone.stderr
    compared = json.loads(command("compare", "a.bin", "b.bin", *flags).stdout)[0]
    assert compared["scores"][0] == json.loads(alone.stdout)[0]["score"]
    assert (compared["benchmark"], compared["items"]) == ("labels-test", 36)


def test_create_takes_a_test_file_of_its_benchmarks_kind(planted, files):
    _, training, test = files["labels"]
    flags = f"--corpus {planted[0]} --benchmark {training} --kind labels --test {test} --no-run"
    created = CliRunner().invoke(app, f"study create --name s {flags}")
    assert created.exit_code == 0
    (split,) = stored(ctxopt.load_study("s")).definition.splits
    assert (split.kind, split.method, split.halves.count(1)) == ("labels", "given", 36)
