"""Shows each kernel's speed as a share of BLAS's on one core, and how soon Ctrl-C stops it."""

import os
import signal
import threading
import time
from contextlib import suppress
from typing import Any
from unittest.mock import patch

import numpy as np
import typer
from threadpoolctl import threadpool_limits
from timing import print_spread

from ctxopt.api.training import model_factory, parse_base_settings
from ctxopt.contexts.kinds import parse_context
from ctxopt.contexts.stream import Stream
from ctxopt.training import _sgns
from ctxopt.training.settings import Training
from ctxopt.training.trainer import train


class TimedDescent(_sgns.Descent):
    cpu_seconds = 0.0
    couples = 0  # of vectors, each scored once and moved twice

    def learn(self, inputs: Any, outputs: Any, *rest: Any) -> tuple[float, int]:
        started = time.thread_time()
        result = super().learn(inputs, outputs, *rest)
        TimedDescent.cpu_seconds += time.thread_time() - started
        TimedDescent.couples += len(outputs[0]) + len(inputs[0]) * Training().negative
        return result


def blas_flops() -> float:
    """Return the speed of one large matrix product on one core, which is near the FMA peak."""
    matrix = np.ones((2048, 2048), np.float32)
    with threadpool_limits(1):
        started = time.thread_time()
        matrix @ matrix
        return 2 * len(matrix) ** 3 / (time.thread_time() - started)


def stopping_seconds(stream: Stream) -> float:
    delay, started = 0.5, time.perf_counter()
    threading.Timer(delay, signal.pthread_kill, [threading.get_ident(), signal.SIGINT]).start()
    with suppress(KeyboardInterrupt):
        train(stream, Training(epochs=1000, threads=2))
    return time.perf_counter() - started - delay


def one_round(stream: Stream, dim: int) -> dict[str, float]:
    TimedDescent.cpu_seconds, TimedDescent.couples = 0.0, 0
    started = time.process_time()
    with patch.object(_sgns, "Descent", TimedDescent):
        train(stream, Training(dim=dim, epochs=1))
    cpu_seconds = time.process_time() - started
    flops = 6 * dim * TimedDescent.couples / TimedDescent.cpu_seconds
    return {
        "share outside the steps": 1 - TimedDescent.cpu_seconds / cpu_seconds,
        "GFLOP/s in the steps": flops / 1e9,
        "as a share of BLAS's": flops / blas_flops(),
    }


def main(corpus: str, contexts: str = "window:size=5", rounds: int = 3) -> None:
    """Trains one epoch at the defaults, and at 300 dimensions. Times are CPU seconds."""
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
    source = model_factory(corpus, parse_base_settings(None)).source()
    stream = parse_context(contexts).open(source)
    print(f"Ctrl-C stops a training in {stopping_seconds(stream):.3f} s")
    for kernel in _sgns.KERNELS:
        os.environ["CTXOPT_KERNEL"] = kernel
        for dim in (Training().dim, 300):
            print_spread(f"{kernel}, dim={dim}", [one_round(stream, dim) for _ in range(rounds)])


if __name__ == "__main__":
    typer.run(main)
