import pytest
from gensim.models import Word2Vec
from hypothesis import given
from hypothesis import strategies as st

import ctxopt
from ctxopt.ingredients.configuration import parse_configuration
from helpers import QUICK


@pytest.mark.parametrize(
    ("text", "canonical"),
    [
        ("amod+conj", "amod+conj"),
        ("conjll + amod * 1+conjlr", "amod+conj"),
        ("window: cross=yes, size = 2", "window:size=2,cross=yes"),
        ("window:size=2 lr=1e39 dim=08", "window:size=2 dim=8 lr=1e+39"),
        (
            "deps-all unit=lemma negative=40 whiten=.25",
            "deps-all negative=40 unit=lemma whiten=0.25",
        ),
        ("posit:2 unit=lemma&deps-all", "deps-all & posit:2 unit=lemma"),
        ("sp weight=0.5 & bow:2 weight=1.5 whiten=0", "bow:2 weight=3 & sp whiten=0"),
        ("coord & sp & conjlr", "conjlr weight=2 & sp"),
        ("sp weight=7", "sp"),
        ("sp spread=1.0 max_dim=9 whiten=0", "sp whiten=0 max_dim=9 spread=1"),
        ("sp spread=0", "sp"),
        ("word2vec model=sgns seed=2", "word2vec-sg seed=2"),
        ("posit:2 subsample=pairs dim=9", "posit:2 dim=9 subsample=pairs"),
    ],
)
def test_texts_that_mean_the_same_have_one_canonical_text(text, canonical):
    assert parse_configuration(text).text == canonical
    assert parse_configuration(text) == parse_configuration(canonical)


MEMBERS = st.builds(
    "{}{} weight={}".format,
    st.sampled_from(["amod*0.3333333+obj", "sp", "bow:1", "posit:3", "window:stop=remove"]),
    st.sampled_from(["", " unit=lemma", " sample=1e-5 seed=3", " lr=0.1 min_count=2"]),
    st.floats(0.01, 100),
)


@given(st.lists(MEMBERS, min_size=1, max_size=4), st.sampled_from(["", " whiten=0.5", " spread=1"]))
def test_a_canonical_text_parses_to_the_same_configuration(members, after):
    configuration = parse_configuration(" & ".join(members) + after)
    assert parse_configuration(configuration.text) == configuration


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("amod negatve=4", "Unknown setting 'negatve'.*Did you mean 'negative'"),
        ("amod dim=0", "at dim: .*greater than or equal to 1"),
        ("amod dim=4 dim=5", "dim stands twice"),
        ("amod unit=root", "'form', 'lemma'"),
        ("amod whiten=0.5 & obj", "write it last"),
        ("amod weight=0 & obj", "at weight"),
        ("amod spread=5", "at spread"),
        ("passage & bm25 spread=1", "spread is for comparing words"),
        ("amod &", "Unknown bag ''"),
        ("windows:size=2", "Did you mean 'window'"),
    ],
)
def test_a_wrong_text_is_explained(text, message):
    with pytest.raises(ctxopt.CtxoptError, match=message):
        parse_configuration(text)


@pytest.mark.parametrize(("name", "sg"), [("word2vec", 0), ("word2vec-sg", 1)])
def test_word2vec_has_gensims_defaults(name, sg):
    theirs, model = Word2Vec(sg=sg), parse_configuration(name).ingredient
    assert model.contexts.text == f"window:size={theirs.window}"
    assert dict(model.own_settings) == {
        "dim": theirs.vector_size,
        "negative": theirs.negative,
        "epochs": theirs.epochs,
        "lr": theirs.alpha,
        "sample": theirs.sample,
        "min_count": theirs.min_count,
        "model": "sgns" if theirs.sg else "cbow",
    }


def test_a_setting_that_the_text_overrides_is_named(planted, caplog):
    assert ctxopt.train(planted[0], "word2vec", {"training.dim": 9}).vectors.matrix.shape[1] == 100
    assert "word2vec has dim=100, which wins over 9" in caplog.text


def test_a_models_own_settings_train_as_the_same_keys_do(planted):
    own = ctxopt.train(planted[0], "obj dim=5 min_count=25 unit=lemma_pos", QUICK).vectors
    keys = {"training.dim": 5, "training.min_count": 25, "reading.unit": "lemma_pos"}
    expected = ctxopt.train(planted[0], "obj", QUICK | keys).vectors
    assert own.words == expected.words
    assert own.words[0].endswith("_X")
    assert own.matrix.tolist() == expected.matrix.tolist()
