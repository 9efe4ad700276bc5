"""Times `auto:search` on more and more documents, and a query beside its two parts' peers.

    python benchmarks/search_speed.py raw/ scifact/ --sizes 10000 100000

Documents are cut from the text files of a folder. The queries are those of a BEIR folder. The peer
of a query is one product of a matrix and a vector in NumPy, and then bm25s.
"""

import argparse
import json
import time
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

from search import DEPTH, bm25s_index, bm25s_tokens
from timing import CTXOPT, timed

import ctxopt

WORDS, QUERIES, ROUNDS = 150, 200, 3


def cut_documents(folder):
    for file in sorted(folder.iterdir()):
        words = file.read_text("utf-8").split()
        for start in range(0, len(words) - WORDS, WORDS):
            yield " ".join(words[start : start + WORDS])


def milliseconds(answer, queries):
    started = time.perf_counter()
    for query in queries:
        answer(query)
    return 1000 * (time.perf_counter() - started) / len(queries)


def measure(texts, queries, scratch):
    corpus, model = scratch / "corpus.txt", scratch / "model"
    corpus.write_text("\n".join(texts), "utf-8")
    command = ["env", f"CTXOPT_CACHE={scratch}/cache", *CTXOPT]
    training = ["--language", "en", "--contexts", "auto:search", "-o", f"{model}/"]
    searching = [*command, "search", model, "--corpus", corpus, queries[0]]
    steps = {
        "train": timed(*command, "train", "--corpus", corpus, *training, watch_memory=True),
        "first search": timed(*searching, watch_memory=True),
        "second search": timed(*searching, watch_memory=True),
    }
    print(f"{len(texts):,} documents")
    for name, step in steps.items():
        print(f"  {name:14} {step.seconds:6.1f} s {step.private_bytes / 1e6:6.0f} MB")

    index, ranker = ctxopt.load(model).index(texts), bm25s_index(texts)
    index.search("a first qeury builds what later ones share")

    def peer(query):
        index.vectors @ index.vectors[0]
        ranker.retrieve(bm25s_tokens([query]), k=DEPTH, show_progress=False)

    for start in range(0, ROUNDS * QUERIES, QUERIES):  # new queries each time
        asked = queries[start : start + QUERIES]
        ours, theirs = milliseconds(index.search, asked), milliseconds(peer, asked)
        print(
            f"  a query {ours:.2f} ms, its peer {theirs:.2f} ms: {ours / theirs:.2f}×", flush=True
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("text", type=Path)
    parser.add_argument("collection", type=Path)
    parser.add_argument("--sizes", nargs="+", type=int, default=[10_000, 100_000])
    arguments = parser.parse_args()
    lines = (arguments.collection / "queries.jsonl").read_text("utf-8").splitlines()
    queries = [json.loads(line)["text"] for line in lines]
    for size in arguments.sizes:
        with TemporaryDirectory() as scratch:
            measure(list(islice(cut_documents(arguments.text), size)), queries, Path(scratch))


if __name__ == "__main__":
    main()
