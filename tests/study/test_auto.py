import contextlib
import re
import shutil

import numpy as np
import pytest
from gensim.models import KeyedVectors

import ctxopt
from ctxopt import CtxoptError
from ctxopt.reporting.figures import study_figures
from ctxopt.reporting.sentences import answer_lines
from ctxopt.reporting.tables import named_table
from ctxopt.search_space import candidates
from ctxopt.search_space.candidates import PRESETS
from helpers import command, finish, new_study, snapshot, stored, summary, write

# The default blend and word2vec, and the model of forms that shows what lemmas gain.
AUTO = {"budget": "1h", "search.models": 10, "training.epochs": 12, "training.dim": 12}
FEW = AUTO | {"search.models": 4}


@pytest.fixture(scope="module")
def inflected(planted, tmp_path_factory):
    """The planted corpus, in which most verbs have one of three endings."""
    lines = []
    for number, line in enumerate(planted[0].read_text().splitlines()):
        cells = line.split("\t")
        if len(cells) == 10 and cells[3] == "VERB":
            cells[1] += ["", "s", "ed"][number % 7 % 3]
        lines.append("\t".join(cells) + "\n")
    return write(tmp_path_factory.mktemp("inflected") / "c.conllu", "".join(lines)), planted[1]


@pytest.fixture(scope="module")
def finished_folder(inflected, tmp_path_factory):
    folder = tmp_path_factory.mktemp("auto")
    with contextlib.chdir(folder):
        finish(new_study(inflected, AUTO))
    return folder


@pytest.fixture
def study(finished_folder, workspace):
    shutil.copytree(finished_folder, workspace, dirs_exist_ok=True)
    return ctxopt.load_study("s", storage="journal.log")


def answer_of(study):
    return study.result().results[0].answer


def test_the_plan_says_what_the_score_is(inflected, caplog):
    caplog.set_level("INFO", "ctxopt")
    new_study(inflected, FEW)
    assert caplog.text.count("Score      Spearman's rank correlation") == 1


def test_the_answer_beats_word2vec_and_its_steps_add_up(study):
    answer = answer_of(study)
    assert answer.versus["word2vec"].verdict == "gain shown"
    assert set(answer.versus) == {"auto", "word2vec"}
    names = [step.name for step in answer.steps]
    assert names == ["word2vec", "training", "unit", "contexts", "blend", "post-processing"]
    assert answer.steps[-1].held_out == pytest.approx(answer.held_out)
    assert sum(step.gain for step in answer.steps) == pytest.approx(answer.versus["word2vec"].gain)


def test_each_model_is_one_training_and_every_blend_a_trial(study):
    now = snapshot(study)
    assert study.result().trainings == 10
    assert len(now.trials) > 30
    assert len({trial.configuration for trial in now.trials_in("search")}) == len(
        now.trials_in("search")
    )


def test_lemma_and_form_models_are_scored_on_the_same_items(study):
    now = snapshot(study)
    (target,) = now.definition.targets
    assert target.scored_items == target.total_items == 240
    covered = {trial.configuration.text: trial.covered_items(target) for trial in now.trials}
    assert covered[now.definition.space.blends.default.text] == 240 > min(covered.values())


def test_the_result_shows_the_models_the_steps_and_how_to_export(study):
    seen = summary(study)
    shares = [row[-2] for row in named_table(seen, "models").rows]
    assert len(shares) == 10
    assert sum(filter(None, shares)) == pytest.approx(1)
    assert len(study_figures(seen)["steps"].data[0].y) == 7
    text = "\n".join(answer_lines(seen.result))
    assert re.search("Step by step from word2vec, which scores .*: tuned training", text)
    assert answer_of(study).configuration in text
    assert "ctxopt study export s -o s/" in text


@pytest.mark.parametrize(
    ("flags", "has_held_out_score", "expected"),
    [
        ("-o m/", True, "The score to quote is the held-out one"),
        ("-o m/ --dim 3", False, "The study scored the whole model in"),
        ("-o m/ --configuration bow:1", False, "too high if you chose the model by those items."),
    ],
)
def test_an_export_says_how_its_score_stands_to_the_held_out_one(
    study, flags, has_held_out_score, expected
):
    printed = command("study", "export", "s", "--storage=journal.log", *flags.split()).stdout
    assert expected in printed
    own = f"is the held-out one, {answer_of(study).held_out:.3f}"
    assert (own in printed) == has_held_out_score


def test_gensim_opens_an_export_of_forms_with_the_cosines_that_were_scored(study, planted):
    study.export("s.bin", forms=True)
    loaded = KeyedVectors.load_word2vec_format("s.bin", binary=True)
    assert "verb3ed" in loaded
    pairs = [line.split("\t")[:2] for line in planted[1].read_text().splitlines()[2:]]
    trial = summary(study).trial_by_text[answer_of(study).configuration]
    ((scored,),) = trial.outcomes.values()
    cosines = np.array([loaded.similarity(*pair) for pair in pairs])
    is_scored = ~np.isnan(scored)  # the export also has forms that are below the minimum count
    assert is_scored.mean() > 0.9
    assert np.allclose(cosines[is_scored], scored[is_scored], atol=1e-5)


def test_an_export_after_the_cache_is_deleted_is_the_same(study, own_cache, monkeypatch):
    study.export("first.bin")
    shutil.rmtree(own_cache)
    assert study.export("second.bin") == pytest.approx(answer_of(study).score, abs=1e-4)
    first, second = map(ctxopt.Vectors.load, ["first.bin", "second.bin"])
    assert np.array_equal(first.matrix, second.matrix)


def test_a_cut_prints_its_cost(study):
    arguments = ["study", "export", "s", "-o", "s.bin", "--storage", "journal.log"]
    printed = command(*arguments, "--configuration", "auto", "--dim", 2).stdout
    assert re.search(r"the whole model in 60 dimensions, which .* differs by -0\.", printed)
    assert "Its words are lemmas. With --forms" in printed
    assert ctxopt.Vectors.load("s.bin").matrix.shape[1] == 2
    with pytest.raises(CtxoptError, match="60 dimensions, and cannot be cut to 61"):
        study.export("s.bin", configuration="auto", dim=61)


def test_shuffling_a_folds_held_out_ratings_leaves_its_choice_unchanged(inflected):
    plain = new_study(inflected, FEW)
    before = finish(plain).results[0].fold_winners
    held_out = stored(plain).definition.splits[0].folds("V")[0].held_out

    comment, header, *rows = [line.split("\t") for line in inflected[1].read_text().splitlines()]
    # The order that would tempt a leak most: one model's cosines now fit these ratings perfectly.
    ((cosines,),) = snapshot(plain).trials[0].outcomes.values()
    ratings = sorted((rows[item][3] for item in held_out), key=float)
    for item, rating in zip(held_out[np.argsort(cosines[held_out])], ratings, strict=True):
        rows[item][3] = rating
    text = "".join("\t".join(row) + "\n" for row in [comment, header, *rows])
    shuffled = new_study((inflected[0], write("r.tsv", text)), FEW | {"name": "shuffled"})
    after = finish(shuffled).results[0].fold_winners
    assert after[0] == before[0]
    assert after[1] != before[1]  # its development half is what was shuffled


def test_few_items_move_the_choice_less_than_many(study):
    space = stored(study).definition.space
    default = space.blends.default
    single = space.configuration({"bags": 1, "whiten": 0.25})
    assert space.blends.penalty(default, 100) == 0
    # Bags hold 2 of the default's 6 parts, and its whitening is one step less.
    assert space.blends.penalty(single, 100) == pytest.approx((4 / 6 + 0.1) / 10)
    assert space.blends.penalty(single, 10_000) == pytest.approx((4 / 6 + 0.1) / 100)


def test_a_preset_is_near_the_default_however_much_weight_it_moves(study):
    space = stored(study).definition.space
    preset = PRESETS["similar words"][0] | {"whiten": 0.125, "spread": 1}
    assert space.blends.penalty(space.configuration(preset), 100) == pytest.approx(0.15 / 10)
    further = space.configuration(preset | {"spread": 1.5})
    assert space.blends.penalty(further, 100) == pytest.approx((0.15 + 0.1) / 10)


def test_the_search_tries_spreading(study):
    steps = {trial.configuration.post_processing.spread for trial in snapshot(study).trials}
    assert steps >= {None, 0.5, 1}


@pytest.mark.parametrize("has_verbs", [True, False])
def test_verbs_have_a_model_and_a_preset_if_the_corpus_tags_them(planted, has_verbs):
    text = planted[0].read_text()
    corpus = write("c.conllu", text if has_verbs else text.replace("\tVERB\t", "\tX\t"))
    blends = stored(new_study((corpus, planted[1]), {"budget": "1h"})).definition.space.blends
    presets = blends.problem().presets
    assert ("counts-verbs" in blends.models) == has_verbs
    assert len(presets) == 2 + has_verbs
    assert any("counts-verbs" in preset.weights for preset in presets) == has_verbs


def test_an_objective_that_looks_up_a_noun_gets_no_model_of_verbs_alone(planted):
    write("noun.py", "def score(vectors): return float(vectors['noun1'] @ vectors['verb1'])")
    keys = {"objective": "noun.py:score", "targets": "all", "search.models": 7}
    assert finish(new_study(planted, AUTO | keys | {"training.epochs": 1})).trainings == 7


def test_every_model_of_a_preset_is_a_candidate():
    named = {name for weights, _ in PRESETS.values() for name in weights}
    assert named <= {row.name for row in candidates._TABLE}


@pytest.mark.parametrize(
    ("keys", "parsed", "space", "budget"),
    [
        ({}, True, "bags", None),
        ({"budget": "2m"}, True, "auto", 120),
        ({}, False, "auto", 600),
        ({"space": "auto"}, True, "auto", 600),
        ({"budget": 90, "sampler": "greedy"}, True, "bags", 90),
    ],
)
def test_the_space_follows_from_the_budget_and_the_corpus(planted, keys, parsed, space, budget):
    text = write("raw.txt", " ".join(f"verb{n % 80}," for n in range(2000)))
    data = planted if parsed else (text, planted[1])
    settings = stored(new_study(data, keys)).definition.settings
    assert (settings.space, settings.budget) == (space, budget)


def test_auto_keeps_to_the_settings_that_the_user_names(inflected):
    keys = {"space": "auto", "reading.unit": "lemma", "training.dim": 24, "training.min_count": 3}
    definition = stored(new_study(inflected, keys)).definition
    settings = definition.settings
    for name, model in definition.space.blends.models.items():
        assert model.unit(settings) == "lemma"
        if name != "word2vec":
            parameters = model.parameters(settings)
            assert (parameters["dim"], parameters["min_count"]) == (24, 3)


def test_auto_and_a_blend_can_be_baselines_of_another_space(planted):
    keys = {"search.bags": "obj", "evaluation.baselines": ["auto", "obj & prep"]}
    result = finish(new_study(planted, keys | {"training.epochs": 5})).results[0]
    assert result.answer.source == "obj & prep"
    assert result.baselines["auto"] > 0


def source_of_answer(planted, name, scores):
    """Return the answer's source if word2vec, which alone has 100 dimensions, gets these scores."""
    body = f"{scores} if vectors.matrix.shape[1] == 100 else [0.5] * {len(scores)}"
    write(f"{name}.py", f"def score(vectors): return {body}")
    keys = {"name": name, "objective": f"{name}.py:score", "targets": "all", "search.models": 3}
    return finish(new_study(planted, AUTO | keys)).results[0].answer.source


def test_a_lead_that_may_be_chance_does_not_displace_the_default(planted):
    assert source_of_answer(planted, "noisy", [1.0] * 53 + [0.0] * 47) != "word2vec"


def test_a_clear_lead_on_few_items_displaces_the_default(planted):
    assert source_of_answer(planted, "clear", [0.7] * 100) == "word2vec"


def test_without_a_score_for_the_default_blend_the_search_gets_no_verdict(inflected):
    study = new_study(inflected, AUTO)
    finish(study, max_trials=3)
    stored(study).write_spent(3600)
    result = study.run(defer_tracking=True)
    (target,) = result.results
    assert set(target.baselines) == {"word2vec"}
    assert (target.verdict, target.gain, target.fold_baselines) == (None, None, [])
    assert "There is no verdict on the search" in " ".join(answer_lines(result))


def test_an_extractor_is_one_of_the_models_that_auto_tries(planted):
    write("mine.py", "def pairs(sentence): return [(sentence[0].form, sentence[2].form)]")
    keys = {"search.models": 2, "contexts.extractors.second": "mine.py:pairs"}
    study = new_study(planted, AUTO | keys)
    finish(study)
    trained = [trial.configuration.text for trial in snapshot(study).trainings]
    assert any(text.startswith("custom:second") for text in trained)


def test_a_setting_that_no_model_uses_is_named(planted, caplog):
    write("mine.py", "def pairs(sentence): return []")
    ctxopt.train(planted[0], "obj", {"contexts.extractors.mine": "mine.py:pairs"})
    assert "contexts.extractors.mine changes nothing here" in caplog.text
