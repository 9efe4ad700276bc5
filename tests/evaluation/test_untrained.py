"""No score comes from identity alone: untrained tables get about chance on words."""

import random
from itertools import pairwise

import numpy as np
import pytest

import ctxopt
from helpers import write

UNTRAINED = {"reading.language": "en", "training": {"lr": 1e-6, "epochs": 1, "min_count": 3}}
MIXED = "bow:1 & bow:1 unit=lemma whiten=0.25"
MODELS = ["bow:1", "bow:1 unit=lemma", "bow:1 unit=lemma whiten=0.25", "bow:1 subwords=3-6", MIXED]


@pytest.fixture(scope="module")
def related(english):
    """Pairs of a word and its inflection, or an unseen word that is spelled like it."""
    known = english.lookup.known
    lemmas = [word for word in english.vectors.words[100:1500] if word.isalpha() and len(word) > 4]
    inflected = [(word, f"{word}s") for word in lemmas if known.get(f"{word}s") == known[word]]
    others = [word for word in lemmas if word not in dict(inflected)]
    derived = [(word, f"un{word}ness") for word in others[:150]]
    slips = [(word, word[:2] + word[1:]) for word in others[150:300]]
    return {"inflected": inflected[:150], "derived": derived, "slips": slips}


@pytest.fixture(scope="module", params=MODELS)
def untrained(request, speeches):
    return ctxopt.train(speeches, request.param, UNTRAINED)


def files(pairs):
    """Yield each kind's rows, in which the related words are the right answers, and its limit."""
    draw = random.Random(0)
    others = [second for _, second in pairs]
    wrong = [[each for each in draw.sample(others, 4) if each != b][:3] for _, b in pairs]
    rated = [(a, b, "9") for a, b in pairs]
    rated += [(a, each[0], "1") for (a, _), each in zip(pairs, wrong, strict=True)]
    yield "similarity", rated, 0.15
    yield "questions", [(*pair, *each) for pair, each in zip(pairs, wrong, strict=True)], 0.37
    yield "groups", [(*a, *b) for a, b in zip(pairs[::2], pairs[1::2], strict=True)], 0.06
    yield (
        "analogies",
        [(": all",), *((*a[::-1], *b[::-1]) for a, b in pairwise(pairs))],
        0.02,
    )


@pytest.mark.parametrize("relation", ["inflected", "derived", "slips"])
def test_a_model_and_its_file_of_forms_get_about_chance(untrained, related, relation):
    views = [untrained]
    # A file does not show which forms share a part of their vectors.
    if relation == "inflected" and "&" not in untrained.configuration:
        forms = untrained.form_vectors()
        rounding = np.random.default_rng(0).normal(1, 1e-7, forms.matrix.shape)  # as 0.3 left it
        views += [forms, ctxopt.Vectors(forms.words, np.float32(forms.matrix * rounding))]
    for kind, rows, limit in files(related[relation]):
        benchmark = {"path": write(f"{kind}.txt", "\n".join(map("\t".join, rows))), "kind": kind}
        for view in views:
            assert (ctxopt.evaluate(view, benchmark)[0].score or 0) < limit, (kind, view)


def test_groups_of_one_lemmas_forms_are_refused_with_the_reason(english):
    benchmark = {"path": write("b.txt", "tax, taxes\njob, jobs\nwar, wars"), "kind": "groups"}
    with pytest.raises(ctxopt.CtxoptError, match="the vector of one lemma"):
        ctxopt.evaluate(english, benchmark)
