"""Runs a study on each of some collections in BEIR's layout, and prints its held-out scores.

    python benchmarks/search_studies.py scifact/ nfcorpus/ [--budget 3m] [--shuffle]

With --shuffle, each query gets another one's judgements, so there is nothing to find.
"""

import argparse
import json
import math
import os
import random
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

from search import read_collection
from timing import CTXOPT, timed


def write_shuffled(folder, target):
    _, queries, qrels = read_collection(folder, "test")
    order = random.Random(1).sample(list(queries), len(queries))
    rows = [
        f"{query}\t{document}\t{grade}\n"
        for query, other in zip(order, [*order[1:], order[0]], strict=True)
        for document, grade in qrels[other].items()
    ]
    (target / "qrels").mkdir(parents=True)
    (target / "qrels/test.tsv").write_text("".join(rows))
    (target / "queries.jsonl").write_bytes((folder / "queries.jsonl").read_bytes())
    return target


def run_study(folder, arguments):
    with TemporaryDirectory() as scratch:
        benchmark = (
            write_shuffled(folder, Path(scratch, "shuffled")) if arguments.shuffle else folder
        )
        study = ["env", "-C", scratch, f"CTXOPT_CACHE={scratch}/cache", *CTXOPT, "study"]
        flags = ["--corpus", folder / "corpus.jsonl", "--language", "en", "--benchmark", benchmark]
        timing = timed(*study, "create", "--name", "s", *flags, "--budget", arguments.budget)
        (result,) = json.loads(timed(*study, "show", "s", "--json").output)["results"]
    scores = result["baselines"] | {"search": result["held_out"]}
    scores["answer"] = result["answer"]["held_out"]
    low, high = result["interval"] or (math.nan, math.nan)  # if the default blend had no time
    print(f"{folder.name:10}", *(f"{name} {score:.3f} " for name, score in scores.items()))
    print(f"  {result['verdict']} ({low:+.3f} to {high:+.3f}) in {timing.seconds:.0f} s;", end=" ")
    print(f"the answer against bm25: {result['answer']['versus']['bm25']['verdict']}")
    print(f"  {result['answer']['configuration']}", flush=True)
    return scores


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=os.path.abspath)
    parser.add_argument("--budget", default="3m")
    parser.add_argument("--shuffle", action="store_true")
    arguments = parser.parse_args()
    rows = [run_study(Path(folder), arguments) for folder in arguments.folders]
    print(f"{'mean':10}", *(f"{key} {fmean(row[key] for row in rows):.3f} " for key in rows[0]))


if __name__ == "__main__":
    main()
