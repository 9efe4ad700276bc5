"""The dashboard and MLflow, in a headless browser."""

import json
import os
import re
import signal
import socket
import subprocess
from contextlib import ExitStack, contextmanager
from pathlib import Path
from urllib.parse import quote

import psutil
import pytest
from playwright.sync_api import expect

import ctxopt
from ctxopt.tracking.mlflow_store import DEFAULT_TRACKING, open_client
from ctxopt.tracking.servers import mlflow_server
from helpers import COMMAND, SMALL, command, finish, free_port, new_study, stored, ui, wait_until

GRID = {"size": [1, 2, 3], "weighting": "linear", "cross": "no", "stop": "keep"}
# Each space's settings, and the title of a figure of its own.
SPACES = {
    "bags": (SMALL, "Each bag alone"),
    "windows": ({"space": "windows", "grid": GRID}, "The effect of each parameter"),
    "auto": ({"budget": "1h", "search.models": 3}, "Where the gain came from"),
}


def visit(page, address):
    page.goto("about:blank")  # MLflow's page of runs would write its filters over the address
    page.goto(address)


@contextmanager
def held_in_a_trial(study, flags):
    """Run a study, and hold its worker inside a trial after one has ended. Then press Ctrl-C."""
    watched = stored(study)
    before = len(watched.snapshot().trials)
    arguments = ["study", "run", study.name, "--workers=1", *flags]
    with subprocess.Popen([*COMMAND, *arguments], start_new_session=True) as run:
        try:
            wait_until(lambda: len(watched.snapshot().trials) > before)
            (worker,) = psutil.Process(run.pid).children()

            def is_held():
                worker.suspend()
                # It has a fourth thread only while it trains, and then holds no storage's lock.
                if worker.num_threads() > 3 and watched.snapshot().running_trials:
                    return True
                worker.resume()
                return False

            wait_until(is_held)
            yield
        finally:
            os.killpg(run.pid, signal.SIGINT)
            os.killpg(run.pid, signal.SIGCONT)


@pytest.mark.parametrize(
    ("space", "on_servers"), [*((space, False) for space in SPACES), ("bags", True)]
)
def test_every_page_follows_a_study_that_runs_pauses_and_finishes(
    planted, page, request, own_cache, space, on_servers
):
    keys, figure = SPACES[space]
    banner = page.locator("#ctxopt-banner")
    with ExitStack() as stack:
        storage, uri = "journal.log", DEFAULT_TRACKING
        if on_servers:
            storage = request.getfixturevalue("new_postgres_database")
            Path("server").mkdir()
            store = f"sqlite:///{Path('server/mlflow.db').absolute()}"
            uri = stack.enter_context(mlflow_server(store, free_port()))
        flags = [f"--storage={storage}", f"--tracking-uri={uri}"]
        new_study(planted, keys | {"training.epochs": 30}, storage)
        study = ctxopt.load_study("s", storage=storage, tracking_uri=uri)
        finish(study, max_trials=1)
        study.sync()
        dashboard, answer_run, _ = stack.enter_context(ui(*flags))

        def expect_everywhere(text, run_name):
            page.goto(f"{dashboard}/trials")
            expect(banner).to_contain_text(text)
            report = banner.get_by_text("The report").evaluate("link => link.href")
            assert text in page.request.get(report).text()
            client = open_client(uri)
            wait_until(lambda: client.search_runs(["1"], f"run_name LIKE '{run_name}'"))
            page.goto(answer_run)
            expect(page.get_by_text(text).first).to_be_visible()

        with held_in_a_trial(study, flags):
            expect_everywhere("This study is running, with", "s (running%")
        expect_everywhere("This study is paused, with", "s (paused%")

        page.goto(dashboard)
        expect(banner).to_contain_text("To resume it: ctxopt study run s")
        finish(study)
        study.sync()
        expect(banner).to_contain_text("For V, use")  # with no reload
        expect(page.get_by_text(figure)).to_be_attached()
        expect(banner).not_to_contain_text("This study is")
        expect_everywhere("For V, use", "s")
    assert page.mishaps == []


def test_the_pages_of_a_moved_workspace_lead_to_the_answer_and_forget_a_deleted_study(
    odd, planted, page
):
    banner, answer = page.locator("#ctxopt-banner"), "For +<b>V</b> 5%_, use obj+prep."
    with ui() as (dashboard, answer_run, runs, windows, _, _):
        page.goto(dashboard)
        expect(banner.get_by_text(answer)).to_be_in_viewport()
        expect(page.get_by_text("Against the baselines")).to_be_in_viewport()
        assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]
        titles = [
            "Against the baselines",
            "Each bag alone",
            "The effect of each bag",
            "The search for",
        ]
        boxes = [page.locator(".gtitle", has_text=title).bounding_box() for title in titles]
        places = [(round(box["y"]), box["x"]) for box in boxes]
        assert places == sorted(places)
        page.goto(f"{dashboard}/note")
        expect(page.get_by_text(answer)).to_have_count(2)
        page.goto(dashboard.partition("/studies")[0])
        expect(banner).to_contain_text("windows: finished. Its helper studies")
        page.get_by_role("heading", name="windows-baselines").click()
        expect(banner).to_contain_text("It holds the baselines of windows.")

        page.goto(answer_run)
        expect(page.frame_locator("iframe").get_by_text(answer)).to_be_visible()
        home, run_id = runs.partition("#")[0], re.search(r"/runs/(\w+)", answer_run)[1]
        report = page.request.get(f"{home}get-artifact?path=report.html&run_uuid={run_id}")
        assert "How to read this" in report.text()
        experiment = runs.split("/")[-2]
        trials = open_client(DEFAULT_TRACKING).search_runs([experiment], "tags.stage = 'search'")
        chosen = quote(json.dumps([run.info.run_id for run in trials]))
        visit(page, f"{home}#/compare-runs?runs={chosen}&experiments=[%22{experiment}%22]")
        expect(page.get_by_text(f"Comparing {len(trials)} Runs").first).to_be_visible()
        for text in ("amod+obj+prep", "bag.obj", "odd.all", "pairs"):
            expect(page.get_by_text(text, exact=True).first).to_be_attached()
        expect(page.locator(".js-plotly-plot").get_by_text("odd.all")).to_be_attached()
        page.get_by_role("link", name=odd.name).first.click()  # the way back
        expect(page.get_by_text("matching runs")).to_be_visible()

        visit(page, f"{windows}/trials")
        expect(page.get_by_text("Trial 0").first).to_be_attached()
        ctxopt.delete_study("windows")
        expect(banner).to_contain_text("This study has been deleted.")
        successor = new_study(planted, SMALL | {"name": "windows"}, storage=None)
        assert windows.endswith(f"/{stored(successor).study_id}")  # SQLite gives the id again
        expect(banner).to_contain_text("0 of about")
        api = windows.replace("/dashboard/", "/api/")
        assert page.request.get(api).json()["trials"] == []
        ctxopt.delete_study(odd.name)
        assert not page.request.get(f"{home}get-artifact?path=report.html&run_uuid={run_id}").ok


def test_a_port_in_use_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        failed = command("ui", "--port", free_port(), "--mlflow-port", port)
    assert failed.returncode == 1
    assert f"Port {port} cannot be used: address already in use" in failed.stderr
    assert "--mlflow-port" in failed.stderr
