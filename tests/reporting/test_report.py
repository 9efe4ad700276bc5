"""The report, in a headless browser."""

from pathlib import Path

from playwright.sync_api import expect

import ctxopt
from helpers import SMALL, finish, new_study


def test_the_report_opens_with_the_answer_and_works_offline(odd, page):
    odd.report("bags.html")
    page.goto(Path("bags.html").absolute().as_uri())
    expect(page.locator("h1")).to_have_text(odd.name)
    expect(page.locator(".answer")).to_contain_text("For +<b>V</b> 5%_, use obj+prep.")
    expect(page.locator(".js-plotly-plot")).to_have_count(5)
    expect(page.locator("#lattice-0")).to_contain_text("step by step, for +<b>V</b> 5%_")
    expect(page.locator(".study-file")).to_contain_text('sampler = "beam"')

    ctxopt.load_study("windows").report("windows.html")
    page.goto(Path("windows.html").absolute().as_uri())
    expect(page.locator("#windows .legendtext")).to_have_text(["left", "right", "symmetric"])
    expect(page.locator("#parameters")).to_contain_text("position right")
    expect(page.locator("dt")).to_contain_text(["window", "size", "position"])
    assert page.mishaps == []


def open_report(page, study):
    study.report("report.html")
    page.goto(Path("report.html").absolute().as_uri())


def test_a_paused_studys_report_warns_first_and_says_where_its_commands_work(planted, page):
    study = new_study(planted, SMALL | {"training.epochs": 3})
    finish(study, max_trials=2)
    open_report(page, study)
    expect(page.locator(".status").first).to_contain_text("study run s --storage journal.log")
    warning, answer = page.locator(".warning").first, page.locator(".answer")
    expect(warning).to_contain_text("tokens")
    assert warning.bounding_box()["y"] < answer.bounding_box()["y"]
    expect(page.locator(".commands")).to_contain_text("--storage journal.log")
    expect(page.locator(".workspace")).to_contain_text("only in the folder where the study was")


def test_an_answer_is_not_compared_with_itself_and_its_configuration_runs(planted, page):
    grid = {"size": 5, "weighting": "linear", "cross": "no", "stop": "keep"}
    keys = {"space": "windows", "grid": grid | {"position": "symmetric"}, "training.epochs": 2}
    study = new_study(planted, keys | {"evaluation.baselines": ["window:size=5"]})
    finish(study)
    open_report(page, study)
    expect(page.locator(".headline")).to_contain_text("use window:size=5.")
    expect(page.locator(".answer")).not_to_contain_text("different from window:size=5")
    trained = ctxopt.train(planted[0], page.locator(".configuration").text_content())
    assert (trained.encode("verb0") == study.model().encode("verb0")).all()


LABELS_THAT_COLLIDE = """() => [...document.querySelectorAll("figure")].flatMap(figure => {
    const frame = figure.getBoundingClientRect();
    const labels = [...figure.querySelectorAll("svg text")].filter(label => label.textContent);
    const boxes = labels.map(label => label.getBoundingClientRect());
    const meet = (a, b) => a.left + 1 < b.right && b.left + 1 < a.right
        && a.top + 2 < b.bottom && b.top + 2 < a.bottom;
    const isCut = box => box.left < frame.left - 1 || box.right > frame.right + 1;
    const isBad = box => isCut(box) || boxes.some(other => other !== box && meet(box, other));
    return labels.filter((_, i) => isBad(boxes[i])).map(label => label.textContent);
})"""


def test_on_a_phone_nothing_lies_off_the_edge_and_no_labels_collide(odd, page):
    page.set_viewport_size({"width": 390, "height": 844})
    for study in (odd, ctxopt.load_study("windows")):
        open_report(page, study)
        expect(page.locator("#time .legendtext")).to_have_count(4)
        expect(page.locator(".commands")).to_be_in_viewport()
        assert page.evaluate("document.documentElement.scrollWidth") == 390
        for verdict in page.locator("td[data-label=verdict]").all():
            box = verdict.bounding_box()
            assert box["x"] + box["width"] <= 390
        assert page.evaluate(LABELS_THAT_COLLIDE) == []
