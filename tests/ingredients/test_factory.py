import shutil

import numpy as np
import pytest
from gensim.models.fasttext import compute_ngrams

import ctxopt
from ctxopt.api.training import model_factory, parse_base_settings
from ctxopt.ingredients import factory, sgns
from ctxopt.training.subwords import ngrams
from helpers import QUICK, conllu, pairs_of, write

TINY = {"training.dim": 8, "training.sample": 0, "training.min_count": 2}


@pytest.fixture
def pets():
    common = [
        "dogs/2/nsubj/dog saw/0/root/see cats/2/obj/cat",
        "cat/2/nsubj/cat sees/0/root/see dog/2/obj/dog",
    ]
    rare = ["kitties/2/nsubj/cat saw/0/root/saw newt/2/obj/newt"]
    return write("pets.conllu", conllu(*common * 5, *rare))


@pytest.fixture
def trainings(monkeypatch):
    started = []
    train = sgns.train
    monkeypatch.setattr(sgns, "train", lambda *args: (started.append(args), train(*args))[1])
    return started


def test_a_form_gets_the_vector_of_its_commonest_lemma(pets):
    trained = ctxopt.train(pets, "bow:2 unit=lemma", TINY)
    forms = trained.form_vectors()
    assert set(trained.vectors.words) == {"dog", "cat", "see"}
    assert set(forms.words) == {"dogs", "dog", "cats", "cat", "kitties", "saw", "sees", "see"}
    for form, lemma in {"saw": "see", "kitties": "cat", "dog": "dog"}.items():
        assert np.array_equal(forms[form], trained.vectors[lemma])


def test_a_blend_of_units_has_forms_and_zeros_where_a_member_lacks_one(pets):
    blend = ctxopt.train(pets, "bow:2 & bow:3 unit=lemma", TINY)
    assert blend.unit == "form"
    assert "newt" not in blend.vectors
    assert not blend.vectors["kitties"][:8].any()  # too rare a form, of a common lemma
    assert np.allclose(blend.vectors["kitties"][8:], blend.vectors["cats"][8:] * 2**0.5)


def test_a_blend_of_count_cuts_has_the_words_of_the_lowest(pets):
    blend = ctxopt.train(pets, "bow:2 min_count=1 & bow:3", TINY)
    assert blend.vectors["newt"][:8].all()
    assert not blend.vectors["newt"][8:].any()


def test_a_union_has_the_pairs_of_its_parts(pets):
    parts = pairs_of(pets, "obj") + pairs_of(pets, "posit:1")
    assert sorted(pairs_of(pets, "posit:1+obj")) == sorted(parts)


def test_each_model_is_trained_once_and_again_after_the_cache_is_lost(pets, own_cache, trainings):
    first = ctxopt.train(pets, "obj & subj", TINY).vectors
    ctxopt.train(pets, "obj weight=2 & subj whiten=0.25", TINY)
    assert len(trainings) == 2
    shutil.rmtree(own_cache)
    assert np.array_equal(ctxopt.train(pets, "obj & subj", TINY).vectors.matrix, first.matrix)
    assert len(trainings) == 4


def test_kept_models_stay_within_the_cap(pets, own_cache, monkeypatch):
    ctxopt.train(pets, "bow:1 whiten=0", TINY)
    size = sum(file.stat().st_size for file in own_cache.glob("model-*/*"))
    monkeypatch.setenv("CTXOPT_MODEL_CACHE_GB", str(2.5 * size / 1e9))
    blend = ctxopt.train(pets, "bow:2 & bow:3 & bow:4 & bow:5", TINY)
    assert blend.vectors.matrix.shape == (6, 32)
    assert len(list(own_cache.glob("model-*/record.json"))) == 2


@pytest.mark.parametrize("word", ["where", "ab", "größer", "aaaaaa"])
def test_ngrams_are_those_of_gensims_fasttext(word):
    assert sorted(ngrams(word, range(3, 7))) == sorted(set(compute_ngrams(word, 3, 6)))


@pytest.mark.parametrize(
    ("settings", "dim"), [({}, 728), ({"training.dim": 8}, 8), ({"max_dim": 64}, 64)]
)
def test_auto_trains_the_default_blend_which_its_text_alone_gives_again(planted, settings, dim):
    trained = ctxopt.train(planted[0], "auto", settings | {"training.epochs": 1})
    assert (trained.dim, len(trained.configuration.split("&"))) == (dim, 5)
    again = ctxopt.train(planted[0], trained.configuration)
    assert np.array_equal(again.vectors.matrix, trained.vectors.matrix)


def test_models_that_leave_a_blend_give_up_their_pages_and_keep_their_vectors(planted, monkeypatch):
    base = parse_base_settings(QUICK | {"training.epochs": 2})
    models, released = model_factory(planted[0], base), []
    release = factory.release_pages
    monkeypatch.setattr(factory, "release_pages", lambda table: released.append(release(table)))
    first, second = map(base.configuration, ["obj subwords=3-4 & prep", "prep & amod"])
    before = models.build(first).vectors.matrix
    models.build(second)
    assert len(released) == 1
    assert np.array_equal(models.build(first).vectors.matrix, before)


def test_the_longest_trainings_start_first(planted, own_cache, monkeypatch):
    started = []

    def run_in_turn(tasks, workers, progress, name):
        started.extend(task.args[0].name for task in tasks)
        return [task(progress) for task in tasks]

    monkeypatch.setattr(factory, "run_tasks", run_in_turn)
    models = model_factory(planted[0], parse_base_settings({"training.dim": 4}))
    blend = models.settings.configuration("bow:1 epochs=1 & bow:2 epochs=3 & counts:bow:3")
    models.build(blend, workers=2)
    assert started == ["bow:2", "counts:bow:3", "window:size=1"]
