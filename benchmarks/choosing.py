"""Shows that a search by few ratings does no harm, and that one by shuffled ratings shows no gain.

Each study gets a sample of the pairs, and time for all its work. Its answer and the default blend
are then scored on the other pairs. The studies share their models through the cache.
"""

import os
from contextlib import chdir
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

import numpy as np
import typer
from halving import write_ratings

import ctxopt
from ctxopt.api.scores import read_benchmarks
from ctxopt.study.results import GAIN_SHOWN, TargetResult


def run_study(name: str, settings: dict[str, object], rows: list) -> TargetResult:
    ratings = write_ratings(Path(f"{name}.tsv"), rows)
    keys = settings | {"name": name, "benchmarks": ratings, "budget": "2h"}
    study = ctxopt.create_study(settings=keys, storage=f"{name}.log")
    return study.run(defer_tracking=True).results[0]


def main(
    corpus: str,
    ratings: str,
    language: str | None = None,
    pairs: int = 100,
    splits: int = 10,
    shuffles: int = 10,
    first_seed: int = 0,
) -> None:
    corpus = os.path.abspath(corpus)
    study_keys = {"corpus": corpus, "reading.language": language}
    (benchmark,) = read_benchmarks(ratings).values()
    rows = list(zip(benchmark.items, benchmark.ratings(), strict=True))

    def score(configuration: str, others: Path) -> float:
        model = ctxopt.train(corpus, configuration, {"reading.language": language})
        return ctxopt.evaluate(model, others)[0].score

    with TemporaryDirectory() as folder, chdir(folder):
        differences, shown = [], 0
        for seed in range(first_seed, first_seed + splits):
            order = np.random.default_rng(seed).permutation(len(rows))
            few = [rows[row] for row in order[:pairs]]
            answer = run_study(f"few-{seed}", study_keys, few).answer
            others = write_ratings(Path("others.tsv"), [rows[row] for row in order[pairs:]])
            default = score("auto", others)
            differences.append(score(answer.full_configuration, others) - default)
            print(f"split {seed}: {default:.3f} {differences[-1]:+.3f} {answer.source}", flush=True)
        print(f"The answer less the default blend, on average: {mean(differences):+.4f}")

        for seed in range(first_seed, first_seed + shuffles):
            random = np.random.default_rng(seed)
            sample = [rows[row] for row in random.permutation(len(rows))[:pairs]]
            items, scores = zip(*sample, strict=True)
            shuffled = list(zip(items, random.permutation(scores), strict=True))
            result = run_study(f"shuffled-{seed}", study_keys, shuffled)
            versus = result.answer.versus["auto"]
            shown += versus.verdict == GAIN_SHOWN
            print(
                f"shuffle {seed}: the search: {result.verdict}. The answer, by "
                f"{result.answer.source}: {versus.gain:+.3f}, {versus.verdict}",
                flush=True,
            )
        print(f"With shuffled ratings, a gain over it was shown {shown} of {shuffles} times.")


if __name__ == "__main__":
    typer.run(main)
