"""Sets the plan's estimate of memory beside the peak of a study that starts from an empty cache.

The study trains the default baselines and the set of all bags, for one epoch each.
"""

import os
import re
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

import typer
from timing import CTXOPT

SHORT = ["--sampler=guided", "--set=search.trials=2", "--set=training.epochs=1"]


def estimate_and_peak(corpus: str, benchmark: Path) -> tuple[float, float]:
    """Return both in bytes. The peak is the resident memory of the largest process."""
    command = [*CTXOPT, "study", "create", "--name=s", f"--corpus={os.path.abspath(corpus)}"]
    command += [f"--benchmark={benchmark.absolute()}", *SHORT]
    with TemporaryDirectory() as folder:
        process = subprocess.Popen(
            command,
            cwd=folder,
            env=os.environ | {"CTXOPT_CACHE": f"{folder}/cache"},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
        )
        printed = process.stderr.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(printed)
    number, unit = re.search(r"Memory +([0-9.]+) ([MG])B", printed).groups()
    return float(number) * {"M": 1e6, "G": 1e9}[unit], 1024 * usage.ru_maxrss


def main(benchmark: Path, corpora: list[str]) -> None:
    for corpus in corpora:
        estimate, peak = estimate_and_peak(corpus, benchmark)
        print(
            f"{corpus}: estimate {estimate / 1e6:.0f} MB, peak {peak / 1e6:.0f} MB, "
            f"ratio {estimate / peak:.2f}",
            flush=True,
        )


if __name__ == "__main__":
    typer.run(main)
