"""A study never goes on with other words than it began with."""

import pytest
import simplemma

import ctxopt
from ctxopt.corpus import dictionary, lemmas
from helpers import finish, write

ANIMALS = ["cat", "dog", "horse", "bird", "cow", "goat", "fox", "owl", "pig", "hen"]


@pytest.fixture
def half_run(own_cache):
    pairs = [(a, b) for a in ANIMALS for b in ANIMALS if a < b]
    write("a.txt", "".join(f"the {a} saw {b}s and the {b} saw mice\n" for a, b in pairs) * 5)
    write("r.tsv", "".join(f"{a}\t{b}\t{n}\n" for n, (a, b) in enumerate(pairs)))
    keys = {"name": "s", "corpus": "a.txt", "benchmarks": "r.tsv", "space": "windows"}
    keys |= {"reading": {"language": "en", "unit": "lemma"}, "training.min_count": 1}
    study = ctxopt.create_study(None, keys | {"training.sample": 0}, storage="journal.log")
    finish(study, max_trials=1)
    return study


def upgrade_simplemma(monkeypatch, changes):
    version, lemmatize = lemmas.version, simplemma.lemmatize
    monkeypatch.setattr(
        lemmas, "version", lambda name: "99" if name == "simplemma" else version(name)
    )
    monkeypatch.setattr(
        dictionary,
        "listed_lemma",
        lambda word, language: changes.get(word) or lemmatize(word, language),
    )


def test_an_upgrade_that_changes_a_lemma_stops_the_study(half_run, monkeypatch):
    upgrade_simplemma(monkeypatch, {"mice": "mice"})
    with pytest.raises(ctxopt.CtxoptError, match=r"other words.* simplemma was .* and is 99 here"):
        finish(half_run, max_trials=1)
    assert half_run.result().trainings == 1


def test_an_upgrade_that_changes_no_word_does_not(half_run, monkeypatch):
    upgrade_simplemma(monkeypatch, {})
    assert finish(half_run, max_trials=1).trainings == 2
