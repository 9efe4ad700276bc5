"""Sets the speed-up of two threads beside the most that these cores can give.

That most is two commands at once, which share nothing and train half the epochs each.
"""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import typer
from timing import CTXOPT, print_spread, timed

SPECS = {"window:size=2": 6, "amod+conj": 30}  # and their epochs


def one_round(corpus: str, spec: str, epochs: int) -> dict[str, float]:
    def seconds(epochs: int, threads: int = 1) -> float:
        flags = f"--contexts={spec} --dim=300 --lr=0.025 --epochs={epochs} --threads={threads}"
        with TemporaryDirectory() as folder:
            out = Path(folder, "vectors.bin")
            return timed(*CTXOPT, "train", "--corpus", corpus, *flags.split(), "-o", out).seconds

    threaded, alone = seconds(epochs, threads=2), seconds(epochs)
    with ThreadPoolExecutor(2) as pool:
        halves = max(pool.map(seconds, [epochs // 2] * 2))
    return {
        "seconds on one thread": alone,
        "speed-up of two threads": alone / threaded,
        "that of two half commands": alone / halves,
    }


def main(corpus: str, rounds: int = 5) -> None:
    """The corpus should be in the cache, with its index of bags."""
    for spec, epochs in SPECS.items():
        print_spread(spec, [one_round(corpus, spec, epochs) for _ in range(rounds)])


if __name__ == "__main__":
    typer.run(main)
