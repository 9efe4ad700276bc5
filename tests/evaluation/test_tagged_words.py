"""Benchmarks whose words have tags, as in `cup_NOUN`."""

import numpy as np
import pytest

import ctxopt
from ctxopt import Vectors
from ctxopt.embedder.lookup import NOT_FOUND, WordLookup
from helpers import write

# The commoner `cup` is a verb, and would turn the order of the cosines round.
ENTRIES = [("cup", 1), ("cup", 0), ("mug", 0), ("pot", 0), ("fast", 2)]
MATRIX = np.float32([[0, 1], [1, 0], [1, 0.1], [1, 1], [0, 1]])
STYLES = [
    ("_NOUN", "_VERB", "_ADV"),
    ("|NOUN", "|VERB", "|ADV"),
    ("_noun", "_verb", "_adv"),
    ("-n", "-v", "-r"),
    ("_N", "_V", "_R"),
]


def vectors(tags):
    return Vectors([word + tags[tag] for word, tag in ENTRIES], MATRIX)


@pytest.mark.parametrize("of_vectors", STYLES)
@pytest.mark.parametrize("of_ratings", STYLES)
def test_ratings_and_vectors_may_both_have_tags(of_ratings, of_vectors):
    text = "cup{0} mug{0} 9\ncup{0} pot{0} 5\ncup{0} fast{2} 1\n".format(*of_ratings)
    score = ctxopt.evaluate(vectors(of_vectors), write("r.txt", text))[0]
    assert (score.score, score.scored) == (pytest.approx(1), 3)


@pytest.mark.parametrize("tags", STYLES)
def test_groups_may_have_tags(tags):
    text = "cup{0}, mug{0}\ncup{1}, fast{2}\n".format(*tags)
    (score,) = ctxopt.evaluate(vectors(tags), {"path": write("g.txt", text), "kind": "groups"})
    assert (score.score, score.scored) == (1, 4)


def test_a_tag_is_dropped_for_vectors_without_tags_but_a_terms_last_word_is_not():
    lookup = WordLookup(["cup", "spare", "plan"])
    found = map(lookup.find, ["cup_NOUN", "spare_part", "plan-a"])
    assert list(found) == [0, NOT_FOUND, NOT_FOUND]


def test_a_word_is_not_found_under_another_tag():
    assert WordLookup(["cup_VERB", "mug_NOUN"]).find("cup_NOUN") == NOT_FOUND
