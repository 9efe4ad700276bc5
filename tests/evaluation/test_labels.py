"""Labelled texts: their score, and classifiers that never see what they are scored on."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.linear_model import RidgeClassifier as TheirRidge
from sklearn.linear_model import RidgeClassifierCV
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict

import ctxopt
from ctxopt import CtxoptError, Vectors
from ctxopt.api.scores import read_benchmarks
from ctxopt.evaluation.benchmark import Fold
from ctxopt.evaluation.labels import Labels
from ctxopt.evaluation.ridge import PENALTIES, RidgeClassifier
from helpers import write


def texts_and_vectors(count, noise, dim=12, seed=0):
    """Three labels. No two texts share a word, so noise tells nothing of another text."""
    random = np.random.default_rng(seed)
    texts = [(f"class{n % 3}", [f"w{n}x{k}" for k in range(1 + n % 4)]) for n in range(count)]
    words = [word for _, text in texts for word in text]
    signal = [np.eye(dim)[n % 3] for n, (_, text) in enumerate(texts) for _ in text]
    matrix = np.array(signal) + noise * random.normal(size=(len(words), dim))
    return texts, Vectors(words, np.float32(matrix))


def saved(name, texts):
    lines = [f"{label}\t{' '.join(words)}" for label, words in texts]
    return {"path": write(name, "\n".join(lines)), "kind": "labels", "columns": "2,1"}


def their_data(texts, vectors):
    features = np.array([np.mean([vectors[word] for word in words], 0) for _, words in texts])
    return np.float64(features), np.array([label for label, _ in texts])


def their_classifier(features, labels):
    scale = len(features) * features.var(axis=0).sum() / min(features.shape)
    return RidgeClassifierCV(alphas=scale * np.array(PENALTIES)).fit(features, labels)


@pytest.mark.parametrize("dim", [12, 150])
def test_a_test_file_scores_as_with_scikit_learn(dim):
    texts, vectors = texts_and_vectors(400, noise=1, dim=dim)
    theirs = their_classifier(*their_data(texts[:100], vectors))
    test = saved("test.tsv", texts[100:])["path"]
    found = ctxopt.evaluate(vectors, saved("train.tsv", texts[:100]), test=test)[0]
    assert found.score == pytest.approx(theirs.score(*their_data(texts[100:], vectors)))
    assert (found.benchmark, found.scored, found.total) == ("test", 300, 300)
    assert 0.4 < found.score < 0.9


def test_one_file_scores_as_scikit_learn_does_by_leaving_each_text_out():
    texts, vectors = texts_and_vectors(90, noise=1)
    data = their_data(texts, vectors)
    theirs = TheirRidge(their_classifier(*data).alpha_)
    predicted = cross_val_predict(theirs, *data, groups=range(90), cv=LeaveOneGroupOut())
    found = ctxopt.evaluate(vectors, saved("all.tsv", texts))[0]
    assert found.score == pytest.approx(np.mean(predicted == data[1]))


def test_copies_of_a_text_are_left_out_together_even_if_their_labels_differ(monkeypatch):
    monkeypatch.setattr("ctxopt.evaluation.ridge.PENALTIES", [0.1])
    random = np.random.default_rng(0)
    texts, labels = random.integers(30, size=80), random.integers(3, size=80)
    features = random.normal(size=(30, 20))[texts]
    theirs = TheirRidge(0.1 * 80 * features.var(axis=0).mean())
    expected = cross_val_predict(theirs, features, labels, groups=texts, cv=LeaveOneGroupOut())
    found = RidgeClassifier.fit(np.float32(features), labels, texts)
    assert found.left_out_predictions.tolist() == expected.tolist()


@pytest.mark.parametrize(("noise", "expected"), [(0, 1), (1e6, 1 / 3)])
def test_perfect_vectors_score_1_and_random_ones_chance_though_texts_repeat(noise, expected):
    texts, vectors = texts_and_vectors(900, noise, dim=300)
    repeated = texts + [(label, words[::-1]) for label, words in texts]
    assert ctxopt.evaluate(vectors, saved("b.tsv", repeated))[0].score == pytest.approx(
        expected, abs=0.04 * bool(noise)
    )


def test_held_out_labels_change_nothing_that_a_fold_sees_or_predicts():
    texts, vectors = texts_and_vectors(120, noise=1)
    labels, items = zip(*((label, tuple(words)) for label, words in texts), strict=True)
    benchmark = Labels(items, list(labels), "", texts=list(map(" ".join, items)))
    folds, model = [Fold(np.arange(60), np.arange(60, 120))], ctxopt.Embedder.of_vectors(vectors)
    found = [
        replace(benchmark, classes=benchmark.classes[:60] + [f"class{n}"] * 60).outcomes_by_fold(
            model, folds
        )[0]
        for n in range(3)
    ]
    assert found[0][:60].tolist() == found[1][:60].tolist() == found[2][:60].tolist()
    assert sum(found)[60:].tolist() == [1] * 60


def test_a_text_is_covered_by_any_word_but_not_by_punctuation():
    vectors = Vectors(["good", "bad", "!"], np.eye(3, dtype=np.float32))
    rows = ["Good zz!", "good, good", "good!!", "BAD!", "zz bad", "bad bad", "zz!", "zz"]
    texts = [("yes" if "ood" in row else "no", [row]) for row in rows]
    found = ctxopt.evaluate(vectors, saved("b.tsv", texts))[0]
    assert (found.score, found.scored, found.total) == (1, 6, 8)


def test_training_texts_that_the_test_file_has_too_are_not_fitted(caplog):
    caplog.set_level("INFO", "ctxopt")
    texts, vectors = texts_and_vectors(120, noise=1e6, dim=200)
    test = saved("test.tsv", texts[60:])["path"]
    assert ctxopt.evaluate(vectors, saved("train.tsv", texts), test=test)[0].score < 0.5
    assert "fitted to 60 training texts, without the 60 that the test file has" in caplog.text


def test_a_test_file_may_write_its_labels_as_floats():
    texts, vectors = texts_and_vectors(30, noise=0)
    training = saved("train.tsv", [(label[-1], words) for label, words in texts[:15]])
    test = saved("test.tsv", [(f"{label[-1]}.0", words) for label, words in texts[15:]])
    assert ctxopt.evaluate(vectors, training, test=test["path"])[0].score == 1


def test_a_test_file_goes_with_labels_that_are_spelled_alike():
    texts, vectors = texts_and_vectors(30, noise=0)
    test = saved("test.tsv", [(label[-1], words) for label, words in texts[15:]])["path"]
    with pytest.raises(CtxoptError, match="it has '0' where that has 'class0'"):
        ctxopt.evaluate(vectors, saved("train.tsv", texts[:15]), test=test)
    with pytest.raises(CtxoptError, match="goes with one --benchmark of --kind labels"):
        ctxopt.evaluate(vectors, write("r.csv", "a,b,1\nc,d,2\n"), test=test)


@pytest.mark.parametrize(
    ("language", "text", "words"),
    [
        ("it", "Dell\u2019acqua, per favore!", "dell acqua , per favore !"),
        ("tr", "IRMAK İnsan", "\u0131rmak insan"),
        ("hi", "यह किताब है।", "यह किताब है ।"),
        (None, "Zero\u200bwidth 3.5 \u200b (tea). Pot too", "zerowidth 3.5 ( tea ) . pot too"),
    ],
)
def test_texts_have_the_words_that_a_raw_corpus_would(language, text, words):
    entry = saved("b.tsv", [("a", [text]), ("a", ["x"]), ("b", ["y"])])
    assert read_benchmarks(entry, None, language)["b"].items[0] == tuple(words.split())
    reading = {"reading.language": language, "reading.tokenise": True, "training.min_count": 1}
    trained = ctxopt.train(write("c.txt", text), "bow:1", reading | {"training.sample": 0})
    assert set(trained.vectors.words) == set(words.split())
