"""Shows how the time and memory of `evaluate --kind groups` grow from 5,000 words to 50,000.

Times are CPU seconds of the whole command, with one thread. Beside them stands the bare product
of every pair of vectors, which an exact rank cannot do without.
"""

import os

os.environ |= {"OPENBLAS_NUM_THREADS": "1", "VECLIB_MAXIMUM_THREADS": "1"}

import time
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import typer
from timing import CTXOPT, timed

from ctxopt import Vectors

SIZES = 5_000, 50_000


def shapes(count: int) -> dict[str, list[np.ndarray]]:
    words, random = np.arange(count), np.random.default_rng(0)
    fours = np.split(words, count // 4)
    return {
        "groups of four": fours,
        "overlapping groups": fours + list(random.integers(count, size=(count // 4, 3))),
        "20 categories": np.split(words, 20),
    }


def product_seconds(matrix: np.ndarray) -> float:
    started = time.process_time()
    blocks = np.array_split(matrix, len(matrix) // 1000)
    for number, block in enumerate(blocks):
        for other in blocks[: number + 1]:
            block @ other.T
    return time.process_time() - started


def main(dims: list[int]) -> None:
    with TemporaryDirectory() as folder, chdir(folder):
        for dim in dims:
            first: dict[str, float] = {}
            for count in SIZES:
                matrix = np.random.default_rng(0).standard_normal((count, dim), np.float32)
                Vectors([f"w{number}" for number in range(count)], matrix).save("v.bin")
                print(f"{count:,} words of {dim}: bare product {product_seconds(matrix):.1f} s")
                for name, groups in shapes(count).items():
                    lines = (", ".join(f"w{number}" for number in group) for group in groups)
                    Path("groups.txt").write_text("\n".join(lines))
                    flags = "--benchmark=groups.txt", "--kind=groups", "--columns=all"
                    run = timed(*CTXOPT, "evaluate", "v.bin", *flags, watch_memory=True)
                    ratio = run.cpu_seconds / first.setdefault(name, run.cpu_seconds)
                    usage = f"{run.cpu_seconds:5.1f} s, {run.largest_bytes / 1e6:4.0f} MB"
                    print(f"  {name:20} {usage}, ratio {ratio:.1f}", flush=True)


if __name__ == "__main__":
    typer.run(main)
