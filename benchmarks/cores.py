"""Sets the default blend on two cores beside two commands at once, which have a core each."""

import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import typer
from default_blend import train_default
from timing import CTXOPT, print_spread


def one_round(raw: str, language: str) -> dict[str, float]:
    def seconds(*cores: int) -> float:
        program = ["taskset", "-c", ",".join(map(str, cores)), *CTXOPT]
        with TemporaryDirectory() as folder:
            return train_default(program, raw, language, 1, Path(folder, "model")).seconds

    cores = sorted(os.sched_getaffinity(0))[:2]
    together = seconds(*cores)
    with ThreadPoolExecutor(2) as pool:
        apart = max(pool.map(seconds, cores))
    return {
        "seconds on two cores": together,
        "seconds for two at once": apart,
        "two cores' share of that rate": apart / 2 / together,
    }


def main(raw: str, language: str = "en", rounds: int = 3) -> None:
    print_spread(raw, [one_round(raw, language) for _ in range(rounds)])


if __name__ == "__main__":
    typer.run(main)
