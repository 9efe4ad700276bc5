"""A transfer never scores a fold's winner on the items that chose it."""

import random

import pytest

from ctxopt.evaluation.loading import BenchmarkFile, read_benchmark
from ctxopt.evaluation.split import BenchmarkSplit
from ctxopt.study.transfer_halves import split_like
from helpers import finish, new_study, stored, write


@pytest.fixture(scope="module")
def study(planted, tmp_path_factory):
    journal = str(tmp_path_factory.mktemp("transfer") / "journal.log")
    study = new_study(planted, {"evaluation.baselines": ["deps-all"]}, journal)
    finish(study)
    return study


def translated(text):
    return text.replace("verb", "zeitwort").replace("noun", "wort").replace("adj", "beiwort")


def resorted(planted, seed=0):
    """The same ratings, shuffled within each class, so that the sequence of classes stays."""
    comment, header, *rows = planted[1].read_text().splitlines()
    blocks = [random.Random(seed).sample(rows[at : at + 240], 240) for at in (0, 240, 480)]
    return "\n".join([comment, header, *(row for block in blocks for row in block)])


def split_of(path):
    benchmark = read_benchmark(path, BenchmarkFile(path=str(path)))
    return benchmark, BenchmarkSplit.whole("new", benchmark, [True] * len(benchmark.items))


@pytest.mark.parametrize("change", ["translated", "resorted"])
def test_the_same_items_give_the_studys_own_held_out_scores(study, planted, change):
    found = study.result().results[0]
    if change == "translated":
        data = [write(f"x{path.suffix}", translated(path.read_text())) for path in planted]
    else:
        data = planted[0], write("x.tsv", resorted(planted))
    result = study.transfer(*data)
    assert result.held_out
    assert result.scores["best for V"]["V"] == pytest.approx(found.held_out)
    assert result.scores["deps-all"]["V"] == pytest.approx(found.baselines["deps-all"])
    assert "too small for meaningful scores" in result.notes[0]


def test_every_shared_pair_keeps_its_half(study, planted):
    (original,) = stored(study).definition.splits
    half_of = dict(zip(map(frozenset, split_of(planted[1])[0].items), original.halves, strict=True))
    rows = [row.split("\t") for row in resorted(planted).splitlines()[2:400]]
    lines = [f"{b},{a},{score}" for a, b, _, score in rows] + [f"x{n},y,1" for n in range(300)]
    benchmark, new = split_of(write("partly.csv", "\n".join(lines)))
    halves = split_like([original], new, seed=5).halves
    assert halves[:398] == [half_of[frozenset(item)] for item in benchmark.items[:398]]
    assert sum(halves[398:]) == 150


def test_a_resorted_translation_is_not_matched_by_its_rows(study, planted):
    corpus = write("x.conllu", translated(planted[0].read_text()))
    result = study.transfer(corpus, write("x.tsv", translated(resorted(planted))))
    assert not result.held_out
    assert "only if it keeps the order of the rows" in result.notes[-1]
    uncovered = study.transfer(corpus, planted[1])
    assert (uncovered.coverage["V"], uncovered.scores["deps-all"]["V"]) == ((0, 240), None)


def test_a_few_shared_pairs_are_left_out_and_prove_nothing_of_the_rest(study, planted):
    rows = resorted(planted).splitlines()
    text = "\n".join([*rows[:11], *map(translated, rows[11:])])
    split = split_like(stored(study).definition.splits, split_of(write("x.tsv", text))[1], seed=1)
    assert (split.method, split.left_out) == ("none", list(range(9)))


def test_a_development_files_items_are_left_out(planted):
    rows = [line for line in planted[1].read_text().splitlines() if "\tV\t" in line]
    write("test.tsv", "\n".join(rows[100:]))
    settings = {"evaluation.test": "test.tsv", "search.bags": "obj", "evaluation.baselines": []}
    study = new_study((planted[0], write("dev.tsv", "\n".join(rows[:100]))), settings)
    held_out = finish(study).results[0].held_out
    assert study.transfer(*planted).scores["best for V"]["V"] == pytest.approx(held_out)


@pytest.mark.parametrize("language", ["German", "Italian"])
def test_simlex_is_matched_to_its_translations_row_by_row(public_data, language):
    folder = public_data / "benchmarks"
    english = split_of(folder / "SimLex-999.txt")[1]
    halves = [row % 2 for row in range(999)]
    english = BenchmarkSplit(**vars(english) | {"halves": halves, "method": "drawn"})
    new = split_of(next(folder.glob(f"MSimLex999_{language}*")))[1]
    found = split_like([english], new, seed=1).halves
    assert all(half in (old, -1) for half, old in zip(found, halves, strict=True))
    assert found.count(-1) < 60
