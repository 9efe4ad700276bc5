"""Mistakes are named before any training, and leave no study behind."""

from types import SimpleNamespace

import pytest

import ctxopt
from ctxopt.study.settings import StudySettings, as_toml, load_settings
from helpers import ROOT, conllu, encode, finish, new_study, write


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"corpus": "nowhere"}, "no file or folder 'nowhere'"),
        ({"benchmarks": "nowhere.txt"}, "no file or folder 'nowhere.txt'"),
        ({"corpus": "plain.txt", "space": "bags"}, "plain.txt has no dependency heads"),
        ({"corpus": "headless.conllu", "space": "bags"}, "headless.conllu has no dependency heads"),
        ({"corpus": "damaged.conllu"}, "damaged.conllu, line 2: the head '7'"),
        ({"search.bags": ["amod", "objj"]}, "Unknown bag 'objj'.*Did you mean 'obj'"),
        ({"search": {"threshold": 1.5, "min_pool": 0}}, "pool would be empty"),
        ({"search.bags": "conj"}, "pool would be empty: no bag has pairs"),
        ({"benchmarks": "foreign.csv"}, "None of the 1 items of foreign"),
        ({"benchmarks": "few.csv", "targets": "all"}, "too few usable items.*1 of 1"),
        ({"targets": "verbs"}, "Unknown target 'verbs'.*all, A, V, N"),
        ({"training.epoch": 1}, "at training: Unknown key 'epoch'. Did you mean 'epochs'"),
        ({"training.dim": 0}, "training.dim: .* greater than or equal to 1, not 0"),
        ({"training.min_count": 10**6}, "No word occurs 1000000 times"),
        ({"sampler": "grid"}, "Unknown sampler for bags 'grid'.*beam"),
        ({"space": "windows", "grid.positon": "left"}, "Did you mean 'position'"),
        ({"space": "window"}, "Did you mean 'windows'"),
        ({"grid.size": 2}, 'grid needs space = "windows"'),
        ({"space": "windows", "search.bags": "obj"}, 'search.bags needs space = "bags"'),
        ({"space": "windows", "evaluation.baselines": "pool-all"}, "has no pool"),
        (
            {"space": "windows", "corpus": "words.txt", "evaluation.baselines": "deps-all"},
            "words.txt has no dependency heads",
        ),
        ({"objective": "missing.py:score"}, "Cannot load the objective 'missing.py:score'"),
        ({"corpus": "data:ewtt"}, "Did you mean 'ewt'"),
        (
            {"sampler": "exhaustive", "contexts.bags": {f"b{n}": ["amod"] for n in range(17)}},
            "limited to 16 bags",
        ),
    ],
)
def test_a_mistake_gets_one_clear_message(planted, settings, message):
    write("plain.txt", "a b\n")
    write("words.txt", "".join(f"verb{n} ran\n" for n in range(80)) * 10)
    write("headless.conllu", conllu("a/_/_ b/_/_"))
    write("damaged.conllu", conllu("a/0/root b/7/obj"))
    write("foreign.csv", "hund,katze,1\n")
    write("few.csv", "verb1,verb2,1\n")
    with pytest.raises(ctxopt.CtxoptError, match=message):
        new_study(planted, settings)
    assert ctxopt.list_studies(storage="journal.log") == []


def test_missing_heads_are_named_though_the_corpus_is_in_the_cache(planted):
    encode("a b\n", "plain.txt")
    with pytest.raises(ctxopt.CtxoptError, match=r"plain\.txt has no dependency heads"):
        new_study(planted, {"corpus": "plain.txt", "space": "bags"})


def test_a_name_that_exists_is_never_overwritten_and_is_free_after_deletion(planted):
    finish(new_study(planted), max_trials=2)
    with pytest.raises(ctxopt.CtxoptError, match="'s' is already in"):
        new_study(planted)
    assert ctxopt.load_study("s", storage="journal.log").result().trainings == 2
    ctxopt.delete_study("s", storage="journal.log")
    assert new_study(planted).result().trainings == 0


@pytest.mark.parametrize(
    ("target", "scarce", "message"),
    [
        ("psutil.virtual_memory", SimpleNamespace(available=5 * 10**8), "Use --workers 3"),
        ("shutil.disk_usage", SimpleNamespace(free=1000), "on disk"),
    ],
)
def test_what_cannot_fit_is_refused(planted, monkeypatch, target, scarce, message):
    monkeypatch.setattr(target, lambda *_: scarce)
    settings = {"name": "s", "corpus": planted[0], "benchmarks": planted[1]}
    with pytest.raises(ctxopt.CtxoptError, match=message):
        ctxopt.create_study(None, settings, workers=8)


def test_overrides_win_over_a_file_as_windows_saves_it():
    text = '\ufeffcorpus="c"\r\nbenchmarks="b"\r\nseed=7\r\n[training]\r\ndim=9\r\nlr=0.1\r\n'
    settings = load_settings(write("mine.toml", text), {"training.dim": 5})
    training = settings.training
    assert (settings.name, training.dim, training.lr, training.seed) == ("mine", 5, 0.1, 7)


@pytest.mark.parametrize("path", sorted(ROOT.glob("studies/*.toml")), ids=lambda path: path.name)
def test_every_ready_study_file_loads_and_can_be_written_again(path):
    settings = load_settings(path, {})
    assert isinstance(settings, StudySettings)
    assert load_settings(write("again.toml", as_toml(settings)), {}) == settings
