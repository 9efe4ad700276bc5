"""nDCG@10 of `auto:search` beside bm25s, on collections in BEIR's layout. pytrec_eval scores all.

    python benchmarks/search.py scifact/ nfcorpus/ [--split dev] [--half] [--pretrained SOURCE]

`search` is `Embedder.index`, and `encode` is the cosine of whole documents, as a vector database
has it. With --half, the model is trained on every other document. With --pretrained, the source
is also run whole.
"""

import argparse
import json
import tempfile
import time
from pathlib import Path
from statistics import fmean

import bm25s
import numpy as np
import pytrec_eval
import Stemmer

import ctxopt

DEPTH = 10


def read_collection(folder, split):
    """Return the documents by id, the judged queries by id, and their judgements."""
    records = map(json.loads, (folder / "corpus.jsonl").read_text("utf-8").splitlines())
    documents = {each["_id"]: f"{each.get('title', '')}\n{each['text']}" for each in records}
    files = [folder / "qrels" / f"{name}.tsv" for name in split.split(",")]
    qrels = {}
    for line in next(file for file in files if file.exists()).read_text().splitlines()[1:]:
        query, document, grade = line.split("\t")
        qrels.setdefault(query, {})[document] = int(grade)
    records = map(json.loads, (folder / "queries.jsonl").read_text("utf-8").splitlines())
    return documents, {r["_id"]: r["text"] for r in records if r["_id"] in qrels}, qrels


def ndcg(queries, hits, qrels):
    run = {query: dict(found) for query, found in zip(queries, hits, strict=True)}
    scores = pytrec_eval.RelevanceEvaluator(qrels, {"ndcg_cut.10"}).evaluate(run)
    return fmean(scores.get(query, {}).get("ndcg_cut_10", 0) for query in queries)


def bm25s_tokens(texts):
    stemmer = Stemmer.Stemmer("english")
    return bm25s.tokenize(list(texts), stopwords="en", stemmer=stemmer, show_progress=False)


def bm25s_index(texts):
    ranker = bm25s.BM25()
    ranker.index(bm25s_tokens(texts), show_progress=False)
    return ranker


def bm25s_hits(documents, queries):
    ranker, ids = bm25s_index(documents.values()), list(documents)
    found = ranker.retrieve(bm25s_tokens(queries.values()), k=DEPTH, show_progress=False)
    return [
        [(ids[place], float(score)) for place, score in zip(*each, strict=True)]
        for each in zip(*found, strict=True)
    ]


def cosine_hits(ids, of_documents, of_queries):
    cosines = of_queries @ of_documents.T
    return [[(ids[n], float(row[n])) for n in np.argsort(-row)[:DEPTH]] for row in cosines]


def measure(folder, arguments):
    documents, queries, qrels = read_collection(folder, arguments.split)
    texts, asked = list(documents.values()), list(queries.values())
    settings = {"reading.language": "en", "pretrained": arguments.pretrained or []}
    with tempfile.TemporaryDirectory() as scratch:
        corpus = folder / "corpus.jsonl"
        if arguments.half:
            lines = corpus.read_bytes().splitlines(keepends=True)
            corpus = Path(scratch, "corpus.jsonl")
            corpus.write_bytes(b"".join(lines[::2]))
        started = time.perf_counter()
        model = ctxopt.train(corpus, arguments.contexts, settings)
        seconds = time.perf_counter() - started
    hits = {"bm25s": bm25s_hits(documents, queries), "search": model.index(documents).search(asked)}
    if model.dim:
        hits["encode"] = cosine_hits(list(documents), model.encode(texts), model.encode(asked))
    times = {"training s": seconds}
    if arguments.pretrained and not arguments.no_whole:
        from sentence_transformers import SentenceTransformer

        whole = SentenceTransformer(arguments.pretrained, device="cpu")
        started = time.perf_counter()
        vectors = whole.encode_document(texts, normalize_embeddings=True)
        times["whole s"] = time.perf_counter() - started
        hits["whole"] = cosine_hits(list(documents), vectors, whole.encode_query(asked))
    return {name: ndcg(queries, found, qrels) for name, found in hits.items()} | times


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--split", default="test", help="or the first there is of, say, dev,train")
    parser.add_argument("--contexts", default="auto:search")
    parser.add_argument("--half", action="store_true")
    parser.add_argument("--pretrained")
    parser.add_argument("--no-whole", action="store_true")
    arguments = parser.parse_args()
    rows = []
    for folder in arguments.folders:
        rows.append(measure(folder, arguments))
        print(f"{folder.name:10}", *(f"{k} {v:.3f} " for k, v in rows[-1].items()), flush=True)
    print(f"{'mean':10}", *(f"{key} {fmean(row[key] for row in rows):.3f} " for key in rows[0]))


if __name__ == "__main__":
    main()
