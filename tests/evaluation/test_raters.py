"""Ratings beside the columns of single raters, with or without their mean."""

import numpy as np
import pytest

from ctxopt import CtxoptError
from ctxopt.evaluation.loading import BenchmarkFile, read_benchmark
from helpers import write


def read(lines, **options):
    return read_benchmark(write("r.txt", "\n".join(lines)), BenchmarkFile(path="r.txt", **options))


def rated(raters, rows=60, noise=1.5, seed=0):
    random = np.random.default_rng(seed)
    ratings = random.normal(6, 2, (rows, 1)) + random.normal(0, noise, (rows, raters))
    return np.rint(ratings).clip(0, 10).astype(int).tolist()


def table(rows, delimiter="\t"):
    return [delimiter.join(map(str, [f"cup{n}", f"pot{n}", *row])) for n, row in enumerate(rows)]


def without_outliers(ratings):
    return round(np.mean([r for r in ratings if abs(r - np.mean(ratings)) <= np.std(ratings)]), 2)


@pytest.mark.parametrize("rows", [6, 200])
@pytest.mark.parametrize(
    "summary",
    [
        without_outliers,
        lambda ratings: round(np.mean(sorted(ratings)[3:]), 2),
        lambda ratings: round(np.mean(ratings[:3]), 2),
    ],
)
@pytest.mark.parametrize("layout", ["first", "last", "with deviation"])
def test_a_mean_of_only_some_raters_is_the_score(summary, layout, rows):
    ratings = [each[: 10 - n % 4] for n, each in enumerate(rated(10, rows, noise=3))]
    means = list(map(summary, ratings))
    cells = [
        {
            "first": [mean, *each],
            "last": [*each, *[""] * (10 - len(each)), mean],
            "with deviation": [mean, round(np.std(each) / 9, 2), *each],
        }[layout]
        for mean, each in zip(means, ratings, strict=True)
    ]
    assert read(table(cells)).ratings() == means


def test_a_mean_on_another_scale_is_the_score():
    cells = [[round(np.mean(each) / 10.1, 3), *each] for each in rated(5)]
    assert read(table(cells)).ratings() == [row[0] for row in cells]


@pytest.mark.parametrize(
    ("header", "raters"),
    [
        ("", 3),
        ("", 10),
        ("word1,word2,rater1,rater2", 2),
        ("w1,w2,Annotator 1,Annotator 2,Annotator 3", 3),
        ("word1,word2,score_a,score_b", 2),
        ("Wort 1,Wort 2,Person 1,Person 2,Person 3", 3),
        ("mot1,mot2,1,2,3,4", 4),
        ("left,right,north,south,east", 3),
        ("first,second,A,B,C,D", 4),
        ("V1,V2,V3,V4,V5", 3),
        ("0,1,2,3,4", 3),
        ("w1,w2,ratings", 5),
    ],
)
def test_raters_without_a_mean_are_averaged(header, raters):
    for seed in range(5):
        ratings = rated(raters, seed=seed)
        benchmark = read([header, *table(ratings, ",")])
        assert benchmark.ratings() == pytest.approx(np.mean(ratings, axis=1))
        assert f"the mean of {raters} raters" in benchmark.note


@pytest.mark.parametrize("gap", ["", "NA", "-"])
@pytest.mark.parametrize("header", ["", "a,b,r1,r2,r3,r4", "a,b,north,south,east,west"])
def test_a_raters_gaps_do_not_count(gap, header):
    ratings = rated(4)
    cells = [each if n < 10 else [*each[:3], gap] for n, each in enumerate(ratings)]
    means = [np.mean(each if n < 10 else each[:3]) for n, each in enumerate(ratings)]
    assert read([header, *table(cells, ",")]).ratings() == pytest.approx(means)


def test_named_raters_need_not_agree_and_other_columns_are_left_out():
    lines = ["id;w1;w2;freq;rater 1;rater 2;sd", "1;a;b;90;1;4,5;2", "2;c;d;70;5;2;2"]
    assert read(lines).ratings() == [2.75, 3.5]


def test_the_user_can_name_the_raters():
    assert read(["a,b,x,y,z", "c,d,1,9,2", "e,f,4,0,6"], columns="1,2,x+5").ratings() == [1.5, 5]


@pytest.mark.parametrize(
    "change",
    [
        lambda n, each: [*each, 100 + 7 * n],
        lambda n, each: [*each, 10 - each[0]],
        lambda n, each: [each[0], n * 7 % 10, n * 3 % 11],
        lambda n, each: [rating + 0.13 for rating in each],
    ],
    ids=["a count", "an opposite", "unrelated", "several measures"],
)
def test_unnamed_columns_that_are_not_all_raters_are_refused(change):
    with pytest.raises(CtxoptError, match=r"hold the score.*--columns"):
        read(table([change(n, each) for n, each in enumerate(rated(3))]))


@pytest.mark.parametrize(("cells", "fault"), [(",", "is missing"), ("4,good", "'good' is not a")])
def test_a_row_that_nobody_rated_or_a_mistyped_rating_is_refused(cells, fault):
    with pytest.raises(CtxoptError, match=f"line 2: the score {fault}"):
        read(["a,b,rater1,rater2", f"c,d,{cells}", *table(rated(2, 4), ",")])
