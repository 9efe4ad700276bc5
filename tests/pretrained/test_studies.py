"""Studies with a source: what they choose, and what they say of the source and of the corpus."""

import random
import shutil
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import spearmanr

import ctxopt
from ctxopt import CtxoptError, Vectors
from ctxopt.api.scores import read_benchmarks
from ctxopt.evaluation.retrieval import ndcg
from ctxopt.pretrained import running
from ctxopt.reporting.sentences import answer_lines
from helpers import QUICK, assert_one_run_a_trial, command, finish, new_study, run, snapshot, write

AUTO = {"budget": "1h", "search.models": 4, "training.epochs": 12}


@pytest.fixture(scope="module")
def good(planted):
    return ctxopt.train(planted[0], "obj+prep", QUICK | {"training.seed": 5}).vectors


def said(study):
    return "\n".join(answer_lines(study.result()))


def test_random_vectors_do_no_harm_and_are_said_not_to_help(planted, good):
    noise = np.random.default_rng(0).normal(size=good.matrix.shape)
    Vectors(good.words, np.float32(noise)).save("random.bin")
    without = finish(new_study(planted, AUTO | {"name": "without"})).results[0].answer
    study = new_study(planted, AUTO | {"pretrained": "random.bin"})
    assert finish(study).results[0].answer.held_out > without.held_out - 0.01
    assert "The pretrained model did not help, and is left out" in said(study)
    assert "+0.000 on that" not in said(study)
    assert "Your corpus helped" in said(study)


def test_a_shuffled_corpus_is_said_not_to_help(planted, good):
    words = [line.split("\t")[1] for line in planted[0].read_text().splitlines() if "\t" in line]
    random.Random(0).shuffle(words)
    lines = (" ".join(words[start : start + 9]) for start in range(0, len(words), 9))
    good.save("good.bin")
    keys = AUTO | {"pretrained": "good.bin", "reading.tokenise": False}
    study = new_study((write("shuffled.txt", "\n".join(lines)), planted[1]), keys)
    answer = finish(study).results[0].answer
    assert answer.versus.keys() == {
        "auto",
        "word2vec",
        "corpus-only",
        "pretrained:good.bin",
        "whole:good.bin",
    }
    assert answer.held_out >= answer.versus["pretrained:good.bin"].held_out > 0.8
    assert "Your corpus did not help" in said(study)
    assert "The pretrained model helped" in said(study)
    study.sync()
    assert_one_run_a_trial(study)
    study.report("report.html")
    assert "Your corpus did not help" in Path("report.html").read_text()
    assert "whole:good.bin" not in study.transfer(planted[0], planted[1]).scores


def test_a_download_that_wins_is_said_to_and_is_never_the_answer(planted, transformer):
    from sentence_transformers import SentenceTransformer

    draw, model = random.Random(0), SentenceTransformer(str(transformer))
    words = [f"verb{n}" for n in range(10)] + [
        "".join(draw.choices("abcde", k=3)) for _ in range(90)
    ]
    pairs = sorted({tuple(sorted(draw.sample(words, 2))) for _ in range(200)})
    pairs += [(f"verb{n}", f"noun{n}") for n in range(40)]
    sides = (
        model.encode(list(side), normalize_embeddings=True) for side in zip(*pairs, strict=True)
    )
    ratings = np.einsum("ij,ij->i", *sides) + [draw.gauss(0, 0.002) for _ in pairs]
    rows = (f"{a}\t{b}\t{rating:.6f}" for (a, b), rating in zip(pairs, ratings, strict=True))
    keys = AUTO | {"pretrained": transformer, "targets": "all", "search.models": 2}
    study = new_study((planted[0], write("r.tsv", "\n".join(rows))), keys)
    answer = finish(study).results[0].answer

    (whole,) = [
        trial for trial in snapshot(study).trials if not trial.configuration.can_be_exported
    ]
    assert spearmanr(whole.outcomes["r"][0], ratings).statistic > 0.9
    assert answer.versus["whole:model"].verdict == "below the baseline"
    assert "whole" not in answer.configuration
    assert "The download wins: model, run as it comes, scores 0.9" in said(study)
    with pytest.raises(CtxoptError, match="can only be a study's baseline"):
        study.export("m/", configuration="whole:model")
    assert study.export("m/") == pytest.approx(answer.score)
    assert str(transformer.parent) not in "".join(
        file.read_text("latin-1") for file in Path("m").iterdir()
    )


def test_labelled_texts_are_run_whole(planted, transformer):
    """Their label is their first word, which no sum of words can tell."""
    draw = random.Random(0)
    texts = [
        (n % 2, ["verb1 noun1", "noun1 verb1"][n % 2] + f" adj{draw.randrange(80)} adj{n % 80}")
        for n in range(300)
    ]
    benchmark = {
        "path": write("l.tsv", "".join(f"c{n}\t{text}\n" for n, text in texts)),
        "kind": "labels",
    }
    keys = AUTO | {"pretrained": transformer, "targets": "all", "search.models": 1}
    answer = finish(new_study((planted[0], [benchmark]), keys)).results[0].answer
    assert answer.versus["whole:model"].held_out > 0.9 > 0.8 > answer.held_out


def test_several_workers_and_a_later_study_run_a_source_no_more(planted, transformer, own_cache):
    flags = f"--corpus {planted[0]} --benchmark {planted[1]} --pretrained {transformer} --no-run"
    flags += " --set=search.models=2 --set=training.epochs=1"
    run(f"study create --name=a {flags}")

    def made():
        return {file: file.stat().st_mtime_ns for file in own_cache.glob("source-*/rows.npy")}

    before = made()
    assert before
    assert "Your corpus" in command("study", "run", "a", "--workers=2", "--defer-tracking").stdout
    run(f"study create --name=b {flags}")
    assert made() == before


def test_a_changed_source_is_never_mixed_in(planted, good, own_cache, caplog):
    good.save("v.bin")
    study = new_study(planted, AUTO | {"pretrained": "v.bin", "search.models": 2})
    finish(study, max_trials=2)
    Vectors(good.words, good.matrix[::-1]).save("v.bin")
    answer = finish(study).results[0].answer
    assert "v.bin has changed" in caplog.text
    assert answer.versus["pretrained:v.bin"].held_out > 0.8
    shutil.rmtree(own_cache)
    with pytest.raises(CtxoptError, match=r"v\.bin has changed: its revision was"):
        study.export("m/", configuration="auto")


def test_a_short_budget_gets_fewer_words_and_says_so(planted, transformer, own_cache, monkeypatch):
    monkeypatch.setattr(running, "_PART_STRINGS", 100)
    monkeypatch.setattr("ctxopt.search_space.auto.SOURCES_SHARE", 1e-9)
    monkeypatch.setattr("ctxopt.study.create._WHOLE_SOURCES_SHARE", 1e-9)
    result = finish(new_study(planted, AUTO | {"pretrained": transformer, "search.models": 1}))
    notes = " ".join(result.notes)
    assert "was run on 100 words alone" in notes
    assert "whole:model is skipped: the budget has no time" in notes


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"pretrained": ["a/v.bin", "b/v.bin"]}, "Two sources are named v.bin"),
        ({"pretrained": "a/v.bin", "space": "bags"}, 'pretrained needs space = "auto"'),
        ({"pretrained": "a"}, "no folder of sentence-transformers"),
        ({"evaluation.baselines": "whole:a/v.bin & obj"}, "cannot be blended"),
    ],
)
def test_wrong_sources_are_explained(planted, good, keys, message):
    for folder in "ab":
        good.save(write(f"{folder}/v.bin", ""))
    with pytest.raises(CtxoptError, match=message):
        new_study(planted, keys)


def test_a_transformer_is_run_whole_on_queries_and_documents(transformer, collection):
    from sentence_transformers import SentenceTransformer

    keys = {"name": "s", "corpus": collection / "corpus.jsonl", "benchmarks": collection}
    keys |= {"pretrained": transformer, "search.models": 2, "training.epochs": 2}
    baselines = finish(ctxopt.create_study(None, keys, storage="journal.log")).results[0].baselines

    (benchmark,), whole = (
        read_benchmarks(collection).values(),
        SentenceTransformer(str(transformer)),
    )
    texts = benchmark.queries, list(benchmark.documents.documents())
    cosines = whole.similarity(*map(whole.encode, texts)).numpy()
    rankings = np.array(benchmark.documents.ids)[np.argsort(-cosines)]
    expected = np.mean(list(map(ndcg, rankings, benchmark.grades)))
    assert baselines["whole:model"] == pytest.approx(expected, abs=1e-3)
