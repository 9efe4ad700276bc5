"""Times the default blend from raw text to a saved model, beside gensim at its defaults.

Each time is that of a whole command, and ours start from an empty cache. gensim is spared the
tokenising: it trains on one thread on the tokens that ctxopt reads. Scores are the means over the
seeds, on the pairs that all cover.
"""

import os
import shlex
from pathlib import Path
from statistics import mean, median
from tempfile import TemporaryDirectory
from typing import Annotated

import numpy as np
import typer
from racing import Race
from reruns import print_table
from timing import CTXOPT, Timing, timed

from ctxopt.api.models import open_model
from ctxopt.api.scores import read_benchmarks
from ctxopt.evaluation.split import BenchmarkSplit

NOW, EARLIER, GENSIM = "ctxopt", "the earlier release", "gensim"


def train_default(
    program: list[str], corpus: str, language: str, seed: int, out: Path, *flags: str
) -> Timing:
    """Time the default blend from an empty cache. `out` is a word file if it has a suffix."""
    flags += f"--corpus={os.path.abspath(corpus)}", f"--language={language}", f"--seed={seed}"
    with TemporaryDirectory() as cache:
        train = "env", f"CTXOPT_CACHE={cache}", *program, "train", "--contexts=auto", *flags
        return timed(*train, "-o", out if out.suffix else f"{out}/", watch_memory=True)


def common_scores(
    models: dict[str, list[Path]], benchmarks: list[str], language: str
) -> dict[str, dict[str, float]]:
    """Return each tool's mean score by benchmark, on the items that all its rivals cover too."""
    read = read_benchmarks(benchmarks)
    outcomes = {name: {tool: [] for tool in models} for name in read}
    for tool, paths in models.items():
        for path in paths:
            model = open_model(path, language=language)
            for name, benchmark in read.items():
                outcomes[name][tool].append(benchmark.outcomes(model))
    scores: dict[str, dict[str, float]] = {tool: {} for tool in models}
    for name, by_tool in outcomes.items():
        is_common = ~np.isnan(np.vstack([*by_tool.values()])).any(axis=0)
        split = BenchmarkSplit.whole(name, read[name], is_common.tolist())
        for tool, runs in by_tool.items():
            scores[tool][name] = mean(split.subset_scores([each])["all"] for each in runs)
    return scores


def main(
    raw: str,
    benchmarks: list[str],
    language: str = "en",
    seeds: int = 3,
    earlier: Annotated[str | None, typer.Option(help="The command of another release.")] = None,
) -> None:
    with TemporaryDirectory() as temporary:
        folder = Path(temporary)
        gensim = Race(raw, benchmarks, folder, {"reading.language": language}).gensim({})
        runs = {
            GENSIM: lambda seed, out: timed(*gensim(seed, out), watch_memory=True),
            NOW: lambda seed, out: train_default(CTXOPT, raw, language, seed, out),
        }
        if earlier:
            other = shlex.split(earlier)
            runs[EARLIER] = lambda seed, out: train_default(
                other, raw, language, seed, out, "--forms"
            )
        timings, paths = ({tool: [] for tool in runs} for _ in range(2))
        for seed in range(1, seeds + 1):
            for tool, run in runs.items():
                paths[tool].append(folder / f"{tool}-{seed}{'' if tool == NOW else '.bin'}")
                timings[tool].append(run(seed, paths[tool][-1]))
        scores = common_scores(paths, benchmarks, language)

    cpu = {tool: median(each.cpu_seconds for each in timings[tool]) for tool in runs}
    rows = [
        [
            tool,
            f"{cpu[tool]:.0f}",
            f"{cpu[tool] / cpu[GENSIM]:.2f}",
            f"{max(each.largest_bytes for each in timings[tool]) / 1e9:.2f}",
            *(f"{score:.3f}" for score in [*scores[tool].values(), mean(scores[tool].values())]),
        ]
        for tool in runs
    ]
    print_table(raw, ["", "CPU seconds", "of gensim's", "peak GB", *scores[NOW], "mean"], rows)


if __name__ == "__main__":
    typer.run(main)
