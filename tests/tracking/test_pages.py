"""The dashboard, MLflow and the report, in a headless browser."""

import json
import os
import shutil
import signal
import socket
import subprocess
from itertools import takewhile
from pathlib import Path
from urllib.parse import quote, urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

import ctxopt
from ctxopt.tracking.mlflow_store import DEFAULT_TRACKING, open_client
from helpers import COMMAND, command, free_port


@pytest.fixture
def page():
    """A page that reaches loopback alone. It lists other requests, dialogs and errors."""
    chromium = os.environ.get("CTXOPT_TEST_CHROMIUM") or shutil.which("chromium")
    if not chromium:
        pytest.skip("needs chromium on PATH, or CTXOPT_TEST_CHROMIUM")
    expect.set_options(timeout=90_000)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        page = browser.new_page(viewport={"width": 1500, "height": 1000})
        page.set_default_timeout(90_000)
        page.mishaps = []
        page.on("dialog", lambda dialog: (page.mishaps.append(dialog.message), dialog.dismiss()))
        page.on("pageerror", lambda error: page.mishaps.append(str(error)))
        page.route(
            lambda url: urlsplit(url).hostname not in (None, "127.0.0.1"),
            lambda route: (page.mishaps.append(route.request.url), route.abort()),
        )
        yield page
        browser.close()


def test_the_report_opens_with_the_answer_and_works_offline(odd, page):
    odd.report("bags.html")
    page.goto(Path("bags.html").absolute().as_uri())
    expect(page.locator("h1")).to_have_text(odd.name)
    expect(page.locator(".answer")).to_contain_text("For +<b>V</b> 5%_, use obj+prep.")
    expect(page.locator(".js-plotly-plot")).to_have_count(5)
    expect(page.locator("#lattice-0")).to_contain_text("The search for +<b>V</b> 5%_")
    expect(page.locator("pre").first).to_contain_text('sampler = "beam"')

    ctxopt.load_study("windows").report("windows.html")
    page.goto(Path("windows.html").absolute().as_uri())
    expect(page.locator("#windows .legendtext")).to_have_text(["left", "right", "symmetric"])
    assert page.mishaps == []


def test_ui_serves_the_dashboard_and_mlflows_comparison_until_ctrl_c(odd, page):
    ports = free_port(), free_port()
    arguments = ["ui", odd.name, f"--port={ports[0]}", f"--mlflow-port={ports[1]}"]
    with subprocess.Popen([*COMMAND, *arguments], stdout=subprocess.PIPE, text=True) as ui:
        try:
            lines = takewhile(lambda line: "http" in line, ui.stdout)
            dashboard, mlflow = (line.split()[-1] for line in lines)

            page.goto(dashboard)
            expect(page.get_by_text("The effect of each bag")).to_be_attached()
            expect(page.get_by_text("Against the baselines")).to_be_attached()
            page.goto(f"{dashboard}/note")
            expect(page.get_by_text("For +<b>V</b> 5%_, use obj+prep.")).to_be_visible()

            page.goto(mlflow)
            expect(page.get_by_text(odd.name).first).to_be_visible()
            experiment = mlflow.split("/")[-2]
            runs = open_client(DEFAULT_TRACKING).search_runs([experiment], "tags.stage = 'search'")
            chosen = quote(json.dumps([run.info.run_id for run in runs]))
            home = mlflow.partition("#")[0]
            page.goto("about:blank")  # the page of runs would write its filters over the address
            page.goto(f"{home}#/compare-runs?runs={chosen}&experiments=[%22{experiment}%22]")
            expect(page.get_by_text(f"Comparing {len(runs)} Runs").first).to_be_visible()
            for text in ("amod+obj+prep", "bag.obj", "odd.all", "pairs"):
                expect(page.get_by_text(text, exact=True).first).to_be_attached()
        finally:
            ui.send_signal(signal.SIGINT)
    assert ui.returncode == 0
    for port in ports:
        with pytest.raises(ConnectionRefusedError):
            socket.create_connection(("127.0.0.1", port))


def test_a_port_in_use_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        failed = command("ui", "--port", free_port(), "--mlflow-port", port)
    assert failed.returncode == 1
    assert f"Port {port} cannot be used: address already in use" in failed.stderr
    assert "--mlflow-port" in failed.stderr
