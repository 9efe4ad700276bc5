"""Our spaces and scores in a plain Optuna study."""

import re
import shutil
from functools import partial

import numpy as np
import optuna
import pytest
from optuna.trial import FixedTrial, TrialState
from scipy.stats import spearmanr

import ctxopt
from ctxopt.samplers import BeamSearchSampler
from helpers import QUICK, ROOT, finish, new_study, snapshot, write

TEN_LINES, WITH_PRUNING = re.findall(
    r"```python\n(.*?)```", (ROOT / "docs/studies.md").read_text(), re.DOTALL
)[:2]


@pytest.fixture
def files(planted):
    """The start of the planted corpus, which is enough to train on."""
    sentences = planted[0].read_text().split("\n\n")[:2500]
    write("corpus.conllu", "\n\n".join(sentences) + "\n\n")
    shutil.copy(planted[1], "ratings.tsv")


def run_example(code, trials):
    names = {}
    exec(code.replace("n_trials=30", f"n_trials={trials}"), names)
    return names


@pytest.mark.parametrize(("space", "trials"), [("bags", 12), ("windows", 12), ("auto", 3)])
def test_the_manuals_ten_lines_run_tpe_over_each_space(files, space, trials, capsys):
    assert len(list(filter(None, TEN_LINES.splitlines()))) <= 10
    names = run_example(TEN_LINES.replace('"bags"', repr(space)), trials)
    study = names["study"]
    assert len(study.get_trials(states=[TrialState.COMPLETE])) == trials
    assert len({trial.value for trial in study.trials}) > trials / 2

    best = ctxopt.suggest_configuration(study.best_trial, space, corpus="corpus.conllu")
    assert capsys.readouterr().out == f"{study.best_value} {best}\n"
    assert names["scorer"](ctxopt.train("corpus.conllu", best)) == study.best_value


def test_the_manuals_example_adds_a_parameter_and_prunes(files):
    opening = TEN_LINES.partition("def objective")[0]
    # In the planted corpus, a window to the left reaches none of the rated words.
    enqueue = "study.enqueue_trial({'position': 'symmetric'})\n"
    example = WITH_PRUNING.replace("study.optimize", enqueue + "study.optimize")
    pruning = example.replace("MedianPruner()", "ThresholdPruner(1.0, n_warmup_steps=2)")
    (finished,) = run_example(opening + example, 1)["study"].trials
    (pruned,) = run_example(opening + pruning, 1)["study"].trials
    assert finished.params.keys() >= {"lr", "size"}
    assert finished.intermediate_values[5] == finished.value
    assert (pruned.state, list(pruned.intermediate_values)) == (TrialState.PRUNED, [1, 2])


@pytest.mark.parametrize("text", ["obj", "bow:1 model=cbow", "obj subwords=3-4"])
def test_watching_the_epochs_changes_no_vector(planted, text):
    seen = {}
    train = partial(ctxopt.train, planted[0], text, QUICK | {"training.epochs": 3})
    watched, plain = train(after_epoch=seen.__setitem__), train()
    assert np.array_equal(watched.vectors.matrix, plain.vectors.matrix)
    assert np.array_equal(seen[3].matrix, plain.vectors.matrix)
    assert not np.array_equal(seen[1].matrix, seen[2].matrix)
    assert (watched.losses, seen[3].words) == (plain.losses, plain.vectors.words)


def test_our_sampler_and_scorer_give_the_scores_of_our_own_study(planted):
    bags = {"search.bags": ["amod", "obj", "prep"]}
    scorer = ctxopt.Scorer(*planted, target="V")

    def objective(trial):
        configuration = ctxopt.suggest_configuration(trial, "bags", settings=bags)
        return scorer(ctxopt.train(planted[0], configuration, QUICK).vectors)

    sampler = BeamSearchSampler(bags["search.bags"], None, variant="exhaustive")
    study = optuna.create_study(direction="maximize", sampler=sampler)
    study.optimize(objective)
    ours = new_study(planted, bags | {"sampler": "exhaustive", "evaluation.baselines": []})
    finish(ours)
    (target,) = snapshot(ours).definition.targets
    assert {trial.user_attrs["configuration"]: trial.value for trial in study.trials} == {
        trial.configuration.text: pytest.approx(trial.score(target))
        for trial in snapshot(ours).trials
    }


def test_a_missing_word_gets_the_median_and_a_rare_one_is_never_scored():
    corpus = write("c.txt", "a\nb\nc\nd\ne\n" * 10 + "rare\n")
    ratings = write("r.tsv", "a\tb\t1\na\tc\t2\na\td\t4\na\te\t9\na\trare\t5\n")
    scorer = ctxopt.Scorer(corpus, ratings)
    angles = np.float32([0, 1.5, 1, 0.5, 3])
    matrix = np.column_stack([np.cos(angles), np.sin(angles)])
    cosines = [*np.cos([1.5, 1, 0.5]), np.cos(1)]
    assert (scorer.scored, scorer.total) == (4, 5)
    assert scorer(ctxopt.Vectors(["a", "b", "c", "d", "rare"], matrix)) == pytest.approx(
        spearmanr(cosines, [1, 2, 4, 9]).statistic
    )
    assert np.isnan(scorer(ctxopt.Vectors(["other"], matrix[:1])))


def test_pooled_benchmarks_are_averaged(planted):
    groups = write("groups.txt", "verb0 verb1 verb2\nnoun0 noun1 noun2\nadj0 adj1 adj2\n")
    benchmarks = [planted[1], {"path": groups, "kind": "groups"}]
    model = ctxopt.train(planted[0], "obj+prep", QUICK)
    parts = [ctxopt.Scorer(planted[0], benchmark)(model) for benchmark in benchmarks]
    pooled = ctxopt.Scorer(planted[0], benchmarks, target="pooled")
    assert pooled(model) == pytest.approx(np.mean(parts))


def test_an_empty_set_of_bags_is_pruned_and_a_bag_without_pairs_is_left_out(planted):
    with pytest.raises(optuna.TrialPruned):
        ctxopt.suggest_configuration(
            FixedTrial({"obj": False}), "bags", settings={"search.bags": "obj"}
        )
    trial = FixedTrial({"obj": 0.5})
    settings = {"search.bags": ["obj", "nummod"], "search.weights": [0, 0.5]}
    text = ctxopt.suggest_configuration(trial, "bags", corpus=planted[0], settings=settings)
    assert (text, list(trial.params)) == ("obj*0.5", ["obj"])


@pytest.mark.parametrize(
    ("space", "settings", "message"),
    [
        ("bag", {}, "Did you mean 'bags'"),
        ("auto", {}, "needs corpus="),
        ("bags", {"grid.size": [1]}, 'grid needs space = "windows"'),
        ("windows", {"grid.size": [0]}, "size"),
    ],
)
def test_a_wrong_space(space, settings, message):
    with pytest.raises(ctxopt.CtxoptError, match=message):
        ctxopt.suggest_configuration(FixedTrial({}), space, settings=settings)


def test_a_scorer_refuses_an_unknown_target_and_a_benchmark_that_is_not_covered(planted):
    with pytest.raises(ctxopt.CtxoptError, match="Unknown target 'X'"):
        ctxopt.Scorer(*planted, target="X")
    with pytest.raises(ctxopt.CtxoptError, match="None of the 720 items"):
        ctxopt.Scorer(write("c.txt", "a b\n" * 10), planted[1])
