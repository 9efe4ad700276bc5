"""The report, in a headless browser."""

from pathlib import Path

from playwright.sync_api import expect

import ctxopt


def test_the_report_opens_with_the_answer_and_works_offline(odd, page):
    odd.report("bags.html")
    page.goto(Path("bags.html").absolute().as_uri())
    expect(page.locator("h1")).to_have_text(odd.name)
    expect(page.locator(".answer")).to_contain_text("For +<b>V</b> 5%_, use obj+prep.")
    expect(page.locator(".js-plotly-plot")).to_have_count(5)
    expect(page.locator("#lattice-0")).to_contain_text("The search for +<b>V</b> 5%_")
    expect(page.locator(".study-file")).to_contain_text('sampler = "beam"')

    ctxopt.load_study("windows").report("windows.html")
    page.goto(Path("windows.html").absolute().as_uri())
    expect(page.locator("#windows .legendtext")).to_have_text(["left", "right", "symmetric"])
    assert page.mishaps == []
