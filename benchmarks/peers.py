"""Races ctxopt, at its defaults, against gensim, word2vecf and an earlier release.

Every time is that of a whole command on one thread, from an encoded corpus or a prepared file to
saved vectors. Each program trains three seeds.
"""

import shlex
from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer
from racing import SEEDS, Command, Race, Run, print_runs

from ctxopt.training.settings import Training
from ctxopt.training.trainer import LAST_LR_SHARE

WINDOW_SIZE = 5
BAGS = "amod+conj"


def gensim_options(settings: Training) -> dict[str, float]:
    return {
        "sg": 1,
        "window": WINDOW_SIZE,
        "vector_size": settings.dim,
        "negative": settings.negative,
        "alpha": settings.lr,
        "min_alpha": settings.lr * LAST_LR_SHARE,
        "sample": settings.sample,
        "min_count": settings.min_count,
        "epochs": settings.epochs,
    }


def compare(race: Race, contexts: str, earlier: str | None, peers: dict[str, Command]) -> None:
    """The programs take turns, so that a slow spell of the machine meets them all."""
    releases = {"ctxopt": race.ctxopt(contexts)}
    if earlier:
        releases["earlier"] = race.ctxopt(contexts, shlex.split(earlier))
    runs: dict[str, list[Run]] = defaultdict(list)
    for seed in SEEDS:
        for name, command in releases.items():
            runs[name].append(race.run(command, seed))
        for name, command in peers.items():
            runs[name].append(race.run_once(command, seed))
    print_runs(contexts, runs)


def main(
    corpus: str,
    benchmarks: list[str],
    earlier: Annotated[str | None, typer.Option(help="An earlier release's command.")] = None,
    word2vecf: Annotated[Path | None, typer.Option(help="Its binary, to race bags too.")] = None,
    keep: Annotated[Path | None, typer.Option(help="Keep and reuse peers' runs here.")] = None,
) -> None:
    defaults = Training()
    with TemporaryDirectory() as temporary:
        race = Race(corpus, benchmarks, keep or Path(temporary))
        gensim = race.gensim(gensim_options(defaults))
        compare(race, f"window:size={WINDOW_SIZE}", earlier, {"gensim": gensim})
        if word2vecf:
            compare(race, BAGS, earlier, {"word2vecf": race.word2vecf(word2vecf, BAGS, defaults)})


if __name__ == "__main__":
    typer.run(main)
