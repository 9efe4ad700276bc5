"""Shows where a training's time goes, and how soon Ctrl-C stops it."""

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
from ctxopt.contexts.source import ContextSource
from ctxopt.training import _sgns
from ctxopt.training.settings import Training
from ctxopt.training.trainer import train

SPECS = {"appos": 5, "amod+conj": 5, "window:size=2": 1, "window:size=5": 1}  # and their epochs


class TimedDescent(_sgns.Descent):
    seconds = 0.0
    couples = 0  # of vectors, each scored and moved

    def learn(self, inputs: Any, outputs: Any, *rest: Any) -> tuple[float, int]:
        started = time.perf_counter()
        result = super().learn(inputs, outputs, *rest)
        TimedDescent.seconds += time.perf_counter() - started
        TimedDescent.couples += len(outputs[0]) + len(inputs[0]) * Training().negative
        return result


def trial_seconds(source: ContextSource, spec: str, settings: Training) -> float:
    started = time.perf_counter()
    train(parse_context(spec).open(source), settings)
    return time.perf_counter() - started


def blas_flops() -> float:
    """Return the speed of one large matrix product on one core, which is near the FMA peak."""
    matrix, started = np.ones((2048, 2048), np.float32), time.perf_counter()
    with threadpool_limits(1):
        matrix @ matrix
    return 2 * len(matrix) ** 3 / (time.perf_counter() - started)


def stopping_seconds(source: ContextSource, spec: str, settings: Training) -> float:
    delay, started = 0.5, time.perf_counter()
    threading.Timer(delay, signal.pthread_kill, [threading.get_ident(), signal.SIGINT]).start()
    with suppress(KeyboardInterrupt):
        trial_seconds(source, spec, settings.model_copy(update={"epochs": 10**6, "threads": 2}))
    return time.perf_counter() - started - delay


def one_round(source: ContextSource, spec: str, settings: Training) -> dict[str, float]:
    TimedDescent.seconds, TimedDescent.couples = 0.0, 0
    with patch.object(_sgns, "Descent", TimedDescent):
        alone = trial_seconds(source, spec, settings)
    flops = 6 * settings.dim * TimedDescent.couples / TimedDescent.seconds
    return {
        "seconds on one thread": alone,
        "share outside the steps": 1 - TimedDescent.seconds / alone,
        "GFLOP/s in the steps": flops / 1e9,
        "as a share of BLAS's": flops / blas_flops(),
        "seconds to stop at Ctrl-C": stopping_seconds(source, spec, settings),
    }


def main(corpus: str, dim: int = 300, lr: float = 0.025, rounds: int = 5) -> None:
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
    source = model_factory(corpus, parse_base_settings(None)).base_source()
    parse_context("amod").size(source)  # builds the index before any timing
    for spec, epochs in SPECS.items():
        settings = Training(dim=dim, lr=lr, epochs=epochs)
        print_spread(spec, [one_round(source, spec, settings) for _ in range(rounds)])


if __name__ == "__main__":
    typer.run(main)
