"""Sets the default blend of `auto` beside gensim, fastText and hyperhyper, each at its defaults.

No benchmark steers anything here. The peers train on the tokens that ctxopt reads from the raw
text. Times are CPU seconds of a whole command, and ctxopt's start from an empty cache.
"""

import os
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import numpy as np
import typer
from racing import FASTTEXT, GENSIM, HYPERHYPER, Command, Race
from reruns import print_table, signs
from timing import CTXOPT

import ctxopt
from ctxopt.api.scores import read_benchmarks
from ctxopt.embedder.lookup import WordLookup
from ctxopt.embedder.postprocess import reduce_dimensions
from ctxopt.evaluation.benchmark import Benchmark, Outcomes
from ctxopt.evaluation.comparison import compare_outcomes
from ctxopt.evaluation.split import BenchmarkSplit

PEERS = {
    "gensim": (GENSIM, {}),
    "gensim sg=1": (GENSIM, {"sg": 1}),
    "fastText": (FASTTEXT, {}),
    "hyperhyper": (HYPERHYPER, {}),
}
RAW, PARSED = "ctxopt on raw text", "ctxopt on parsed text"
PEERS_DIM = 100


def default_blend(corpus: str, language: str, cache: Path) -> Command:
    train = ["env", f"CTXOPT_CACHE={cache}", *CTXOPT, "train", "--contexts=auto", "--forms"]
    train += [f"--corpus={os.path.abspath(corpus)}", f"--language={language}"]
    return lambda seed, out: [*train, f"--seed={seed}", "-o", out]


def outcomes_of(vectors: ctxopt.Vectors, benchmarks: dict[str, Benchmark]) -> dict[str, Outcomes]:
    lookup = WordLookup(vectors.words)
    return {name: benchmark.outcomes(vectors, lookup) for name, benchmark in benchmarks.items()}


def score_column(name: str, benchmark: Benchmark, outcomes: dict[str, Outcomes]) -> list[str]:
    """Return each tool's score on the items that all cover, our lead, and the number of items."""
    is_common = ~np.isnan(list(outcomes.values())).any(axis=0)
    split = BenchmarkSplit.whole(name, benchmark, is_common.tolist())
    scores = {tool: split.subset_scores([each])["all"] for tool, each in outcomes.items()}
    best_peer = max(PEERS.keys() & scores.keys(), key=scores.get)
    ours, theirs = (np.where(is_common, outcomes[tool], np.nan) for tool in (RAW, best_peer))
    lead = compare_outcomes(name, benchmark, ours, theirs)[0]
    low, high = lead.interval
    figures = [f"{score:.3f}" for score in scores.values()]
    figures.append(f"{lead.difference:+.3f} ±{(high - low) / 2:.2f}")
    return [*map(signs, figures), f"{lead.items:,}"]


def main(
    raw: str,
    benchmarks: list[str],
    language: str = "en",
    parsed: Annotated[str | None, typer.Option(help="The same text, parsed.")] = None,
    peers: str = ",".join(PEERS),
    keep: Annotated[Path | None, typer.Option(help="Keep and reuse the runs here.")] = None,
) -> None:
    read = read_benchmarks(benchmarks)
    with TemporaryDirectory() as temporary:
        folder = (keep or Path(temporary)).absolute()
        race = Race(raw, benchmarks, folder, {"reading.language": language})
        cache = folder / "cache"
        commands = {name: race.peer(*PEERS[name]) for name in peers.split(",")}
        commands[RAW] = default_blend(raw, language, cache)
        if parsed:
            commands[PARSED] = default_blend(parsed, language, cache)

        rows, outcomes = [], {}
        for tool, command in commands.items():
            shutil.rmtree(cache, ignore_errors=True)
            path, _, cpu_seconds = race.train_once(command, seed=1)
            vectors = ctxopt.Vectors.load(path)
            rows.append([tool, f"{cpu_seconds:,.0f}", f"{vectors.matrix.shape[1]:,}"])
            outcomes[tool] = outcomes_of(vectors, read)
            if tool == RAW:
                rows.append(["the same, cut by PCA", "", str(PEERS_DIM)])
                outcomes["cut"] = outcomes_of(reduce_dimensions(vectors, PEERS_DIM), read)

    rows += [["raw text's lead over the best peer", "", ""], ["items that all cover", "", ""]]
    for name, benchmark in read.items():
        column = score_column(name, benchmark, {t: each[name] for t, each in outcomes.items()})
        for row, cell in zip(rows, column, strict=True):
            row.append(cell)
    print_table(raw, ["", "CPU seconds", "dimensions", *read], rows)


if __name__ == "__main__":
    typer.run(main)
