"""Times whole commands, for the scripts in this folder."""

import subprocess
import sys
import time
from contextlib import suppress
from statistics import median
from tempfile import TemporaryDirectory, TemporaryFile
from typing import NamedTuple

import psutil

CTXOPT = [sys.executable, "-P", "-m", "ctxopt"]


class Timing(NamedTuple):
    seconds: float
    cpu_seconds: float
    private_bytes: int  # the peak over the command and its children, less mapped files
    largest_bytes: int  # the peak of any one of those processes, with its mapped files
    output: str


def timed(*command: object, watch_memory: bool = False) -> Timing:
    before, started, peak, largest = psutil.Process().cpu_times(), time.perf_counter(), 0, 0
    with TemporaryFile() as output:
        process = subprocess.Popen(list(map(str, command)), stdout=output, stderr=subprocess.STDOUT)
        while watch_memory and process.poll() is None:
            with suppress(psutil.Error):
                root = psutil.Process(process.pid)
                family = [p.memory_info() for p in (root, *root.children(recursive=True))]
                peak = max(peak, sum(memory.rss - memory.shared for memory in family))
                largest = max(largest, *(memory.rss for memory in family))
            time.sleep(0.1)
        status = process.wait()
        seconds, after = time.perf_counter() - started, psutil.Process().cpu_times()
        output.seek(0)
        text = output.read().decode(errors="replace")
    if status:
        sys.exit(f"{command} failed:\n{text[-2000:]}")
    return Timing(seconds, sum(after[2:4]) - sum(before[2:4]), peak, largest, text)


def stats_seconds(arguments: list[object]) -> float:
    """Time `ctxopt corpus stats` with an empty cache."""
    with TemporaryDirectory() as cache:
        return timed("env", f"CTXOPT_CACHE={cache}", *CTXOPT, "corpus", "stats", *arguments).seconds


def print_spread(title: str, rounds: list[dict[str, float]]) -> None:
    """Print the median and the range of each figure."""
    print(title)
    for name in rounds[0]:
        values = [figures[name] for figures in rounds]
        spread = f"{median(values):6.2f}  ({min(values):.2f} to {max(values):.2f})"
        print(f"  {name:30} {spread}", flush=True)
