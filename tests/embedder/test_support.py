import pickle

import numpy as np
import pytest
from scipy.stats import norm

import ctxopt
from ctxopt.embedder.support import support


def test_two_rivals_keep_their_order_with_the_chance_of_a_normal_difference():
    cosines, noise = np.float32([0.52, 0.48]), np.float32([0.001, 0.003])
    deviation = np.sqrt(((1 - cosines**2) ** 2 * (0.002 + noise)).sum())
    assert support(cosines, 0.002, noise, 1) == pytest.approx(norm.cdf(0.04 / deviation), abs=0.05)


def test_equal_candidates_share_the_places_and_a_clear_lead_is_certain():
    cosines = np.float32([0.9, *[0.3] * 8])
    found = support(cosines, 1e-4, np.full(9, 1e-4, np.float32), 3)
    assert found[0] == 1
    assert found[1:] == pytest.approx([2 / 8] * 2, abs=0.06)


@pytest.fixture(scope="module")
def two_seeds(environment, speeches):
    settings = {"reading.language": "en"}
    return [ctxopt.train(speeches, "auto", settings | {"training.seed": seed}) for seed in (1, 2)]


def test_the_default_blend_is_steady_and_its_support_foretells_another_seed(two_seeds):
    words = two_seeds[0].vectors.words[100:700]
    first, second = (ctxopt.neighbours(model, words) for model in two_seeds)
    supports, stayed = np.array(
        [
            (neighbour.support, neighbour.word in {each.word for each in again.neighbours})
            for own, again in zip(first, second, strict=True)
            for neighbour in own.neighbours
        ]
    ).T
    assert stayed.mean() > 0.6
    assert stayed[supports >= 0.8].mean() > 0.8
    assert stayed[supports < 0.4].mean() < 0.5
    assert supports.mean() == pytest.approx(stayed.mean(), abs=0.08)


def test_a_saved_or_pickled_model_has_the_same_support(two_seeds):
    two_seeds[0].save("model/")
    expected = ctxopt.neighbours(two_seeds[0], ["war"])[0].neighbours
    assert min(each.support for each in expected) < 1
    for model in ("model/", pickle.loads(pickle.dumps(two_seeds[0]))):
        assert ctxopt.neighbours(model, ["war"])[0].neighbours == expected


def test_a_blends_noise_is_that_of_a_weighted_mean_and_a_source_adds_none(planted):
    def noise(text):
        model = ctxopt.train(planted[0], text, {"training.epochs": 1, "training.dim": 8})
        return model.noise[model.lookup.find_typed("verb0")]

    ctxopt.train(planted[0], "bow:1 epochs=1").vectors.save("source.vec")
    a, b = noise("bow:2"), noise("counts:obj")
    assert noise("bow:2 weight=3 & counts:obj") == pytest.approx((9 * a + b) / 16, rel=1e-4)
    assert noise("bow:2 & pretrained:source.vec") == pytest.approx(a / 4, rel=1e-4)
