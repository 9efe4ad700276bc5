"""No pair stands on both sides of a fold."""

from itertools import permutations

import pytest

import ctxopt
from helpers import SMALL, finish, mlflow_runs, new_study, snapshot, stored, write


def rows_of(planted):
    return [tuple(line.split("\t")) for line in planted[1].read_text().splitlines()[2:]]


def save(name, rows):
    return write(name, "\n".join("\t".join(row) for row in rows))


def sides(target, fold, items_by_benchmark):
    """Return the word pairs that a fold chooses by, and those that it holds out."""
    found = set(), set()
    for part in target.parts:
        for pairs, items in zip(found, part.fold(fold), strict=True):
            for words in (items_by_benchmark[part.split.name][item] for item in items):
                pairs.update(frozenset(words[at : at + 2]) for at in range(0, len(words), 2))
    return found


def test_pooled_benchmarks_are_split_once_and_their_scores_averaged(planted):
    rows = rows_of(planted)
    first = rows[:480]
    second = [(b, a, str(float(score) * 100)) for a, b, _, score in reversed(rows[300:])]
    data = planted[0], [save("first.tsv", first), save("second.tsv", second)]
    study = new_study(data, SMALL | {"targets": "pooled"})
    result = finish(study).results[0]
    (target,) = stored(study).definition.targets
    items = {"first": [row[:2] for row in first], "second": [row[:2] for row in second]}
    for fold in (0, 1):
        development, held_out = sides(target, fold, items)
        assert development.isdisjoint(held_out)
        assert (len(development), len(held_out)) == (360, 360)

    assert (result.benchmark, result.scored) == ("first + second", 900)
    study.export("v.bin")
    scores = [s.score for s in ctxopt.evaluate("v.bin", data[1]) if s.subset == "all"]
    assert result.answer.score == pytest.approx(sum(scores) / 2)
    assert result.interval[0] < result.gain < result.interval[1]
    study.sync()
    assert result.answer.score in [run.data.metrics["pooled"] for run in mlflow_runs("s")[2]]


def test_the_items_of_a_test_file_leave_the_development_file(planted):
    rows = rows_of(planted)
    test = [(b.upper(), a, kind, score) for a, b, kind, score in rows[280:480]]
    study = new_study(planted, SMALL | {"evaluation.test": str(save("test.tsv", test))})
    definition = stored(study).definition
    items = {"generated-ratings": [(a.lower(), b.lower()) for a, b, _, _ in rows + test]}
    development, held_out = sides(definition.targets[0], 0, items)
    assert development.isdisjoint(held_out)
    assert (len(development), len(held_out), definition.targets[0].total_items) == (40, 200, 240)
    assert any("200 items of generated-ratings are left out" in note for note in definition.notes)
    with pytest.raises(ctxopt.CtxoptError, match="720 items were left out, since the test file"):
        new_study(planted, {"name": "same", "evaluation.test": str(planted[1])})


def test_simverbs_test_part_leaves_its_development_part(public_data):
    folder = public_data / "benchmarks"
    settings = {"name": "s", "space": "windows", "corpus": next(public_data.glob("wiki/00*"))}
    settings |= {"benchmarks": folder / "SimVerb-3500.txt"}
    settings |= {"evaluation.test": folder / "SimVerb-3000-test.txt"}
    (split,) = stored(ctxopt.create_study(None, settings, storage="j.log")).definition.splits
    assert 3000 <= len(split.left_out) < 3010


CROSSED = [
    (f"{kind}{i}", f"noun{i + shift}", f"{kind}{j}", f"noun{j + shift}")
    for kind, shift in (("verb", 0), ("adj", 20))
    for i, j in permutations(range(16), 2)
]


def analogy_file(name, questions):
    return write(name, "\n".join([": made-up", *map(" ".join, questions)]))


def test_analogies_are_split_by_their_pairs(planted):
    study = new_study((planted[0], analogy_file("q.txt", CROSSED)), SMALL | {"targets": "all"})
    (target,) = snapshot(study).definition.targets
    development, held_out = sides(target, 0, {"q": CROSSED})
    assert development.isdisjoint(held_out)
    assert (len(development), len(held_out), target.scored_items) == (16, 16, 480)
    assert finish(study).results[0].interval is not None


def test_analogies_that_share_no_pair_all_have_a_half(planted):
    questions = [(f"verb{n}", f"adj{n}", f"noun{n}", f"adj{n + 40}") for n in range(40)]
    study = new_study((planted[0], analogy_file("q.txt", questions)), {"targets": "all"})
    assert sorted(stored(study).definition.splits[0].halves) == [0] * 20 + [1] * 20


def test_a_test_file_of_analogies_takes_its_pairs_from_the_development_file(planted):
    six = {f"verb{n}" for n in range(6)}
    test = [question for question in CROSSED if {question[0], question[2]} < six]
    settings = {"targets": "all", "evaluation.test": str(analogy_file("test.txt", test))}
    study = new_study((planted[0], analogy_file("q.txt", CROSSED)), settings)
    development, held_out = sides(stored(study).definition.targets[0], 0, {"q": CROSSED + test})
    assert development.isdisjoint(held_out)
    assert (len(development), len(held_out)) == (26, 6)


def test_a_pooled_target_refuses_a_test_file(planted):
    rows = rows_of(planted)
    data = planted[0], [save("a.tsv", rows[:200]), save("b.tsv", rows[200:400])]
    settings = {"targets": "pooled", "evaluation.test": str(save("t.tsv", rows[400:]))}
    with pytest.raises(ctxopt.CtxoptError, match="draws its own halves"):
        new_study(data, settings)
