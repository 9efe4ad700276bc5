"""`Embedder.index`, its passages and words, and BM25 against bm25s itself."""

import pickle
import random
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ctxopt
from ctxopt import CtxoptError
from ctxopt.embedder import passages
from ctxopt.embedder.passages import PassageWords, cut_passages
from ctxopt.embedder.search_words import SearchWords
from ctxopt.embedder.word_rules import WordRules
from helpers import write

DOCUMENTS = {
    "ferry": "The ferries cross the river at dawn, and a lantern guides each ferry.",
    "mill": "A miller grinds wheat beside the river.",
    "code": "def read_config(path): return os.path.exists(path)",
    "empty": "",
}
RULES = SearchWords(WordRules("en"), ("the", "a"))


def trained(contexts="auto:search", language="en", documents=DOCUMENTS):
    for name, text in documents.items():
        write(f"docs/{name}.txt", text)
    return ctxopt.train("docs", contexts, {"reading.language": language})


def ids(hits):
    return [hit.id for hit in hits]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("The (Ferry), a mill!", "ferry mill"),
        ("read_file", "read_file read file"),
        ("os.path.join()", "os.path.join os path join"),
        ("parseHTTPHeader", "parsehttpheader parse http header"),
        ("pH 3.14 mRNA", "ph 3.14 mrna"),
        ("— … the_end", "the_end end"),
    ],
)
def test_words(text, words):
    assert RULES.of_text(text) == words.split()


@given(st.lists(st.text("aB_.é 1\n\0机", max_size=20), max_size=6))
def test_the_words_of_many_texts_are_those_of_each(texts):
    found = PassageWords.of(texts, RULES)
    tokens = [found.names[token] for token in found.terms.tokens]
    edges = zip(found.terms.starts, found.terms.starts[1:], strict=False)
    assert [tokens[start:end] for start, end in edges] == list(map(RULES.of_text, texts))
    assert list(found.totals) == sorted(map(tokens.count, found.names), reverse=True)


@given(st.text("ab .\n。", max_size=400))
def test_passages_lose_no_text_and_none_is_long(text):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(passages, "MAX_PASSAGE_BYTES", 40)
        parts = cut_passages(text)
    assert "".join(parts) == text
    assert max(map(len, parts)) <= 61


def test_a_passage_ends_with_a_sentence():
    parts = cut_passages("One more sentence about nothing at all. " * 300)
    assert len(parts) == 3
    assert all(part.startswith("One") and part.endswith("all. ") for part in parts)


def test_bm25_equals_bm25s():
    import bm25s
    import Stemmer

    draw = random.Random(1)
    words = ["ferry", "ferries", "mill", "mills", "milling", "river", "wheat", "lantern", "the"]
    texts = [" ".join(draw.choices(words, k=draw.randint(2, 30))) for _ in range(40)]
    options = {"stopwords": "en", "stemmer": Stemmer.Stemmer("english"), "return_ids": False}
    theirs = bm25s.BM25(k1=1.2, b=0.6)
    theirs.index(bm25s.tokenize(texts, **options))
    index = trained("bm25 k1=1.2 b=0.6").index(texts)
    for query in ("the ferries", "mill river mills", "wheat unknown"):
        scores = theirs.get_scores(bm25s.tokenize([query], **options)[0])
        expected = {place: score for place, score in enumerate(scores) if score}
        assert dict(index.search(query, 100)) == pytest.approx(expected, abs=1e-4)


def test_a_joined_score_is_the_weighted_mean_of_standardised_ones():
    def scores(contexts):
        found = dict(trained(contexts).index(DOCUMENTS).search("river wheat"))
        values = np.array([found.get(name, 0) for name in DOCUMENTS])
        return (values - values.mean()) / values.std()

    joined = dict(trained("passage & bm25 weight=3").index(DOCUMENTS).search("river wheat"))
    expected = dict(zip(DOCUMENTS, (scores("passage") + 3 * scores("bm25")) / 4, strict=True))
    del expected["empty"]
    assert joined == pytest.approx(expected, abs=1e-3)


def test_hits_are_pairs_with_a_passage_for_lists_dicts_and_series():
    model = trained()
    for documents, name in [
        (DOCUMENTS, "mill"),
        (pd.Series(DOCUMENTS), "mill"),
        (iter(DOCUMENTS.values()), 1),
    ]:
        index = pickle.loads(pickle.dumps(model.index(documents)))
        [(hit,)] = pickle.loads(pickle.dumps(index.search(["Millers"], count=1)))
        assert (hit, hit.passage) == ((name, hit.score), DOCUMENTS["mill"])
    assert index.search(["", "the", "?!", "qzxqj"]) == [[]] * 4
    assert 3 not in ids(index.search("river", 10))  # the empty one
    assert ids(index.search("does a config exist", 1)) == [2]


@pytest.mark.parametrize("contexts", ["auto:search", "bm25"])
def test_a_later_document_is_found_by_words_that_the_model_never_saw(contexts):
    model = trained(contexts)
    index = model.index(DOCUMENTS | {"new": "Zeppelins moor at gate X9000 by the river."})
    assert "zeppelin" not in model
    assert [hits[0].id for hits in index.search(["a zeppelin", "x9000 river"])] == ["new", "new"]


def test_a_long_document_is_found_by_its_best_passage():
    long = "The miller grinds wheat all day. " * 300
    long = f"{long}A lantern hangs in the lighthouse. {long}"
    hits = trained().index({"short": "A lantern.", "long": long}).search("lighthouse lantern")
    (hit,) = [hit for hit in hits if hit.id == "long"]
    assert "lighthouse" in hit.passage
    assert len(hit.passage) < len(long) / 4


@pytest.mark.parametrize(
    ("language", "documents", "query"),
    [
        ("de", ["Die Häuser am Fluss", "Der Müller und die Mühle"], "ein Haus"),
        ("tr", ["IRMAK kıyısı", "değirmen taşı"], "ırmak"),
        ("zh", ["渡船在河上。", "磨坊里有小麦。"], "渡船"),
        ("is", ["ferjan siglir", "myllan malar"], "Ferjan"),
    ],
)
def test_other_languages(language, documents, query):
    model = trained(language=language, documents=dict(enumerate(documents)))
    assert model.index(documents).search(f"{query} 未知")[0].id == 0


def test_any_model_can_search_by_cosines(english):
    texts = ["Taxes are too high.", "Our soldiers won the war."]
    for model in (english, english.word_file(by_form=True)):
        cosines = model.encode(texts) @ model.encode("war")
        assert dict(model.index(texts).search("war")) == pytest.approx(
            dict(enumerate(cosines)), abs=1e-5
        )


def test_bad_input_is_named():
    model = trained()
    for documents, message in [
        ("one text", "list of texts"),
        ([], "no documents"),
        (["a", float("nan")], "1 is nan"),
        (pd.Series(["a", "b"], ["x", "x"]), "1 and 2 both have the id 'x'"),
    ]:
        with pytest.raises(CtxoptError, match=message):
            model.index(documents)
    with pytest.raises(CtxoptError, match="query 1 is None"):
        model.index(["a"]).search(["a", None])
    with pytest.raises(CtxoptError, match="at least 1"):
        model.index(["a"]).search("a", 0)
    with pytest.raises(CtxoptError, match="leaves out stop words"):
        model.vector("the")
    assert model.index(["", "the"]).search("river") == []


def test_searching_imports_nothing_heavy_and_starts_no_jax():
    trained().save("m")
    write("jax/__init__.py", "raise SystemExit('JAX was started')")
    script = (
        "import sys, ctxopt; hits = ctxopt.load('m').index(['mill', 'ferry']).search('ferries');"
        "print(hits[0].id, *{'optuna', 'mlflow', 'pandas', 'torch', 'jax'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "1\n"
