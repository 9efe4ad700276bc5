"""The dashboard and MLflow, in a headless browser."""

import json
import os
import re
import shutil
import signal
import socket
import subprocess
from contextlib import ExitStack, chdir, contextmanager
from functools import partial
from urllib.parse import quote, urlsplit

import psutil
import pytest
from playwright.sync_api import expect, sync_playwright

import ctxopt
from ctxopt.ingredients.configuration import parse_configuration
from ctxopt.reporting.sentences import answer_cards
from ctxopt.reporting.summary import Summary
from ctxopt.study.storage.connection import open_storage, storage_flags
from ctxopt.tracking.dashboard import refresh_dashboard
from ctxopt.tracking.dashboard_app import DashboardApp
from ctxopt.tracking.mlflow_store import DEFAULT_TRACKING, open_client
from ctxopt.tracking.servers import dashboard_server
from ctxopt.tracking.tracker import Tracker
from helpers import (
    COMMAND,
    QUICK,
    SMALL,
    command,
    finish,
    free_port,
    mlflow_runs,
    new_study,
    snapshot,
    stored,
    summary,
    ui,
    wait_until,
)

GRID = {"size": [1, 2], "weighting": "linear", "cross": "no", "stop": "keep"}
BLENDS = {"budget": "1h", "search.models": 2, "training.epochs": 3}
ONE_BAG = {"search.bags": "obj", "evaluation.baselines": ["bow:2 dim=8"], "training.epochs": 1}
FIRST_FIGURE = "The answer against each baseline"
OUR_FIGURES = '[id^="user-defined-plot:ctxopt-"]'


@pytest.fixture(scope="module")
def tab():
    """One tab for all tests. It reaches loopback alone, and lists what else it asks for."""
    chromium = os.environ.get("CTXOPT_TEST_CHROMIUM") or shutil.which("chromium")
    if not chromium:
        pytest.skip("needs chromium on PATH, or CTXOPT_TEST_CHROMIUM")
    expect.set_options(timeout=90_000)
    with sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=chromium).new_page()
        tab.set_default_timeout(90_000)
        tab.mishaps = []
        tab.on("dialog", lambda dialog: (tab.mishaps.append(dialog.message), dialog.dismiss()))
        tab.on("pageerror", lambda error: tab.mishaps.append(str(error)))
        tab.route(
            lambda url: urlsplit(url).hostname not in (None, "127.0.0.1"),
            lambda route: (tab.mishaps.append(route.request.url), route.abort()),
        )
        yield tab


@pytest.fixture
def page(tab):
    tab.set_viewport_size({"width": 1000, "height": 1000})
    tab.mishaps.clear()
    return tab


def go(page, address):
    """Open a page of the dashboard, without loading its large script again on the same server."""
    home = address.partition("/dashboard")[0]
    if not page.url.startswith(f"{home}/dashboard"):
        page.goto(address)
        return
    move = "to => { history.pushState(null, '', to); dispatchEvent(new PopStateEvent('popstate')) }"
    page.evaluate(move, f"{home}/dashboard")  # so that nothing of the last study is left
    expect(page.locator("#ctxopt-banner span.live").first).to_be_attached()
    page.evaluate(move, address)


@contextmanager
def served(storage):
    app = DashboardApp(partial(open_storage, storage), storage_flags(storage))
    with dashboard_server(app, free_port()) as home:
        yield home


def address(home, study):
    return f"{home}/dashboard/studies/{stored(study).study_id}"


@pytest.fixture(scope="module")
def finished(planted, collection, tmp_path_factory):
    """By kind, a finished study and its page on one dashboard."""
    folder = tmp_path_factory.mktemp("pages")
    storage, vectors = str(folder / "journal.log"), str(folder / "download.bin")
    documents = collection / "corpus.jsonl", [{"path": str(collection), "kind": "retrieval"}]
    kinds = {
        "windows": (planted, {"space": "windows", "grid": GRID, "training.epochs": 3}),
        "download": (planted, BLENDS | {"pretrained": vectors}),
        "retrieval": (documents, BLENDS | {"targets": "all", "training.min_count": 1}),
        "one bag": (planted, ONE_BAG),
        "old": (planted, ONE_BAG),
    }
    with chdir(folder):
        ctxopt.train(planted[0], "amod", QUICK).save(vectors)
        studies = {}
        for name, (data, keys) in kinds.items():
            studies[name] = new_study(data, keys | {"name": name}, storage)
            finish(studies[name])
    with served(storage) as home:
        yield {name: (study, address(home, study)) for name, study in studies.items()}


def visit(page, address):
    page.goto("about:blank")  # MLflow's page of runs would write its filters over the address
    page.goto(address)


def whole_texts(study, stage="search"):
    settings = stored(study).definition.settings
    return [
        each.configuration.completed(settings).text for each in snapshot(study).trials_in(stage)
    ]


@pytest.mark.parametrize("kind", ["windows", "download", "retrieval"])
def test_history_opens_on_the_answer_against_each_baseline(finished, page, kind):
    study, history = finished[kind]
    (card,) = answer_cards(study.result())
    go(page, history)
    banner = page.locator("#ctxopt-banner")
    expect(banner.get_by_text(card.headline)).to_be_in_viewport()
    expect(banner.locator("tr")).to_have_count(1 + len(card.baselines.rows))
    first = page.locator(OUR_FIGURES).first
    expect(first.get_by_text(FIRST_FIGURE)).to_be_in_viewport()
    drawn = first.evaluate("""plot => plot.data.flatMap(trace => trace.y.map((row, n) => [
        plot.layout.yaxis.ticktext[row].replaceAll("<br>", ""),
        [trace.x[n], trace.x[n] - trace.error_x.arrayminus[n], trace.x[n] + trace.error_x.array[n]]
    ]))""")
    versus = study.result().results[0].answer.versus
    leads = [[versus[name].gain, *versus[name].interval] for name, *_ in card.baselines.rows]
    assert sorted(found for _, found in drawn) == [pytest.approx(each) for each in sorted(leads)]
    for label, (gain, _, _) in drawn:
        assert gain == next(each.gain for name, each in versus.items() if name.endswith(label))

    best = float(page.locator(".MuiCard-root", has_text="Best Trial (").locator("h3").inner_text())
    for place in (banner, page.locator(OUR_FIGURES).last):
        expect(place).to_contain_text(f"Best Trial scores {best:.3f}")
    for figure in page.locator(OUR_FIGURES).all():
        box, title = figure.bounding_box(), figure.locator(".gtitle").bounding_box()
        assert title["x"] + title["width"] <= box["x"] + box["width"]
        assert title["y"] + title["height"] <= figure.locator(".nsewdrag").bounding_box()["y"]
    expect(page.get_by_text("Study User Attributes")).to_be_attached()
    assert "ctxopt:" not in page.locator("main").inner_text()
    assert page.evaluate("document.documentElement.scrollWidth") <= 1000
    assert page.mishaps == []


def test_analytics_opens_on_parameters_that_vary(finished, page):
    go(page, f"{finished['windows'][1]}/analytics")
    contour = page.locator("#graph-contour")
    expect(contour.locator(".xtitle")).to_have_text("position")  # and not cross, a constant
    expect(contour.locator(".ytitle")).to_have_text("size")
    expect(contour.locator(".contour").first).to_be_attached()


def test_a_configuration_copied_from_any_page_is_whole(finished, page):
    study, history = finished["download"]
    answer, trials = study.result().results[0].answer.full_configuration, whole_texts(study)
    go(page, f"{history}/note")
    assert page.locator("#ctxopt-banner .configuration").inner_text() == answer
    expect(page.locator("main pre")).not_to_have_count(0)
    assert page.locator("main pre").last.inner_text().strip() == answer
    table = page.locator("main table", has=page.get_by_role("columnheader", name="configuration"))
    models = table.locator("td:last-child").all_inner_texts()
    assert models
    assert [parse_configuration(text).text for text in models] == models

    number = next(number for number, text in enumerate(trials) if "&" in text)
    go(page, f"{history}/trials")
    page.get_by_text(f"Trial {number}", exact=True).click()
    line = page.get_by_text(re.compile("^contexts .*&"))
    copied = line.inner_text().removeprefix("contexts ")
    assert parse_configuration(copied).text == trials[number]
    assert line.evaluate("line => line.scrollWidth <= line.parentNode.clientWidth")
    assert page.mishaps == []


def test_a_contour_of_one_parameter_is_left_out(finished, page):
    go(page, f"{finished['one bag'][1]}/analytics")
    expect(page.locator("#ctxopt-banner .answer")).to_be_visible()
    expect(page.locator("#graph-contour")).to_be_attached()
    expect(page.locator("#graph-contour")).to_be_hidden()


def test_a_trials_contexts_hold_its_own_settings_and_run_in_train(finished, planted, page):
    study, history = finished["one bag"]
    go(page, f"{history.rpartition('/')[0]}/{stored(study).study_id + 1}/trials")
    expect(page.locator("#ctxopt-banner")).to_contain_text("It holds the baselines of one bag.")
    copied = page.get_by_text(re.compile("^contexts ")).inner_text().removeprefix("contexts ")
    assert [copied] == whole_texts(study, "baselines")
    assert ctxopt.train(planted[0], copied).dim == 8


def test_a_renamed_study_keeps_its_figures_and_gives_the_new_command(finished, page):
    study, history = finished["old"]
    refresh_dashboard(stored(study), summary(study))
    rename = history.replace("/dashboard/", "/api/") + "/rename"
    renamed = page.request.post(rename, data={"study_name": "new"}).json()["study_id"]
    history = f"{history.rpartition('/')[0]}/{renamed}"
    go(page, history)
    expect(page.get_by_text("Score and training time")).to_be_attached()
    go(page, f"{history}/note")
    expect(page.get_by_text("ctxopt study export new -o new/")).to_have_count(2)
    expect(page.locator("main")).not_to_contain_text("export old")


@pytest.fixture
def running():
    with ExitStack() as runs:
        yield runs


@contextmanager
def held_before_its_first_trial(study):
    """Run a study, and hold its worker in its imports. Then press Ctrl-C."""
    arguments = ["study", "run", study.name, "--workers=1", "--storage=journal.log"]
    with subprocess.Popen([*COMMAND, *arguments], start_new_session=True) as run:

        def workers():
            children = psutil.Process(run.pid).children()
            return [each for each in children if "worker" in " ".join(each.cmdline())]

        try:
            wait_until(workers)
            workers()[0].suspend()
            yield
        finally:
            os.killpg(run.pid, signal.SIGINT)
            os.killpg(run.pid, signal.SIGCONT)


def test_an_open_tab_follows_a_study_to_its_end_and_the_server_to_its(planted, page, running):
    study = new_study(planted, SMALL | {"training.epochs": 3})
    study.sync()
    banner = page.locator("#ctxopt-banner")

    def parent_run():
        info = mlflow_runs("s")[1].info
        return info.status, info.run_name

    with served("journal.log") as home:
        page.goto(address(home, study))
        expect(banner).to_contain_text("This study is not started")
        with held_before_its_first_trial(study):
            expect(banner).to_contain_text("This study is running, with 0 of")
            wait_until(lambda: parent_run() == ("RUNNING", "s (running, 0% done)"))
        expect(banner).to_contain_text("To resume it: ctxopt study run s --storage journal.log")
        assert parent_run() == ("SCHEDULED", "s (paused, 0% done)")

        with stored(study).running("another run"):
            for trials in (1, 6):
                (card,) = answer_cards(finish(study, trials))
                expect(banner).to_contain_text(f"{card.headline} {card.certainty}")
                expect(banner).to_contain_text("This study is running")
            expect(page.get_by_text(FIRST_FIGURE)).to_be_attached()
            (card,) = answer_cards(finish(study))
            expect(banner).to_contain_text(card.headline)
            expect(banner).not_to_contain_text("This study is")

        other = new_study(planted, SMALL | {"name": "other"})
        running.enter_context(stored(other).running("a run that outlives the server"))
        go(page, address(home, other) + "/note")
        expect(page.locator("main")).to_contain_text("This study is running")
        expect(page.locator("main")).to_contain_text("This study has not finished")
    expect(banner).to_contain_text("ctxopt ui has stopped")
    expect(page.locator("main")).not_to_contain_text("running")
    assert page.mishaps == []


def test_the_pages_of_a_moved_workspace_lead_to_the_answer_and_forget_a_deleted_study(
    odd, planted, page
):
    banner, answer = page.locator("#ctxopt-banner"), answer_cards(odd.result())[0].headline
    assert "+<b>V</b> 5%_" in answer
    killed = stored(new_study(planted, SMALL | {"name": "killed"}, storage=None))
    Tracker(killed, DEFAULT_TRACKING).log_status(Summary(killed.snapshot(), is_running=True))
    page.set_viewport_size({"width": 1500, "height": 1000})
    with ui() as (dashboard, answer_run, runs, windows, *_):
        page.goto(dashboard)
        expect(banner.get_by_text(answer)).to_be_in_viewport()
        expect(page.get_by_text(FIRST_FIGURE)).to_be_in_viewport()
        assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]
        titles = [
            FIRST_FIGURE,
            "Each bag alone",
            "The effect of each bag",
            "The search, step by step",
        ]
        boxes = [page.locator(".gtitle", has_text=title).bounding_box() for title in titles]
        places = [(round(box["y"]), box["x"]) for box in boxes]
        assert places == sorted(places)
        go(page, f"{dashboard}/note")
        expect(page.get_by_text(answer)).to_have_count(2)
        go(page, dashboard.partition("/studies")[0])
        expect(banner).to_contain_text("windows: finished. Its helper studies")
        wait_until(lambda: mlflow_runs("killed")[1].info.status == "SCHEDULED")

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
        for text in ("bag.obj", "odd.all", "pairs"):
            expect(page.get_by_text(text, exact=True).first).to_be_attached()
        expect(page.get_by_text("amod+obj+prep").first).to_be_attached()
        expect(page.locator(".js-plotly-plot").get_by_text("odd.all")).to_be_attached()
        page.get_by_role("link", name=odd.name).first.click()  # the way back
        expect(page.get_by_text("matching runs")).to_be_visible()

        visit(page, f"{windows}/trials")
        expect(page.get_by_text("Trial 0").first).to_be_attached()
        ctxopt.delete_study("killed")
        ctxopt.delete_study("windows")
        expect(banner).to_contain_text("This study has been deleted")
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
