import json

import pytest

import ctxopt
from ctxopt.cli.options import gather, parse_duration
from helpers import command, conllu, run, write


def output(*arguments):
    done = command(*arguments)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_pairs_can_be_printed_trained_on_and_evaluated(planted):
    write("pairs.txt", output("corpus", "pairs", planted[0], "--contexts", "obj+prep"))
    flags = "--dim=16", "--epochs=20", "--sample=0", "--context-vectors=c.vec"
    assert "400,000 pairs" in output("train", "--pairs", "pairs.txt", "-o", "w.bin", *flags)
    assert "obj-cue-v1_obj" in ctxopt.Vectors.load("c.vec")
    scores = json.loads(output("evaluate", "w.bin", "--benchmark", planted[1], "--json"))
    assert scores[2] == {
        "benchmark": "generated-ratings",
        "subset": "V",
        "score": pytest.approx(0.9, abs=0.1),
        "scored": 240,
        "total": 240,
        "covered": 240,
    }


def test_models_from_the_cache_are_not_said_to_have_been_trained(planted, own_cache):
    line = f"train --corpus {planted[0]} --contexts obj&prep --epochs 1 -o m/"
    assert "cache" not in run(line)
    assert " dimensions, with 2 of its models from the cache.\n" in run(line)


def test_stats_names_the_scheme_what_it_leaves_out_and_the_empty_bags():
    printed = output("corpus", "stats", write("a.conllu", conllu("a/3/det b/3/amod c/0/root")))
    assert "scheme ud." in printed
    assert "In no bag: 50.0% of the links between words (det 1)." in printed
    assert "Empty bags: subj, obj," in printed


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("study show verbs", "Unknown study 'verbs' in sqlite:///studies/optuna.db"),
        ("study create missing.toml", "missing.toml cannot be read"),
        ("study create --name x", "at corpus: A value is needed"),
        ("train -o v.bin --corpus x", "either --corpus and --contexts, or --pairs"),
        ("train -o v.csv --corpus x --contexts amod", "'.csv'"),
        ("train -o no/v.bin --corpus x --contexts amod", "no is not a writable folder"),
        ("corpus stats x --scheme penn", "'spacy', 'google' or 'tiger', not 'penn'"),
        ("corpus stats x --encoding klingon", "Unknown encoding 'klingon'"),
    ],
)
def test_a_mistake_is_one_line_and_leaves_nothing_behind(line, message, workspace):
    failed = command(*line.split())
    assert (failed.returncode, failed.stdout, failed.stderr.count("\n")) == (1, "", 1)
    assert message in failed.stderr
    assert list(workspace.iterdir()) == []


def test_values_of_flags():
    given = ["a=1e-4", "b=lemma", "c=1,2", "d=left,right", "e=[]", "f=window:size=2,cross=yes"]
    assert gather(given, {"b": "form", "c": None}) == {
        "a": 1e-4,
        "b": "form",
        "c": [1, 2],
        "d": ["left", "right"],
        "e": [],
        "f": "window:size=2,cross=yes",
    }
    assert [parse_duration(text) for text in ("90", "1.5m", "2h")] == [90, 90, 7200]


def test_a_glob_that_the_shell_expands_is_one_corpus():
    texts = [write(f"{name}.txt", f"{name} word\n" * 20) for name in ("one", "two", "three")]
    output("train", "--corpus", *texts, "--contexts=bow:1", "--sample=0", "-o", "v.bin")
    assert set(ctxopt.Vectors.load("v.bin").words) == {"one", "two", "three", "word"}
