"""Retrieval benchmarks: nDCG against pytrec_eval, bad judgements, and studies."""

import json
import random
import shutil
from pathlib import Path

import numpy as np
import pytest
import pytrec_eval

import ctxopt
from ctxopt import CtxoptError
from ctxopt.api.scores import read_benchmarks
from ctxopt.reporting.sentences import answer_lines
from helpers import assert_one_run_a_trial, finish, json_lines, mlflow_runs, snapshot, stored, write

SMALL = {"name": "s", "budget": "1h", "training.dim": 48, "training.epochs": 10}


def new_study(collection, **settings):
    keys = SMALL | {"corpus": collection / "corpus.jsonl", "benchmarks": collection}
    return ctxopt.create_study(None, keys | settings, storage="journal.log")


@pytest.mark.parametrize("contexts", ["bm25", "auto:search", "document dim=4"])
def test_ndcg_equals_pytrec_evals_with_ties_and_grades(contexts):
    draw = random.Random(2)
    words = ["ferry", "mill", "river", "wheat", "lantern", "rope"]
    texts = [" ".join(draw.choices(words, k=draw.randint(0, 3))) for _ in range(60)]  # many equal
    documents = dict(zip(map(str, draw.sample(range(200), 60)), texts, strict=True))
    queries = {f"q{n}": " ".join(draw.sample([*words, "zzz"], 1 + n % 2)) for n in range(30)}
    qrels = {
        query: dict(
            zip(
                draw.sample(list(documents), 25),
                [3, *draw.choices([-1, 0, 1, 2], k=24)],
                strict=True,
            )
        )
        for query in queries
    }
    write("c/corpus.jsonl", json_lines({"_id": k, "text": v} for k, v in documents.items()))
    write("c/queries.jsonl", json_lines({"_id": k, "text": v} for k, v in queries.items()))
    rows = [f"{q}\t{d}\t{grade}" for q in qrels for d, grade in qrels[q].items()]
    write("c/qrels/test.tsv", "\n".join(rows))
    model = ctxopt.train("c/corpus.jsonl", contexts)
    index = model.index(documents)
    run = {query: dict(index.search(text, 100)) for query, text in queries.items()}
    assert any(len(set(hits.values())) < len(hits) - 10 for hits in run.values())
    theirs = pytrec_eval.RelevanceEvaluator(qrels, {"ndcg_cut.10"}).evaluate(run)
    expected = [theirs.get(query, {}).get("ndcg_cut_10", 0) for query in queries]
    np.testing.assert_allclose(read_benchmarks("c")["c"].outcomes(model), expected, atol=1e-6)


def test_a_table_of_queries_and_files(caplog):
    caplog.set_level("INFO")
    write("docs/boats/ferry.txt", "A ferry crosses.")
    write("docs/mill.txt", "A mill grinds.")
    write("docs/blank.txt", " \n")
    log = write("docs/log.csv", "query,file\nferries,boats/ferry.txt\nwheat,mill.txt\n")
    model, benchmark = ctxopt.train("docs/mill.txt", "bm25"), {"path": log, "kind": "retrieval"}
    (score,) = ctxopt.evaluate(model, benchmark, corpus="docs")
    assert (score.score, score.total) == (0.5, 2)
    assert "Empty documents are never found: 1, such as 'blank.txt'" in caplog.text
    with pytest.raises(CtxoptError, match="with --corpus"):
        ctxopt.evaluate(model, benchmark)
    with pytest.raises(CtxoptError, match=r"2 of the 2 .* 'boats/ferry.txt'.* such as 'ferry.txt'"):
        ctxopt.evaluate(model, benchmark, corpus="docs/boats")


def test_a_few_missing_documents_count_as_not_found_and_a_repeated_id_is_refused(
    collection, caplog
):
    caplog.set_level("INFO")
    lines = (collection / "corpus.jsonl").read_text().splitlines(keepends=True)
    model = ctxopt.train(collection / "corpus.jsonl", "bm25")
    ctxopt.evaluate(model, collection, corpus=write("fewer.jsonl", "".join(lines[1:])))
    assert "1 of the 240 documents that answer a query are not in the corpus" in caplog.text
    with pytest.raises(CtxoptError, match="1 and 241 both have the id 'd0-0'"):
        new_study(collection, corpus=write("more.jsonl", "".join(lines + lines[:1])))


def test_a_study_from_its_plan_to_its_model(collection):
    study = new_study(collection, **{"search.models": 6})
    result = finish(study).results[0]
    answer = result.answer
    assert list(result.baselines) == ["auto:search", "bm25", "word2vec"]
    assert answer.versus["bm25"].verdict == "gain shown"
    assert [step.name for step in answer.steps] == ["bm25", "vectors", "search"]
    assert "adding vectors +0." in " ".join(answer_lines(study.result()))

    study.export("m/")
    trial = snapshot(study).trained[
        stored(study).definition.settings.configuration(answer.configuration)
    ]
    outcomes = read_benchmarks(collection)["made"].outcomes(ctxopt.load("m"))
    np.testing.assert_allclose(outcomes, trial.outcomes["made"][0], atol=1e-6)
    assert "| made | held out | bm25 |" in Path("m/README.md").read_text()
    again = ctxopt.train(collection / "corpus.jsonl", answer.full_configuration)
    (compared,) = ctxopt.compare(again, "m", collection)
    assert compared.difference == 0

    assert study.export("bm25/", configuration="bm25") == pytest.approx(result.baselines["bm25"])
    study.report("report.html")
    assert "nDCG@10" in Path("report.html").read_text()
    study.sync()
    assert_one_run_a_trial(study)

    study.export("m/", configuration="auto:search", register="finder")
    (version,) = mlflow_runs("s")[0].search_model_versions("name='finder'")
    recorded = mlflow_runs("s")[0].get_run(version.run_id).data.metrics["score"]
    model = ctxopt.load("m")
    vectors_alone = ctxopt.Embedder(model.analyser, model.rows)
    assert recorded == pytest.approx(ctxopt.evaluate(vectors_alone, collection)[0].score)
    assert recorded != pytest.approx(ctxopt.evaluate(model, collection)[0].score)

    scores = study.transfer(collection / "corpus.jsonl", collection, workers=1).scores
    assert scores["bm25"]["all"] == pytest.approx(result.baselines["bm25"])


def test_shuffled_judgements_show_no_gain(collection):
    shutil.copytree(collection, "shuffled")
    queries = list(map(json.loads, Path("shuffled/queries.jsonl").read_text().splitlines()))
    texts = random.Random(1).sample([query["text"] for query in queries], len(queries))
    shuffled = (query | {"text": text} for query, text in zip(queries, texts, strict=True))
    write("shuffled/queries.jsonl", json_lines(shuffled))
    result = finish(new_study(Path("shuffled"), **{"search.models": 3})).results[0]
    assert result.verdict == "no gain shown"
    assert result.answer.held_out < 0.1


def test_no_query_or_judgement_is_trained_on_and_a_changed_one_is_noticed(collection):
    shutil.copytree(collection, "c")
    shutil.copy("c/queries.jsonl", "c/copy.jsonl")
    write("c/qrels/train.tsv", "q0-0\td0-0\t1\n")
    study = new_study(Path("c"), corpus="c")
    assert [name for name, _ in stored(study).definition.corpus_files] == ["corpus.jsonl"]
    write("c/queries.jsonl", Path("c/queries.jsonl").read_text().replace("b", "c"))
    with pytest.raises(CtxoptError, match=r"benchmark has changed .* queries\.jsonl"):
        finish(study)


def test_an_faq_is_both_corpus_and_benchmark_with_a_test_file(collection):
    documents = list(map(json.loads, (collection / "corpus.jsonl").read_text().splitlines()))
    rows = [f"{d['_id']},{' '.join(d['text'].split()[:3])},{d['text']}" for d in documents]
    write("faq.csv", "\n".join(["id,question,answer", *rows]))
    write("test.csv", "\n".join(["id,question,answer", *rows[:40]]))
    keys = {"corpus": "faq.csv", "benchmarks": {"path": "faq.csv", "kind": "retrieval"}}
    keys |= {"evaluation.test": "test.csv", "search.models": 2}
    with pytest.raises(CtxoptError, match="--text-column"):
        new_study(collection, **keys)
    columns = {"reading.text_column": "answer", "reading.id_column": "id"}
    answer = finish(new_study(collection, **keys, **columns)).results[0].answer
    assert answer.chosen_by == "development file"
    assert answer.held_out > 0.5


def test_a_source_is_run_whole_and_is_a_start(collection):
    ctxopt.train(collection / "corpus.jsonl", "document dim=48").vectors.save("source.bin")
    study = new_study(collection, pretrained="source.bin", **{"search.models": 4})
    result = finish(study).results[0]
    whole = ctxopt.evaluate("source.bin", collection)[0].score
    assert result.baselines["whole:source.bin"] == pytest.approx(whole, abs=1e-3)
    assert "passage:source.bin" in stored(study).definition.baseline_texts["auto:search"][0]
    said = " ".join(answer_lines(study.result()))
    assert "your corpus alone scores" in said
    assert "source.bin, run as it comes" in said
