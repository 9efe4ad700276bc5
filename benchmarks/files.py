"""Shows that time grows no faster than the number of a corpus's files, each of 60 words."""

from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import typer
from timing import CTXOPT, stats_seconds, timed

WORDS = [f"w{number}" for number in range(2000)]


def main(counts: list[int]) -> None:
    random, before = np.random.default_rng(0), {}
    with TemporaryDirectory() as folder, chdir(folder):
        Path("ratings.tsv").write_text("".join(f"w{n}\tw{n + 1}\t{n}\n" for n in range(100)))
        for count in counts:
            texts = Path(f"texts-{count}")
            texts.mkdir()
            for number, ids in enumerate(random.integers(len(WORDS), size=(count, 60)).tolist()):
                (texts / f"{number}.txt").write_text(" ".join(WORDS[word] for word in ids))
            create = "study", "create", f"--name={count}", f"--corpus={texts}", "--space=windows"
            flags = "--benchmark=ratings.tsv", "--set=training.epochs=1", "--max-trials=1"
            study = timed("env", f"CTXOPT_CACHE={folder}/cache", *CTXOPT, *create, *flags)
            seconds = {
                "corpus stats": stats_seconds([texts]),
                "a study's first trial": study.seconds,
            }
            for name, taken in seconds.items():
                ratio = f", {taken / before[name]:.1f} times the last" if before else ""
                print(f"{count:7,} files, {name}: {taken:.1f} s{ratio}", flush=True)
            before = seconds


if __name__ == "__main__":
    typer.run(main)
