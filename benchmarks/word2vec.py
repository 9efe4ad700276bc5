"""Sets the word2vec baselines beside what they stand for: gensim's defaults, and `sg=1`."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer
from racing import SEEDS, Race, print_runs

GENSIM_OPTIONS: dict[str, dict[str, float]] = {"word2vec": {}, "word2vec-sg": {"sg": 1}}


def main(
    corpus: str,
    benchmarks: list[str],
    keep: Annotated[Path | None, typer.Option(help="Keep and reuse gensim's runs here.")] = None,
) -> None:
    with TemporaryDirectory() as temporary:
        race = Race(corpus, benchmarks, keep or Path(temporary))
        for configuration, options in GENSIM_OPTIONS.items():
            ours, gensim = race.ctxopt(configuration), race.gensim(options)
            runs = {
                "ctxopt": [race.run(ours, seed) for seed in SEEDS],
                "gensim": [race.run_once(gensim, seed) for seed in SEEDS],
            }
            print_runs(configuration, runs)


if __name__ == "__main__":
    typer.run(main)
