from importlib.metadata import distribution
from pathlib import Path

import numpy as np
import pytest
from gensim.models import KeyedVectors
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import spearmanr

import ctxopt
from ctxopt import Vectors
from ctxopt.embedder.lookup import WordLookup
from ctxopt.evaluation.halves import draw_halves
from ctxopt.evaluation.split import BenchmarkSplit
from helpers import write

GENSIM_DATA = distribution("gensim").locate_file("gensim/test/test_data")


def scores(vectors, benchmark):
    return {score.subset: score for score in ctxopt.evaluate(vectors, benchmark)}


def saved_for_both(words, matrix):
    Vectors(words, matrix.astype(np.float32)).save("v.bin")
    return KeyedVectors.load_word2vec_format("v.bin", binary=True)


@pytest.mark.parametrize("name", ["simlex999.txt", "wordsim353.tsv"])
def test_similarity_equals_gensims(name):
    path, random = GENSIM_DATA / name, np.random.default_rng(0)
    words = list(dict.fromkeys(path.read_text().split()))[20:]
    words += [word.upper() for word in words[:200] if word.upper() not in words]
    theirs = saved_for_both(words, random.normal(size=(len(words), 8)))
    _, spearman, unknown_percent = theirs.evaluate_word_pairs(str(path))
    ours = scores("v.bin", path)["all"]
    assert ours.score == pytest.approx(spearman.statistic, abs=1e-6)
    assert 0 < 100 * (1 - ours.scored / ours.total) == pytest.approx(unknown_percent)


@pytest.fixture
def analogies():
    """Noisy parallelograms among 2,500 words, with case variants and unknown words."""
    random = np.random.default_rng(0)
    base = random.normal(size=(40, 12))
    shifted = base + random.normal(size=12) + 0.6 * random.normal(size=base.shape)
    words = [f"{kind}{n}" for kind in "ab" for n in range(40)] + [f"x{n}" for n in range(2400)]
    words += [f"B{n}" for n in range(20)]
    variants = shifted[:20] + 0.3 * random.normal(size=(20, 12))
    theirs = saved_for_both(
        words, np.vstack([base, shifted, random.normal(size=(2400, 12)), variants])
    )
    lines = [f"A{i} b{i} a{j} b{j}" for i in range(41) for j in range(0, 40, 4) if i != j]
    write("q.txt", "\n".join([": capitals", *lines[:200], ": gram1-plural", *lines[200:]]))
    return theirs, lines


def test_analogies_equal_gensims_by_section(analogies):
    ours = scores("v.bin", "q.txt")
    _, sections = analogies[0].evaluate_word_analogies("q.txt")
    for section, names in zip(
        sections, ["capitals semantic", "gram1-plural syntactic", "all"], strict=True
    ):
        asked = len(section["correct"]) + len(section["incorrect"])
        for name in names.split():
            assert (ours[name].score, ours[name].scored) == (len(section["correct"]) / asked, asked)
    assert 0.1 < ours["all"].score < 0.9
    assert ours["all"].scored < ours["all"].total


def test_3cosmul_equals_gensims(analogies):
    theirs, right = analogies[0], []
    for a, b, c, d in (line.lower().split() for line in analogies[1] if "A40" not in line):
        ranked = (word.lower() for word, _ in theirs.most_similar_cosmul([b, c], [a]))
        right.append(next(word for word in ranked if word not in (a, b, c)) == d)
    assert scores("v.bin", {"path": Path("q.txt"), "method": "3cosmul"})["all"].score == np.mean(
        right
    )


def test_in_tagged_vectors_a_word_without_class_is_found_under_its_commonest_tag():
    lookup = WordLookup(["run_VERB", "run_NOUN", "new_york_PROPN"])
    found = [lookup.find("Run"), lookup.find("run", "N"), lookup.find("run", "A")]
    assert [*found, lookup.find("New York")] == [0, 1, -1, 2]


def test_an_analogys_answer_may_have_any_tag_and_its_question_words_none():
    words = ["a_NOUN", "b_NOUN", "c_NOUN", "d_NOUN", "x_NOUN", "b_VERB", "d_VERB"]
    matrix = [[1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 0, 0], [0, 1, 1], [-1, 1, 1], [-1, 1, 0.8]]
    assert (
        scores(Vectors(words, np.float32(matrix)), write("q", ": s\na b c d\n"))["all"].score == 1
    )


def test_synonym_questions_by_class():
    vectors = Vectors(list("qrstu"), np.float32([[1, 0], [1, 0.1], [0, 1], [-1, 0], [0, -1]]))
    found = scores(vectors, write("q", "q r s t u A\nq s r t u V\nr q s t u V\nq r s t zz V\n"))
    assert [(s.score, s.scored, s.total) for s in (found["A"], found["V"])] == [
        (1, 1, 1),
        (0.5, 2, 3),
    ]


def test_a_benchmark_with_no_usable_pair_is_named_with_its_count():
    with pytest.raises(ctxopt.CtxoptError, match="None of the 2 items of mine"):
        scores(Vectors(["a"], np.ones((1, 2), np.float32)), write("mine.csv", "a,b,1\nc,d,2\n"))


def split_of(ratings, classes=None):
    count = len(ratings)
    halves = [n % 2 for n in range(count)]
    classes = classes or [""] * count
    return BenchmarkSplit("b", "similarity", classes, ratings, [True] * count, halves, "drawn")


@given(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 4)), min_size=1, max_size=20))
def test_rho_equals_scipys_with_ties_and_is_missing_where_undefined(rows):
    cosines, ratings = zip(*rows, strict=True)
    defined = len(set(cosines)) > 1 and len(set(ratings)) > 1
    expected = spearmanr(cosines, ratings).statistic if defined else None
    found = split_of(ratings).score(np.float32(cosines), "all", np.arange(len(rows)))
    assert found == pytest.approx(expected)


@given(st.lists(st.tuples(*[st.integers(0, 4)] * 3), min_size=1, max_size=20))
def test_a_weight_counts_as_so_many_copies_of_its_item(rows):
    cosines, ratings, weights = np.array(rows).T
    x, y = np.repeat(cosines, weights), np.repeat(ratings, weights)
    expected = spearmanr(x, y).statistic if len(set(x)) > 1 and len(set(y)) > 1 else np.nan
    items = np.arange(len(rows))
    found = split_of(ratings).weighted_scores(
        np.float32(cosines), "all", items, 1.0 * weights[None]
    )
    assert found[0] == pytest.approx(expected, nan_ok=True)


def test_a_subset_without_a_usable_pair_has_no_score():
    vectors = Vectors(list("abc"), np.float32([[1, 0], [1, 1], [0, 1]]))
    found = scores(vectors, write("r.csv", "w1,w2,pos,score\na,b,V,2\na,c,V,1\nx,y,N,3\n"))
    assert (found["V"].score, found["N"].score) == (1, None)


def test_an_untrained_pair_gets_the_median_cosine_of_its_subset():
    split = split_of([1, 2, 3, 4, 5], list("VVVVN"))
    assert split.filled(np.float32([0.25, np.nan, 0.5, 0.75, -1]), "V")[1] == 0.5


def test_halves_are_even_by_class_keep_twins_together_and_ignore_row_order():
    units = [[n // 2] for n in range(200)]
    classes = ["A"] * 40 + ["N"] * 160
    halves = draw_halves(units, classes, 3)
    assert (sum(halves[:40]), sum(halves[40:])) == (20, 80)
    assert halves[::2] == halves[1::2]
    assert draw_halves(units[::-1], classes[::-1], 3) == halves[::-1]
    assert draw_halves(units, classes, 4) != halves
