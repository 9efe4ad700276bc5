"""Sets the speed-up of two threads beside the most that these cores can give.

That most is two commands at once, which share nothing and train half the epochs each.
"""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import typer
from timing import CTXOPT, print_spread, timed


def one_round(corpus: str, contexts: str, epochs: int) -> dict[str, float]:
    def seconds(epochs: int, threads: int = 1) -> float:
        flags = f"--contexts={contexts}", f"--epochs={epochs}", f"--threads={threads}"
        with TemporaryDirectory() as folder:
            out = Path(folder, "vectors.bin")
            return timed(*CTXOPT, "train", "--corpus", corpus, *flags, "-o", out).seconds

    alone = seconds(epochs)
    threaded = seconds(epochs, threads=2)
    with ThreadPoolExecutor(2) as pool:
        halves = max(pool.map(seconds, [epochs // 2] * 2))
    return {
        "seconds on one thread": alone,
        "speed-up of two threads": alone / threaded,
        "that of two half commands": alone / halves,
        "threads as a share of that": halves / threaded,
    }


def main(corpus: str, contexts: str = "amod+conj", epochs: int = 30, rounds: int = 9) -> None:
    """The corpus should be in the cache, with its index of bags. `epochs` should be even."""
    print_spread(contexts, [one_round(corpus, contexts, epochs) for _ in range(rounds)])


if __name__ == "__main__":
    typer.run(main)
