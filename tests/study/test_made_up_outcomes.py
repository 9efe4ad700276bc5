"""The choice of an answer, on outcomes that are made up, and so may be as odd as they like."""

import zlib
from types import SimpleNamespace

import numpy as np
import pytest

from ctxopt.study.inputs import Inputs
from ctxopt.study.procedures import HeldOutScorer, one_each
from ctxopt.study.stages import Stages
from helpers import finish, new_study, snapshot, stored, write

ITEMS = 720
SPACES = {
    "auto": {"budget": "1h", "search.models": 3},
    "bags": {"search.bags": ["obj", "amod"], "evaluation.baselines": ["bow", "prep", "pool-all"]},
}


def replace_outcomes(monkeypatch, outcomes_of):
    """Take each configuration's outcomes from a function of its text and the split."""
    scored = SimpleNamespace(text="")
    as_scored = Inputs.scored

    def note_configuration(self, trained):
        scored.text = trained.configuration
        return as_scored(self, trained)

    def outcomes(self, vectors, splits):
        return {splits[0].name: [outcomes_of(scored.text, splits[0]).astype(np.float32)]}

    monkeypatch.setattr(Inputs, "scored", note_configuration)
    monkeypatch.setattr(Inputs, "outcomes", outcomes)


def make_up_outcomes(monkeypatch, seed, ratings):
    """Give each configuration a quality and a share of missing items, whatever it has learnt."""

    def outcomes_of(text, split):
        random = np.random.default_rng([seed, zlib.crc32(text.encode())])
        made_up = random.choice([0, 0.2, 0.25, 1]) * ratings + random.normal(size=ITEMS)
        made_up[random.random(ITEMS) < random.choice([0, 0, 0.3])] = np.nan
        return made_up

    replace_outcomes(monkeypatch, outcomes_of)


def test_a_search_that_only_finds_a_baseline_shows_no_gain(planted, monkeypatch):
    """One fold chooses prep, which is perfect on its development half alone."""
    ratings = np.array([float(row.split()[3]) for row in planted[1].read_text().splitlines()[2:]])

    def outcomes_of(text, split):
        noise = np.random.default_rng(1).normal(size=ITEMS)
        if text.split()[0] == "prep":
            half = np.array(split.halves) == 0
            noise[half] = ratings[half]
        return noise + ratings if text.split()[0] == "obj" else noise

    replace_outcomes(monkeypatch, outcomes_of)
    keys = {"search.bags": ["obj", "amod"], "evaluation.baselines": ["obj", "prep"]}
    keys |= {"training.epochs": 1, "targets": "all"}
    (result,) = finish(new_study(planted, keys)).results
    assert result.fold_winners == result.fold_baselines == ["obj", "obj"]
    assert (result.gain, result.verdict) == (0, "no gain shown")


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("space", SPACES)
def test_no_answer_is_clearly_worse_and_no_verdict_names_an_unscored_baseline(
    planted, monkeypatch, space, seed
):
    lines = planted[1].read_text().splitlines()[2:]
    make_up_outcomes(monkeypatch, seed, np.array([float(line.split()[3]) for line in lines]))
    keys = SPACES[space] | {"training.epochs": 1, "training.dim": 2}
    keys["targets"] = "all" if seed % 2 else "V"
    data = planted
    if seed % 4 == 3:
        data = planted[0], write("dev.tsv", "\n".join(lines[:360]))
        keys["evaluation.test"] = write("test.tsv", "\n".join(lines[360:]))
    study = new_study(data, keys)
    if not finish(study, max_trials=[None, None, 2 + seed // 2][seed % 3]).finished:
        Stages(stored(study)).end_early()

    (result,), now = study.result().results, snapshot(study)
    scored = {name for name, score in result.baselines.items() if score is not None}
    assert set(result.answer.versus) == scored
    assert all(versus.interval[1] >= 0 for versus in result.answer.versus.values())
    assert set(result.fold_baselines) <= scored
    if result.verdict == "gain shown":
        assert all(result.held_out > result.baselines[name] for name in scored)
    if result.verdict and space == "auto":
        assert "auto" in scored
    if result.answer.source != "search" and result.fold_winners:
        baseline = now.trials_of(now.definition.baselines[result.answer.source])
        winners = [search.winner for search in now.searches]
        if len(baseline) == 1:
            scorer = HeldOutScorer(now.definition.targets[0], now.definition.settings.seed)
            lead = scorer.compare(one_each(baseline * len(winners)), one_each(winners))
            assert lead.interval[1] >= 0


def test_shuffled_ratings_show_a_gain_only_by_chance(planted):
    """A 95% interval lies above zero one time in 40, so twice in four is one chance in 280."""
    rows = [line.split("\t") for line in planted[1].read_text().splitlines()[2:]]
    verdicts = []
    for seed in range(4):
        ratings = np.random.default_rng(seed).permutation([row[3] for row in rows])
        lines = ["\t".join([*row[:3], rating]) for row, rating in zip(rows, ratings, strict=True)]
        data = planted[0], write(f"{seed}.tsv", "\n".join(lines))
        keys = SPACES["auto"] | {"training.epochs": 4, "name": f"s{seed}"}
        verdicts.append(finish(new_study(data, keys)).results[0].verdict)
    assert None not in verdicts
    assert verdicts.count("gain shown") <= 1
