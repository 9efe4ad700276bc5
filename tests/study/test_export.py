"""What a study scored is what it exports."""

import json
import random
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

import ctxopt
from ctxopt.api.scores import read_benchmarks
from helpers import finish, snapshot, stored, write

KEYS = {"name": "s", "budget": "1h", "search.models": 2, "reading.language": "en"}
KEYS |= {"training.epochs": 1, "training.dim": 12}
OTHERS = ["bow:2 subwords=3-4", "bow:2 & posit:1 unit=lemma whiten=0.25 max_dim=10"]


@pytest.fixture
def benchmarks(speeches):
    """One of each kind, with capitals, inflections, slips and phrases among its words."""
    draw, text = random.Random(0), min(speeches.iterdir()).read_text()
    words = [word for word, _ in Counter(text.split()).most_common() if word.isalpha()][50:350]
    words += [word[:2] + word[3:] for word in words if len(word) > 7] + ["health care", "qzxqj"]

    def rows(count, width):
        return [draw.sample(words, width) for _ in range(count)]

    files = {
        "similarity": [[*row, f"{draw.random():.2f}"] for row in rows(150, 2)],
        "questions": rows(80, 4),
        "groups": [words[start::60] for start in range(60)],
        "labels": [[f"c{n % 3}", " ".join(row).upper() + "!"] for n, row in enumerate(rows(90, 9))],
    }
    entries = [
        {"path": write(f"{kind}.tsv", "\n".join(map("\t".join, lines))), "kind": kind}
        for kind, lines in files.items()
    ]
    analogies = [" ".join(row) for row in rows(80, 4) if "health care" not in row]
    return [*entries, {"path": write("analogies.txt", "\n".join([": all", *analogies]))}]


@pytest.mark.parametrize("max_dim", [None, 9])
def test_a_folder_has_its_trials_outcomes_and_its_text_trains_it_again(
    speeches, benchmarks, max_dim, tmp_path, monkeypatch
):
    keys = {"corpus": speeches, "benchmarks": benchmarks, "max_dim": max_dim}
    keys["evaluation.baselines"] = OTHERS
    study = ctxopt.create_study(None, KEYS | keys, storage="journal.log")
    answer = finish(study).results[0].answer
    trials = snapshot(study).trials
    if max_dim:
        assert {trial.measurement.dim for trial in trials} == {max_dim}
    chosen = [trial for trial in trials if trial.stage == "baselines"]
    assert len(chosen) >= len(OTHERS)
    chosen.append(next(each for each in trials if each.configuration.text == answer.configuration))

    read = read_benchmarks(benchmarks, language="en")
    reading = {"reading.language": "en", "reading.phrases": ["health care"]}
    for number, trial in enumerate(chosen):
        study.model(configuration=trial.configuration.text).save("m")
        loaded = ctxopt.load("m")
        for split in stored(study).definition.splits:
            outcomes = read[split.name].outcomes_by_fold(loaded, split.folds("all"))
            assert np.allclose(outcomes, trial.outcomes[split.name], atol=1e-5, equal_nan=True)
        (score,) = ctxopt.evaluate("m", benchmarks[0])
        assert score.score == pytest.approx(trial.measurement.scores["similarity"]["all"])
        assert score.covered < score.scored == score.total

        monkeypatch.setenv("CTXOPT_CACHE", str(tmp_path / f"cache-{number}"))
        again = ctxopt.train(speeches, loaded.configuration, reading)
        assert again.vectors.words == loaded.vectors.words
        assert np.array_equal(again.vectors.matrix, loaded.vectors.matrix)
    assert loaded.configuration == answer.full_configuration


def test_a_card_has_the_held_out_scores_and_a_view_has_its_own(speeches, benchmarks):
    keys = {"corpus": speeches, "benchmarks": benchmarks[0]}
    study = ctxopt.create_study(None, KEYS | keys, storage="journal.log")
    answer = finish(study).results[0].answer
    assert study.export("whole/") == pytest.approx(answer.score)
    low, high = answer.interval
    row = f"| held out | **this model** | {answer.held_out:.3f} ({low:.3f} to {high:.3f}) |"
    assert row in Path("whole/README.md").read_text()

    for name, options in {"cut/": {"dim": 5}, "static": {"format": "model2vec"}}.items():
        score = study.export(name, **options)
        assert score == pytest.approx(ctxopt.evaluate(name, benchmarks[0])[0].score)
        assert score != pytest.approx(answer.score, abs=1e-3)
        assert "| held out |" not in Path(name, "README.md").read_text()
    records = [json.loads(file.read_text()) for file in Path("mlruns").rglob("*x5/*.json")]
    assert [(record["dim"], record["held_out"]) for record in records] == [(5, None)]


def test_on_a_test_file_each_view_scores_what_is_printed(speeches, benchmarks):
    labels = benchmarks[3]
    lines = labels["path"].read_text().splitlines()
    write(labels["path"], "\n".join(lines[:50]))
    keys = {"corpus": speeches, "benchmarks": labels}
    keys["evaluation.test"] = str(write("test.tsv", "\n".join(lines[50:])))
    study = ctxopt.create_study(None, KEYS | keys, storage="journal.log")
    answer = finish(study).results[0].answer
    study.export("m/")
    assert ctxopt.evaluate("m", labels, test="test.tsv")[0].score == pytest.approx(answer.held_out)
