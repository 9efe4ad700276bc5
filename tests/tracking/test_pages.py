"""The dashboard and MLflow, in a headless browser."""

import json
import signal
import socket
import subprocess
from itertools import takewhile
from urllib.parse import quote

import pytest
from playwright.sync_api import expect

from ctxopt.tracking.mlflow_store import DEFAULT_TRACKING, open_client
from helpers import COMMAND, command, free_port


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
