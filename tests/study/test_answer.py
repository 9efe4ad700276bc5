"""Whoever runs a study and exports is no worse off than with its best baseline."""

import json
import re
import shlex
from pathlib import Path

import pytest

import ctxopt
from ctxopt.reporting.sentences import closing_lines
from helpers import QUICK, SMALL, command, finish, mlflow_runs, new_study, snapshot, summary, write

# The verbs' similarity is planted in obj and prep, which this search cannot reach.
LOSING = {"search.bags": ["amod", "adv"], "evaluation.baselines": ["bow", "obj+prep", "pool-all"]}


def verb_rows(planted):
    return [line for line in planted[1].read_text().splitlines() if "\tV\t" in line]


def test_a_search_that_wins_is_the_answer(planted):
    result = finish(new_study(planted, SMALL)).results[0]
    answer = result.answer
    assert (answer.configuration, answer.source) == ("obj+prep", "search")
    assert (answer.held_out, answer.covered, answer.provisional) == (result.held_out, 240, False)
    assert result.gain == result.held_out - result.comparator
    for name, versus in answer.versus.items():
        assert versus.gain == pytest.approx(answer.held_out - result.baselines[name])
        assert 0 < versus.interval[0] < versus.gain < versus.interval[1]
    assert list(answer.versus) == ["bow", "pool-all"]


def test_a_search_that_loses_keeps_its_verdict_and_the_baseline_is_exported(planted):
    study = new_study(planted, LOSING)
    result = finish(study).results[0]
    assert (result.verdict, result.answer.source) == ("below the baseline", "obj+prep")
    assert result.answer.held_out == result.baselines["obj+prep"] == result.comparator
    assert set(result.search_best.split("+")) <= {"amod", "adv"}
    assert study.export("v.bin") == result.answer.score > 0.8

    study.sync()
    parent = mlflow_runs("s")[1].data
    assert parent.tags["answer.V"] == result.answer.full_configuration
    assert parent.metrics["answer_held_out.V"] == result.answer.held_out
    study.report("report.html")
    assert "For V, use obj+prep. It is a baseline" in Path("report.html").read_text()


@pytest.mark.parametrize("baseline", ["posit", "word2vec", "word2vec-sg", "obj unit=lemma_pos"])
def test_the_answers_text_trains_the_exported_vectors(planted, baseline):
    study = new_study(planted, {"evaluation.baselines": baseline})
    answer = finish(study, max_trials=1).results[0].answer
    assert answer.configuration == {"posit": "posit:2 subsample=pairs"}.get(baseline, baseline)
    study.export("exported.bin")
    ctxopt.train(planted[0], answer.configuration, QUICK).vectors.save("trained.bin")
    assert Path("exported.bin").read_bytes() == Path("trained.bin").read_bytes()


def test_export_takes_another_configuration_or_a_trial(planted):
    study = new_study(planted, LOSING | {"targets": ["V", "N"]})
    finish(study)
    trial = snapshot(study).trials_in("search")[1]
    expected = trial.score(snapshot(study).definition.targets[0])
    assert study.export("a.bin", trial=trial.number) == expected
    assert study.export("b.bin", configuration=trial.configuration.text) == expected
    pool = study.export("pool.bin", configuration="pool-all")
    assert pool == study.export("pool.bin", configuration="adv+amod")
    assert study.export("c.bin", "V", configuration="obj dim=3") != expected
    assert ctxopt.Vectors.load("c.bin").matrix.shape[1] == 3
    for wrong, message in [
        ({}, "Name one of the study's targets"),
        ({"trial": 99}, "no finished trial 99"),
        ({"trial": 0, "configuration": "obj"}, "not both"),
    ]:
        with pytest.raises(ctxopt.CtxoptError, match=message):
            study.export("d.bin", **wrong)


def test_a_configuration_that_lacks_many_words_is_the_answer_only_if_clearly_better(planted):
    """Verbs from 60 on have no object here, so the pairs that have one get the median cosine."""
    sentences = planted[0].read_text().split("\n\n")
    late = tuple(f"1\tverb{number}\t" for number in range(60, 80))
    kept = [s.replace("\tobj\t", "\tdep\t") if s.startswith(late) else s for s in sentences]
    rows = [row.split("\t") for row in verb_rows(planted)]
    for row in rows:
        row[3] = "5.0" if max(int(word[4:]) for word in row[:2]) >= 60 else row[3]
    data = write("c.conllu", "\n\n".join(kept)), write("r.tsv", "\n".join(map("\t".join, rows)))
    answers = {}
    for rival in ("amod", "prep"):  # the first says nothing of the ratings, and the second does
        keys = {"name": rival, "search.bags": "obj", "evaluation.baselines": [rival]}
        answers[rival] = finish(new_study(data, keys)).results[0].answer
    assert (answers["prep"].configuration, answers["prep"].covered) == ("prep", 240)
    assert (answers["amod"].configuration, answers["amod"].versus["amod"].covered) == ("obj", 240)
    assert answers["amod"].covered < 0.9 * 240


def test_small_targets_share_one_warning(planted):
    study = new_study(planted, {"targets": ["V", "N"]})
    (warning,) = [each for each in summary(study).warnings() if "usable items" in each]
    assert warning.startswith("2 targets have few usable items (V: 240, N: 240), so")


def test_an_unfinished_study_has_a_provisional_answer_that_exports(planted):
    flags = "--corpus", planted[0], "--benchmark", planted[1], "--set=training.dim=8"
    flags += "--target=V", "--max-trials=4", "--workers=1", "--defer-tracking"
    created = command("study", "create", "--name=my verbs", *flags)
    assert "For V, the best so far is" in created.stdout
    assert "The target V has only 240 usable items" in created.stderr
    shown = json.loads(command("study", "show", "my verbs", "--json").stdout)["results"][0]
    assert shown["answer"]["provisional"]
    assert shown["answer"]["versus"].keys() == {"bow", "posit", "deps-all"}
    (line,) = [line for line in created.stdout.splitlines() if "study export" in line]
    exported = command(*shlex.split(line.partition("ctxopt ")[2]))
    assert "provisional" in exported.stderr
    words = len(ctxopt.load("my_verbs").vectors)
    text = shown["answer"]["full_configuration"]
    assert f"holds {words:,} words in 8 dimensions, trained as {text}" in exported.stdout


def test_a_study_without_a_trial_has_no_answer(planted):
    study = new_study(planted, SMALL)
    assert study.result().results[0].answer is None
    with pytest.raises(ctxopt.CtxoptError, match="has no answer for V"):
        study.export("v.bin")


@pytest.mark.parametrize("sign", ["", "-"])
def test_a_development_file_chooses_unless_the_test_file_clearly_refutes_it(planted, sign):
    rows = verb_rows(planted)
    write("dev.tsv", "\n".join(rows[:100]))
    write("test.tsv", "\n".join(f"\t{sign}".join(row.rsplit("\t", 1)) for row in rows[100:]))
    result = finish(new_study((planted[0], "dev.tsv"), LOSING | {"evaluation.test": "test.tsv"}))
    answer = result.results[0].answer
    assert (answer.source == "obj+prep") == (not sign)
    assert answer.chosen_by == ("test file" if sign else "development file")
    assert ("So the test file chose this one" in " ".join(closing_lines(result))) == bool(sign)
    assert "below the baseline" not in {versus.verdict for versus in answer.versus.values()}


def test_a_study_with_its_own_objective_claims_no_coverage(planted):
    write("mine.py", "def score(vectors): return [0.5] * 40")
    study = new_study(planted, SMALL | {"objective": "mine.py:score", "targets": "all"})
    finish(study)
    storage = "--storage=journal.log"
    printed = command("study", "show", "s", storage).stdout
    printed += command("study", "export", "s", "-o", "v.bin", storage).stdout
    assert "0.500" in printed
    assert not re.search("40 of (the )?40", printed)


def test_with_one_number_the_best_score_wins_and_nothing_is_held_out(planted):
    write("mine.py", "def size(vectors): return len(vectors)")
    result = finish(new_study(planted, LOSING | {"objective": "mine.py:size", "targets": "all"}))
    answer = result.results[0].answer
    assert (answer.source, answer.held_out, answer.versus) == ("bow", None, {})
    assert "nothing was held out" in " ".join(closing_lines(result))


def test_an_objectives_own_key_all_is_its_own_score(planted):
    write("mine.py", "def score(vectors): return {'all': [0.25] * 30, 'other': [0.75] * 30}")
    result = finish(new_study(planted, SMALL | {"objective": "mine.py:score", "targets": "all"}))
    assert (result.results[0].held_out, result.results[0].total) == (0.25, 30)


def test_one_number_beside_a_list_of_scores_can_steer(planted):
    write("mine.py", "def score(vectors): return {'all': 0.25, 'each': [0.75] * 30}")
    settings = {"objective": "mine.py:score", "targets": ["all", "each"]}
    one, many = finish(new_study(planted, SMALL | settings)).results
    assert (one.answer.score, one.answer.held_out, many.answer.held_out) == (0.25, None, 0.75)


@pytest.mark.parametrize("count", [1, 4, 6, 14])
def test_a_study_ends_with_at_most_25_lines(planted, count):
    rows = [row.split("\t") for row in planted[1].read_text().splitlines()[2:]]
    lines = [f"{a}\t{b}\tc{n % count}\t{score}" for n, (a, b, _, score) in enumerate(rows)]
    ratings = write("r.tsv", "\n".join(["word1\tword2\tclass\tscore", *lines]))
    settings = {"search.bags": "obj", "evaluation.baselines": "bow", "name": "-x"}
    targets = [f"c{n}" for n in range(count)]
    result = finish(new_study((planted[0], ratings), settings | {"targets": targets}))
    closing = closing_lines(result, ["--storage", "a b.log"])
    assert len(closing) <= 25
    commands = [shlex.split(line) for line in closing if "study export" in line]
    assert len(commands) == min(count, 11)
    assert commands[0][-4:] == ["--storage", "a b.log", "--", "-x"]


def test_where_the_search_loses_on_real_text_the_export_is_as_good_as_bow(public_data):
    corpus = next(public_data.glob("wiki/00*"))
    simlex = public_data / "benchmarks/SimLex-999.txt"
    settings = {"name": "s", "corpus": corpus, "benchmarks": simlex, "targets": ["V", "N"]}
    study = ctxopt.create_study(None, settings | {"sampler": "greedy"}, storage="journal.log")
    bow = ctxopt.evaluate(ctxopt.train(corpus, "bow:2 subsample=pairs").vectors, simlex)
    for result in finish(study).results:
        study.export("v.bin", result.target)
        ours = next(s for s in ctxopt.evaluate("v.bin", simlex) if s.subset == result.target)
        theirs = next(s for s in bow if s.subset == result.target)
        assert ours.score >= theirs.score - 0.03
        assert ours.scored >= 0.9 * theirs.scored
