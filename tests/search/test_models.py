"""The ingredients for search, their blends, and their folders."""

import json
import pickle
from pathlib import Path

import numpy as np
import pytest

import ctxopt
from ctxopt import CtxoptError
from ctxopt.embedder.vectors import unit_rows
from ctxopt.ingredients.configuration import parse_configuration
from helpers import ROOT, sentences, write

TEXTS = ["Ferries cross rivers.", "The ferry crossed; ferries, ferries!", "Mills grind wheat."]
TEXTS += ["A river drives the mill_wheel.", "Wheat fields by rivers"]


def trained(contexts, **settings):
    corpus = write("texts.txt", "\n".join(TEXTS))
    return ctxopt.train(corpus, contexts, {"reading.language": "en"} | settings)


@pytest.fixture(scope="module")
def documents(collection):
    return [json.loads(line)["text"] for line in (collection / "corpus.jsonl").open()]


def score(collection, contexts):
    model = ctxopt.train(collection / "corpus.jsonl", contexts)
    return ctxopt.evaluate(model, collection)[0].score


def test_document_is_the_svd_of_weighted_counts():
    model = trained("document dim=3")
    words = ["ferry", "cross", "river", "mill", "grind", "wheat", "drive", "wheel", "field"]
    counts = np.array(
        [
            [1, 1, 1, 0, 0, 0, 0, 0, 0, 0],
            [3, 1, 0, 0, 0, 0, 0, 0, 0, 0],
            [0, 0, 0, 1, 1, 1, 0, 0, 0, 0],
            [0, 0, 1, 1, 0, 0, 1, 1, 0, 1],  # the last is mill_wheel itself
            [0, 0, 1, 0, 0, 1, 0, 0, 1, 0],
        ]
    )
    having = (counts > 0).sum(axis=0)
    idf = np.log(1 + (5 - having + 0.5) / (having + 0.5))
    weights = np.where(counts, 1 + np.log(np.maximum(counts, 1)), 0) * idf
    axes = np.linalg.svd(unit_rows(weights))[2][:3].T
    for texts, expected in ((TEXTS, weights @ axes), (words, axes[:9])):
        found, expected = model.encode(texts), unit_rows(expected)
        np.testing.assert_allclose(found @ found.T, expected @ expected.T, atol=1e-4)


def test_training_finds_documents_that_share_no_word_with_their_query(collection):
    bm25 = score(collection, "bm25")
    assert score(collection, "passage lr=1e-06") < bm25 + 0.02
    for contexts in ("passage", "document dim=48", "auto:search"):
        assert score(collection, contexts) > bm25 + 0.05


def test_weights_are_the_tables_shares_of_a_passages_vector(collection, documents):
    text = "document dim=40 weight=3 & window:size=2 dim=8 min_count=1 unit=stem & bm25 weight=4"
    model = ctxopt.train(collection / "corpus.jsonl", text)
    sums = model.weighted_sums(model.analyser.texts(documents))
    first, second = (np.linalg.norm(part, axis=1).mean() for part in (sums[:, :40], sums[:, 40:]))
    assert (model.dim, model.bm25.share) == (48, 0.5)
    assert (first / second) ** 2 == pytest.approx(3, rel=1e-3)


def test_units_and_their_blends():
    def entries(contexts):
        model = trained(contexts)
        return len({model.vector(word).tobytes() for word in ("ferry", "ferries")})

    assert [entries(f"passage unit={unit}") for unit in ("stem", "lemma", "form")] == [1, 1, 2]
    assert entries("passage & document unit=form") == 2
    model = trained("passage")
    assert (model.unit, model.vectors.words[0]) == ("stem", "ferries")
    np.testing.assert_array_equal(model.vector("Grinding"), model.vector("grind"))


def test_stems_serve_word_contexts_too():
    text = "Connected ferries connect. Connect a connection!"
    assert (
        sentences(text, language="en", unit="stem")
        == "connect ferries connect . | connect a connect !"
    )


def test_the_printed_configuration_gives_the_model_again():
    model = trained("auto:search", **{"training.seed": 5, "training.epochs": 3, "max_dim": 20})
    assert model.configuration == (
        "bm25 weight=4 & document seed=5 & passage epochs=3 seed=5 weight=4 max_dim=20"
    )
    np.testing.assert_array_equal(trained(model.configuration).encode(TEXTS), model.encode(TEXTS))
    assert trained("passage", **{"training.dim": 100}).dim == 100
    assert len(trained("passage words=3").vectors) == 3


def test_a_cut_of_a_few_documents_keeps_other_words_apart():
    model = trained("auto:search")
    assert np.linalg.matrix_rank(model.vectors.matrix) == len(model.vectors) > len(TEXTS)


def test_a_source_gives_the_start_and_words_that_no_document_has():
    rows = {"ferry": [1, 0, 0], "boat": [1, 0.1, 0], "mills": [0, 1, 0], "rye": [0, 0, 1]}
    ctxopt.Vectors(list(rows), np.float32(list(rows.values()))).save("a&b.vec")
    model = trained("auto:search", pretrained=Path("a&b.vec").resolve())
    assert "passage:a%26b.vec revision=" in model.configuration
    assert str(Path.cwd()) not in model.configuration
    assert model.index(TEXTS).search("boats")[0].id in (0, 1)
    assert "boat" not in dict(model.neighbours("ferry"))
    np.testing.assert_array_equal(trained(model.configuration).encode(TEXTS), model.encode(TEXTS))


@pytest.mark.parametrize("contexts", ["auto:search", "bm25 unit=form", "passage whiten=0.125"])
def test_a_folder_and_a_pickle_search_as_the_model_does(contexts):
    model = trained(contexts)
    model.save("m")
    queries = ["ferry", "grinding wheel", "mill_stone rivre"]
    for again in (ctxopt.load("m"), pickle.loads(pickle.dumps(model))):
        assert again.index(TEXTS).search(queries) == model.index(TEXTS).search(queries)
    assert ".search(" in Path("m/README.md").read_text()


def test_the_stored_folder_searches_as_it_did():
    stored = ROOT / "tests/embedder/stored"
    index = ctxopt.load(stored / "format-1-search").index(TEXTS)
    for query, hits in json.loads((stored / "format-1-search.json").read_text()).items():
        assert dict(index.search(query)) == pytest.approx(dict(hits), abs=1e-3)


def test_encode_equals_the_plain_sums_and_model2vec_differs_only_by_repeats():
    from model2vec import StaticModel

    model = trained("auto:search")
    np.testing.assert_allclose(model.encode(TEXTS), model.text_vectors(TEXTS), atol=1e-6)
    model.save("m", "model2vec")
    is_same = np.isclose(
        StaticModel.from_pretrained("m").encode(TEXTS), model.encode(TEXTS), atol=1e-5
    )
    assert is_same.all(axis=1).tolist() == [True, False, True, True, True]


def test_bm25_alone_says_that_it_has_no_vectors(planted):
    model = trained("bm25")
    for use in (
        lambda: model.encode("a"),
        lambda: model.neighbours("ferry"),
        lambda: model.save("m", "model2vec"),
        lambda: ctxopt.evaluate(model, planted[1]),
    ):
        with pytest.raises(CtxoptError, match="has no vectors"):
            use()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("passage span=8-2", "like 2-8"),
        ("passage negative=5", "negative"),
        ("bm25 unit=lemma", "'form' or 'stem'"),
        ("bm25 & bm25 b=0.5", "one bm25 at most"),
        ("document min_count=99", "No word occurs 99 times"),
    ],
)
def test_wrong_configurations(text, message):
    with pytest.raises(CtxoptError, match=message):
        trained(text)


def test_texts_are_canonical():
    text = parse_configuration("passage span=1-4 scale=14.0 weight=2&bm25 weight=4").text
    assert text == "bm25 weight=2 & passage scale=14 span=1-4"
    assert parse_configuration(text).text == text
