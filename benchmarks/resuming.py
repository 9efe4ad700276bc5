"""Stops budget studies with real signals and runs them again, and times a budget under load."""

import contextlib
import os
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import psutil
import typer
from optuna.trial import TrialState

from ctxopt.study.opening import open_study
from ctxopt.study.storage.connection import storage_url

CTXOPT = [sys.executable, "-P", "-m", "ctxopt"]
STORAGES = {"sqlite": "optuna.db", "journal": "journal.log"}
LOG = Path("log.txt")

app = typer.Typer()


def kill_worker(pid: int) -> None:
    """Kill one worker, if there is one yet, and press Ctrl-C after the run has noticed."""
    for worker in psutil.Process(pid).children()[:1]:
        worker.kill()
    time.sleep(1)
    os.killpg(pid, signal.SIGINT)


def press_twice(pid: int) -> None:
    os.killpg(pid, signal.SIGINT)
    time.sleep(0.05)
    os.killpg(pid, signal.SIGINT)


STOPS = {
    "kill -9 group": lambda pid: os.killpg(pid, signal.SIGKILL),
    "kill -9 parent": lambda pid: os.kill(pid, signal.SIGKILL),
    "kill -9 worker": kill_worker,
    "Ctrl-C": lambda pid: os.killpg(pid, signal.SIGINT),
    "Ctrl-C twice": press_twice,
    "SIGTERM": lambda pid: os.kill(pid, signal.SIGTERM),
}


@contextlib.contextmanager
def launched(*arguments: str) -> Iterator[subprocess.Popen]:
    with (
        LOG.open("ab") as log,
        subprocess.Popen(
            [*CTXOPT, *arguments], stdout=log, stderr=log, start_new_session=True
        ) as process,
    ):
        try:
            yield process
            process.wait()
        finally:
            process.kill()


@contextlib.contextmanager
def workspace() -> Iterator[None]:
    """Work in an empty folder, with a cache that has no models."""
    with TemporaryDirectory() as folder, contextlib.chdir(folder):
        os.environ["CTXOPT_CACHE"] = str(Path(folder, "cache"))
        yield


def creation(corpus: Path, benchmark: Path, language: str, budget: float) -> list[str]:
    data = [f"--corpus={corpus}", f"--benchmark={benchmark}", f"--language={language}"]
    return ["study", "create", *data, f"--budget={budget}"]


def trials(stored) -> dict:
    return {
        (stage, trial.number): trial
        for stage, study in stored.studies.items()
        for trial in study.get_trials(deepcopy=False)
    }


def begun(stored) -> set:
    """Return the trials that have got their configuration, and so have started to train it."""
    return {key for key, trial in trials(stored).items() if "contexts" in trial.user_attrs}


def running(stored) -> set:
    return {key for key, trial in trials(stored).items() if trial.state == TrialState.RUNNING}


def stop_and_rerun(stored, flag: str, stop: str, moment: float) -> str:
    """Stop a run so long after its launch, and rerun it until it trains. Return a table's row."""
    LOG.write_text("")
    spent = stored.snapshot().spent
    with launched("study", "run", "s", flag) as process:
        time.sleep(moment)
        if process.poll() is not None:
            return "the study had finished"
        STOPS[stop](process.pid)
        stopped = time.monotonic()
    exit_seconds, left_running = time.monotonic() - stopped, running(stored)
    charged, before, launch = stored.snapshot().spent - spent, begun(stored), time.monotonic()
    with launched("study", "run", "s", flag) as process:
        while not begun(stored) - before and process.poll() is None:
            time.sleep(0.05)
        waited, stale = time.monotonic() - launch, left_running & running(stored)
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGINT)
    recharged = stored.snapshot().spent - spent - charged
    return (
        f"{exit_seconds:6.1f} {len(left_running):8} {charged:8.1f} |{waited:12.1f} "
        f"{len(stale | running(stored)):8} {recharged:8.1f} "
        f"{LOG.read_text().count('Traceback'):11}"
    )


@app.command()
def signals(
    corpus: Path,
    benchmark: Path,
    language: str = "en",
    moments: Annotated[str, typer.Option(help="Seconds after a run's launch.")] = "0.5,2,5,9",
    budget: float = 900,
) -> None:
    """Stop one study in every way at every moment, rerunning it each time, and then finish it."""
    command = creation(corpus.absolute(), benchmark.absolute(), language, budget)
    print(f"{'':31}{'the stopped run':24} | the rerun, stopped by Ctrl-C once it trains")
    print(f"{'':26} at s exit s  RUNNING  charged | trains at s  RUNNING  charged  tracebacks")
    for name, storage in STORAGES.items():
        with workspace():
            flag = f"--storage={storage}"
            with launched(*command, "--name=s", flag, "--no-run"):
                pass
            stored = open_study(storage_url(storage), "s")
            for moment, stop in product(map(float, moments.split(",")), STOPS):
                row = stop_and_rerun(stored, flag, stop, moment)
                print(f"{name:8} {stop:16} {moment:5.1f} {row}", flush=True)
            stored.write_spent(max(budget - 10, stored.snapshot().spent))
            with launched("study", "run", "s", flag):
                pass
            result = stored.snapshot().result
            print(
                f"{name}, run to its end: finished {result is not None}, RUNNING "
                f"{len(running(stored))}, configurations given up {len(result.failed)}, "
                f"tracebacks {LOG.read_text().count('Traceback')}"
            )


@app.command()
def overrun(
    corpus: Path,
    benchmark: Path,
    language: str = "en",
    budget: float = 30,
    busy: Annotated[str, typer.Option(help="Numbers of busy processes to run beside it.")] = "0,4",
) -> None:
    """Time `study create` from launch to exit, with the corpus cached and MLflow's store new."""
    command = creation(corpus.absolute(), benchmark.absolute(), language, budget)
    for count in map(int, busy.split(",")):
        with workspace(), contextlib.ExitStack() as stack:
            with launched(*command, "--name=warm", "--storage=warm.log", "--no-run", "--budget=1h"):
                pass
            for _ in range(count):
                loop = stack.enter_context(subprocess.Popen([sys.executable, "-c", "while 1: 0"]))
                stack.callback(loop.kill)
            launch = time.monotonic()
            with launched(*command, "--name=s") as process:
                pass
            seconds, log = time.monotonic() - launch, LOG.read_text()
            outcome = log.splitlines()[-1]
            if not process.returncode:
                outcome = f"{len(open_study(storage_url(None), 's').snapshot().trials)} trials"
            print(
                f"{count} busy, load {os.getloadavg()[0]:.1f}: {seconds:.1f} s of {budget:g}, "
                f"{log.count('Traceback')} tracebacks, {outcome}",
                flush=True,
            )


if __name__ == "__main__":
    app()
