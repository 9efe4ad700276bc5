"""Measures how old the dashboard is during a live study, and what refreshing it costs.

Each study runs for a while under `ctxopt ui`, and is then killed. A client asks for what an open
History tab asks for, as often. A page's age is the time since the oldest trial that it lacks ended.
Costs are processor time, as a share of the run's wall time on one core.
"""

import contextlib
import json
import multiprocessing
import os
import re
import signal
import socket
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.request import urlopen

import psutil
import typer
from timing import CTXOPT

import ctxopt
from ctxopt.data.planted import write_planted
from ctxopt.study.definition import RESEEDS
from ctxopt.study.opening import open_study
from ctxopt.study.storage import presence
from ctxopt.study.storage.connection import DEFAULT_STORAGE
from ctxopt.tracking.tracker import Tracker

BANNER_SECONDS, DASHBOARD_SECONDS = 2.5, 10  # between requests of banner.js, and of Optuna's page
QUICK = {
    "training.dim": 8,
    "training.epochs": 1,
    "training.negative": 2,
    "space": "windows",
    "grid.size": list(range(1, 101)),
}


def run_and_count(name: str, workers: int, started, refreshing) -> None:
    """Run a study, and add up the processor time of its refreshes."""
    os.setsid()
    refresh = Tracker.refresh

    def counted(*arguments) -> None:
        before = time.thread_time()
        refresh(*arguments)
        refreshing.value += time.thread_time() - before

    Tracker.refresh = counted
    study = ctxopt.load_study(name)
    started.value = time.time()
    study.run(workers=workers)


def seconds_of_a_beat(stored) -> float:
    before = time.process_time()
    for _ in range(10):
        with stored.running("benchmark"):  # which writes twice
            pass
    return (time.process_time() - before) / 20


def get(address: str) -> str:
    with urlopen(address) as response:
        return response.read().decode()


def poll_banner(address: str, is_over) -> list[tuple[float, str]]:
    seen = []
    while not is_over(seen):
        asked = time.time()
        text = get(address)
        seen.append((time.time(), text))
        time.sleep(max(asked + BANNER_SECONDS - time.time(), 0))
    return seen


def poll_figures(address: str, end: float) -> list[tuple[float, int]]:
    """Return when each reply came, and how many trials its figure of times had."""
    seen, known = [], 0
    while time.time() < end:
        reply = json.loads(get(f"{address}?after={known}"))
        plots = {each["id"]: each["graph_object"] for each in reply["plotly_graph_objects"]}
        traces = json.loads(plots["ctxopt-time"])["data"][:2] if "ctxopt-time" in plots else []
        seen.append((time.time(), sum(len(trace["x"]) for trace in traces)))
        states = [trial["state"] for trial in reply["trials"]]
        known += [*states, "Running"].index("Running")
        if "Complete" in states:
            get(f"{address}/param_importances")
        time.sleep(DASHBOARD_SECONDS)
    return seen


def greatest_age(seen: list[tuple[float, int]], ends: list[datetime]) -> float:
    """Return the greatest age that a page reached before the next reply replaced it."""
    times = sorted(end.timestamp() for end in ends)
    pairs = pairwise(seen)
    return max([0, *(until - times[n] for (_, n), (until, _) in pairs if n < len(times))])


def measure(name: str, home: str, ui: psutil.Process, seconds: float, workers: int) -> None:
    stored = open_study(DEFAULT_STORAGE, name)
    banner = f"{home}/ctxopt/banner/{stored.study_id}"
    get(banner)
    context = multiprocessing.get_context("spawn")
    started, refreshing = context.Value("d", lock=False), context.Value("d", lock=False)
    run = context.Process(target=run_and_count, args=(name, workers, started, refreshing))
    run.start()
    while not started.value and run.is_alive():
        time.sleep(0.05)
    ui_before, end = sum(ui.cpu_times()[:2]), started.value + seconds
    with ThreadPoolExecutor() as pool:
        try:
            drawn = pool.submit(poll_figures, f"{home}/api/studies/{stored.study_id}", end)
            live = poll_banner(banner, lambda _: time.time() > end)
            ui_seconds = sum(ui.cpu_times()[:2]) - ui_before
            if not run.is_alive():
                raise SystemExit(f"{name} ended too early. Give fewer --seconds.")
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(run.pid, signal.SIGKILL)
        killed = time.time()
        after = poll_banner(banner, lambda seen: seen and "is paused" in seen[-1][1])

    snapshot, elapsed = stored.snapshot(), killed - started.value
    running = [moment for moment, text in live if "is running" in text]
    wrong = sum("is running" not in text for moment, text in live if moment > running[0])
    counted = [(moment, int(re.search(r'data-trials="(\d+)', text)[1])) for moment, text in live]
    in_figure = [
        trial.ended
        for trial in snapshot.trials
        if trial.stage != RESEEDS
        and not trial.measurement.copy_of
        and trial.score(stored.definition.targets[0]) is not None
    ]
    own_seconds = refreshing.value + seconds_of_a_beat(stored) * elapsed / presence.BEAT_SECONDS
    print(
        f"{name}: {len(snapshot.trials)} trials in {elapsed:.0f} s\n"
        f"  running after {running[0] - started.value:.1f} s, then {wrong} replies that deny it; "
        f"paused {after[-1][0] - killed:.1f} s after the kill\n"
        f"  greatest age: the answer "
        f"{greatest_age(counted, [trial.ended for trial in snapshot.trials]):.1f} s, "
        f"the figures {greatest_age(drawn.result(), in_figure):.1f} s\n"
        f"  cost: {own_seconds / elapsed:.1%} in the study, {ui_seconds / elapsed:.1%} in the ui",
        flush=True,
    )


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def main(corpus: Path, benchmark: Path, seconds: float = 55, workers: int = 1) -> None:
    """Measure a study of bags on a treebank and SimLex-999, and one of many quick trials."""
    real = {"corpus": corpus.absolute(), "benchmarks": benchmark.absolute()}
    with TemporaryDirectory() as folder, contextlib.chdir(folder):
        generated = dict(zip(real, write_planted(Path("data"), sentences=5000), strict=True))
        studies = {"treebank": real, "quick": generated | QUICK}
        for name, keys in studies.items():
            ctxopt.create_study(None, keys | {"name": name, "targets": ["A", "V", "N"]})
        port = free_port()
        command = [*CTXOPT, "ui", f"--port={port}", f"--mlflow-port={free_port()}"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as ui:
            try:
                next(line for line in ui.stdout if "Ctrl-C" in line)
                for name in studies:
                    home = f"http://127.0.0.1:{port}"
                    measure(name, home, psutil.Process(ui.pid), seconds, workers)
            finally:
                ui.send_signal(signal.SIGINT)


if __name__ == "__main__":
    typer.run(main)
