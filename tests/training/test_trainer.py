import signal
import threading

import numpy as np
import pytest

import ctxopt
from ctxopt.training import _sgns, trainer
from helpers import QUICK, write


def verb_score(model, planted):
    return next(s.score for s in ctxopt.evaluate(model.vectors, planted[1]) if s.subset == "V")


def test_one_thread_and_one_seed_give_the_same_bytes(planted):
    def matrix(seed):
        settings = QUICK | {"training.seed": seed, "training.sample": 1e-3}
        return ctxopt.train(planted[0], "window:size=3", settings).vectors.matrix.tobytes()

    assert matrix(1) == matrix(1) != matrix(2)


@pytest.mark.parametrize("kernel", _sgns.KERNELS)
@pytest.mark.parametrize("threads", [1, 3])
def test_training_learns_what_was_planted(planted, kernel, threads, monkeypatch):
    monkeypatch.setenv("CTXOPT_KERNEL", kernel)
    monkeypatch.setattr("ctxopt.contexts.pair_table.PART_PAIRS", 2000)
    settings = QUICK | {"training.threads": threads, "training.epochs": 20}
    model = ctxopt.train(planted[0], "obj+prep", settings)
    assert verb_score(model, planted) > 0.8
    assert model.losses[-1] < model.losses[0]
    assert (model.kernel, model.updates) == (kernel, 20 * model.provenance.training.pairs)


def test_cbow_learns_too(planted):
    model = ctxopt.train(
        planted[0], "bow:2", QUICK | {"training": {"model": "cbow", "epochs": 100}}
    )
    assert verb_score(model, planted) > 0.25
    with pytest.raises(ctxopt.CtxoptError, match="cbow needs contexts that are words"):
        ctxopt.train(planted[0], "posit:2", {"training.model": "cbow"})


@pytest.mark.parametrize("words", [1, 2, 20, 2000])
@pytest.mark.parametrize("model", ["sgns", "cbow"])
@pytest.mark.parametrize("spec", ["bow:1", "bow:10"])
@pytest.mark.parametrize("lr", [0.05, 0.25])
def test_a_high_rate_and_a_tiny_vocabulary_are_stable(words, model, spec, lr):
    tokens = np.random.default_rng(0).zipf(1.3, (500, 40)) % words
    path = write("a.txt", "\n".join(" ".join(map(str, line)) for line in tokens))
    settings = {"lr": lr, "sample": 0, "min_count": 1, "model": model, "epochs": 3}
    assert np.abs(ctxopt.train(path, spec, {"training": settings}).vectors.matrix).max() < 50


@pytest.mark.parametrize(("lr", "dim"), [(0.05, 100), (0.25, 100), (0.25, 300)])
def test_wide_windows_are_stable_on_real_text(public_data, lr, dim):
    spec = "window:size=10,weighting=flat,cross=yes,stop=remove"
    settings = {"lr": lr, "dim": dim, "epochs": 2}
    model = ctxopt.train(public_data / "wiki/00.conllu.bz2", spec, {"training": settings})
    assert model.losses[1] < 4 and model.losses[0] < 6


def test_divergence_is_an_error_that_names_the_rate(planted):
    with pytest.raises(ctxopt.CtxoptError, match=r"diverged at lr=1e\+39"):
        ctxopt.train(planted[0], "obj", QUICK | {"training.lr": 1e39})


def test_the_rate_falls_linearly_over_all_epochs(planted, monkeypatch):
    rates = []

    class Recording(_sgns.Descent):
        def learn(self, inputs, outputs, first, last, seed):
            rates.append((first, last))
            return super().learn(inputs, outputs, first, last, seed)

    monkeypatch.setattr(trainer._sgns, "Descent", Recording)
    ctxopt.train(planted[0], "obj", {"training": {"epochs": 2, "lr": 0.1}})
    np.testing.assert_allclose(rates, [(0.1, 0.050005), (0.050005, 1e-5)])


@pytest.mark.parametrize(
    ("negative", "lr", "row_pairs"),
    [(15, 0.05, 2), (15, 0.025, 4), (5, 0.025, 1), (1, 0.05, 1), (40, 0.05, 4), (15, 0.25, 1)],
)
def test_few_negatives_or_a_high_rate_shorten_the_rows(
    planted, negative, lr, row_pairs, monkeypatch
):
    lengths = []

    class Recording(_sgns.Descent):
        def learn(self, inputs, outputs, *rest):
            lengths.extend(np.diff(outputs[1]))
            return super().learn(inputs, outputs, *rest)

    monkeypatch.setattr(trainer._sgns, "Descent", Recording)
    settings = {"training.epochs": 1, "training.negative": negative, "training.lr": lr}
    model = ctxopt.train(planted[0], "obj", QUICK | settings)
    assert sum(lengths) == model.provenance.training.pairs
    assert np.median(lengths) == max(lengths) == row_pairs


def test_words_that_no_pair_reached_have_no_vector(planted):
    vectors = ctxopt.train(planted[0], "obj", QUICK).vectors
    assert "verb1" in vectors
    assert "with" not in vectors


def test_ctrl_c_ends_the_threads(planted, request):
    # A test run that was started in the background ignores the signal.
    earlier = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, earlier))
    reports, main = [], threading.get_ident()

    def interrupt(message, share):
        reports.append(share)
        if len(reports) == 1:
            signal.pthread_kill(main, signal.SIGINT)

    settings = {"training": {"epochs": 10**4, "threads": 2}}
    with pytest.raises(KeyboardInterrupt):
        ctxopt.train(planted[0], "bow:5", settings, progress=interrupt)
    assert max(reports) < 0.01


def test_a_training_that_learned_nothing_is_an_error(planted):
    with pytest.raises(ctxopt.CtxoptError, match="sample=1e-300 left no pair"):
        ctxopt.train(planted[0], "obj", {"training.sample": 1e-300})
