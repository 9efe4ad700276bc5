"""MLflow's pages as `ctxopt ui` serves them, in a headless browser."""

import contextlib
import json
import re
import shlex
import shutil
from types import SimpleNamespace
from urllib.parse import quote

import numpy as np
import pytest
from playwright.sync_api import expect
from typer.testing import CliRunner

import ctxopt
from ctxopt.cli import app
from ctxopt.reporting.formats import Table, as_markdown, markdown_text
from ctxopt.reporting.sentences import answer_cards
from ctxopt.reporting.summary import Summary
from ctxopt.tracking.mlflow_description import DESCRIPTION_TAG
from ctxopt.tracking.mlflow_store import DEFAULT_TRACKING
from ctxopt.tracking.mlflow_views import run_route
from ctxopt.tracking.tracker import Tracker
from helpers import QUICK, finish, mlflow_runs, new_study, snapshot, stored, ui

AUTO = {"budget": "1h", "search.models": 3, "training.epochs": 8}
TWO_BAGS = {"search.bags": ["obj", "amod"], "evaluation.baselines": ["bow:1"], "training.epochs": 8}
AWKWARD = [
    r"a & b &amp; <i>c</i> <script>alert(1)</script> $x$ $$ \& \\ `d` *e* _f_ __g__ ~~h~~ i|j",
    "[k](l) ![m](n) @octocat :smile: window:size=2 more... 5% {o} (p) ¨D",
    *("- q", "+ r", "1. s", "# t", "> u"),
]


@pytest.fixture(scope="module")
def site(synced_workspace, planted, collection, tmp_path_factory):
    """A workspace that has moved, with a study of each kind, while `ctxopt ui` serves it."""
    folder = shutil.copytree(synced_workspace, tmp_path_factory.mktemp("site") / "moved")
    with contextlib.chdir(folder):
        ctxopt.train(planted[0], "obj+prep", QUICK).vectors.save("verbs.bin")
        download = AUTO | {"name": "download", "pretrained": "verbs.bin"}
        finding = {"name": "finding", "corpus": collection / "corpus.jsonl"}
        finding |= AUTO | {"benchmarks": collection, "training.dim": 16}
        for study in (
            new_study(planted, TWO_BAGS | {"name": "targets", "targets": ["A", "V"]}, None),
            new_study(planted, download, None),
            new_study(planted, AUTO | {"name": "default", "search.models": 4}, None),
            ctxopt.create_study(None, finding),
        ):
            finish(study)
            study.sync()
        odd, *others = ctxopt.list_studies()
        with ui() as links:
            by_study = {name: links[3 * n : 3 * n + 3] for n, name in enumerate([odd, *others])}
            home = links[1].partition("#")[0]
            yield SimpleNamespace(folder=folder, odd=odd, links=by_study, home=home)


@pytest.fixture(autouse=True)
def in_the_site(site, workspace, monkeypatch):
    monkeypatch.chdir(site.folder)


def visit(page, address):
    page.goto("about:blank")  # MLflow's page of runs would write its filters over the address
    page.goto(address)


def open_run(page, site, run):
    """Open a run's page, and return its description."""
    visit(page, site.home + run_route(run.info.experiment_id, run.info.run_id))
    expect(page.get_by_text("About this run")).to_be_attached()
    return page.get_by_test_id("note-editor-preview-content")


def shown_tag(page, key):
    return page.get_by_text(f"{key}:").locator("..").text_content().partition(": ")[2]


def shown_metrics(page):
    rows = page.get_by_role("row").filter(has=page.get_by_role("link"))
    expect(rows.first).to_be_attached()
    return {
        cells[0]: float(cells[1])
        for row in rows.all_inner_texts()
        if (cells := re.split("[\n\t]+", row))
    }


def assert_trains(text, study, trial, corpus):
    """Assert that `train` makes a trial's model from this text alone."""
    arguments = ["train", f"--corpus={corpus}", "--contexts", text, "-o", "copied/"]
    done = CliRunner().invoke(app, arguments, catch_exceptions=False)
    assert done.exit_code == 0, done.output
    ours, theirs = ctxopt.load("copied"), study.model(configuration=trial.configuration.text)
    assert ours.rows.shape == theirs.rows.shape
    words = theirs.vectors.words[:20]
    cosines = [model.encode(words) @ model.encode(words).T for model in (ours, theirs)]
    assert np.allclose(*cosines, atol=1e-3)


@pytest.mark.parametrize(
    ("name", "baseline", "width"),
    [("default", "word2vec", 1000), ("download", "corpus-only", 1400), ("finding", "bm25", 1000)],
)
def test_the_parent_run_opens_on_the_answer_and_its_configuration_runs(
    site, page, name, baseline, width
):
    study = ctxopt.load_study(name)
    (card,), (result,) = answer_cards(study.result()), study.result().results
    page.set_viewport_size({"width": width, "height": 900})
    description = open_run(page, site, mlflow_runs(name)[1])
    for text in (card.headline, card.command):
        expect(description.get_by_text(text)).to_be_in_viewport(ratio=1)
    rows = [row.split("\t") for row in description.get_by_role("row").all_inner_texts()]
    assert rows == [list(card.baselines.header), *card.baselines.texts]

    metrics, answer = shown_metrics(page), result.answer
    lead = answer.versus[baseline]
    key = f"answer_gain.{result.target}.{baseline}"
    assert [metrics[key + end] for end in ("", ".low", ".high")] == [lead.gain, *lead.interval]
    assert [*metrics].index(key) < [*metrics].index(f"gain.{result.target}")
    if name == "default":
        assert answer.source == "auto"  # so the search itself has gained nothing
        assert metrics["low.V"] <= 0 < metrics[f"{key}.low"]
        assert "answer_gain.V.auto" not in metrics

    (copied,) = [code for code in description.locator("code").all_inner_texts() if " dim=" in code]
    assert copied == shown_tag(page, f"answer.{result.target}")
    trial = Summary(snapshot(study)).trial_by_text[answer.configuration]
    assert_trains(copied, study, trial, stored(study).definition.settings.corpus[0])
    assert page.mishaps == []


def test_each_targets_score_is_its_own_answers(site, page):
    result = ctxopt.load_study("targets").result()
    description = open_run(page, site, mlflow_runs("targets")[1])
    for card in answer_cards(result):
        expect(description).to_contain_text(card.headline)
    scores = {key: value for key, value in shown_metrics(page).items() if "ratings" in key}
    assert scores == {
        f"generated-ratings.{each.target}": each.answer.score for each in result.results
    }
    assert len({each.answer.configuration for each in result.results}) == 2


def test_a_baselines_page_has_no_bags_and_a_configuration_that_runs(site, page, planted):
    study = ctxopt.load_study(site.odd)
    visit(page, site.links[site.odd][2])
    names = page.locator(".ag-row a[href*='/runs/']")
    expect(names.first).to_contain_text(study.result().results[0].answer.configuration)  # the best
    assert all(name.startswith(("#", "baseline ")) for name in names.all_inner_texts())
    names.get_by_text("baseline deps-all").click()
    bags = page.get_by_role("row").filter(has_text="bag.")
    expect(bags).to_have_text([re.compile(r"bag\.\w+n/a")] * 3)
    trial = Summary(snapshot(study)).trial_by_text["deps-all"]
    assert_trains(shown_tag(page, "configuration"), study, trial, planted[0])


def test_a_box_plot_of_all_runs_counts_each_configuration_once(site, page):
    _, parent, children = mlflow_runs(site.odd)
    experiment, runs = parent.info.experiment_id, [parent, *children]
    chosen = quote(json.dumps([run.info.run_id for run in runs]))
    visit(page, f"{site.home}#/compare-runs?runs={chosen}&experiments=[%22{experiment}%22]")
    expect(page.get_by_text(f"Comparing {len(runs)} Runs").first).to_be_visible()
    for text in ("baseline deps-all", "bag.obj", "odd.all"):
        expect(page.get_by_text(text, exact=True).first).to_be_attached()

    page.get_by_role("tab", name="Box Plot").click()
    panel = page.get_by_role("tabpanel")
    for axis, key in enumerate(["bag.obj", "odd.all"]):
        panel.get_by_role("combobox").nth(axis).click()
        page.get_by_role("option", name=key, exact=True).click()
    plot = panel.locator(".js-plotly-plot")
    expect(plot.locator(".boxlayer .trace")).to_have_count(3)
    boxes = dict(plot.evaluate("plot => plot.data.map(box => [box.name, box.y.length])"))
    trials = snapshot(ctxopt.load_study(site.odd)).trials_in("search")
    with_objects = sum(trial.params["obj"] for trial in trials)
    assert (boxes["1"], boxes["0"]) == (with_objects, len(trials) - with_objects)

    page.get_by_role("link", name=site.odd).first.click()  # the way back
    expect(page.get_by_text("matching runs")).to_be_visible()


def test_the_links_of_ui_and_of_the_description_lead_to_the_answer(site, page):
    study = ctxopt.load_study(site.odd)
    (card,) = answer_cards(study.result())
    dashboard, report, _ = site.links[site.odd]
    assert page.request.get(dashboard).ok
    page.goto(report)
    expect(page.frame_locator("iframe").get_by_text(card.headline)).to_be_visible()

    description = open_run(page, site, mlflow_runs(site.odd)[1])
    expect(description).to_contain_text(card.headline)
    assert shlex.split(description.get_by_text("ctxopt study export").inner_text())[3] == site.odd
    link = description.get_by_role("link", name="The search's trials")
    visit(page, link.evaluate("link => link.href"))
    expect(page.get_by_text(f"{len(snapshot(study).trials_in('search'))} matching")).to_be_visible()
    expect(page.get_by_role("columnheader", name="odd.").first).to_be_visible()
    assert page.mishaps == []


def test_the_parent_run_follows_a_study_until_it_is_deleted(site, page, planted):
    study = new_study(planted, TWO_BAGS | {"name": "live"}, storage=None)
    finish(study, max_trials=2)
    study.sync()
    client, parent, _ = mlflow_runs("live")
    for is_running in (False, True):
        summary = Summary(snapshot(study), is_running)
        Tracker(stored(study), DEFAULT_TRACKING).log_status(summary)
        expect(open_run(page, site, parent)).to_contain_text(summary.status.text())
        expect(page.get_by_role("heading", name=f"live ({summary.status.short})")).to_be_visible()

    table = as_markdown(Table("", ["text"], [[text] for text in AWKWARD]))
    texts = "\n\n".join([*map(markdown_text, AWKWARD), table])
    client.set_tag(parent.info.run_id, DESCRIPTION_TAG, parent.data.tags[DESCRIPTION_TAG] + texts)
    (card,) = answer_cards(finish(study))
    study.sync()
    description = open_run(page, site, parent)
    expect(description).to_contain_text(card.headline)
    expect(description).not_to_contain_text("This study is")
    for element in ("p", "td"):
        assert description.locator(element).all_inner_texts()[-len(AWKWARD) :] == AWKWARD
    assert description.locator("a[href^=http], img").count() == 0
    assert page.mishaps == []

    report = f"{site.home}get-artifact?path=report.html&run_uuid={parent.info.run_id}"
    assert card.headline in page.request.get(report).text()
    ctxopt.delete_study("live")
    assert not page.request.get(report).ok
