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

from ctxopt.api.models import open_model
from ctxopt.api.scores import read_benchmarks
from ctxopt.evaluation.benchmark import Benchmark, Outcomes
from ctxopt.evaluation.comparison import compare_outcomes
from ctxopt.evaluation.split import BenchmarkSplit

PEERS = {
    "gensim": (GENSIM, {}),
    "gensim sg=1": (GENSIM, {"sg": 1}),
    "fastText": (FASTTEXT, {}),
    "hyperhyper": (HYPERHYPER, {}),
}
RAW, CUT, PARSED = "ctxopt on raw text", "the same, cut by PCA", "ctxopt on parsed text"
PEERS_DIM = 100


def default_blend(corpus: str, language: str, cache: Path, *flags: str) -> Command:
    train = ["env", f"CTXOPT_CACHE={cache}", *CTXOPT, "train", "--contexts=auto", "--forms", *flags]
    train += [f"--corpus={os.path.abspath(corpus)}", f"--language={language}"]
    return lambda seed, out: [*train, f"--seed={seed}", "-o", out]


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
        commands[CUT] = default_blend(raw, language, cache, f"--max-dim={PEERS_DIM}")
        if parsed:
            commands[PARSED] = default_blend(parsed, language, cache)

        rows, outcomes = [], {}
        for tool, command in commands.items():
            if tool != CUT:  # which takes the models that were just trained
                shutil.rmtree(cache, ignore_errors=True)
            path, _, cpu_seconds = race.train_once(command, seed=1)
            model = open_model(path, language=language)
            rows.append([tool, "" if tool == CUT else f"{cpu_seconds:,.0f}", f"{model.dim:,}"])
            outcomes[tool] = {name: benchmark.outcomes(model) for name, benchmark in read.items()}

    rows += [["raw text's lead over the best peer", "", ""], ["items that all cover", "", ""]]
    for name, benchmark in read.items():
        column = score_column(name, benchmark, {t: each[name] for t, each in outcomes.items()})
        for row, cell in zip(rows, column, strict=True):
            row.append(cell)
    print_table(raw, ["", "CPU seconds", "dimensions", *read], rows)


if __name__ == "__main__":
    typer.run(main)
