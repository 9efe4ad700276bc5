"""Times `ctxopt corpus stats` with an empty cache, beside the least that reading can cost.

For unpacked files that is a Python loop that only splits each line, and for .bz2 it is bzcat.
Both always run on one core. It needs Linux, to choose the cores.
"""

import bz2
import os
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import typer
from timing import print_spread, stats_seconds, timed

SPLITTING_LOOP = """
import sys
for name in sys.argv[1:]:
    for line in open(name, encoding="utf-8"):
        line.split("\\t")
"""


def one_round(peer: list[str], files: list[Path]) -> dict[str, float]:
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {max(cores)})
    peer_seconds = timed(*peer, *files).seconds
    one_core = stats_seconds(files)
    os.sched_setaffinity(0, cores)
    all_cores = stats_seconds(files)
    return {
        "seconds of the peer": peer_seconds,
        "seconds on one core": one_core,
        "one core / peer": one_core / peer_seconds,
        f"all {len(cores)} cores / peer": all_cores / peer_seconds,
    }


def main(archives: list[Path], rounds: int = 3) -> None:
    """The archives are CoNLL-U files that end in .conllu.bz2."""
    with TemporaryDirectory() as folder:
        unpacked = [Path(folder, f"{number}.conllu") for number in range(len(archives))]
        for archive, path in zip(archives, unpacked, strict=True):
            with bz2.open(archive) as source, path.open("wb") as target:
                shutil.copyfileobj(source, target)
        loop = [sys.executable, "-c", SPLITTING_LOOP]
        figures = [one_round(loop, unpacked) for _ in range(rounds)]
        print_spread("Unpacked, against the splitting loop", figures)
    bzcat = ["sh", "-c", 'bzcat "$@" > /dev/null', "sh"]
    print_spread("From .bz2, against bzcat", [one_round(bzcat, archives) for _ in range(rounds)])


if __name__ == "__main__":
    typer.run(main)
